// Joined to panel.js. It reports the boxes that the pointer and the keys pick, move and draw.

const REACH = { mouse: 7, pen: 10, touch: 16 }; // screen pixels within which an edge is grabbed
const GRABBABLE = ':scope:not([data-fixed="all"]) [data-at]:not([data-fixed="box"] [data-box], [data-clickable] [data-truth])';

const area = (box) => (box[2] - box[0]) * (box[3] - box[1]);
const offMiddle = (value, low, high) => Math.abs(2 * value - low - high) / (high - low); // 1 at either end
const stageAt = ({ target }) => !target.closest(".nms-zoom") && target.closest(".nms-stage");

/** Where a pointer event lies in a stage's picture, and the screen pixels to one of its units.
 * WebKit's getScreenCTM leaves out CSS scaling, which the demo's slides have. */
function inPicture({ firstElementChild: picture }, { clientX, clientY }) {
  const { left, top, width, height } = picture.getBoundingClientRect();
  const drawn = picture.viewBox.baseVal; // it is centred in its element
  const pixels = Math.min(width / drawn.width, height / drawn.height);
  return {
    x: drawn.width / 2 + (clientX - left - width / 2) / pixels,
    y: drawn.height / 2 + (clientY - top - height / 2) / pixels,
    pixels,
  };
}

/** A stage's coordinates, and where a pointer event lies in them. */
function locate(stage, event) {
  const [xMin, yMin, xMax, yMax, left, top, scale, snapStep] = numbers(stage.dataset.view);
  let { x, y, pixels } = inPicture(stage, event);
  if (isZoomed(stage)) {
    const edges = numbers(stage.dataset.window); // a box cannot be dragged out of sight
    [x, y] = [clamp(x, edges[0], edges[2]), clamp(y, edges[1], edges[3])];
  }
  return {
    at: [xMin + (x - left) / scale, yMin + (y - top) / scale],
    bounds: [xMin, yMin, xMax, yMax],
    reach: (REACH[event.pointerType] ?? REACH.mouse) / (scale * pixels),
    snap: (value) => Math.round(value / snapStep) * snapStep,
    frame: ([a, b, c, d]) => ({
      x: left + (Math.min(a, c) - xMin) * scale,
      y: top + (Math.min(b, d) - yMin) * scale,
      width: Math.max(Math.abs(c - a) * scale, 0.5),
      height: Math.max(Math.abs(d - b) * scale, 0.5),
    }),
  };
}

/** The key of the label under the pointer. The dot on its box's corner counts as that corner. */
function labelAt({ clientX, clientY }) {
  const under = document.elementsFromPoint(clientX, clientY);
  const label = under.find((node) => node.matches("[data-label] > rect"))?.parentNode;
  return label && !under.includes(label.querySelector("circle")) ? label.dataset.key : undefined;
}

/** What the pointer would grab: a label, a corner, a box's middle, an edge, or else the smallest box.
 * With `pickedOnly`, it is a label or a part of the picked box. */
