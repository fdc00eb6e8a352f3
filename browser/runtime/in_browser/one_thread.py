"""A browser gives Python one thread and no sockets. Work for another thread is done at once."""

import asyncio
import inspect
import math
import selectors
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context
from typing import Any, NoReturn
from weakref import WeakKeyDictionary

from pyodide.webloop import WebLoop, WebLoopPolicy

from helpers.graphs import event_loop, stopping
from in_browser import message

_KERNEL_LOOP = asyncio.get_event_loop()
_blocking_sleep, _call_later_in_javascript = inspect.unwrap(time.sleep), WebLoop.call_later
_run_ordinary_loop_briefly = event_loop.run_loop_briefly
_due = WeakKeyDictionary[asyncio.Handle, float]()  # when each callback of the kernel's loop is due


def install() -> None:
    replacements: dict[tuple[Any, str], Any] = {
        # Pyodide's versions let other tasks run during a blocking call, and only in some browsers.
        (time, "sleep"): _sleep,
        (asyncio, "run"): inspect.unwrap(asyncio.run),
        (stopping, "start_thread"): lambda job: _submit(None, job),
        (event_loop, "run_loop_briefly"): _run_loop_briefly,
        (WebLoop, "_default_executor"): None,
        (WebLoop, "call_later"): _call_later,
        (ThreadPoolExecutor, "submit"): _submit,
        (WebLoop, "run_in_executor"): _run_in_executor,
        (asyncio.BaseEventLoop, "run_in_executor"): _run_in_executor,
        (threading.Timer, "start"): _start_timer,
        (threading.Thread, "start"): _refuse,
        (threading.Condition, "wait"): _refuse,  # events, barriers, queues and futures wait here
        (subprocess.Popen, "_execute_child"): _refuse_process,
        (WebLoopPolicy, "new_event_loop"): lambda _policy: asyncio.SelectorEventLoop(),
        (selectors.SelectSelector, "select"): _select,
        (selectors, "DefaultSelector"): selectors.SelectSelector,
    }
    # A loop opens a pair of sockets only so that another thread can wake it.
    for name in ("_make_self_pipe", "_close_self_pipe", "_write_to_self"):
        replacements[asyncio.SelectorEventLoop, name] = lambda _loop: None
    for (owner, name), replacement in replacements.items():
        setattr(owner, name, replacement)


@contextmanager
def _switched_to(loop: Any) -> Iterator[None]:
    """Set the running loop and task aside. Python allows one of each in a thread."""
    outer = asyncio._get_running_loop()
    if task := outer and asyncio.current_task():
        asyncio._leave_task(task.get_loop(), task)
    asyncio._set_running_loop(loop)
    try:
        yield
    finally:
        asyncio._set_running_loop(outer)
        if task:
            asyncio._enter_task(task.get_loop(), task)


def _submit(_pool: Any, job: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
    """Run the job as a new thread would: with no running event loop, and an empty context."""
    future = Future[Any]()
    try:
        with _switched_to(None):
            future.set_result(Context().run(job, *args, **kwargs))
    except BaseException as error:
        future.set_exception(error)
    return future


def _run_in_executor(loop: Any, pool: Any, job: Callable[..., Any], *args: Any) -> Any:
    return asyncio.wrap_future(_submit(pool, job, *args), loop=loop)


def _start_timer(timer: threading.Timer) -> None:
    def fire() -> None:
        if not timer.finished.is_set():
            timer.function(*timer.args, **timer.kwargs)

    _KERNEL_LOOP.call_later(timer.interval, fire)


def _call_later(
    loop: Any, delay: float, job: Callable[..., Any], *args: Any, **options: Any
) -> Any:
    def run() -> None:
        del _due[handle]
        job(*args)

    handle = _call_later_in_javascript(loop, delay, run, **options)
    _due[handle] = time.monotonic() + max(delay, 0)
    return handle


def _run_loop_briefly(loop: Any, result: Future[Any]) -> None:
    """JavaScript cannot run the kernel's loop while Python is busy, so run its next callback here."""
    with _switched_to(loop if loop.is_running() else None):
        if loop is not _KERNEL_LOOP:
            _run_ordinary_loop_briefly(loop, result)
            return
        waiting = [(due, handle) for handle, due in _due.items() if not handle.cancelled()]
        due, handle = min(waiting, key=lambda pair: pair[0], default=(math.inf, None))
        _sleep(min(due - time.monotonic(), stopping.POLL_SECONDS))
        if handle and due <= time.monotonic():
            handle._run()
            handle.cancel()  # so that JavaScript does not run it again


def _sleep(seconds: float) -> None:
    """In short steps, so that a check's time limit can end it."""
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        stopping.raise_if_stopped()
        _blocking_sleep(min(left, stopping.POLL_SECONDS))


def _select(_selector: Any, timeout: float | None = None) -> list[Any]:
    """With no sockets, an event loop only ever waits for its next timer."""
    _sleep(stopping.POLL_SECONDS if timeout is None else timeout)
    return []


def _refuse(*_args: Any, **_kwargs: Any) -> NoReturn:
    raise RuntimeError(message("no-threads"))


def _refuse_process(*_args: Any) -> NoReturn:
    raise OSError(message("needs-process"))
