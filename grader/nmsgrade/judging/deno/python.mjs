// Pyodide inside Deno. The job "make" writes the image, and "serve" starts a worker from it.
import { pathToFileURL } from "node:url";
import { checkpoint } from "./checkpoint.mjs";

const [job, runtime, image] = Deno.args;
const { loadPyodide } = await import(pathToFileURL(`${runtime}/pyodide.mjs`));
const { default: createModule } = await import(pathToFileURL(`${runtime}/pyodide.asm.mjs`));

// Pyodide's CPU clock measures wall time, and its sleep uses the CPU. So `inside.py` uses these.
const clock = {
  process_time() {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1e6;
  },
  sleep(seconds) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, seconds * 1000);
  },
};

/** Put a pack of files into Pyodide's file system, which is in memory. Returns their paths. */
function unpack(FS, pack) {
  const bytes = Deno.readFileSync(`${image}/${pack}.bin`);
  const index = JSON.parse(Deno.readTextFileSync(`${image}/${pack}.json`));
  const folders = new Map();
  let start = 0;
  for (const [path, size] of index) {
    const [, folder, name] = path.match(/(.*)\/(.*)/);
    if (!folders.has(folder)) {
      FS.mkdirTree(folder);
      folders.set(folder, FS.lookupPath(folder).node);
    }
    const file = FS.filesystems.MEMFS.createNode(folders.get(folder), name, 0o100644, 0);
    file.contents = bytes.subarray(start, (start += size));
    file.usedBytes = size;
  }
  return index.map(([path]) => path);
}

/**
 * A snapshot of the memory does not hold the code of compiled modules, such as NumPy's. Loaded
 * before Python starts, and always in one order, they get the addresses that the snapshot expects.
 */
function prepare(module) {
  const paths = unpack(module.FS, "files");
  if (job === "make") unpack(module.FS, "code");
  for (const path of paths.filter((path) => path.endsWith(".so"))) {
    const binary = module.FS.readFile(path);
    module.preloadedWasm[path] = module.loadWebAssemblyModule(binary, {}, path);
  }
}

/** Read the snapshot straight into memory. Pyodide would copy it first, which doubles the time. */
function readMemory(module) {
  const file = Deno.openSync(`${image}/memory.bin`);
  const { size } = file.statSync();
  module.growMemory(size);
  for (let done = 0; done < size; ) done += file.readSync(module.HEAPU8.subarray(done, size));
  file.close();
}

function start(options) {
  return loadPyodide({
    indexURL: runtime,
    jsglobals: clock,
    env: { PYTHONHASHSEED: "0" },
    // Pyodide's default flushes the pipe, and on Windows that waits until somebody reads it.
    stderr: console.error,
    async createPyodideModule(settings) {
      settings.preRun.unshift(prepare);
      const module = await createModule(settings);
      if (job === "serve") readMemory(module);
      return module;
    },
    ...options,
  });
}

async function make() {
  const python = await start({ _makeSnapshot: true });
  python.runPython("__import__('sys').path.append('/packages'); __import__('deno.inside')");
  const snapshot = python.makeMemorySnapshot();
  const headerSize = snapshot.length - python._module.HEAPU8.length;
  Deno.writeFileSync(`${image}/header.bin`, snapshot.subarray(0, headerSize));
  Deno.writeFileSync(`${image}/memory.bin`, snapshot.subarray(headerSize));
}

async function serve() {
  const python = await start({ _loadSnapshot: Deno.readFileSync(`${image}/header.bin`) });
  Deno.permissions.revokeSync({ name: "read" }); // the only permission that it had
  python.setStdin({ read: (bytes) => Deno.stdin.readSync(bytes) ?? 0 });
  python.setStdout({ write: (bytes) => Deno.stdout.writeSync(bytes) });
  const goBack = checkpoint(python._module);
  while (python.runPython("__import__('sys').modules['deno.inside'].work()") && goBack());
}

await { make, serve }[job]();
postMessage("done");
