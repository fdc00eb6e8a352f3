"""Prepare JupyterLite's kernel for the lessons."""

import importlib
import json
import os
import platform
import site
import sqlite3
import sys
import time
from importlib import metadata
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import javascript  # registered by web/python.js
from IPython.display import display

import helpers
from helpers.graphs import stopping
from in_browser import message, one_thread


class _CheckClock:
    """The clock for a check's time limit. A right answer must not fail because this is a browser."""

    SLOWDOWN = 2  # Python takes about twice as long in WebAssembly
    downloading = 0.0

    @classmethod
    def monotonic(cls) -> float:
        return (time.monotonic() - cls.downloading) / cls.SLOWDOWN


class _PackLoader(Loader):
    """The last place where `import` looks. It downloads the pack that holds the module."""

    names = set(javascript.packed_modules)

    def find_spec(self, name: str, *_details: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self.names else None

    def exec_module(self, placeholder: ModuleType) -> None:
        start = time.monotonic()
        javascript.load_pack_of(placeholder.__name__)
        _CheckClock.downloading += time.monotonic() - start
        del sys.modules[placeholder.__name__]
        importlib.invalidate_caches()
        importlib.import_module(placeholder.__name__)


def start() -> None:
    os.environ.update(
        COURSE_HOME=str(Path.home() / ".course"),  # web/work-files.js keeps this folder
        COURSE_EMBEDDINGS_DIR=f"{site.getsitepackages()[0]}/onnxruntime",
        COURSE_MODEL="",  # so that no .env file selects a real model
        COURSE_EMBEDDINGS="",
    )
    os.chdir(os.environ["COURSE_HOME"])  # until JupyterLite mounts the lessons, if it can
    sys.meta_path.append(_PackLoader())
    one_thread.install()
    _defer_numpy()
    # JupyterLite configures its package installer as it starts, and calls it for %pip.
    installer = SimpleNamespace(get_transformed_code=_refuse_pip)
    piplite: Any = SimpleNamespace(piplite=installer, cli=installer)
    sys.modules.update(dict.fromkeys(["piplite", "piplite.piplite", "piplite.cli"], piplite))

    import filelock  # noqa: F401  (before the kernel hides `fcntl`, which it needs)
    import pyodide_kernel

    _wrap_cells(pyodide_kernel.kernel_instance)
    vars(helpers).update(check=_check, doctor=_doctor)
    vars(stopping).update(time=_CheckClock)
    vars(sqlite3).update(connect=_connect)
    # Each look into the lessons' folder is a slow request to the page, so look there last.
    sys.path.sort(key=lambda folder: folder == "")


def _defer_numpy() -> None:
    """`create_agent` imports these vector stores. Their numpy is 4 MB, so load it on first use."""
    deferred = sys.modules["numpy"] = ModuleType("numpy")
    vars(deferred)["__getattr__"] = lambda name: getattr(importlib.import_module("numpy"), name)
    importlib.import_module("langchain_core.vectorstores.in_memory")
    del sys.modules["numpy"]


def _wrap_cells(kernel: Any) -> None:
    run_cell = kernel.run

    async def run(code: str) -> Any:
        if instead := kernel.get_parent()["metadata"].get("browser"):
            _show_note(instead["note"])
            _show_saved(instead["outputs"])
            code = ""
        result = await run_cell(code)
        await javascript.save_work_files()
        return result

    kernel.run = run


def _show_note(text: str) -> None:
    display({"text/markdown": f"> **{text}**", "text/plain": text}, raw=True)


def _show_saved(outputs: list[dict[str, Any]]) -> None:
    for output in outputs:
        display(output.get("data") or {"text/plain": output["text"]}, raw=True)


def _check(id: str, answer: Any = ...) -> Any:
    """Check `answer`, unless the verdict could differ from that of the installed course."""
    reasons = json.loads(Path(__file__).with_name("not_checked.json").read_bytes())
    if reason := reasons.get(str(id).strip().lstrip("0")):
        return _show_note(f"{message(reason)} {message('not-checked')}")
    return helpers.__getattr__("check")(id, answer)


def _connect(*args: Any, **kwargs: Any) -> sqlite3.Connection:
    """Ignore a request for a write-ahead log, whose shared memory cannot reach another tab's kernel."""

    def authorize(action: int, name: str | None, *_details: Any) -> int:
        is_journal_mode = (action, name) == (sqlite3.SQLITE_PRAGMA, "journal_mode")
        return sqlite3.SQLITE_IGNORE if is_journal_mode else sqlite3.SQLITE_OK

    connection = sqlite3.dbapi2.connect(*args, **kwargs)
    connection.set_authorizer(authorize)
    return connection


def _doctor() -> None:
    """There is no installation to examine."""
    versions = {"python": platform.python_version(), "langgraph": metadata.version("langgraph")}
    print(message("ready").format(**versions))


async def _refuse_pip(_arguments: list[str]) -> str:
    """The code that takes the place of a line with %pip."""
    return f"print({message('no-pip')!r})"
