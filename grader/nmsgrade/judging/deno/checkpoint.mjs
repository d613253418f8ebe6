// Put Pyodide back as it was, for the same student's next worker. That is quicker than a new start.

const MOST_GROWTH = 2 ** 27; // bytes. Memory cannot shrink, so after more growth we start anew.
const STREAMS = [["/dev/stdin", "r"], ["/dev/stdout", "w"], ["/dev/stderr", "w"]];

/**
 * Remember the memory and the files, while no Python code is running. Returns a function that goes
 * back to them, and tells whether it could.
 */
export function checkpoint(module) {
  const { FS } = module;
  const memory = module.HEAPU8.slice();
  const files = new Map(walk(FS, FS.root).map((node) => [node, state(FS, node)]));
  const folder = FS.cwd();

  return function goBack() {
    if (module.HEAPU8.length > memory.length + MOST_GROWTH) return false;
    const nodes = walk(FS, FS.root);
    const unchanged = nodes.filter((node) => files.get(node) === state(FS, node));
    if (unchanged.length < files.size) return false;

    FS.chdir(folder);
    for (const stream of FS.streams) if (stream) FS.close(stream);
    STREAMS.forEach(([path, mode]) => FS.open(path, mode));
    for (const node of nodes.filter((node) => !files.has(node))) {
      (FS.isDir(node.mode) ? FS.rmdir : FS.unlink)(FS.getPath(node));
    }
    module.HEAPU8.fill(0, memory.length).set(memory);
    return true;
  };
}

/** The nodes of a tree of files. A folder comes after its contents. */
function walk(FS, node) {
  const children = FS.isDir(node.mode) ? Object.values(node.contents) : [];
  return [...children.flatMap((child) => walk(FS, child)), node];
}

/** A text that changes when the node is written or moved. New files do not change a folder's. */
function state(FS, node) {
  const written = FS.isFile(node.mode) ? [node.mtime, node.usedBytes] : [];
  return [node.parent.id, node.name, node.mode, ...written].join();
}
