"""`course progress`: who has solved what, and on which exercises a class is stuck."""

import csv
import glob
import os
import re
import sys
from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path

from wcwidth import wcswidth

from helpers.course.lessons import exercise_ids
from helpers.course.progress_log import LOG, SOLVED_V1, Event, Progress, events_in
from helpers.language import TRANSLATED, _

_DEEPEST = 5  # enough for an unpacked archive of a clone, without reading a whole home folder
_HARDEST_SHOWN = 3
_OF_ONE_LEARNER = (".course", "my-lessons", "notebooks")
# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"[\W\d]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d", re.I
)


def report(patterns: list[str], only: list[str], as_csv: bool) -> int:
    """Print a row for each learner. Return 1 if a folder or file had no record."""
    ids, status = _exercises(only), 0
    records: dict[Path, list[Event]] = {}
    for path in _paths(patterns):
        try:
            records |= _records(path)
        except OSError as error:
            print(f"course: {error}", file=sys.stderr)
            status = 1
    names = _short_names(list(records))
    learners = [
        (n, Progress(events, ids)) for n, events in zip(names, records.values(), strict=True)
    ]
    if learners and as_csv:
        _print_csv(learners, ids)
    elif learners:
        _print_table(learners, ids)
        _print_hardest([progress for _name, progress in learners], ids)
    return status


def _exercises(only: list[str]) -> list[str]:
    ids, chosen = exercise_ids(), set()
    for typed in " ".join(only).replace(",", " ").split():
        found = {id for id in ids if f"{id}.".startswith(re.sub(r"^0+(?=\d)", "", typed) + ".")}
        if not found:
            raise ValueError(_("No lesson or exercise is numbered {id!r}.").format(id=typed))
        chosen |= found
    return [id for id in ids if id in chosen or not chosen]


def _paths(patterns: list[str]) -> list[Path]:
    """Windows' shells pass a `*` on as it is. A stray file of another kind is no learner."""
    found = []
    for pattern in map(os.path.expanduser, patterns):
        matches = [] if os.path.exists(pattern) else sorted(glob.glob(pattern))
        found += [Path(os.path.abspath(path)) for path in matches or [pattern]]
    if paths := [path for path in found if not path.is_file() or ".jsonl" in path.name]:
        return paths
    raise ValueError(_("Name each learner's folder or file, as in: course progress class/*"))


def _records(path: Path) -> dict[Path, list[Event]]:
    """Each learner's events in or under `path`, by the path that names the learner."""
    path.stat()  # so that a mistyped name is reported as such
    path = _lessons_folder(path) or path
    found: dict[Path, list[Event]] = defaultdict(list)
    for place in _places(path, _DEEPEST):
        owner = place.with_name(re.sub(r"(\.progress-v2)?\.jsonl.*", "", place.name) or place.name)
        while owner.name in _OF_ONE_LEARNER and owner != path:
            owner = owner.parent
        found[owner] += events_in(place)
    if not any(found.values()):
        raise FileNotFoundError(_("{path} has no record of progress.").format(path=path))
    if len(found) == 1 and path.is_dir() and not path.name.startswith("."):
        return {path: found.popitem()[1]}
    return found


def _lessons_folder(path: Path) -> Path | None:
    """The folder that holds the `.course` of the lessons in `path`, if there is one."""
    folders = [path.parent, path] if path.name in TRANSLATED else [path]
    return next((folder for folder in folders if os.path.isdir(folder / ".course")), None)


def _places(path: Path, depth: int) -> list[Path]:
    """The folders such as `.course`, and the files that were handed in."""
    if not os.path.isdir(path):
        return [path] if ".jsonl" in path.name and not path.name.startswith(".") else []
    names = sorted(os.listdir(path)) if depth == _DEEPEST or os.access(path, os.X_OK) else []
    if LOG in names or SOLVED_V1 in names:
        return [path]
    if _lessons_folder(path):  # a file that was written here to be handed in repeats its record
        names = [name for name in names if ".jsonl" not in name]
    inside = [path / name for name in names if depth and (name == ".course" or name[0] != ".")]
    return [place for each in inside for place in _places(each, depth - 1)]


def _short_names(paths: list[Path]) -> list[str]:
    """Each path without what all have in common: /home/a/my-lessons is "a"."""
    if len(paths) < 2:
        return [path.name for path in paths]
    parts = [path.parts for path in paths]
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        while all(len(path) > 1 and path[end] == parts[0][end] for path in parts):
            parts = [path[rest] for path in parts]
    return ["/".join(path) for path in parts]


def _print_csv(learners: list[tuple[str, Progress]], ids: list[str]) -> None:
    print(end="\ufeff")  # without it, Excel garbles names that are not ASCII
    table = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    columns = [f"{kind} {id}" for kind in ("exercise", "failed", "solution") for id in ids]
    table.writerow(["learner", "solved", "at", *columns])
    for name, one in learners:
        row = [f"'{name}" if _NOT_TEXT.match(name) else name, len(one.solved)]
        row += [one.current and f"exercise {one.current}", *(int(id in one.solved) for id in ids)]
        row += [*(one.failures[id] for id in ids), *(int(id in one.saw_solution) for id in ids)]
        table.writerow(row)


def _symbol(learner: Progress, id: str) -> str:
    if id in learner.solved:
        return "◐" if id in learner.saw_solution else "●"
    return "x" if learner.failures[id] else "○"


def _print_table(learners: list[tuple[str, Progress]], ids: list[str]) -> None:
    tried = {event.exercise for _name, one in learners for event in one.events}
    by_lesson = {n: list(group) for n, group in groupby(ids, lambda id: id.partition(".")[0])}
    # Lessons that nobody has tried would only push the rest off the screen.
    columns = {number: group for number, group in by_lesson.items() if tried & set(group)}
    rows = [[_("Learner"), _("Solved"), _("Working on"), *columns]]
    for name, one in learners:
        symbols = ("".join(_symbol(one, id) for id in group) for group in columns.values())
        shown = name if name.isprintable() else repr(name)
        rows.append([shown, f"{len(one.solved)}/{len(ids)}", one.current or "-", *symbols])
    widths = [max(map(wcswidth, column)) + 2 for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, widths, strict=True)
        print("".join(cell + " " * (width - wcswidth(cell)) for cell, width in cells).rstrip())
    print(_("● solved   ◐ solved, and opened the solution   x failed   ○ not tried") + "\n")


def _print_hardest(learners: list[Progress], ids: list[str]) -> None:
    stuck_now = Counter(one.current for one in learners if one.failures[one.current])
    unsolved = Counter(id for one in learners for id in one.failures if id not in one.solved)
    solutions = Counter(id for one in learners for id in one.saw_solution)
    if stuck_now:
        id = max(ids, key=stuck_now.__getitem__)
        message = _(
            "Help is needed most with {id}. {count} of {total} learners are failing its check."
        )
        print(message.format(id=id, count=stuck_now[id], total=len(learners)))
    else:
        print(_("Nobody is failing a check now."))
    message = _(
        "{id}: failed checks {failed}, learners left unsolved {left}, solution opened {opened}"
    )
    for id, _count in (unsolved + solutions).most_common(_HARDEST_SHOWN):
        failed = sum(one.failures[id] for one in learners)
        print(message.format(id=id, failed=failed, left=unsolved[id], opened=solutions[id]))
