"""Run someone's code so that it can be stopped, also inside LangGraph's worker threads.

Python cannot kill a thread, but it can raise an exception in one. A single call into C, such as
`time.sleep` or a huge power, is not broken into: its thread ends when that call returns.
"""

import ctypes
import functools
import itertools
import sys
import sysconfig
import threading
import time
import traceback
import weakref
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from types import FrameType
from typing import Any, TypeVar

from helpers.shipped import EXERCISES, PACKAGE

T = TypeVar("T")
_LIBRARIES = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))
_NOT_THE_USERS = (*_LIBRARIES, str(PACKAGE), str(EXERCISES), "<frozen")


class OutOfTime(Exception):
    """`.frames` holds the user's lines that were running."""

    def __init__(self, frames: list[traceback.FrameSummary]) -> None:
        self.frames = frames


class _Stopped(BaseException):
    pass


class _StoppedForGood(_Stopped):
    """For code that catches everything. The thread that must stop is the one that creates it."""

    def __init__(self) -> None:
        for frame, _line in traceback.walk_stack(sys._getframe()):
            if is_users(frame.f_code.co_filename):
                _raise_on_each_line(frame)


def _raise_on_each_line(frame: FrameType) -> None:
    def trace(_frame: FrameType, event: str, _argument: Any) -> None:
        if event == "line":
            # Python drops a trace function that raises, and that is our cue to set the next.
            weakref.finalize(frame.f_trace, _raise_on_each_line, frame)
            raise _Stopped

    frame.f_trace = functools.partial(trace)
    sys.settrace(lambda *_event: None)


def is_users(filename: str) -> bool:
    return not filename.startswith(_NOT_THE_USERS)


def run_stoppably(work: Callable[[], T], seconds: float = float("inf")) -> T:
    """Return `work()`. After `seconds` or an Interrupt, stop it in every thread and then raise."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    earlier, deadline = set(threading.enumerate()), time.monotonic() + seconds
    worker = threading.Thread(target=copy_context().run, args=[run], daemon=True)
    try:
        worker.start()
        while not wait([result], 0.05).done:  # on Windows, Interrupt cannot end a long wait
            if time.monotonic() > deadline:
                stacks = _busy(worker, earlier)
                # The worker's lines come first: it may only be waiting for one of the others.
                frames = itertools.chain(stacks.pop(worker.ident or 0, ()), *stacks.values())
                raise OutOfTime([frame for frame in frames if is_users(frame.filename)])
        return result.result()
    finally:
        if not result.done():
            _stop(worker, earlier)


def _busy(
    worker: threading.Thread, earlier: set[threading.Thread]
) -> dict[int, traceback.StackSummary]:
    """The stacks of the worker, and of each newer thread that runs user code or an event loop."""
    older = {thread.ident for thread in earlier}
    frames = {id: frame for id, frame in sys._current_frames().items() if id not in older}
    stacks = {id: traceback.extract_stack(frame) for id, frame in frames.items()}
    return {
        id: stack
        for id, stack in stacks.items()
        if id == worker.ident or any(is_users(f.filename) or f.name == "run_forever" for f in stack)
    }


def _stop(worker: threading.Thread, earlier: set[threading.Thread]) -> None:
    # The first exception lets `with` and `finally` tidy up. The later ones let nothing run.
    for signal in (_Stopped, _StoppedForGood, _StoppedForGood):
        for id in _busy(worker, earlier):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(id), ctypes.py_object(signal))
        for _look in range(10):
            if not _busy(worker, earlier):
                return
            time.sleep(0.02)
