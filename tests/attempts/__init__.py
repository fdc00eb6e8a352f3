"""Right and wrong answers to the exercises, one file a lesson. docs/exercises.md has the format."""

import re
from pathlib import Path

from helpers.course.lessons import sections

EDIT_MARKS = ("- ", "+ ", "= ")


def stored(lesson):
    """The title and the text of each section of the lesson's file."""
    return sections(Path(__file__).with_name(f"{lesson.folder.name}.txt"))


def without_comment(line):
    return re.sub(r"  # .*", "", line).rstrip()


def expand(text, solution):
    """The code of an attempt, which is either written whole or as edits of the solution."""
    if not text.startswith(EDIT_MARKS):
        return text
    done, rest = [], solution.splitlines()
    for edit in filter(str.strip, text.splitlines()):
        mark, line = edit[:2], edit[2:]
        if mark not in EDIT_MARKS:
            raise ValueError(f"This line must start with one of {EDIT_MARKS}: {edit}")
        if mark == "+ ":
            done.append(line)
            continue
        remaining = [without_comment(other) for other in rest]
        if without_comment(line) not in remaining:
            raise ValueError(f"The solution has no such line after the previous edit: {edit}")
        place = remaining.index(without_comment(line))
        done += rest[: place + 1] if mark == "= " else rest[:place]
        rest = rest[place + 1 :]
    return "\n".join(done + rest)
