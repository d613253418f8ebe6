// Python computes and draws. This file shows Python's frames and reports what the controls do.
// stage.js, zoom.js and room.js, which handle the pictures, are joined to it.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const STOPPED = "Python has stopped or restarted, so this widget no longer works. " +
  "Click this cell, choose Run → Run All Above Selected Cell, and then run this cell again.";

const wholeParts = new WeakMap(); // each frame's full parts, for a view that is opened later

const unique = () => Math.random().toString(36).slice(2);
const numbers = (text) => text.split(" ").map(Number);
const isPart = (node) => node.nodeName === "g" && node.hasAttribute("data-part");
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** A short address, known to this page only, for the JPEG in a data URL. */
function blobAddress(dataAddress) {
  const bytes = Uint8Array.from(atob(dataAddress.split(",")[1]), (c) => c.charCodeAt(0));
  return URL.createObjectURL(new Blob([bytes], { type: "image/jpeg" }));
}

/** Make `live`'s children like `wanted`'s, in place, so that focus and drags survive a frame. */
function morph(live, wanted) {
  const olds = [...live.childNodes];
  const news = [...wanted.childNodes];
  news.forEach((node, at) => {
    const old = olds[at];
    if (!old) live.append(node);
    else if (old.nodeName !== node.nodeName || isPart(old) !== isPart(node)) old.replaceWith(node);
    else if (isPart(old) || old.isEqualNode(node)) return;
    else if (node.nodeType === Node.TEXT_NODE) old.data = node.data;
    else {
      for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
      for (const { name, value } of node.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      morph(old, node);
    }
  });
  olds.slice(news.length).forEach((node) => node.remove());
}

/** Fill a part of a picture. A shape that is there already is not parsed again. */
function fillPart(part, shapes) {
  const olds = part.nodes ?? new Map();
  const holder = part.cloneNode();
  holder.innerHTML = shapes.filter((shape) => !olds.has(shape)).join("");
  const news = [...holder.children].values();
  part.nodes = new Map(shapes.map((shape) => [shape, olds.get(shape) ?? news.next().value]));
  for (const [shape, node] of olds) if (!part.nodes.has(shape)) node.remove();
  let next = part.firstChild;
  for (const node of part.nodes.values())
    if (node === next) next = node.nextSibling;
    else part.insertBefore(node, next);
}

/** Send actions in batches, one batch at a time. A newer action replaces one of the same slot. */
function actionQueue(model, root) {
  let waiting = [];
  let inFlight = null;
  function flush(atOnce = false) {
    if ((atOnce || !inFlight) && waiting.length) {
      inFlight = { id: unique(), actions: waiting.map(({ action }) => action) };
      model.send(inFlight, undefined, waiting.flatMap(({ bytes }) => bytes ?? []));
      waiting = [];
    }
    root.setAttribute("aria-busy", Boolean(inFlight));
  }
  return {
    send({ bytes, ...action }, slot) {
      if (bytes) action.data = null; // Python puts the bytes here
      if (slot && waiting.at(-1)?.slot === slot) waiting.pop();
      waiting.push({ action, slot, bytes });
      flush();
    },
    acknowledge(id) {
      if (id === inFlight?.id) inFlight = null;
      flush();
    },
    flush,
    forget: () => (waiting = []),
    idle: () => !inFlight,
    unanswered: () => [...(inFlight?.actions ?? []), ...waiting.map(({ action }) => action)],
  };
}

/** Call `stopped` when the kernel restarts, crashes or is shut down. Returns how to stop watching. */
function watchKernel(kernel, stopped) {
  const onStatus = (_, status) => /restarting|dead/.test(status) && stopped();
  kernel?.statusChanged?.connect(onStatus);
  kernel?.disposed?.connect(stopped);
  return () => {
    kernel?.statusChanged?.disconnect(onStatus);
    kernel?.disposed?.disconnect(stopped);
  };
}

/** `extend` may add behaviour to the panel. It returns how to end that. */
function render({ model, el }, extend) {
  const root = document.createElement("div");
  root.className = "nms-panel";
  el.append(root);
  const { send, acknowledge, flush, forget, idle, unanswered } = actionQueue(model, root);
  const photos = {};
  const follow = watchPointer(root, post, light);
  const fitRoom = watchRoom(root, post);
  const resizing = new ResizeObserver(() => requestAnimationFrame(fitRoom));
  let pointed = null;
  let current = null;
  let focused = null;
  let latest = {}; // the number and the parts of the frame on show

  function photo(image) {
    const sent = model.get("_photos")[image];
    if (sent) photos[image] ??= blobAddress(sent);
    return photos[image] ?? "";
  }

  /** Tell Python of an action. */
  function post(action, slot) {
    send(action, slot);
    followPans(root, unanswered());
  }

  function receive() {
    const frame = model.get("_frame");
    const { html = "", number, ack = "", interrupted } = frame;
    const parts = wholeParts.get(frame) ?? frame.parts ?? [];
    if (interrupted) forget(); // or the slow work would start again at once
    acknowledge(ack);
    if (number !== latest.number + 1 && parts.flat().some(Number.isInteger)) {
      send({ do: "resend" }, "resend");
      return show(html, parts.map(() => []));
    }
    const whole = parts.map((part, at) => part.map((shape) => (Number.isInteger(shape) ? latest.parts[at][shape] : shape)));
    latest = { number, parts: whole };
    wholeParts.set(frame, whole);
    show(html, whole);
  }

  function show(html, parts) {
    const hadFocus = root.contains(document.activeElement);
    const template = document.createElement("template");
    template.innerHTML = html.replace(/<image href="#photo-(\w+)"/g, (_, image) => `<image href="${photo(image)}"`);
    morph(root, template.content);
    root.querySelectorAll("[data-part]").forEach((part, at) => fillPart(part, parts[at]));
    if (idle()) settleFields();
    follow();
    followPans(root, unanswered());
    light(pointed);
    revealRow();
    moveFocus(hadFocus);
    root.querySelectorAll("a[href]").forEach(openInJupyter);
    fitRoom(); // last, because it makes the browser lay out the page
  }

  /** When `data-focus` changes, move the keyboard focus to that part or to its main button. */
  function moveFocus(hadFocus) {
    const part = root.querySelector("[data-focus]");
    if (hadFocus && part && part.dataset.focus !== focused) (part.querySelector(".nms-main") ?? part).focus();
    focused = part?.dataset.focus;
  }

  /** Make a link to a file work as it does in the notebook's text. */
  async function openInJupyter(link) {
    const { resolver, linkHandler } = model.widget_manager?.rendermime ?? {};
    const address = link.getAttribute("href");
    if (resolver?.isLocal(address)) linkHandler?.handleLink(link, decodeURIComponent(await resolver.resolveUrl(address)));
  }

  function showStopped() {
    if (root.querySelector(".nms-stopped")) return;
    forget();
    for (const part of root.children) part.inert = true;
    root.insertAdjacentHTML("beforeend", `<div class="nms-stopped" role="alert"><p>${STOPPED}</p></div>`);
  }

  /** Pick a box from a list or a curve, and move the keyboard focus to its picture. */
  function pick(key) {
    post({ do: "select", value: key });
    root.querySelector(`.nms-stage[data-image="${key.split(":")[0]}"]`)?.focus({ preventScroll: true });
  }

  function settleFields() {
    for (const input of root.querySelectorAll("input"))
      if (input.type === "range" || input !== document.activeElement) input.value = input.defaultValue;
    for (const option of root.querySelectorAll("option[selected]")) option.selected = true;
  }

  function revealRow() {
    const row = root.querySelector("tr[data-key][aria-current]");
    if (row && row.dataset.key !== current) {
      const list = row.closest(".nms-list");
      list.scrollTop = clamp(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight, row.offsetTop - row.offsetHeight);
    }
    current = row?.dataset.key;
  }

  function light(key) {
    pointed = key;
    for (const node of root.querySelectorAll(".nms-lit")) node.classList.remove("nms-lit");
    if (key) for (const node of root.querySelectorAll(`[data-key="${key}"]`)) node.classList.add("nms-lit");
  }

  function operate(control, value) {
    const { set: name, do: action } = control.dataset;
    if (name) post({ do: "set", name, value }, name);
    else if (action) post({ do: action, value });
  }

  root.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    const linked = event.target.closest(":is(.nms-list, .nms-curve) [data-key]");
    const picture = event.target.closest("[data-clickable]");
    if (button && button.ariaDisabled !== "true") operate(button, JSON.parse(button.dataset.value));
    else if (linked) pick(linked.dataset.key);
    else if (picture) post({ do: "select", value: grab(picture, event)?.key ?? null });
  });

  root.addEventListener("input", ({ target }) => {
    if (target.type === "range") operate(target, target.valueAsNumber);
    if (target.type === "text") operate(target, target.value);
  });
  root.addEventListener("change", ({ target }) => {
    if (target.type === "number") operate(target, target.value === "" ? null : target.valueAsNumber);
    if (target.matches("select")) operate(target, JSON.parse(target.value));
  });

  root.addEventListener("keydown", (event) => {
    const stage = event.target.closest(".nms-stage");
    const sideways = event.target.closest(".nms-stepper") && ARROWS[event.key]?.[0];
    const submit = event.key === "Enter" && event.target.type === "text" && { do: "submit" };
    const action = sideways ? { do: "step", value: sideways } : submit || (stage && keyAction(event, stage));
    // JupyterLab reads letters and arrows as commands, so it gets only the keys that save or run a
    // cell.
    const forJupyter = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
    if (action || !forJupyter) event.stopPropagation();
    if (!action) return;
    event.preventDefault();
    post(action);
  });

  const unwatch = watchKernel(model.widget_manager?.kernel, showStopped);
  model.on("change:_frame", receive);
  receive();
  if (!model.get("_frame").html) post({ do: "retry" }); // inside another widget, nothing is drawn yet
  resizing.observe(root);
  const endExtension = extend?.({ model, root, post, unanswered, photos });
  return () => {
    endExtension?.();
    resizing.disconnect();
    unwatch();
    if (!root.querySelector(".nms-stopped")) flush(true);
    model.off("change:_frame", receive);
    Object.values(photos).forEach(URL.revokeObjectURL);
  };
}
