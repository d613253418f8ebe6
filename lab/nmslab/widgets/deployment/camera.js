// Joined to panel.js. It takes pictures from the webcam or from a file, and sends their pixels to
// Python, one picture at a time. The pictures on show stay in this page.

const LONGEST_SIDE = 640; // the longest side of the shown picture, in pixels
const MOST_BYTES = 50e6; // the largest photo file

/** Draw the source on the canvas, shrunk so that no side is longer than `longest`. */
function shrink(canvas, source, size, longest) {
  const scale = Math.min(1, longest / Math.max(...size));
  [canvas.width, canvas.height] = size.map((side) => Math.max(1, Math.round(side * scale)));
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.imageSmoothingQuality = "high";
  context.fillStyle = "#fff"; // behind a transparent photo
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(source, 0, 0, canvas.width, canvas.height);
  return context;
}

/** Load an image. The browser turns it as its file's EXIF data says. */
async function loaded(address) {
  const image = Object.assign(new Image(), { src: address });
  await image.decode();
  return image;
}

function watchCamera({ model, root, post, unanswered, photos }) {
  const [shown, sent] = [document.createElement("canvas"), document.createElement("canvas")];
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  const chooser = Object.assign(document.createElement("input"), { type: "file", accept: "image/*" });
  const listening = new AbortController();
  const { signal } = listening;
  const taken = new Map(); // the images of the pictures, by name
  let turn = 0; // it grows with each stop, which cancels the work that is still waiting
  let hasNewFrame = false;
  let isTaking = false;

  const isOn = () => "live" in root.dataset;
  const isAllowed = () => root.querySelector('[data-camera="choose"]:not([aria-disabled])');
  const report = (value) => post({ do: "problem", value });

  async function send(source, width, height) {
    const asked = turn;
    shrink(shown, source, [width, height], LONGEST_SIDE);
    const size = [shown.width, shown.height];
    const pixels = shrink(sent, shown, size, model.get("_longest_sent")).getImageData(0, 0, sent.width, sent.height);
    const address = blobAddress(shown.toDataURL("image/jpeg", 0.85));
    const image = await loaded(address); // load it first, or it would flicker
    if (asked !== turn) return URL.revokeObjectURL(address);
    const name = `own${unique()}`;
    photos[name] = address;
    taken.set(name, image);
    post({ do: "picture", name, size, row_length: pixels.width, bytes: pixels.data.buffer }, "picture");
  }

  /** Send the newest frame, unless Python is still at work on one. The frames between are dropped. */
  async function sendFrame() {
    if (!isOn() || !hasNewFrame || isTaking || unanswered().some((action) => action.do === "picture")) return;
    [hasNewFrame, isTaking] = [false, true];
    await send(video, video.videoWidth, video.videoHeight).finally(() => (isTaking = false));
  }

  function noteFrame() {
    hasNewFrame = isOn();
    video.requestVideoFrameCallback(noteFrame);
    sendFrame();
  }

  async function start() {
    if (!window.isSecureContext) return report("insecure");
    if (!video.requestVideoFrameCallback) return report("this browser is too old");
    stop();
    const asked = turn;
    root.dataset.live = "";
    try {
      const stream = await navigator.mediaDevices.getUserMedia({ video: { width: LONGEST_SIDE, facingMode: "user" } });
      if (asked !== turn) return stream.getTracks().forEach((track) => track.stop());
      stream.getTracks()[0].onended = () => (stop(), report("ended"));
      video.srcObject = stream;
      await video.play();
    } catch (error) {
      if (asked !== turn) return;
      stop();
      report(error.name);
    }
  }

  function stop() {
    turn++;
    video.srcObject?.getTracks().forEach((track) => track.stop());
    video.srcObject = null;
    hasNewFrame = false;
    delete root.dataset.live;
  }

  async function open(file) {
    stop();
    if (!file || file.size > MOST_BYTES) return report(file ? "large" : "no file");
    const asked = turn;
    const address = URL.createObjectURL(file);
    try {
      const image = await loaded(address);
      if (asked === turn) await send(image, image.naturalWidth, image.naturalHeight);
    } catch {
      report("unreadable");
    } finally {
      URL.revokeObjectURL(address);
    }
  }

  /** After each frame from Python, release the pictures that will not be shown again. */
  function goOn() {
    const { html, interrupted } = model.get("_frame");
    const waiting = unanswered().map(({ name }) => name);
    for (const name of taken.keys())
      if (!html.includes(name) && !waiting.includes(name)) {
        URL.revokeObjectURL(photos[name]);
        delete photos[name];
        taken.delete(name);
      }
    if (interrupted || !isAllowed()) leave();
    sendFrame();
  }

  const leave = () => isOn() && stop();

  root.addEventListener("click", ({ target }) => {
    const does = target.closest("[data-camera]:not([aria-disabled])")?.dataset.camera;
    if (does === "choose") chooser.click();
    else if (does === "switch" && !isOn()) start();
    else if (does) stop();
  }, { signal });
  chooser.addEventListener("change", () => {
    if (chooser.files.length) open(chooser.files[0]);
    chooser.value = "";
  });
  // Handle drops here. Otherwise the browser would open the file in place of the lesson, or
  // JupyterLab would attach it to a cell.
  for (const type of ["dragenter", "dragover", "drop"])
    root.addEventListener(type, (event) => {
      event.preventDefault();
      event.stopPropagation();
      if (type !== "drop") return;
      if (isAllowed()) open(event.dataTransfer.files[0]);
      else if (root.querySelector('[data-do="workbench"]:not([data-camera])')) report("workbench");
    }, { signal });

  // The camera is on only while its picture can be seen.
  const inView = new IntersectionObserver((entries) => entries.at(-1).isIntersecting || leave());
  inView.observe(root);
  document.addEventListener("visibilitychange", () => document.hidden && leave(), { signal });
  const unwatch = watchKernel(model.widget_manager?.kernel, stop);

  video.requestVideoFrameCallback?.(noteFrame);
  model.on("change:_frame", goOn);
  post({ do: "page", address: location.origin });
  return () => {
    stop();
    listening.abort();
    inView.disconnect();
    unwatch();
    model.off("change:_frame", goOn);
  };
}
