"""Stop a learner's code when it runs too long, takes too much memory or is interrupted.

A trace function follows the learner's own functions, in every thread that the work starts, and
raises between two of their lines. A callback raises before the next node, model call or token.
Nothing is ever raised at an arbitrary point of a library, where it could leave a lock held.
"""

import asyncio
import dis
import functools
import inspect
import logging
import math
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from pathlib import Path
from traceback import FrameSummary
from types import CodeType, FrameType
from typing import Any, TypeVar

import psutil
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tracers.context import register_configure_hook

from helpers.language import _
from helpers.shipped import EXERCISES, PACKAGE

T = TypeVar("T")
POLL_SECONDS = 0.05  # on Windows, Interrupt cannot end a long wait
CLEANUP_SECONDS = 1.0  # how long stopped code gets to end before the caller goes on without it
CLEANUP_LINES = 100  # enough for `finally` blocks, and soon used up by a loop that catches all
MEASURE_SECONDS = 0.005  # between two readings of the memory, which cost a system call each
_NOT_THE_USERS = (str(Path(threading.__file__).parent), str(PACKAGE), str(EXERCISES), "<frozen")


class Stopped(BaseException):
    """Raised in the code that must stop. `except Exception` does not catch it."""


@dataclass
class Call:
    """A call of one of the learner's functions, and how far it has come."""

    code: CodeType
    arguments: dict[str, Any]
    caller: "Call | None"
    line: int
    offset: int = -1  # in the bytecode

    @property
    def place(self) -> FrameSummary:
        return FrameSummary(self.code.co_filename, self.line, self.code.co_name)

    @property
    def input(self) -> dict[str, Any]:
        """The arguments with which the learner's code was entered."""
        return self.caller.input if self.caller else self.arguments


class LimitReached(Exception):
    """`.call` is the learner's function that was running, if there was one."""

    def __init__(self, call: Call | None) -> None:
        self.call = call


class OutOfTime(LimitReached):
    pass


class OutOfMemory(LimitReached):
    pass


@functools.cache
def is_users(filename: str) -> bool:
    is_installed = "site-packages" in filename or "dist-packages" in filename
    return not is_installed and not filename.startswith(_NOT_THE_USERS)


@functools.lru_cache(maxsize=1024)
def _self_jumps(code: CodeType) -> set[int]:
    """`while True: pass` is one instruction that jumps to itself, and gives no line event."""
    jumps = (each for each in dis.get_instructions(code) if each.opname == "JUMP_BACKWARD")
    return {jump.offset for jump in jumps if jump.argval == jump.offset}


def memory_used() -> int:
    return int(psutil.Process().memory_info().rss)


class _Stopper(BaseCallbackHandler):
    run_inline = raise_error = True

    def __init__(self, seconds: float, megabytes: float) -> None:
        self.reason: BaseException | None = None
        self.is_over = False
        self._has_limits = min(seconds, megabytes) < math.inf
        self._deadline = time.monotonic() + seconds
        self._most_memory = memory_used() + megabytes * 1e6 if self._has_limits else math.inf
        self._next_reading = 0.0 if self._has_limits else math.inf
        self._calls: dict[FrameType, Call] = {}  # that have not returned, oldest first
        self._latest: Call | None = None
        self._cleanup_lines = CLEANUP_LINES

    def stop(self, reason: BaseException) -> None:
        self.reason = self.reason or reason
        for frame in self._calls.copy():
            self._set_events(frame)

    def must_stop(self, running: Call | None = None) -> bool:
        if not self.reason and (now := time.monotonic()) > self._next_reading:
            self._next_reading = now + MEASURE_SECONDS
            call = running or next(reversed(self._calls.copy().values()), self._latest)
            if memory_used() > self._most_memory:
                self.stop(OutOfMemory(call))
            elif now > self._deadline:
                self.stop(OutOfTime(call))
        return self.reason is not None

    def on_chain_start(self, *_arguments: Any, **_details: Any) -> None:
        if self.must_stop():
            raise Stopped

    on_chat_model_start = on_llm_new_token = on_tool_start = on_chain_start

    def on_chain_end(self, *_arguments: Any, **_details: Any) -> None:
        if self.is_over and self.reason:
            raise Stopped  # a checkpoint written now would replace what has been run since

    def trace_call(self, frame: FrameType, _event: str, _value: Any) -> Any:
        filename = frame.f_code.co_filename
        if not is_users(filename) or frame.f_code.co_name == "__annotate__":  # from Python 3.14
            return None
        if filename == "<string>" and frame.f_globals.get("__name__", "__main__") != "__main__":
            return None  # a method that `dataclass` or `namedtuple` wrote for a library
        # A pool's thread can outlive the work that started it, and then serve other work.
        stopper = _STOPPER.get() or (None if self.is_over else self)
        return stopper and stopper._follow(frame)

    def _follow(self, frame: FrameType) -> Any:
        if frame not in self._calls:  # else it continues after an `await`
            names, _rest, _named, values = inspect.getargvalues(frame)
            arguments = {name: values[name] for name in names if name in values}
            caller = self._calls.get(frame.f_back or frame)
            self._calls[frame] = self._latest = Call(
                frame.f_code, arguments, caller, frame.f_lineno
            )
        self._set_events(frame)
        return functools.partial(self._trace_line)  # a new object, for `weakref.finalize` below

    def _set_events(self, frame: FrameType) -> None:
        frame.f_trace_lines = self._has_limits or self.reason is not None  # events cost time
        frame.f_trace_opcodes = frame.f_trace_lines and bool(_self_jumps(frame.f_code))

    def _trace_line(self, frame: FrameType, event: str, value: Any) -> None:
        if event == "return" and not asyncio.isfuture(value):
            self._calls.pop(frame, None)
        is_step = event == "line" or (
            event == "opcode" and frame.f_lasti in _self_jumps(frame.f_code)
        )
        if not is_step or not (call := self._calls.get(frame)):
            return
        # Python returns to the line of a `with` to leave it. Raising there would skip `__exit__`.
        is_leaving_with = frame.f_lineno < call.line and frame.f_lasti > call.offset
        call.line, call.offset = frame.f_lineno, frame.f_lasti
        if not self.must_stop(call) or is_leaving_with:
            return
        if isinstance(sys.exception(), Stopped) and self._cleanup_lines > 0:
            self._cleanup_lines -= 1
            return
        # Python drops a trace function that raises. Set it again, for code that catches everything.
        weakref.finalize(frame.f_trace, self._trace_again, frame)
        raise Stopped

    def _trace_again(self, frame: FrameType) -> None:
        frame.f_trace = functools.partial(self._trace_line)
        sys.settrace(self.trace_call)


