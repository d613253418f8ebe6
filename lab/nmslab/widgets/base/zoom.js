// Joined to panel.js. It reports the wheel, the keys and the fingers that zoom and pan a stage.

const ZOOM_KEYS = { "+": 2, "=": 2, "-": 0.5, 0: 0 }; // a factor of 0 shows the whole scene
const TREMOR = 4; // screen pixels that a click may move

const canZoom = (stage) => "window" in stage.dataset;
const isZoomed = (stage) => "zoomed" in stage.dataset;
const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

/** Ask Python to enlarge a stage so many times, and to move what is at `start` to `end`. */
const zoomAction = (stage, times, start, end) => ({ do: "zoom", value: { image: Number(stage.dataset.image), times, start, end } });

/** The middle of some pointers in a stage's frame: [0, 0] is its top left, and [1, 1] its bottom right. */
function placeInFrame(stage, events) {
  const [left, top, right, bottom] = numbers(stage.dataset.window);
  const points = events.map((event) => inPicture(stage, event));
  const mean = (axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
  return [(mean("x") - left) / (right - left), (mean("y") - top) / (bottom - top)];
}

/** The zoom that a wheel asks for, if any. A pinch on a trackpad arrives as a wheel with Ctrl. */
function wheelAction(event, stage) {
  if (!canZoom(stage) || !(event.ctrlKey || event.metaKey)) return null;
  const place = placeInFrame(stage, [event]);
  return zoomAction(stage, Math.exp(-clamp(event.deltaY, -40, 40) / 100), place, place);
}

/** The zoom or pan that a key asks for, if any. Arrows pan unless a picked box is in view. */
function zoomKeyAction(event, stage) {
  if (canZoom(stage) && event.key in ZOOM_KEYS) return zoomAction(stage, ZOOM_KEYS[event.key]);
  const pans = isZoomed(stage) && !stage.querySelector("[data-active]") && ARROWS[event.key];
  return pans && zoomAction(stage, 1, pans.map((by) => by / 5), [0, 0]);
}

/** Slide each picture by the pans that Python has not answered yet. Its frame fills in the edges. */
function followPans(root, actions) {
  const pans = actions.filter((action) => action.do === "zoom" && action.value.times === 1).map(({ value }) => value);
  for (const stage of pans.length ? root.querySelectorAll(".nms-stage[data-zoomed]") : []) {
    const [xMin, yMin, xMax, yMax, left, top, scale] = numbers(stage.dataset.view);
    const [x, y, right, bottom] = numbers(stage.dataset.window);
    const [size, low, whole] = [[right - x, bottom - y], [left, top], [xMax - xMin, yMax - yMin]];
    let corner = [x, y];
    for (const { start, end } of pans.filter(({ image }) => image === Number(stage.dataset.image)))
      corner = corner.map((at, axis) =>
        clamp(at + (start[axis] - end[axis]) * size[axis], low[axis], low[axis] + whole[axis] * scale - size[axis]));
    stage.querySelector("svg svg").setAttribute("viewBox", [...corner, ...size].join(" "));
    for (const label of stage.querySelectorAll("[data-label]")) label.setAttribute("transform", `translate(${x - corner[0]} ${y - corner[1]})`);
  }
}

/** The pointers that hold a picture: one pans it, and two also zoom it. */
function panning(post) {
  const pointers = new Map(); // the latest event of each
  let stage = null;
  const spread = (events) => (events.length > 1 && distance(...events)) || 1;
  return {
    hold(held, event) {
      if (held !== stage || event.isPrimary) pointers.clear();
      stage = held;
      pointers.set(event.pointerId, event);
      stage.setPointerCapture(event.pointerId);
    },
    holds: (event) => pointers.has(event.pointerId),
    move(event) {
      const before = [...pointers.values()];
      const after = [...pointers.set(event.pointerId, event).values()];
      post(zoomAction(stage, spread(after) / spread(before), placeInFrame(stage, before), placeInFrame(stage, after)));
    },
    release: (event) => pointers.delete(event.pointerId),
  };
}
