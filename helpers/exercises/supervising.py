"""Run a judge so that nothing a learner wrote can raise out of the cell or hang it."""

import ctypes
import sys
import threading
import traceback
from pathlib import Path
from typing import Any

from langgraph.errors import GraphRecursionError, InvalidUpdateError
from pydantic import ValidationError

from helpers.exercises.judging import IS_EDITED, Judge, NotStarted, Wrong
from helpers.graphs.source import LIBRARIES
from helpers.locale import N_, _

SECONDS = 6
_NOT_THE_LEARNERS = (*LIBRARIES, str(Path(__file__).parents[1]), "<frozen")
_MEANINGS = {
    GraphRecursionError: N_(
        "The graph loops without end, so it was cut short. No route reaches END."
    ),
    InvalidUpdateError: N_(
        "LangGraph refused an update: a node returned something other than a dict, or two "
        "parallel nodes wrote a key that has no reducer."
    ),
    ValidationError: N_("A tool refused its input. Pass a dict from argument names to values."),
    KeyError: N_("Your code read a key that is not there."),
}


def supervise(judge: Judge, answer: Any, is_edited: bool) -> Wrong | NotStarted | None:
    outcome: list[Wrong | NotStarted | None] = []

    def work() -> None:
        IS_EDITED.set(is_edited)
        try:
            judge(answer)
            outcome.append(None)
        except (Wrong, NotStarted) as problem:
            outcome.append(problem)
        except BaseException as error:
            meaning = next(
                (text for kind, text in _MEANINGS.items() if isinstance(error, kind)), ""
            )
            summary = f"{type(error).__name__}: {error}".partition("\n")[0]
            rows = [(_("Error"), summary), *_own_line(traceback.extract_tb(error.__traceback__))]
            outcome.append(Wrong(_(meaning) if meaning else _("Your code raised an error."), rows))

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    try:
        worker.join(SECONDS)
        if outcome:
            return outcome[0]
        frame = sys._current_frames().get(worker.ident or 0)
        message = _("Your code was still running after {seconds} seconds, so it was cut short.")
        return Wrong(message.format(seconds=SECONDS), _own_line(traceback.extract_stack(frame)))
    finally:
        if not outcome:  # the only way to stop a thread that is stuck in `while True`
            stop = ctypes.pythonapi.PyThreadState_SetAsyncExc
            stop(ctypes.c_ulong(worker.ident or 0), ctypes.py_object(SystemExit))


def _own_line(frames: traceback.StackSummary) -> list[tuple[str, str]]:
    own = [frame for frame in frames if not frame.filename.startswith(_NOT_THE_LEARNERS)]
    label = _("Line {number}, in {name}")
    return [(label.format(number=f.lineno, name=f.name), f.line or "") for f in own[-1:]]
