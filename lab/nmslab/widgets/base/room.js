// Joined to panel.js. It keeps the pictures legible where the panel is narrow.

const NARROW = 480; // screen pixels
const SHRUNK = 0.85; // a picture counts as shrunk below this share of its own width
const LEGIBLE = 10; // the smallest text, in screen pixels

/** Once a picture shrinks, tell Python how much room there is. Returns what to call after each
 * frame and each change of size. */
function watchRoom(root, post) {
  let reported = null;
  return () => {
    if (!root.clientWidth) return; // it is not on show
    root.toggleAttribute("data-narrow", root.clientWidth < NARROW);
    for (const picture of root.querySelectorAll('svg[role="img"]:has(text)')) {
      const scale = picture.clientWidth / picture.viewBox.baseVal.width || 1;
      if (picture.toggleAttribute("data-shrunk", scale < SHRUNK)) picture.style.setProperty("--legible", `${LEGIBLE / scale}px`);
    }
    const room = (root.querySelector(".nms-scene") ?? root.firstElementChild)?.clientWidth;
    if (room && room !== reported && (reported || root.querySelector("[data-shrunk]")))
      post({ do: "room", value: (reported = room) }, "room");
  };
}