function grab(stage, event, pickedOnly = false) {
  const { at: [x, y], reach } = locate(stage, event);
  const written = labelAt(event);
  const label = written ?? event.target.closest("[data-label]")?.dataset.key; // or its dot, or a pin
  const near = (box) => x > box[0] - reach && x < box[2] + reach && y > box[1] - reach && y < box[3] + reach;
  const candidates = [...stage.querySelectorAll(GRABBABLE)]
    .map(({ dataset }) => ({ dataset, box: numbers(dataset.at) }))
    .filter(({ dataset, box }) => label === dataset.key || (near(box) && (!pickedOnly || "active" in dataset)));
  const smallest = Math.min(...candidates.filter(({ dataset }) => !("hairline" in dataset)).map(({ box }) => area(box)));
  let best = null;
  for (const { dataset, box } of candidates) {
    if (written === dataset.key) return { key: written, box, corner: false };
    const corner = [x < (box[0] + box[2]) / 2 ? 0 : 2, y < (box[1] + box[3]) / 2 ? 1 : 3];
    const gaps = [Math.abs(x - box[corner[0]]) / reach, Math.abs(y - box[corner[1]]) / reach];
    const hairline = "hairline" in dataset; // one of hundreds; any other box is grabbed first
    const onCorner = !hairline && Math.max(...gaps) < 1;
    const favour = "active" in dataset ? 0.5 : "truth" in dataset ? -0.1 : 0;
    const offCentre = Math.max(offMiddle(x, box[0], box[2]), offMiddle(y, box[1], box[3]));
    // The middle of a large box does not count, so that a far smaller box there can be grabbed.
    const inMiddle = offCentre < 0.5 && area(box) <= 3 * smallest;
    let cost = 6 + Math.atan(area(box) / reach ** 2 / 100);
    if (hairline) cost = Math.min(...gaps) < 1 ? 5 + Math.min(...gaps) : cost + 2;
    else if (onCorner) cost = Math.max(...gaps) - favour;
    else if (label === dataset.key) cost = 2;
    else if (inMiddle) cost = 2.5 + offCentre + ("truth" in dataset ? 0.1 : 0);
    else if (Math.min(...gaps) < 1) cost = 4 + Math.min(...gaps) - favour;
    if (!best || cost <= best.cost) best = { key: dataset.key, box, corner: onCorner && corner, cost };
  }
  return best;
}

/** The dragged box once the pointer is at `place`: one corner moved, or all of it. */
function dragged({ box, corner, from }, { at, bounds, snap }) {
  const moved = [...box];
  for (const axis of [0, 1]) {
    const by = snap(at[axis] - from[axis]);
    if (corner) moved[corner[axis]] = clamp(box[corner[axis]] + by, bounds[axis], bounds[axis + 2]);
    else for (const edge of [axis, axis + 2]) moved[edge] += clamp(by, bounds[axis] - box[axis], bounds[axis + 2] - box[axis + 2]);
  }
  return moved;
}

/** The action that a key asks of a focused stage, if any. */
function keyAction(event, stage) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) return key === "z" && { do: "undo" };
  const zoom = zoomKeyAction(event, stage);
  if (zoom) return zoom;
  if (ARROWS[event.key]) return { do: "nudge", by: ARROWS[event.key], resize: event.shiftKey };
  if (key === "n" || key === "p") return { do: "next", image: Number(stage.dataset.image), value: key === "n" ? 1 : -1 };
  if (key === "delete" || key === "backspace") return { do: "delete" };
  return key === "escape" && { do: "select", value: null };
}

