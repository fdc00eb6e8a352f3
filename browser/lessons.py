"""The lessons as the browser gets them: the same cells, with notes on those that cannot run."""

import hashlib
import io
import json
import os
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

import nbformat

from browser import MESSAGES
from helpers.course.copies import copy
from helpers.course.lessons import CHECK_LINE, notebooks
from helpers.language import LANGUAGES

TAGS = ("needs-process", "needs-threads")


def copy_lessons(files: Path) -> None:
    """The same folder as `course copy` makes, so that downloaded work fits an installed course."""
    for code in LANGUAGES:
        with patch.dict(os.environ, COURSE_LANGUAGE=code), redirect_stdout(io.StringIO()):
            copy(files)
    for path in files.rglob("*.ipynb"):
        code = path.parent.name if path.parent.name in LANGUAGES else "en"
        notebook = with_browser_metadata(path.read_bytes(), code)
        path.write_text(json.dumps(notebook, ensure_ascii=False), "utf-8")


def with_browser_metadata(content: bytes, code: str) -> dict[str, Any]:
    """A lesson in which each cell that cannot run here holds what the kernel shows in its place."""
    notebook = nbformat.reads(content.decode(), as_version=4)  # JupyterLite needs lines joined
    sources = json.dumps([cell["source"] for cell in notebook["cells"]])
    notebook["metadata"]["browser"] = {"version": hashlib.sha256(sources.encode()).hexdigest()}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell["metadata"]["trusted"] = True  # else JupyterLab hides the saved drawings
            if reason := reason_not_to_run(notebook, cell):
                is_exercise = "exercise" in cell["metadata"].get("tags", ())
                ending = "not-checked" if is_exercise else "saved-output"
                cell["metadata"]["browser"] = {
                    "note": f"{MESSAGES[code][reason]} {MESSAGES[code][ending]}",
                    "outputs": [] if is_exercise else cell["outputs"],
                }
    return notebook


def reason_not_to_run(notebook: dict[str, Any], cell: dict[str, Any]) -> str | None:
    """The key of a message, if the cell needs the installed course."""
    if notebook["metadata"].get("course", {}).get("needs"):
        return "needs-install"
    return next((tag for tag in TAGS if tag in cell["metadata"].get("tags", ())), None)


def exercises_not_checked() -> dict[str, str]:
    """The id of each exercise whose check needs the installed course, and the reason."""
    return {
        id: reason
        for notebook in (json.loads(path.read_bytes()) for path in notebooks("en"))
        for cell in notebook["cells"]
        if (reason := reason_not_to_run(notebook, cell))
        for id in CHECK_LINE.findall("".join(cell["source"]))
    }
