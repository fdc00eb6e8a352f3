"""check, hint, solution and progress. Each lesson's exercises are in a module of their own."""

from collections import Counter
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from helpers.exercises.judging import EXERCISES, Exercise, NotStarted, Wrong
from helpers.exercises.starters import is_edited
from helpers.exercises.supervising import supervise
from helpers.locale import _
from helpers.settings import work_file
from helpers.views.feedback import Feedback

LESSONS = (1, 2, 3, 4, 5, 6, 7, 9)
_hints_given: Counter[str] = Counter()


def all_exercises() -> dict[str, Exercise]:
    for lesson in LESSONS:
        import_module(f"{__name__}.lesson{lesson:02}")
    return dict(sorted(EXERCISES.items()))


def _find(id: object) -> Exercise | None:
    lesson, _dot, number = str(id).strip().lstrip("0").partition(".")
    if lesson in map(str, LESSONS):
        import_module(f"{__name__}.lesson{int(lesson):02}")
    return EXERCISES.get(f"{lesson}.{number}")


def _unknown(id: object) -> Feedback:
    message = _('There is no exercise {id!r}. An id looks like "3.2".')
    return Feedback(message.format(id=id), "warn").show()


def _mark(id: str) -> Path:
    """An empty file for each solved exercise, so two kernels never fight over one file."""
    return work_file("solved-v1") / id


def check(id: str, answer: Any = None) -> Feedback:
    """Try `answer` on inputs of the check's own, and say what it shows. Never raises."""
    if not (exercise := _find(id)):
        return _unknown(id)
    id = exercise.id
    is_blank = answer is None or answer is ...
    problem = NotStarted() if is_blank else supervise(exercise.judge, answer, is_edited(id))
    offer = _('For a nudge, run hint("{id}").').format(id=id)
    if isinstance(problem, NotStarted):
        heading = _("{id}: not started").format(id=id)
        same = _("It still behaves as the starter does. Edit the cell and run it again.")
        return Feedback(heading, "quiet", [f"{same} {offer}"]).show()
    if isinstance(problem, Wrong):
        heading = _("{id}: not yet").format(id=id)
        return Feedback(heading, "warn", [problem.diagnosis, offer], problem.rows).show()
    with suppress(OSError):  # a read-only folder loses the tick, not the lesson
        _mark(id).parent.mkdir(exist_ok=True)
        _mark(id).touch()
    return Feedback(_("{id}: solved").format(id=id), "good", [_(exercise.why)]).show()


def hint(id: str) -> Feedback:
    """A nudge the first time, and a stronger one the second."""
    if not (exercise := _find(id)):
        return _unknown(id)
    _hints_given[exercise.id] += 1
    hints = [_(text) for text in exercise.hints[: _hints_given[exercise.id]]]
    is_last = len(hints) == len(exercise.hints)
    more = (
        _('Still stuck? Run solution("{id}").')
        if is_last
        else _("Run it again for a stronger hint.")
    )
    heading = _("{id}: hint").format(id=exercise.id)
    return Feedback(heading, "quiet", [*hints, more.format(id=exercise.id)]).show()


def solution(id: str) -> Feedback:
    """The code, and why it works."""
    if not (exercise := _find(id)):
        return _unknown(id)
    heading = _("{id}: one solution").format(id=exercise.id)
    return Feedback(heading, "quiet", [_(exercise.why)], source=exercise.solution).show()


def progress() -> Feedback:
    """What is solved across the course."""
    solved = {id: _mark(id).exists() for id in all_exercises()}
    rows = []
    for lesson in LESSONS:
        marks = (
            f"{'●' if done else '○'} {id}" for id, done in solved.items() if int(id[0]) == lesson
        )
        rows.append((_("Lesson {number}").format(number=f"{lesson:02}"), "  ".join(marks)))
    heading = _("Solved: {done} of {total}").format(done=sum(solved.values()), total=len(solved))
    return Feedback(heading, "good" if all(solved.values()) else "quiet", rows=rows).show()
