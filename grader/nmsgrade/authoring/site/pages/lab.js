// What the browser edition adds to JupyterLab: one file for each address, saving as you type, and the hand-in.

import { bytesOf, filesIn, read } from "./files.js";
import { adaptKernels } from "./kernels.js";
import { guardSaving } from "./tabs.js";

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
while (!window.jupyterapp) await pause(50);
const app = window.jupyterapp;
await adaptKernels(app);
const savers = new Map(); // by the context of each open file
let kept = null; // the request that the browser never clears this storage to make room

/** Save after each edit or run. JupyterLab's own autosave waits two minutes.
 *  A lesson that is only read is never stored, so that a newer site can replace it. */
function keepSaved(context) {
  guardSaving(context, app.serviceManager.contents);
  const { model } = context;
  const state = () =>
    model.cells
      ? JSON.stringify([...model.cells].map((cell) => [cell.type, cell.sharedModel.getSource(), cell.executionCount]))
      : model.toString();
  let saved = state();
  let saving = null;
  // JupyterLab warns before the page is left with a dirty file. But a kernel that starts makes its
  // notebook dirty too, by writing its own name and version there, and that is no unsaved work.
  const markUnsaved = () => context.isDisposed || (model.dirty = saved !== state());
  async function catchUp() {
    await pause(50);
    while (!context.isDisposed && saved !== state()) {
      const now = state();
      await context.save();
      saved = now;
      kept ??= navigator.storage?.persist?.();
    }
    markUnsaved();
  }
  const save = () => (saving ??= catchUp().finally(() => (saving = null)));
  model.contentChanged.connect(save);
  model.stateChanged.connect(() => queueMicrotask(markUnsaved));
  context.disposed.connect(() => savers.delete(context));
  savers.set(context, save);
  save();
}

function watchFiles() {
  for (const { context, content } of app.shell.widgets("main"))
    if (context?.model.cells || (context && content.editor))
      context.ready.then(() => savers.has(context) || keepSaved(context));
}

/** Open the file that the address names. From then on it names the file in front, for a reload. */
async function followAddress() {
  const path = new URLSearchParams(location.search).get("path");
  app.shell.currentPathChanged.connect((_, { newValue }) => {
    if (newValue) history.replaceState(history.state, "", `?${new URLSearchParams({ path: newValue })}`);
  });
  if (!path) return;
  await app.started;
  await app.commands.execute("docmanager:open", { path });
  await app.commands.execute("filebrowser:go-to-path", { path, dontShowBrowser: true });
}

/** What the code prints in a new kernel, since the notebook's own may be stuck in a loop. */
async function printedBy(code) {
  const kernel = await app.serviceManager.kernels.startNew({ name: "python" });
  try {
    await kernel.info;
    let printed = "";
    const run = kernel.requestExecute({ code, stop_on_error: true });
    run.onIOPub = ({ content }) => void (printed += content.name === "stdout" ? content.text : "");
    const { content } = await run.done;
    if (content.status !== "ok") throw new Error(content.evalue);
    return printed;
  } finally {
    kernel.shutdown();
  }
}

function assignmentInFront() {
  const [folder, inside] = app.shell.currentWidget?.context?.path.split("/") ?? [];
  if (inside) return folder;
  throw new Error("Open a notebook of the assignment, or press the assignment's own button on the hand-in page.");
}

async function handIn(folder = assignmentInFront()) {
  await Promise.all([...savers.values()].map((save) => save()));
  const { contents } = app.serviceManager;
  const listed = (await filesIn(contents, folder)).sort((a, b) => Date.parse(a.last_modified) - Date.parse(b.last_modified));
  const files = await Promise.all(listed.map(async ({ path }) => [path, await read(contents, path)]));
  const literal = JSON.stringify(JSON.stringify(files)); // JSON's strings are Python's too
  const zip = JSON.parse(await printedBy(`from nmslab.notebooks.browser import hand_in; print(hand_in(${literal}))`));
  const href = URL.createObjectURL(new Blob([bytesOf(zip.data)], { type: "application/zip" }));
  Object.assign(document.createElement("a"), { href, download: zip.name }).click();
}

/** A button with `data-hand-in` downloads the assignment that it names, or else the one in front.
 *  The hand-in page has such buttons too. */
async function onClick({ target }) {
  const button = target.closest?.("button[data-hand-in]");
  if (!button) return;
  const label = button.textContent;
  Object.assign(button, { disabled: true, textContent: "Packing…" });
  await handIn(button.dataset.handIn || undefined).catch((error) => alert(`Nothing was downloaded. ${error.message}`));
  Object.assign(button, { disabled: false, textContent: label });
}

function addActions() {
  const actions = Object.assign(document.createElement("div"), { className: "nms-actions" });
  actions.innerHTML = `<a href="${new URL("index.html", import.meta.url)}">All lessons</a><button data-hand-in>Download hand-in</button>`;
  document.getElementById("jp-top-panel").append(actions);
}

app.shell.currentChanged.connect(watchFiles);
app.shell.layoutModified.connect(watchFiles);
watchFiles();
document.addEventListener("click", onClick);
followAddress().catch((error) => alert(error.message));
await app.restored;
addActions();
