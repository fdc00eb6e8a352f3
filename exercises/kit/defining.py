"""`@exercise`, which turns a check into what `check`, `hint` and `solution` use."""

import os
import traceback
import warnings
from collections.abc import Callable, Mapping
from contextvars import copy_context
from typing import Any
from unittest.mock import patch

from helpers.course.verdicts import Exercise, Rows, Wrong
from helpers.graphs.stopping import Stopped
from helpers.language import _

from .attempt import ATTEMPT, Attempt, NeedsAsync
from .errors import diagnosis_of
from .requirements import fail_if
from .silent_mistakes import QUOTED_END, first_silent_mistake

Check = Callable[[Any], Rows | None]
SECONDS = 6  # many times what a usual check takes, and short enough to wait for
# With these settings, `chat_model()` inside an answer cannot spend the learner's money.
NO_REAL_MODEL = {"COURSE_MODEL": "", "COURSE_PROVIDER": "", "COURSE_EMBEDDINGS": ""}


def exercise(
    id: str,
    *hints: str,
    why: str,
    errors: Mapping[str, str] | None = None,
    seconds: float = SECONDS,
) -> Callable[[Check], Exercise]:
    """Decorate a function that takes the answer, and may return rows to show beside "solved".

    `errors` adds to the table in `errors.py`, for errors with a special meaning in this exercise.
    """

    def define(check: Check) -> Exercise:
        def judge(answer: Any) -> Rows:
            def try_it(attempt: Attempt) -> Rows:
                return copy_context().run(_judge, check, answer, attempt, errors or {})

            with patch.dict(os.environ, NO_REAL_MODEL):
                try:
                    return try_it(Attempt(is_async=False))
                except NeedsAsync:  # from the start again, so that no side effect counts twice
                    return try_it(Attempt(is_async=True))

        return Exercise(id, judge, hints, why, seconds)

    return define


def _judge(check: Check, answer: Any, attempt: Attempt, errors: Mapping[str, str]) -> Rows:
    ATTEMPT.set(attempt)
    try:
        rows = check(answer)
        # A check that calls `differs` and then finds no cause must not pass the answer.
        fail_if(attempt.difference, _("The result is not what the task asks for."))
        # `"END"` ends a run only as any unknown name does, with a warning in the log.
        fail_if(_(QUOTED_END) in attempt.silent_mistakes, _(QUOTED_END))
        return rows or ()
    except (NeedsAsync, Stopped):
        raise
    except BaseException as error:  # an answer may even call `exit()`
        wrong = diagnosis_of(error, errors)
        # Release coroutines that were never awaited, or Python warns of them under a later cell.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            traceback.clear_frames(error.__traceback__)
        # A silent mistake is the cause, and what the check saw is only its effect.
        diagnosis = first_silent_mistake() or wrong.diagnosis
        raise Wrong(diagnosis, wrong.rows, wrong.transcript) from None
