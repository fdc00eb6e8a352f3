"""Reading lessons, and filling their exercises in."""

import re

import nbformat

from helpers.exercises import all_exercises
from scripts.refresh import chosen

LESSONS = chosen([])


def read(path):
    return nbformat.read(path, as_version=4)


def check_line(cell):
    """The match for an exercise cell's `check(...)` line, whose group 1 is the id."""
    if "exercise" in cell.metadata.get("tags", ()):
        return re.search(r'^check\("(\d\.\d)", \w+\)$', cell.source, re.M)
    return None


def solved(path):
    """The lesson with each starter replaced by its solution."""
    notebook = read(path)
    for cell in notebook.cells:
        if line := check_line(cell):
            cell.source = f"{all_exercises()[line[1]].solution}\n{cell.source[line.start() :]}"
    return notebook


def text_of(cell):
    return "\n".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell.outputs)
