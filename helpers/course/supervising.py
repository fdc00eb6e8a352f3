"""Run a judge so that nothing a learner wrote can raise out of the cell, hang it or flood it."""

import io
import logging
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from typing import Any

from IPython.utils.capture import capture_output

from helpers.course.verdicts import Exercise, Rows, Wrong, learners_line
from helpers.graphs.stopping import LimitReached, OutOfTime, run_stoppably
from helpers.graphs.value_text import as_text, shortened
from helpers.language import _

MOST_PRINTED = 2_000  # characters, of what the answer prints
MOST_MEGABYTES = 200  # more than any right answer needs, and little enough for a small laptop


class _Printed(io.StringIO):
    """Keeps the start of what is printed."""

    def write(self, text: str) -> int:
        remaining = MOST_PRINTED - self.tell()
        if remaining >= 0:
            super().write(text if len(text) <= remaining else f"{text[:remaining]} …\n")
        return len(text)


def supervise(exercise: Exercise, answer: Any) -> Rows:
    """The rows to show for a right answer. Raises `Wrong` for any other."""
    printed, judge = _Printed(), partial(exercise.judge, answer)
    # A thread pool logs the traceback of an error that the verdict then explains.
    pool_log, silence = logging.getLogger("concurrent.futures"), logging.NullHandler()
    pool_log.addHandler(silence)
    try:
        with capture_output(False, False), redirect_stdout(printed), redirect_stderr(printed):
            return run_stoppably(judge, exercise.seconds, MOST_MEGABYTES)
    except LimitReached as limit:
        raise _stopped(limit, exercise.seconds) from None
    finally:
        pool_log.removeHandler(silence)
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
        rows = [*rows, *learners_line([call.place])]
    return Wrong(message.format(seconds=seconds, megabytes=MOST_MEGABYTES), rows)
