"""A browser gives Python one thread and no sockets. Work for another thread is done at once."""

import asyncio
import inspect
import selectors
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import Context
from typing import Any, NoReturn

from pyodide.webloop import WebLoop, WebLoopPolicy

from in_browser import message

_KERNEL_LOOP = asyncio.get_event_loop()


def install() -> None:
    # Pyodide's versions let other tasks run during a blocking call, and only in some browsers.
    time.sleep, asyncio.run = inspect.unwrap(time.sleep), inspect.unwrap(asyncio.run)
    replacements: dict[tuple[Any, str], Any] = {
        (ThreadPoolExecutor, "submit"): _submit,
        (WebLoop, "run_in_executor"): _run_in_executor,
        (asyncio.BaseEventLoop, "run_in_executor"): _run_in_executor,
        (threading.Timer, "start"): _start_timer,
        (threading.Thread, "start"): _refuse,
        (threading.Condition, "wait"): _refuse,  # events, barriers, queues and futures wait here
        (WebLoopPolicy, "new_event_loop"): lambda _policy: asyncio.SelectorEventLoop(),
        (selectors.SelectSelector, "select"): _sleep,
        (selectors, "DefaultSelector"): selectors.SelectSelector,
    }
    # A loop opens a pair of sockets only so that another thread can wake it.
    for name in ("_make_self_pipe", "_close_self_pipe", "_write_to_self"):
        replacements[asyncio.SelectorEventLoop, name] = lambda _loop: None
    for (owner, name), replacement in replacements.items():
        setattr(owner, name, replacement)


def _submit(_pool: Any, job: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
    """Run the job as a new thread would: with no running event loop, and an empty context."""
    future, loop = Future[Any](), asyncio._get_running_loop()
    asyncio._set_running_loop(None)
    try:
        future.set_result(Context().run(job, *args, **kwargs))
    except BaseException as error:
        future.set_exception(error)
    finally:
        asyncio._set_running_loop(loop)
    return future


def _run_in_executor(loop: Any, pool: Any, job: Callable[..., Any], *args: Any) -> Any:
    return asyncio.wrap_future(_submit(pool, job, *args), loop=loop)


def _start_timer(timer: threading.Timer) -> None:
    def fire() -> None:
        if not timer.finished.is_set():
            timer.function(*timer.args, **timer.kwargs)

    _KERNEL_LOOP.call_later(timer.interval, fire)


def _sleep(_selector: Any, timeout: float | None = None) -> list[Any]:
    if timeout is None:  # no timer is set, so only another thread could wake the loop
        _refuse()
    time.sleep(max(timeout, 0))
    return []


def _refuse(*_args: Any, **_kwargs: Any) -> NoReturn:
    raise RuntimeError(message("no-threads"))
