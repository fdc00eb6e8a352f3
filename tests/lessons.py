"""Reading lessons, and filling their exercises in."""

import pytest

from helpers.course.exercises import solution_code
from helpers.course.lessons import CHECK_LINE, lessons
from helpers.language import LANGUAGES
from scripts.refresh import read

__all__ = ["LESSONS", "check_line", "each", "read", "solved", "text_of"]
LESSONS = [lesson.path for lesson in lessons()]


def each(codes=LANGUAGES, where=lambda lesson: True):
    """Run a test on each `lesson` of each edition, skipping one whose needs are not met."""
    cases = [
        pytest.param(
            lesson,
            code,
            id=f"{lesson.path.stem}-{code}",
            marks=[getattr(pytest.mark, need) for need in lesson.needs],
        )
        for code in codes
        for lesson in lessons(code)
        if where(lesson)
    ]
    return pytest.mark.parametrize(("lesson", "code"), cases)


def check_line(cell):
    """The match for an exercise cell's `check(...)` line, whose group 1 is the id."""
    return CHECK_LINE.search(cell.source) if "exercise" in cell.metadata.get("tags", ()) else None


def solved(lesson, code="en"):
    """The lesson with each starter replaced by its solution."""
    notebook = read(lesson.path)
    for cell in notebook.cells:
        if line := check_line(cell):
            cell.source = f"{solution_code(lesson, line[1], code)}\n{cell.source[line.start() :]}"
    return notebook


def text_of(cell):
    return "\n".join(
        o.get("text") or o.get("evalue") or o.get("data", {}).get("text/plain", "")
        for o in cell.outputs
    )
