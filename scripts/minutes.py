"""How long each lesson takes, by one rule: `python -m scripts.minutes [03 ...]`."""

import math
import sys
from typing import NamedTuple

from nbformat import NotebookNode

from helpers.course.lessons import CHECK_LINE, Lesson, sections
from scripts.refresh import chosen, read

WORDS_A_MINUTE = 150  # technical text, read in a second language
CODE_LINES_A_MINUTE = 12
MINUTES_TO_START_AN_EXERCISE = 2
SOLUTION_LINES_A_MINUTE = 2
ROUNDED_UP_TO = 5
GOING_FURTHER = "## Going further"


class Minutes(NamedTuple):
    core: int
    further: int


def parts(lesson: Lesson) -> tuple[list[NotebookNode], list[NotebookNode]]:
    """The cells of the core, and those from "Going further" on."""
    cells = read(lesson.path).cells
    starts = (n for n, cell in enumerate(cells) if cell.source.startswith(GOING_FURTHER))
    end = next(starts, len(cells))
    return cells[:end], cells[end:]


def core_exercises(lesson: Lesson) -> list[str]:
    return [id for cell in parts(lesson)[0] for id in CHECK_LINE.findall(cell.source)]


def minutes(lesson: Lesson) -> Minutes:
    exact = (_exact_minutes(lesson, cells) for cells in parts(lesson))
    return Minutes(*(math.ceil(each / ROUNDED_UP_TO) * ROUNDED_UP_TO for each in exact))


def _exact_minutes(lesson: Lesson, cells: list[NotebookNode]) -> float:
    solutions, total = dict(sections(lesson.folder / "solutions.py")), 0.0
    for cell in cells:
        if cell.cell_type == "code":
            total += _lines(cell.source) / CODE_LINES_A_MINUTE
            for id in CHECK_LINE.findall(cell.source):
                total += MINUTES_TO_START_AN_EXERCISE
                total += _lines(solutions[id]) / SOLUTION_LINES_A_MINUTE
        elif "contents" not in cell.metadata.get("tags", ()):
            total += len(cell.source.split()) / WORDS_A_MINUTE
    return total


def _lines(source: str) -> int:
    return sum(bool(line.strip()) for line in source.splitlines())


if __name__ == "__main__":
    for lesson in chosen(sys.argv[1:]):
        core, further = (_exact_minutes(lesson, cells) for cells in parts(lesson))
        stated = minutes(lesson).core
        print(f"{lesson.title}: state {stated} (core {core:.1f}, going further {further:.1f})")
