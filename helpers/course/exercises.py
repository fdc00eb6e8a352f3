"""check, hint, solution and progress. A lesson's checks are in its folder under `exercises/`."""

import re
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from helpers.course.lessons import Lesson, lessons, sections
from helpers.course.starters import is_edited
from helpers.course.supervising import supervise
from helpers.course.verdicts import Exercise, NotStarted, Wrong
from helpers.language import _, language, translations, using
from helpers.language.code import translate_code
from helpers.settings import work_file
from helpers.shipped import EXERCISES
from helpers.views.feedback import Feedback

SOLVED = "solved-v1"  # an empty file for each exercise, so two kernels never fight over one file
# The name under which `exercises/` is imported. It is the same in a checkout and in the wheel, and
# a learner's own `exercises.py` cannot hide it.
CHECKS_PACKAGE = "course_exercises"
_hints_given: Counter[str] = Counter()


@cache
def exercises_in(folder: Path) -> dict[str, Exercise]:
    package = sys.modules.setdefault(CHECKS_PACKAGE, ModuleType(CHECKS_PACKAGE))
    package.__path__ = [str(EXERCISES)]
    module = import_module(f"{CHECKS_PACKAGE}.{folder.name}.checks")
    return {found.id: found for found in vars(module).values() if isinstance(found, Exercise)}


def solution_code(lesson: Lesson, id: str, code: str) -> str:
    """The solution as it reads in the language `code`."""
    source = dict(sections(lesson.folder / "solutions.py"))[id]
    return translate_code(source, translations(code, lesson.path.stem))


def _show(id: object, feedback_on: Callable[[Lesson, Exercise], Feedback]) -> Feedback:
    if typed := re.fullmatch(r"0*(\d{1,3})\.(\d+)", str(id).strip()):
        tidy = f"{typed[1]}.{typed[2]}"
        for lesson in lessons(language()):
            if lesson.number == int(typed[1]) and tidy in lesson.starters:
                if isinstance(id, float) and f"{tidy}0" in lesson.starters:
                    message = _(
                        'To Python, {id} and {id}0 are one number. Write `"{id}"` or `"{id}0"`, in quotes.'
                    )
                    return Feedback(message.format(id=tidy), "warn").show()
                with using(lesson.path.stem):
                    return feedback_on(lesson, exercises_in(lesson.folder)[tidy]).show()
    message = _('There is no exercise {id!r}. An id looks like `"3.2"`.')
    return Feedback(message.format(id=id), "warn").show()


def check(id: str, answer: Any = ...) -> Feedback:
    """Try `answer` on inputs of the check's own, and say what it shows. Never raises."""
    return _show(id, lambda lesson, exercise: _judge(lesson, exercise, answer))


def _judge(lesson: Lesson, exercise: Exercise, answer: Any) -> Feedback:
    id = exercise.id
    offer = _('For a nudge, run `hint("{id}")`.').format(id=id)
    try:
        rows = supervise(exercise, answer, is_edited(lesson.starters[id]))
    except NotStarted:
        same = _("It still behaves as the starter does. Edit the cell and run it again.")
        return Feedback(_("{id}: not started").format(id=id), "quiet", [f"{same} {offer}"])
    except Wrong as wrong:
        heading = _("{id}: not yet").format(id=id)
        return Feedback(heading, "warn", [wrong.diagnosis, offer], wrong.rows, wrong.transcript)
    with suppress(OSError):  # a read-only folder loses the tick, not the lesson
        work_file(SOLVED).mkdir(exist_ok=True)
        (work_file(SOLVED) / id).touch()
    return Feedback(_("{id}: solved").format(id=id), "good", [_(exercise.why)], rows)


def hint(id: str) -> Feedback:
    """A nudge the first time, and a stronger one the second."""

    def next_hint(_lesson: Lesson, exercise: Exercise) -> Feedback:
        _hints_given[exercise.id] += 1
        hints = [_(text) for text in exercise.hints[: _hints_given[exercise.id]]]
        more = _("Run it again for a stronger hint.")
        if len(hints) == len(exercise.hints):
            more = _('Still stuck? Run `solution("{id}")`.').format(id=exercise.id)
        return Feedback(_("{id}: hint").format(id=exercise.id), "quiet", [*hints, more])

    return _show(id, next_hint)


def solution(id: str) -> Feedback:
    """The code, and why it works."""

    def reveal(lesson: Lesson, exercise: Exercise) -> Feedback:
        heading = _("{id}: one solution").format(id=exercise.id)
        source = solution_code(lesson, exercise.id, language())
        return Feedback(heading, "quiet", [_(exercise.why)], source=source)

    return _show(id, reveal)


def progress() -> Feedback:
    """What is solved across the course."""
    ids = {lesson.title: list(lesson.starters) for lesson in lessons(language())}
    every = {id for of_lesson in ids.values() for id in of_lesson}
    solved = every & {mark.name for mark in work_file(SOLVED).glob("*")}
    rows = [
        (title, "  ".join(f"{'●' if id in solved else '○'}\u00a0{id}" for id in of_lesson))
        for title, of_lesson in ids.items()
        if of_lesson
    ]
    heading = _("Solved: {done} of {total}").format(done=len(solved), total=len(every))
    return Feedback(heading, "good" if solved == every else "quiet", rows=rows).show()
