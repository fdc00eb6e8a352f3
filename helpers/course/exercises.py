"""check, hint, solution and progress. A lesson's checks are in its folder under `exercises/`."""

import re
import sys
from collections import Counter
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from helpers.course.lessons import Lesson, exercise_ids, lessons, sections
from helpers.course.progress_log import LOG, Progress, own_events, record
from helpers.course.starters import is_starter
from helpers.course.supervising import supervise
from helpers.course.verdicts import Exercise, Wrong
from helpers.language import _, language, translations, using
from helpers.language.code import translate_code
from helpers.shipped import EXERCISES
from helpers.views.feedback import Feedback

# The name under which `exercises/` is imported. It is the same in a checkout and in the wheel, and
# a learner's own `exercises.py` cannot hide it.
CHECKS_PACKAGE = "course_exercises"
LONGEST_NAME = 60  # in Korean too, this fits the 255 bytes of a file's name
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
    offer = _('For a hint, run `hint("{id}")`.').format(id=id)
    same = _("It still behaves as the starter does. Edit the cell and run it again.")
    not_started = Feedback(_("{id}: not started").format(id=id), "quiet", [f"{same} {offer}"])
    if answer is ...:
        return not_started
    try:
        rows = supervise(exercise, answer)
    except Wrong as wrong:
        if is_starter(lesson, id, answer):
            return not_started
        record(id, "failed")
        heading = _("{id}: not yet").format(id=id)
        return Feedback(heading, "warn", [wrong.diagnosis, offer], wrong.rows, wrong.transcript)
    record(id, "solved")
    return Feedback(_("{id}: solved").format(id=id), "good", [_(exercise.why)], rows)


def hint(id: str) -> Feedback:
    """A hint the first time, and a stronger one the second."""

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
        record(exercise.id, "solution")
        heading = _("{id}: one solution").format(id=exercise.id)
        source = solution_code(lesson, exercise.id, language())
        return Feedback(heading, "quiet", [_(exercise.why)], source=source)

    return _show(id, reveal)


def progress(hand_in: str = "") -> Feedback:
    """What is solved across the course. `hand_in="Your name"` also writes a file to hand in."""
    own = Progress(own_events(), exercise_ids())
    marks = {id: f"{'●' if id in own.solved else '○'}\u00a0{id}" for id in own.ids}
    rows = [
        (one.title, "  ".join(map(marks.__getitem__, one.starters))) for one in lessons(language())
    ]
    notes = []
    if name := "-".join(re.findall(r"\w+", hand_in))[:LONGEST_NAME]:
        Path(file := f"{name}.{LOG}").write_text("".join(e.line() for e in own.events), "utf-8")
        message = _(
            "Submit the file `{file}`, which is in this lesson's folder. It contains none of "
            "your code."
        )
        notes.append(message.format(file=file))
    heading = _("Solved: {done} of {total}").format(done=len(own.solved), total=len(own.ids))
    return Feedback(heading, "quiet" if own.current else "good", notes, rows).show()
