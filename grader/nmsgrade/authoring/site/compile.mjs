// Starts the site's Python under Deno, as a tab would, and saves the bytecode that it makes.
import { pathToFileURL } from "node:url";

const [runtime, packages] = Deno.args;
const { loadPyodide } = await import(pathToFileURL(`${runtime}/loader.mjs`));
const python = await loadPyodide({ indexURL: runtime, packagesURL: pathToFileURL(packages) });
python.runPython("from in_tab.bytecode import write; write('/bytecode.zip')");
Deno.writeFileSync("bytecode.zip", python.FS.readFile("/bytecode.zip"));
