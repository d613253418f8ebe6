// Joined to panel.js. It keeps the frames that Python draws ahead for the slider in use.

const PAUSE = 50; // milliseconds of rest before Python is asked to start
const MOST_AHEAD = 4e6; // characters, in the frames around one position
const MOST_ASKED = 8; // positions in one request

/** The frames hold while only this slider moves, and only to them. Anything else ends them all. */
function watchSliders(model, root, idle, frameLength) {
  const frames = new Map(); // by position; null where Python will not draw ahead
  let name = null;
  let request = null;
  let timer = null;
  let trusted = true;

  const frameFor = (action) => action?.do === "set" && action.name === name && frames.get(action.value);

  function forget() {
    frames.clear();
    clearTimeout(timer);
    name = request = null;
    root.dataset.ahead = 0;
  }

  function askSoon() {
    clearTimeout(timer);
    timer = setTimeout(ask, PAUSE);
  }

  /** The positions around a slider's own, nearest first, as far as Python will draw them. */
  function neighbours(slider) {
    const [low, high, step, now] = [slider.min, slider.max, slider.step, slider.value].map(Number);
    const values = new Set();
    for (const way of [1, -1])
      for (let steps = 0; steps < MOST_AHEAD / frameLength() / 2; steps++) {
        const value = Number((now + way * steps * step).toFixed(10));
        if (value < low || value > high || frames.get(value) === null) break;
        values.add(value);
      }
    return [...values].sort((a, b) => Math.abs(a - now) - Math.abs(b - now));
  }

  function ask() {
    const slider = [":active", ":hover", ":focus"]
      .map((state) => root.querySelector(`.nms-slider:has(${state}) input:enabled`))
      .find(Boolean);
    if (!slider || !trusted) return;
    if (slider.dataset.set !== name) {
      if (!idle()) return;
      forget();
      name = slider.dataset.set;
    }
    const values = neighbours(slider).filter((value) => !frames.has(value)).slice(0, MOST_ASKED);
    if (request || !values.length) return;
    request = { id: unique(), name, values };
    model.send({ ahead: request });
  }

  function receive(message) {
    if (message.forget) {
      forget();
      askSoon();
    } else if (request && message.id === request.id) {
      message.frames.forEach((frame, at) => frames.set(request.values[at], frame ?? null));
      root.dataset.ahead = [...frames.values()].filter(Boolean).length;
      request = null;
      ask();
    }
  }

  root.addEventListener("pointerover", askSoon);
  root.addEventListener("focusin", askSoon);
  root.addEventListener("pointerleave", forget); // another widget may now change what this one reads
  root.addEventListener("focusout", (event) => root.contains(event.relatedTarget) || forget());
  model.on("msg:custom", receive);
  return {
    /** The frame that an action will lead to, if it is known. */
    foresee: (action) => frameFor(action) || forget(),
    /** The frame drawn ahead for this action, if it equals Python's answer. If it does not, the
     * learner's function depends on chance or on earlier calls, and nothing more is drawn ahead. */
    confirm(action, { html, parts }) {
      const foreseen = frameFor(action);
      if (foreseen && (foreseen.html !== html || foreseen.parts.some((part, at) => part !== parts[at]))) trusted = false;
      if (!foreseen || !trusted) forget();
      askSoon();
      return frameFor(action);
    },
    stop() {
      trusted = false;
      forget();
      model.off("msg:custom", receive);
    },
  };
}