_STOPPER: ContextVar[_Stopper | None] = ContextVar("stopper", default=None)
register_configure_hook(_STOPPER, inheritable=True)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """LangGraph logs a traceback for each parallel node that is stopped after the first one."""
    error = record.exc_info[1] if record.exc_info else None
    return not (error and isinstance(error.__context__, Stopped))


logging.getLogger("concurrent.futures").addFilter(_is_worth_logging)


def raise_if_stopped() -> None:
    """For code that waits: no line of the learner's runs then, so nothing else would raise."""
    if stopper := _STOPPER.get():
        stopper.on_chain_start()


def clean_up(work: Callable[[], None]) -> None:
    """Run `work` although the code around it has been stopped."""
    context = copy_context()
    context.run(_STOPPER.set, None)
    context.run(work)


@contextmanager
def stoppable(seconds: float = math.inf, megabytes: float = math.inf) -> Iterator[_Stopper]:
    """Trace the threads that start in this block, and stop them if the block is interrupted."""
    if (outer := _STOPPER.get()) and min(seconds, megabytes) == math.inf:
        yield outer
        return
    stopper = _Stopper(seconds, megabytes)
    token, earlier = _STOPPER.set(stopper), threading.gettrace()
    threading.settrace(stopper.trace_call)
    try:
        yield stopper
    except (KeyboardInterrupt, asyncio.CancelledError) as interrupt:
        stopper.stop(KeyboardInterrupt())
        vars(interrupt)["_render_traceback_"] = lambda: [_("Stopped.")]  # what IPython shows
        raise
    finally:
        stopper.is_over = True
        threading.settrace(earlier)
        _STOPPER.reset(token)


def start_thread(job: Callable[[], None]) -> None:
    """As a daemon, so that code which blocks for ever does not keep the process from ending."""
    threading.Thread(target=job, daemon=True).start()


def run_stoppably(
    work: Callable[[], T], seconds: float = math.inf, megabytes: float = math.inf
) -> T:
    """Return `work()`. At a limit or an Interrupt, stop it in every thread and then raise.

    Stopping needs no second thread. The work gets one so that the caller can go on when it blocks
    in a single call, such as `time.sleep` or `Lock.acquire`. It then stops when that call returns.
    """
    result: Future[T] = Future()

    def run() -> None:
        sys.settrace(stopper.trace_call)
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)
        finally:
            sys.settrace(None)

    with stoppable(seconds, megabytes) as stopper:
        try:
            start_thread(functools.partial(copy_context().run, run))
            while not wait([result], POLL_SECONDS).done and not stopper.must_stop():
                pass
        except KeyboardInterrupt as interrupt:
            stopper.reason = interrupt  # also after a limit, so that the cell ends
            stopper.stop(interrupt)
        if stopper.reason:
            wait([result], CLEANUP_SECONDS)
            raise stopper.reason
        return result.result()
