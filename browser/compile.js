// Runs compile_imported.py in the same Python as the browser's, since bytecode is tied to a version.
import { pathToFileURL } from "node:url";

const folder = Deno.args[0];
const { loadPyodide } = await import(pathToFileURL(`${folder}/pyodide.mjs`));
const pyodide = await loadPyodide({ indexURL: folder });
pyodide.mountNodeFS("/build", Deno.cwd());
pyodide.mountNodeFS(pyodide.runPython("import site; site.getsitepackages()[0]"), "site-packages");
pyodide.FS.mkdirTree("/home/pyodide/.course");
pyodide.registerJsModule("javascript", { packed_modules: [] });
await pyodide.runPythonAsync(await Deno.readTextFile("compile_imported.py"));
Deno.exit();
