// Makes JupyterLite's kernels behave as an installed one does.

import { beside, filesIn, read, write } from "./files.js";

const KERNEL_CLIENT = "@jupyterlite/services-extension:kernel-client"; // the plugin that runs the kernels
const REQUEST = "%%nmslab-files\n"; // in_tab/files.py answers code that starts with this line

const adapted = new WeakSet();
let saves = 0; // how often this tab or another has changed a file

/** Adapt the kernels that are running, and each one that starts later. */
export async function adaptKernels(app) {
  const { contents } = app.serviceManager;
  const tabs = new BroadcastChannel(import.meta.url);
  tabs.onmessage = () => saves++;
  contents.fileChanged.connect(() => tabs.postMessage(saves++));

  const plugin = app.info.availablePlugins.find(({ id }) => id === KERNEL_CLIENT);
  const client = await app.resolveRequiredService(plugin.provides);
  client.changed.connect((_, { newValue }) => adapt(newValue, contents));
  for (const { id } of await client.listRunning()) adapt(await client.getModel(id), contents);
}

/** The one place where a kernel's methods are wrapped. */
function adapt(kernel, contents) {
  if (!kernel || adapted.has(kernel)) return;
  adapted.add(kernel);
  const execute = kernel.executeRequest.bind(kernel);
  const commMsg = kernel.commMsg.bind(kernel);
  // Plain HTTP allows no service worker, through which Python reads files. So Python gets a copy.
  const copy = isSecureContext ? null : copyOfFiles(execute, kernel.location, contents);

  kernel.executeRequest = async (request) => {
    await copy?.send();
    const reply = await execute(request).finally(() => copy?.receive());
    // JupyterLite drops the waiting cells after any error, also in a cell that is allowed to raise one.
    return request.stop_on_error === false ? { ...reply, status: "ok" } : reply;
  };
  if (!copy) return;
  kernel.commMsg = async (message) => {
    if (copy.isStale()) await copy.send(); // not every time, because a drag sends many messages
    return commMsg(message).finally(copy.receive);
  };
}

/** Python's copy of the files. `send` brings it up to date, and `receive` stores what Python changed. */
function copyOfFiles(execute, folder, contents) {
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
    const reply = await execute({ code: REQUEST + JSON.stringify({ folder, changes }) });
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

  return {
    isStale: () => seen !== saves,
    send: () => send().catch(console.error),
    receive: () => receive().catch(console.error),
  };
}
