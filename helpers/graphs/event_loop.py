"""Wait for async code from sync code, and the other way round, on the caller's own event loop.

An HTTP client or an MCP session works only on the loop that opened it. In a notebook that is the
kernel's loop, which is already running when a cell or a widget makes a sync call.
"""

import asyncio
import signal
import threading
import time
import weakref
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import Context, ContextVar, copy_context
from typing import Any, TypeVar

from helpers.graphs.stopping import CLEANUP_SECONDS, POLL_SECONDS, raise_if_stopped

T = TypeVar("T")
_AWAITING_LOOP: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("loop", default=None)
_WAITS: list[object] = []  # an item for each call during which widgets' messages must wait


class _ThisThread(threading.local):
    """A script has no running loop. Each of its threads gets one that lasts from call to call."""

    loop: asyncio.AbstractEventLoop | None = None

    def own_loop(self) -> asyncio.AbstractEventLoop:
        if not self.loop:
            self.loop = asyncio.new_event_loop()
            weakref.finalize(threading.current_thread(), self.loop.close)
        return self.loop


_THIS_THREAD = _ThisThread()


def wait_for(awaitable: Awaitable[T]) -> T:
    """`await`, for sync code. An Interrupt cancels the awaitable and is then raised."""
    loop = asyncio._get_running_loop() or _AWAITING_LOOP.get() or _THIS_THREAD.own_loop()
    result: Future[T] = Future()

    async def run() -> None:
        try:
            result.set_result(await awaitable)
        except BaseException as error:
            result.set_exception(error)

    if not loop.is_running():
        result.add_done_callback(lambda _result: loop.stop())
    task = asyncio.run_coroutine_threadsafe(run(), loop)
    try:
        with _raising_on_interrupt():
            while not result.done():
                run_loop_briefly(loop, result)
                raise_if_stopped()
    except BaseException:
        task.cancel()
        deadline = time.monotonic() + CLEANUP_SECONDS
        while not result.done() and time.monotonic() < deadline:
            with suppress(KeyboardInterrupt):  # each task that it passes raises it again
                run_loop_briefly(loop, result)
        raise
    return result.result()


async def in_thread(work: Callable[[], T]) -> T:
    """Await blocking work. What it passes to `wait_for` runs on the loop that awaits it."""
    context = copy_context()
    context.run(_AWAITING_LOOP.set, asyncio.get_running_loop())
    pool = ThreadPoolExecutor(1)  # the loop's own pool must stay free for sync nodes
    with _widgets_waiting():
        result = pool.submit(context.run, work)
        pool.shutdown(wait=False)
        return await asyncio.wrap_future(result)


@contextmanager
def new_thread_pool() -> Iterator[None]:
    """In this block, the running loop runs sync functions on new threads."""
    loop: Any = asyncio.get_running_loop()
    earlier, loop._default_executor = loop._default_executor, None
    try:
        yield
    finally:
        loop._default_executor = earlier


def run_loop_briefly(loop: asyncio.AbstractEventLoop, result: Future[Any]) -> None:
    """Let the loop run until there is a result, or for `POLL_SECONDS`."""
    if not loop.is_running():
        timer = loop.call_later(POLL_SECONDS, loop.stop)
        try:
            loop.run_forever()
        finally:
            timer.cancel()
    elif loop is asyncio._get_running_loop():
        with _widgets_waiting():
            _reenter(loop, result)
    else:
        wait([result], POLL_SECONDS)


def _reenter(loop: Any, result: Future[Any]) -> None:
    """asyncio has no public way to run a loop from inside one of its own callbacks."""
    caller, ready = asyncio.current_task(), len(loop._ready)
    timer, postponed = loop.call_later(POLL_SECONDS, lambda: None), list[asyncio.Handle]()
    if caller:
        asyncio._leave_task(loop, caller)
    try:
        while not result.done() and loop.time() < timer.when():
            # ipykernel handles all messages in one context, which the caller has entered already.
            for handle in [handle for handle in loop._ready.copy() if _is_entered(handle._context)]:
                loop._ready.remove(handle)
                postponed.append(handle)
            loop._run_once()
    finally:
        timer.cancel()
        loop._ready.extendleft(reversed(postponed))
        if caller:
            asyncio._enter_task(loop, caller)
        # The outer round counted the callbacks that were ready, and will still take that many.
        for _callback in range(ready - len(loop._ready)):
            loop.call_soon(lambda: None)


def _is_entered(context: Context) -> bool:
    try:
        return context.run(bool)
    except RuntimeError:
        return True


def _ipykernel_lock() -> Any:
    from IPython.core.getipython import get_ipython  # slow to import, and sync graphs never need it

    return getattr(getattr(get_ipython(), "kernel", None), "_main_asyncio_lock", None)


@contextmanager
def _raising_on_interrupt() -> Iterator[None]:
    """If a cell has an `await`, ipykernel's Interrupt cancels it, which a sync call cannot notice."""
    if threading.current_thread() is not threading.main_thread() or not _ipykernel_lock():
        yield
        return
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)


@contextmanager
def _widgets_waiting() -> Iterator[None]:
    """Keep clicks in the kernel's queue, as a blocking call would.

    ipykernel delivers them at once if it finds its lock taken. A click would then run in the middle
    of a turn, and wait for ever for the thread's lock, which that turn holds.
    """
    if lock := _ipykernel_lock():
        lock.locked = lambda: not _WAITS and asyncio.Lock.locked(lock)
    _WAITS.append(None)
    try:
        yield
    finally:
        _WAITS.pop()
