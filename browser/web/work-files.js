// Keeps progress and the lessons' databases (all that `work_file` names) in IndexedDB.
// JupyterLite's own drive does not fit: it stores a file only when the file is closed, which SQLite
// does not do, and it is absent from a site that is served over plain HTTP.
import { createStore, delMany, entries, setMany } from "./idb-keyval.js";
import { HERE, announce } from "./status.js";

const FOLDER = "/home/pyodide/.course";
const SAVE_EVERY_MS = 200; // for changes made outside a cell, such as by a click on Approve
const store = createStore(`work files v1 ${HERE.pathname}`, "files");
const lines = (bytes) => new Set(new TextDecoder().decode(bytes).split("\n").filter(Boolean));

// Pairs of a path inside the folder and its bytes.
export const storedWorkFiles = () => entries(store);

// Fills the folder, and returns a function that stores what has changed since.
export async function keepWorkFiles(FS) {
  const otherKernels = new BroadcastChannel(`work files ${HERE.pathname}`);
  const saved = new Map();
  const stamp = (name) => {
    const { mtime, size } = FS.stat(`${FOLDER}/${name}`);
    return `${+mtime} ${size}`;
  };
  const list = (prefix) =>
    FS.readdir(`${FOLDER}/${prefix}`)
      .filter((name) => name !== "." && name !== "..")
      .map((name) => prefix + name)
      .flatMap((name) => (FS.isDir(FS.lstat(`${FOLDER}/${name}`).mode) ? list(`${name}/`) : [name]));

  function apply({ changed, removed }) {
    for (const [name, bytes] of changed) {
      const path = `${FOLDER}/${name}`;
      FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
      const mine = name.endsWith(".jsonl") && FS.analyzePath(path).exists ? FS.readFile(path) : null;
      FS.writeFile(path, bytes);
      saved.set(name, stamp(name));
      // Two kernels can add to the log of progress at once. Keep the lines of both.
      const missing = mine ? lines(mine).difference(lines(bytes)) : [];
      for (const line of missing) FS.writeFile(path, `${line}\n`, { flags: "a" });
    }
    for (const name of removed) if (saved.delete(name)) FS.unlink(`${FOLDER}/${name}`);
  }

  async function save() {
    FS.mkdirTree(FOLDER);
    const names = new Set(list(""));
    const removed = [...saved.keys()].filter((name) => !names.has(name));
    const changed = [...names]
      .filter((name) => saved.get(name) !== stamp(name))
      .map((name) => [name, FS.readFile(`${FOLDER}/${name}`)]);
    if (!changed.length && !removed.length) return;
    for (const [name] of changed) saved.set(name, stamp(name));
    for (const name of removed) saved.delete(name);
    otherKernels.postMessage({ changed, removed });
    await Promise.all([setMany(changed, store), delMany(removed, store)]).catch((error) =>
      announce("not-saved", { error: String(error) }),
    );
  }

  FS.mkdirTree(FOLDER);
  apply({ changed: await storedWorkFiles(), removed: [] });
  otherKernels.onmessage = ({ data }) => apply(data);
  setInterval(save, SAVE_EVERY_MS);
  return save;
}
