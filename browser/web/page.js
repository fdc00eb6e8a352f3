// The bar above JupyterLab: loading progress, notes about the open lesson, and the download button.
import { HERE, statusChannel } from "./status.js";
import { storedWorkFiles } from "./work-files.js";

const STOP_WAIT_MS = 1000;
const FIND_APP_EVERY_MS = 50;
const VERSION = "course_origin_v1"; // in a lesson's metadata: the version that this copy began as
const SITE_FILES = new URL("../files/", HERE);
const messages = await (await fetch(new URL("messages.json", HERE))).json();

const bar = document.body.appendChild(document.createElement("header"));
bar.id = "course-bar";
bar.innerHTML = `<progress></progress><span role="status"></span><button hidden></button><button disabled></button>`;
const [progress, text, actionButton, downloadButton] = bar.children;

let path = new URLSearchParams(location.search).get("path") ?? "";
let status = { key: "starting" }; // about the kernel; it hides the note
let note = null; // about the open lesson

function render() {
  const words = messages[path.split("/")[0]] ?? messages.en;
  const { key, values = {}, action } = status ?? note ?? {};
  text.textContent = text.title = key ? words[key].replace(/{(\w+)}/g, (_, name) => values[name]) : "";
  progress.hidden = !["starting", "downloading", "loading"].includes(key);
  if (key === "downloading") progress.value = values.done / values.total;
  else progress.removeAttribute("value");
  actionButton.hidden = !action;
  actionButton.textContent = words[action?.key] ?? "";
  actionButton.onclick = action?.run;
  downloadButton.textContent = words.download;
}

function setStatus(next) {
  status = next?.key ? next : null;
  render();
}

render();
statusChannel().onmessage = ({ data }) => setStatus(data);
while (!window.jupyterapp) await new Promise((resume) => setTimeout(resume, FIND_APP_EVERY_MS));
const { commands, shell, serviceManager, restored } = window.jupyterapp;
const { contents } = serviceManager;
await restored;
if (status?.key === "starting" && !path.endsWith(".ipynb")) setStatus(null);

async function describeOpenLesson() {
  const context = shell.currentWidget?.context;
  [path, note] = [context?.path ?? path, null];
  render();
  await context?.ready;
  // JupyterLite takes the path out of the address. With it, a reload opens the same lesson.
  if (context && context === shell.currentWidget?.context)
    history.replaceState(history.state, "", `?${new URLSearchParams({ path })}`);
  const mine = context?.model.metadata;
  if (!mine?.[VERSION]) return;
  const response = await fetch(new URL(context.path, SITE_FILES), { cache: "no-cache" });
  const newest = response.ok ? await response.json() : null;
  if (context !== shell.currentWidget?.context) return;
  if (mine.course?.needs?.length) note = { key: "needs-install" };
  if (newest && newest.metadata[VERSION] !== mine[VERSION])
    note = { key: "newer", action: { key: "open-newer", run: () => openBeside(context.path, newest) } };
  render();
}

// Named as `course start` names it: a.new.ipynb, a.new2.ipynb and so on.
async function openBeside(original, notebook) {
  for (let number = 1; ; number++) {
    const path = original.replace(/\.ipynb$/, `.new${number > 1 ? number : ""}.ipynb`);
    const existing = await contents.get(path, { content: true }).catch(() => null);
    if (!existing) await contents.save(path, { type: "notebook", format: "json", content: notebook });
    else if (existing.content.metadata[VERSION] !== notebook.metadata[VERSION]) continue;
    return commands.execute("docmanager:open", { path });
  }
}

// JupyterLite's Stop only cancels the cells that have not started.
function offerRestart(_, { id }) {
  const session = shell.currentWidget?.sessionContext;
  if (!id.includes("interrupt") || !session) return;
  setTimeout(() => {
    const kernel = session.session?.kernel;
    if (kernel?.status !== "busy") return;
    setStatus({ key: "cannot-stop", action: { key: "restart", run: () => session.restartKernel() } });
    kernel.statusChanged.connect(() => status?.key === "cannot-stop" && setStatus(null));
  }, STOP_WAIT_MS);
}

// Each file that was saved in this browser, as a pair of its path and its bytes.
async function* savedFiles(folder) {
  const listing = await fetch(new URL(`../api/contents/${folder}/all.json`.replace("//", "/"), HERE));
  const onSite = listing.ok ? (await listing.json()).content : [];
  for (const { path, type, last_modified } of (await contents.get(folder, { content: true })).content) {
    if (type === "directory") yield* savedFiles(path);
    else if (!onSite.some((file) => file.path === path && file.last_modified === last_modified))
      yield [path, bytesOf(await contents.get(path, { content: true }))];
  }
}

function bytesOf({ type, format, content }) {
  if (format === "base64") return Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
  if (type === "notebook" && format === "json") {
    content.metadata.kernelspec = { name: "python3", display_name: "Python 3 (ipykernel)", language: "python" };
    for (const cell of content.cells) delete cell.metadata.browser;
  }
  return new TextEncoder().encode(format === "json" ? JSON.stringify(content, null, 1) : content);
}

async function downloadWork() {
  const open = [...shell.widgets("main")].map((widget) => widget.context);
  await Promise.all(open.filter((context) => context?.model.dirty).map((context) => context.save()));
  const files = {};
  for await (const [path, bytes] of savedFiles("")) files[path] = bytes;
  for (const [name, bytes] of await storedWorkFiles()) files[`.course/${name}`] = bytes;
  const { zipSync } = await import("./fflate.js");
  const href = URL.createObjectURL(new Blob([zipSync(files)], { type: "application/zip" }));
  Object.assign(document.createElement("a"), { href, download: "my-lessons.zip" }).click();
}

shell.currentChanged.connect(describeOpenLesson);
commands.commandExecuted.connect(offerRestart);
Object.assign(downloadButton, { onclick: downloadWork, disabled: false });
describeOpenLesson();
