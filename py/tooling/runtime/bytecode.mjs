// node bytecode.mjs FOLDER [STANDARD_LIBRARY]: compiles FOLDER in place, with Pyodide's own Python.
import { readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const [root, stdLibURL] = process.argv.slice(2);
// The same bytes from every build, and without the columns that tracebacks would underline.
const env = { PYTHONHASHSEED: "0", PYTHONNODEBUGRANGES: "1" };
const pyodide = await loadPyodide({ stdLibURL, env });
pyodide.mountNodeFS("/sources", root);
pyodide.runPython(readFileSync(new URL("bytecode.py", import.meta.url), "utf8"));
try {
  pyodide.globals.get("replace_sources")("/sources");
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
