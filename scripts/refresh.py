"""Run notebooks and save their outputs: `python -m scripts.refresh [03 04 ...]`."""

import sys
from pathlib import Path

import nbformat

from helpers.course.lessons import Lesson, lessons
from helpers.models.local_embeddings import model_files
from helpers.shipped import NOTEBOOKS
from scripts.execution import execute


def chosen(prefixes: list[str]) -> list[Lesson]:
    starts = tuple(prefix.zfill(2) for prefix in prefixes)
    for start in starts:
        if not any(lesson.path.name.startswith(start) for lesson in lessons()):
            sys.exit(f"No lesson's name starts with {start}.")
    return [lesson for lesson in lessons() if lesson.path.name.startswith(starts or "")]


def read(path: Path) -> nbformat.NotebookNode:
    return nbformat.read(path, as_version=4)


def refresh(notebook: nbformat.NotebookNode, path: Path) -> None:
    model_files()  # so that no download bar is saved
    execute(notebook, path.parent)
    notebook.metadata["language_info"] = {"name": "python"}
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            # A saved widget has no kernel behind it and would show an error. Its still remains.
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    nbformat.write(notebook, path)
    print("wrote", path.relative_to(NOTEBOOKS.parent))


if __name__ == "__main__":
    for lesson in chosen(sys.argv[1:]):
        refresh(read(lesson.path), lesson.path)
