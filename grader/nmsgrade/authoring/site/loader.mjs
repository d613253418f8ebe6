// JupyterLite takes this for Pyodide. It starts Pyodide with the site's packages already in place.

import { loadPyodide as load } from "./pyodide.mjs";

async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`Could not load ${address}. Reload the page.`);
  return new Uint8Array(await new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

/** The first line lists the paths and sizes of the files, and their bytes follow. */
function install(FS, bytes) {
  let start = bytes.indexOf(10) + 1;
  let folder = null;
  for (const [path, size] of JSON.parse(new TextDecoder().decode(bytes.subarray(0, start)))) {
    const parent = path.slice(0, path.lastIndexOf("/"));
    if (parent !== folder) FS.mkdirTree((folder = parent));
    FS.writeFile(path, bytes.subarray(start, (start += size)), { canOwn: true });
  }
}

export async function loadPyodide({ packagesURL, ...options }) {
  const [python, bytes] = await Promise.all([load({ ...options, packages: [] }), download(packagesURL)]);
  install(python.FS, bytes);
  python.runPython("__import__('importlib').invalidate_caches()");
  return python;
}
