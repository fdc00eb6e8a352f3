"""Add JupyterLite to an exported site: the lessons, Python, and the packages that they import."""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from browser import HERE, MESSAGES
from browser.downloads import download, run
from browser.lessons import copy_lessons
from browser.packs import write_packs
from helpers.language import language

_TOOLS = ("deno", "jupyterlite_core", "jupyterlite_pyodide_kernel", "pip")
_FROM_NPM = {
    "pyodide.mjs": "pyodide/pyodide.mjs",
    "pyodide.asm.mjs": "pyodide/pyodide.asm.mjs",
    "viz.js": "@viz-js/viz/dist/viz.js",
    "fflate.js": "fflate/esm/browser.js",
    "idb-keyval.js": "idb-keyval/dist/index.js",
}


def add_live(folder: Path) -> Path:
    """Write `folder/live/`, in place of an earlier build, and return JupyterLab's page."""
    live, messages = folder / "live", MESSAGES[language()]
    if not all(map(find_spec, _TOOLS)):
        raise ValueError(messages["needs-extra"])
    if live.exists() and not (live / "course" / "packs.json").is_file():
        raise FileExistsError(messages["not-a-build"].format(path=live))
    downloads = download()
    with TemporaryDirectory() as temporary:
        work = Path(temporary)
        copy_lessons(work / "files")
        _build_jupyterlite(work, work / "live")
        _copy_scripts(downloads / "node_modules", work / "live" / "course")
        write_packs(downloads, work / "python", work / "live" / "course")
        if live.exists():
            shutil.rmtree(live)
        shutil.copytree(work / "live", live)
    return live / "lab" / "index.html"


def _build_jupyterlite(work: Path, live: Path) -> None:
    shutil.copy(HERE / "jupyter-lite.json", work)
    options = ["--apps=lab", "--no-sourcemaps", "--no-unused-shared-packages"]
    run(
        sys.executable,
        "-m",
        "jupyterlite_core",
        "build",
        f"--output-dir={live}",
        *options,
        cwd=work,
    )
    page = live / "lab" / "index.html"
    ours = (
        '<link rel="stylesheet" href="../course/page.css">'
        '<script type="module" src="../course/page.js"></script>'
    )
    page.write_text(page.read_text("utf-8").replace("</head>", f"{ours}</head>"), "utf-8")


def _copy_scripts(node_modules: Path, target: Path) -> None:
    shutil.copytree(HERE / "web", target)
    shutil.copy(HERE / "messages.json", target)
    for name, source in _FROM_NPM.items():
        shutil.copy(node_modules / source, target / name)
    # Python calls the embedding model from ordinary code, so ONNX Runtime must start with no await.
    loader = (node_modules / "onnxruntime-web/dist/ort-wasm-simd-threaded.mjs").read_text("utf-8")
    before, after = loader.split("I=await (wa())")
    (target / "onnxruntime.js").write_text(f"{before}wa(){after}", "utf-8")
