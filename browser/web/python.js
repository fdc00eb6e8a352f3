// Starts Python in the kernel's worker. JupyterLite imports this file in place of Pyodide's own.
import { gunzipSync } from "./fflate.js";
import { openSession } from "./inference.js";
import { loadPyodide as loadInterpreter } from "./pyodide.mjs";
import { HERE, announce, megabytes } from "./status.js";
import { instance as loadGraphviz } from "./viz.js";
import { keepWorkFiles } from "./work-files.js";

const SITE_PACKAGES = "/lib/python3.14/site-packages";
const TAR_BLOCK = 512;

export async function loadPyodide({ stdout, stderr }) {
  try {
    const pyodide = await start({ stdout, stderr });
    announce(null);
    return pyodide;
  } catch (error) {
    announce("failed", { error: error.message });
    throw error;
  }
}

async function start(options) {
  const manifest = await (await fetch(new URL("packs.json", HERE), { cache: "no-cache" })).json();
  const { packs, imports } = manifest;
  const [interpreter, stdlib, packages] = download([packs.interpreter, packs.stdlib, packs.start]);

  // Pyodide has no option for a compressed interpreter, so its request is answered here.
  const fetchFromSite = fetch;
  const wasm = new Response(await interpreter, { headers: { "Content-Type": "application/wasm" } });
  self.fetch = async (url, ...rest) =>
    String(url).endsWith("pyodide.asm.wasm") ? wasm : fetchFromSite(url, ...rest);
  const [pyodide, graphviz] = await Promise.all([
    loadInterpreter({
      ...options,
      indexURL: HERE.href,
      stdLibURL: URL.createObjectURL(new Blob([await stdlib])),
      lockFileContents: { info: manifest.pyodide, packages: {} },
    }),
    loadGraphviz(),
  ]);
  self.fetch = fetchFromSite;
  extract(pyodide.FS, await packages);
  announce("starting");

  pyodide.registerJsModule("javascript", {
    save_work_files: await keepWorkFiles(pyodide.FS),
    render_dot: (dot, format, engine) => graphviz.renderString(dot, { format, engine }),
    open_session: (engine, model) => openSession(pyodide.FS.readFile(engine), pyodide.FS.readFile(model)),
    memory_size: () => pyodide._module.HEAPU8.length,
    packed_modules: Object.keys(imports),
    load_pack_of: (module) => extract(pyodide.FS, downloadNow(packs[imports[module]])),
  });
  pyodide.runPython("import in_browser.kernel; in_browser.kernel.start(); del in_browser");
  return pyodide;
}

// A promise of each pack's content. The page is told how much has arrived.
function download(packs) {
  const total = megabytes(packs.reduce((sum, pack) => sum + pack.bytes, 0));
  let done = 0;
  return packs.map(async (pack) => {
    const response = await fetch(new URL(pack.file, HERE), { cache: "force-cache" });
    if (!response.ok) throw new Error(`${response.status} ${pack.file}`);
    const counter = new TransformStream({
      transform(chunk, stream) {
        announce("downloading", { done: megabytes((done += chunk.length)), total });
        stream.enqueue(chunk);
      },
    });
    const content = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
    return new Uint8Array(await new Response(content).arrayBuffer());
  });
}

// Python's `import` cannot await, so this request blocks the worker.
function downloadNow(pack) {
  announce("loading", { total: megabytes(pack.bytes) });
  try {
    const request = new XMLHttpRequest();
    request.open("GET", new URL(pack.file, HERE), false);
    request.responseType = "arraybuffer";
    request.send();
    if (request.status !== 200) throw new Error(`${request.status} ${pack.file}`);
    const content = gunzipSync(new Uint8Array(request.response));
    announce(null);
    return content;
  } catch (error) {
    announce("failed", { error: error.message });
    throw error;
  }
}

// Python's tarfile would take seconds. The numbers are the places of fields in a ustar header.
function extract(FS, tar) {
  const decoder = new TextDecoder();
  for (let at = 0; tar[at]; ) {
    const field = (from, to) => decoder.decode(tar.subarray(at + from, at + to)).split("\0")[0];
    const path = [SITE_PACKAGES, field(345, 500), field(0, 100)].filter(Boolean).join("/");
    const size = parseInt(field(124, 136), 8);
    at += TAR_BLOCK;
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, tar.subarray(at, at + size), { canOwn: true });
    at += Math.ceil(size / TAR_BLOCK) * TAR_BLOCK;
  }
}
