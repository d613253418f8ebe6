// Shows the words that Python sends, fits the slide to the screen, and listens to the clicker.

const FORWARD = ["pagedown", "arrowright", "arrowdown", " "];
const BACK = ["pageup", "arrowleft", "arrowup"];
const JUMPS = { "]": { scenes: 1 }, "[": { scenes: -1 }, home: { to: [1] }, end: { scenes: 1e6 }, r: { clicks: 0 } };
const WIDGET_KEYS = /^(Arrow|Home|End)/; // a picture or a slider has them, if the keyboard led there
const SWIPE = 50; // screen pixels
const TREMOR = 10; // screen pixels that a tap may move

const sideways = (from, to, least) => Math.abs(to.clientX - from.clientX) > Math.max(least, Math.abs(to.clientY - from.clientY));

/** Call `turn` with 1 for a swipe to the left, and -1 to the right. Pictures and sliders keep their drags. */
function watchSwipes(deck, turn, signal) {
  let start = null;
  deck.addEventListener("pointerdown", (event) => {
    start = event.pointerType !== "mouse" && event.isPrimary && !event.target.closest(".nms-stage, input") && event;
  }, { signal });
  // Chromium would end a quick swipe in an unseen fling, and spend the next tap on stopping that.
  deck.addEventListener("touchmove", (event) => {
    if (start && sideways(start, event.touches[0], TREMOR) && event.cancelable) event.preventDefault();
  }, { passive: false, signal });
  deck.addEventListener("pointerup", (event) => {
    if (start && sideways(start, event, SWIPE)) turn(Math.sign(start.clientX - event.clientX));
    start = null;
  }, { signal });
}

/** Mark the deck while its kernel is out of reach, and for good once that has ended. */
function watchConnection(deck, kernel, signal) {
  let ended = false;
  function mark() {
    ended ||= /restarting|dead/.test(kernel.status);
    deck.toggleAttribute("data-stopped", ended || kernel.connectionStatus !== "connected");
  }
  for (const change of [kernel?.statusChanged, kernel?.connectionStatusChanged]) {
    change?.connect(mark);
    signal.addEventListener("abort", () => change?.disconnect(mark));
  }
}

function attach(model, el, deck, signal) {
  const slide = deck.querySelector(".nms-slide");
  deck.tabIndex = 0;

  function show() {
    const { html, shows, at } = model.get("frame");
    const focused = el.contains(document.activeElement) && document.activeElement;
    el.innerHTML = html;
    const again = focused && "keyboard" in deck.dataset && el.querySelector(`[data-key="${focused.dataset.key}"]`);
    if (focused) (again || deck).focus({ preventScroll: true });
    Object.assign(slide.dataset, { shows, at: at.join("-") });
    history.replaceState(history.state, "", `#scene-${at.join("-")}`);
  }

  function followAddress() {
    const [, scene, click = 0] = location.hash.match(/^#scene-(\d{1,6})(?:-(\d{1,6}))?$/) ?? [];
    if (scene) model.send({ to: [Number(scene), Number(click)] });
  }

  /** What a key does, if it is one of the deck's. */
  function command(key) {
    const clicks = FORWARD.includes(key) - BACK.includes(key);
    const blank = "blank" in deck.dataset;
    if (key === "b" || key === "." || (blank && (clicks || key === "escape")))
      return () => deck.toggleAttribute("data-blank");
    if (key === "f" && document.fullscreenElement) return () => document.exitFullscreen();
    if (key === "f" || key === "f5") return () => deck.requestFullscreen();
    const message = clicks ? { clicks } : JUMPS[key];
    return message && (() => model.send(message));
  }

  // Caught on the way down, or a box or slider that was just dragged would take the arrows.
  function press(event) {
    const ours = event.target === document.body || deck.contains(event.target);
    const altGr = event.getModifierState("AltGraph"); // how many keyboards type [ and ]
    const shortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !altGr && !"[]".includes(event.key));
    const onButton = event.target.matches("button") && [" ", "Enter"].includes(event.key);
    const picks = event.target.matches(".nms-stage") && /^[np]$/i.test(event.key);
    if (ours && !shortcut && (event.key === "Tab" || onButton || picks)) deck.toggleAttribute("data-keyboard", true);
    if (ours && onButton && event.repeat) event.preventDefault();
    const steered = "keyboard" in deck.dataset && event.target.matches(".nms-stage, input") && WIDGET_KEYS.test(event.key);
    const forWidget = onButton || steered || (event.shiftKey && event.key.startsWith("Arrow"));
    const act = ours && !shortcut && !forWidget && command(event.key.toLowerCase());
    if (!act) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    deck.removeAttribute("data-keyboard");
    if (deck.contains(event.target)) deck.focus({ preventScroll: true });
    if (!event.repeat) act(); // a button held down must not run through the answers
  }

  const fit = new ResizeObserver(() => {
    slide.style.scale = Math.min(deck.clientWidth / slide.offsetWidth, deck.clientHeight / slide.offsetHeight);
  });
  fit.observe(deck);
  window.addEventListener("keydown", press, { capture: true, signal });
  window.addEventListener("hashchange", followAddress, { signal });
  deck.addEventListener("pointerdown", () => deck.removeAttribute("data-keyboard"), { signal });
  watchSwipes(deck, (clicks) => command(clicks > 0 ? "pagedown" : "pageup")(), signal);
  watchConnection(deck, model.widget_manager?.kernel, signal);
  el.addEventListener("click", ({ target }) => target.dataset.key && command(target.dataset.key.toLowerCase())());
  model.on("change:frame", show);
  signal.addEventListener("abort", () => {
    fit.disconnect();
    model.off("change:frame", show);
  });
  followAddress();
  show();
}

function render({ model, el, signal }) {
  el.classList.add("nms-words");
  // A view is rendered before it is put on the page.
  (function wait() {
    const deck = el.closest(".nms-lecture");
    if (deck) attach(model, el, deck, signal);
    else if (!signal.aborted) requestAnimationFrame(wait);
  })();
}

export default { render };
