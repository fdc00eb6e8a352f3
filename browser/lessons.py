"""The lessons as the browser gets them: the same cells, with notes on those that cannot run."""

import json
from pathlib import Path
from typing import Any

import nbformat

from browser import MESSAGES
from helpers.course.copies import shipped_files
from helpers.course.lessons import CHECK_LINE, notebooks
from helpers.language import LANGUAGES

TAGS = ("needs-process", "needs-threads")


def copy_lessons(files: Path) -> None:
    """The same folder as `course copy` makes, so that downloaded work fits an installed course."""
    for code in LANGUAGES:
        for name, content in shipped_files(code).items():
            if name.endswith(".ipynb"):
                content = json.dumps(with_browser_metadata(content, code)).encode()
            elif name.endswith(".svg"):  # JupyterLite fails on a picture with Hangul in it
                content = content.decode().encode("ascii", "xmlcharrefreplace")
            (files / name).parent.mkdir(parents=True, exist_ok=True)
            (files / name).write_bytes(content)


def with_browser_metadata(content: bytes, code: str) -> dict[str, Any]:
    """A lesson in which each cell that cannot run here holds what the kernel shows in its place."""
    notebook = nbformat.reads(content.decode(), as_version=4)  # JupyterLite needs lines joined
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