/** Follow the pointer over a panel's stages. Returns what to call after each frame. */
function watchPointer(root, post, light) {
  const pan = panning(post);
  let drag = null;
  let click = null; // on a zoomed stage, a press picks a box only if it ends where it began

  /** Keep the dragged outline under the pointer, however long Python takes. */
  function follow() {
    const outline = drag?.frame && drag.stage.querySelector(`rect[data-key="${drag.key}"]`);
    if (!outline) return;
    // Hairlines are in a group that is moved as a whole.
    const group = outline.matches("[data-hairline]") && outline.closest("g[transform]");
    const { e: left = 0, f: top = 0 } = group ? group.transform.baseVal[0].matrix : {};
    const frame = { ...drag.frame, x: drag.frame.x - left, y: drag.frame.y - top };
    for (const [name, value] of Object.entries(frame)) outline.setAttribute(name, value);
  }

  function startDrag(stage, event, grabbed, kind) {
    const place = locate(stage, event);
    const start = place.at.map((value, axis) => clamp(place.snap(value), place.bounds[axis], place.bounds[axis + 2]));
    const target = grabbed ?? { key: `${stage.dataset.image}:${kind}:-1`, box: [...start, ...start], corner: [2, 3] };
    const mayScroll = !grabbed && event.pointerType !== "mouse";
    drag = { ...target, stage, event, mayScroll, from: place.at, last: target.box, gesture: unique() };
    stage.setPointerCapture(event.pointerId);
  }

  function moveDrag(event) {
    const place = locate(drag.stage, event);
    const box = dragged(drag, place);
    const tremor = !drag.frame && Math.hypot(place.at[0] - drag.from[0], place.at[1] - drag.from[1]) < place.reach / 2;
    const [across, down] = [0, 1].map((axis) => Math.abs(place.at[axis] - drag.from[axis]));
    const scrolls = drag.mayScroll && !drag.frame && down >= across;
    drag.event = event;
    if (tremor || scrolls || box.every((value, at) => value === drag.last[at])) return;
    Object.assign(drag, { last: box, frame: place.frame(box) });
    follow();
    post({ do: "place", key: drag.key, box, gesture: drag.gesture }, drag.gesture);
  }

  /** A second finger makes a pinch, and takes back what the first has dragged. */
  function startPinch(stage, event) {
    if (drag?.frame) post({ do: "undo" });
    if (drag) pan.hold(drag.stage, drag.event);
    drag = click = null;
    pan.hold(stage, event);
  }

  function hover(event) {
    const stage = stageAt(event);
    const picture = event.target.closest("[data-clickable]"); // its detections can be clicked, but not moved
    if (picture) return light(grab(picture, event)?.key);
    if (!stage) return light(event.target.closest("[data-key]")?.dataset.key);
    const grabbed = grab(stage, event);
    const held = isZoomed(stage) ? grab(stage, event, true) : grabbed;
    const diagonal = held?.corner && (held.corner[1] - held.corner[0] === 1 ? "nwse-resize" : "nesw-resize");
    const elsewhere = isZoomed(stage) ? "grab" : stage.dataset.draws ? "crosshair" : "default";
    root.style.setProperty("--cursor", diagonal || (held ? "move" : elsewhere));
    light(grabbed?.key);
  }

  root.addEventListener("pointerdown", (event) => {
    event.target.closest(".nms-stage")?.focus({ preventScroll: true });
    const stage = stageAt(event);
    if (!stage || event.button) return;
    if (!event.isPrimary) return canZoom(stage) && startPinch(stage, event);
    const kind = stage.dataset.draws.split(" ").at(event.shiftKey ? -1 : 0);
    const drawing = kind && (event.altKey || event.shiftKey);
    const grabbed = drawing ? null : grab(stage, event);
    const select = { do: "select", value: grabbed?.key ?? null };
    if (isZoomed(stage) && !drawing) {
      click = { event, select };
      const held = grab(stage, event, true);
      return held ? startDrag(stage, event, held) : pan.hold(stage, event);
    }
    post(select);
    if (grabbed || kind) startDrag(stage, event, grabbed, kind);
    else if (canZoom(stage)) pan.hold(stage, event); // it may become a pinch
  });

  root.addEventListener("pointermove", (event) => {
    if (click && distance(event, click.event) < TREMOR) return;
    click = null;
    if (pan.holds(event)) pan.move(event);
    else if (!drag) hover(event);
    else if (event.pointerId === drag.event.pointerId) moveDrag(event);
  });

  for (const type of ["pointerup", "pointercancel"])
    root.addEventListener(type, (event) => {
      if (click && type === "pointerup") post(click.select);
      if (event.pointerId === drag?.event.pointerId) drag = null;
      click = null;
      pan.release(event);
    });
  root.addEventListener("pointerleave", () => light(null));

  // A finger scrolls the page, unless it holds a box, pans, pinches, or has begun to draw sideways.
  // touch-action is not enough for a pan: Chromium would use the next tap to stop an unseen scroll.
  for (const type of ["touchstart", "touchmove"])
    root.addEventListener(type, (event) => {
      const stage = stageAt(event);
      const pans = stage && isZoomed(stage) && !click;
      const held = drag ? drag.frame || !drag.mayScroll : pans || event.touches.length > 1;
      if (stage && held && event.cancelable) event.preventDefault();
    }, { passive: false });

  root.addEventListener("wheel", (event) => {
    const stage = event.target.closest(".nms-stage");
    const action = stage && wheelAction(event, stage);
    if (action) event.preventDefault(); // any other wheel scrolls the notebook
    if (action && !drag) post(action);
  }, { passive: false });

  // JupyterLab would take the focus for the cell, and read Shift with a click as selecting cells.
  root.addEventListener("mousedown", (event) => {
    if (!event.target.closest(".nms-stage")) return;
    event.preventDefault();
    event.stopPropagation();
  });

  return follow;
}
