// Makes JupyterLite's kernels behave as an installed one does. It has no public way to do this,
// so the names that start with _ are those of the pinned version.

import { beside, filesIn, read, write } from "./files.js";

let saves = 0; // how often this tab or another has changed a file

export function adaptKernels({ kernels, contents }) {
  const tabs = new BroadcastChannel(import.meta.url);
  tabs.onmessage = () => saves++;
  contents.fileChanged.connect(() => tabs.postMessage(saves++));

  const client = kernels._kernelAPIClient;
  function adapt(kernel) {
    goOnPastChecks(kernel);
    if (!isSecureContext) shareFiles(kernel, contents);
  }
  client._kernels.values().forEach(adapt);
  client.changed.connect((_, { type, newValue }) => type !== "remove" && adapt(newValue));
}

/** JupyterLite drops the waiting cells after any error, also in a cell that is allowed to raise one. */
function goOnPastChecks(kernel) {
  const execute = kernel.executeRequest.bind(kernel);
  kernel.executeRequest = async (request) => {
    const reply = await execute(request);
    return request.stop_on_error === false ? { ...reply, status: "ok" } : reply;
  };
}

/** Plain HTTP allows no service worker, through which Python reads files. So it gets a copy. */
function shareFiles(kernel, contents) {
  const known = new Map(); // when each file that Python has was last changed
  let seen = -1; // the count of `saves` when the copy was last updated

  /** Store what Python wrote or deleted, without losing what was saved elsewhere meanwhile. */
  async function store(path, data) {
    const stored = await contents.get(path, { content: false }).catch(() => null);
    const isNewer = stored && stored.last_modified !== known.get(path);
    if (data === null) {
      if (stored && !isNewer) await contents.delete(path);
      return known.delete(path);
    }
    const theirs = isNewer ? await read(contents, path) : data;
    if (theirs !== data) await write(contents, beside(path), theirs);
    known.set(path, (await write(contents, path, data)).last_modified);
  }

  async function exchange(changes) {
    const files = JSON.stringify({ folder: kernel.location, changes });
    const reply = await kernel._remoteKernel.execute({ code: "" }, { ...kernel.parent, files });
    return JSON.parse(reply.files);
  }

  async function receive() {
    for (const [path, data] of Object.entries(await exchange(null))) await store(path, data).catch(console.error);
  }

  async function send() {
    await receive(); // Python may have written between two cells
    seen = saves;
    const now = new Map((await filesIn(contents, "")).map((file) => [file.path, file.last_modified]));
    const changes = {};
    for (const path of new Set([...known.keys(), ...now.keys()]))
      if (known.get(path) !== now.get(path)) changes[path] = now.has(path) ? await read(contents, path) : null;
    await exchange(changes);
    known.clear();
    now.forEach((time, path) => known.set(path, time));
  }

  const withFiles = (handle, isStale) => async (message) => {
    if (isStale()) await send().catch(console.error);
    return handle(message).finally(() => receive().catch(console.error));
  };
  kernel.executeRequest = withFiles(kernel.executeRequest.bind(kernel), () => true);
  kernel.commMsg = withFiles(kernel.commMsg.bind(kernel), () => seen !== saves); // a drag sends many
}
