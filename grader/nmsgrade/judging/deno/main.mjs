// Python runs on a second thread. This one ends the process when Python or the judge is gone,
// even if a learner's loop never returns.

const python = new Worker(new URL("python.mjs", import.meta.url), { type: "module" });
python.onmessage = () => Deno.exit();

// Writing to a pipe fails once its reader has died.
setInterval(() => Deno.stderr.write(Uint8Array.of(10)).catch(() => Deno.exit(1)), 1000);
