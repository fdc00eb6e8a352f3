"""`course progress`: who has solved what, and which exercise holds up the room."""

import csv
import glob
import os
import re
import sys
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from wcwidth import wcswidth

from helpers.course.exercises import SOLVED
from helpers.course.lessons import lessons
from helpers.language import _

# Where the marks are, from a learner's copy, home folder or clone, or from a COURSE_HOME.
_PLACES = (".course", "my-lessons/.course", "notebooks/.course", "")
# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"[\W\d]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d", re.I
)


@dataclass
class Learner:
    name: str
    solved: list[bool]  # one for each exercise shown
    at: str  # the exercise after the furthest that is solved, else the first that was skipped


def progress(patterns: list[str], only: list[str], as_csv: bool) -> int:
    """Print a row for each learner's folder. Return 1 if one could not be read."""
    ids = _exercises(only)
    folders = _folders(patterns)
    learners = []
    for name, folder in zip(_short_names(folders), folders, strict=True):
        try:
            marks = _marks(folder)
        except OSError as error:
            print(f"course: {error}", file=sys.stderr)
            continue
        solved = [id in marks for id in ids]
        furthest = max((n + 1 for n, id in enumerate(ids) if id in marks), default=0)
        at = next((id for id in ids[furthest:] + ids if id not in marks), "")
        learners.append(Learner(name, solved, at))
    if learners:
        (_print_csv if as_csv else _print_table)(learners, ids)
    return int(len(learners) < len(folders))


def _exercises(only: list[str]) -> list[str]:
    ids = [id for lesson in lessons() for id in lesson.starters]
    chosen = set()
    for typed in " ".join(only).replace(",", " ").split():
        found = {id for id in ids if f"{id}.".startswith(re.sub(r"^0+(?=\d)", "", typed) + ".")}
        if not found:
            raise ValueError(_("No lesson or exercise is numbered {id!r}.").format(id=typed))
        chosen |= found
    return [id for id in ids if id in chosen or not chosen]


def _folders(patterns: list[str]) -> list[Path]:
    """Windows' shells pass a `*` on as it is. A stray file among the folders is no learner."""
    found = []
    for pattern in map(os.path.expanduser, patterns):
        matches = [] if os.path.exists(pattern) else sorted(glob.glob(pattern))
        found += [path for path in matches or [pattern] if not os.path.isfile(path)]
    if not found:
        raise ValueError(_("Name each learner's folder, as in: course progress class/*"))
    return list(dict.fromkeys(Path(os.path.abspath(path)) for path in found))


def _short_names(folders: list[Path]) -> list[str]:
    """Each path without what all have in common: /home/a/my-lessons is "a"."""
    if len(folders) == 1:
        return [folders[0].name]
    parts = [folder.parts for folder in folders]
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        while all(len(path) > 1 and path[end] == parts[0][end] for path in parts):
            parts = [path[rest] for path in parts]
    return ["/".join(path) for path in parts]


def _marks(folder: Path) -> set[str]:
    folder.stat()  # a mistyped folder is not a learner who has solved nothing
    marks: set[str] = set()
    for place in _PLACES:
        try:
            marks.update(os.listdir(folder / place / SOLVED))
        except (FileNotFoundError, NotADirectoryError):
            continue
    return marks


def _print_csv(learners: list[Learner], ids: list[str]) -> None:
    print(end="\ufeff")  # without it, Excel garbles names that are not ASCII
    table = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    table.writerow(["learner", "solved", "at", *(f"exercise {id}" for id in ids)])
    for learner in learners:
        name = f"'{learner.name}" if _NOT_TEXT.match(learner.name) else learner.name
        at = learner.at and f"exercise {learner.at}"
        table.writerow([name, sum(learner.solved), at, *map(int, learner.solved)])


def _print_table(learners: list[Learner], ids: list[str]) -> None:
    by_lesson = groupby(range(len(ids)), lambda n: ids[n].partition(".")[0])
    columns = {number: list(places) for number, places in by_lesson}
    # Lessons that nobody has reached would only push the rest off the screen.
    columns = {
        number: places
        for number, places in columns.items()
        if any(one.solved[n] or one.at == ids[n] for one in learners for n in places)
    }
    rows = [[_("Learner"), _("Solved"), _("Working on"), *columns]]
    for one in learners:
        name = one.name if one.name.isprintable() else repr(one.name)
        dots = ("".join("●" if one.solved[n] else "○" for n in p) for p in columns.values())
        rows.append([name, f"{sum(one.solved)}/{len(ids)}", one.at or "-", *dots])
    widths = [max(map(wcswidth, column)) + 2 for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, widths, strict=True)
        print("".join(cell + " " * (width - wcswidth(cell)) for cell, width in cells).rstrip())
    waiting = Counter(one.at for one in learners if one.at)
    if waiting:
        id = max(ids, key=waiting.__getitem__)
        message = _("Holding up the room: {id}, with {count} of {total} learners at it.")
        print("\n" + message.format(id=id, count=waiting[id], total=len(learners)))
