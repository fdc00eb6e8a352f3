"""Run a judge so that nothing a learner wrote can raise out of the cell, hang it or flood it."""

import io
import re
import traceback
from collections.abc import Iterable
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import Any

from IPython.utils.capture import capture_output

from helpers.course.judging import ATTEMPT, Attempt, Exercise, NotStarted, Rows, Wrong
from helpers.graphs.slips import meaning_of
from helpers.graphs.snapshots import as_text, message_of, shortened
from helpers.graphs.stopping import LimitReached, OutOfTime, is_users, run_stoppably
from helpers.language import _

MOST_PRINTED = 2_000  # characters, of what the answer prints and of an error's text
MOST_MEGABYTES = 200  # more than any right answer needs, and little enough for a small laptop


class _Printed(io.StringIO):
    """Keeps the start of what is printed."""

    def write(self, text: str) -> int:
        room = MOST_PRINTED - self.tell()
        if room >= 0:
            super().write(text if len(text) <= room else f"{text[:room]} …\n")
        return len(text)


def supervise(exercise: Exercise, answer: Any, is_edited: bool) -> Rows:
    """The rows to show for a right answer. Raises `NotStarted` or `Wrong` for any other."""
    if answer is ...:
        raise NotStarted
    attempt, printed = Attempt(is_edited), _Printed()

    def judge() -> Rows:
        ATTEMPT.set(attempt)
        try:
            return exercise.judge(answer) or ()
        except NotStarted:
            raise
        except BaseException as error:
            wrong = error if isinstance(error, Wrong) else diagnosis_of(error)
            # A slip that LangGraph passed over is the cause, and what the judge saw is its effect.
            wrong.diagnosis = next(iter(attempt.slips), wrong.diagnosis)
            raise wrong from None

    try:
        with capture_output(False, False), redirect_stdout(printed), redirect_stderr(printed):
            return run_stoppably(judge, exercise.seconds, MOST_MEGABYTES)
    except LimitReached as limit:
        raise _stopped(limit, exercise.seconds) from None
    finally:
        print(printed.getvalue(), end="")


def _stopped(limit: LimitReached, seconds: float) -> Wrong:
    if isinstance(limit, OutOfTime):
        message = _("Your code was still running after {seconds} seconds, so it was stopped.")
    else:
        message = _(
            "Your code took more than {megabytes} MB of memory, so it was stopped. "
            "Look for a value that grows in every round of a loop."
        )
    rows: Rows = []
    if call := limit.call:
        given = ", ".join(f"{name}={as_text(value)}" for name, value in call.input.items())
        rows = [(_("Given"), shortened(given, MOST_PRINTED))] if given else []
        rows = [*rows, *_own_line([call.place])]
    return Wrong(message.format(seconds=seconds, megabytes=MOST_MEGABYTES), rows)


def diagnosis_of(error: BaseException) -> Wrong:
    text = shortened(message_of(error), MOST_PRINTED)
    without_links = re.sub(r"\s*For (troubleshooting|further information).*", "", text)
    summary = _("Error"), f"{type(error).__name__}: {without_links}"
    line = _own_line(traceback.extract_tb(error.__traceback__))
    with suppress(Exception):  # the error's own `__str__` may raise
        if meaning := meaning_of(error):
            return Wrong(shortened(meaning, MOST_PRINTED), [summary, *line])
    if line:
        return Wrong(_("Your code raised an error."), [summary, *line])
    unusable = _(
        "The check could not use your answer. Compare what it takes and what it gives back with "
        "the task."
    )
    return Wrong(unusable, [summary])


def _own_line(frames: Iterable[traceback.FrameSummary]) -> Rows:
    own = [frame for frame in frames if is_users(frame.filename)]
    label = _("Line {number}, in {name}")
    return [(label.format(number=f.lineno, name=f.name), f.line or "") for f in own[-1:]]
