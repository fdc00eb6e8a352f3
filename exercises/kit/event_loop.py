"""Runs async code from a check, on the calling thread and with a simulated clock.

Waiting takes no time, so checks are quick and never race. The loop needs no thread and no socket,
which a browser does not have.
"""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

from helpers.graphs.stopping import raise_if_stopped
from helpers.language import _

from .requirements import fail


class _SimulatedLoop(asyncio.BaseEventLoop):
    def __init__(self) -> None:
        super().__init__()
        self._now, self._selector = 0.0, self
        # A task that an answer left behind would be reported later, under some other cell.
        self.set_exception_handler(lambda loop, context: None)

    def time(self) -> float:
        return self._now

    def select(self, timeout: float | None) -> list[Any]:
        """Where a real loop would sleep until its next timer, move the clock there."""
        raise_if_stopped()
        if timeout is None:
            fail(
                _(
                    "Your code waits for something that never happens, such as a lock that stays held."
                )
            )
        self._now += timeout
        return []

    def _process_events(self, events: list[Any]) -> None:
        """There are no sockets to read."""

    def _write_to_self(self) -> None:
        """The loop never sleeps, so nothing has to wake it."""

    def run_in_executor(self, executor: Any, func: Callable[..., Any], *args: Any) -> Any:  # type: ignore[override]
        """Call it here and now, because the clock would run ahead of a real thread."""
        future = self.create_future()
        try:
            with _no_running_loop():
                result = func(*args)
        except Exception as error:
            future.set_exception(error)
        else:
            future.set_result(result)
        return future


@contextmanager
def _no_running_loop() -> Iterator[None]:
    """Suspend this thread's loop, such as the kernel's. asyncio allows only one at a time."""
    loop = asyncio._get_running_loop()
    task = asyncio.current_task(loop) if loop else None
    if loop and task:
        asyncio._leave_task(loop, task)
    asyncio._set_running_loop(None)
    try:
        yield
    finally:
        asyncio._set_running_loop(loop)
        if loop and task:
            asyncio._enter_task(loop, task)


def run_async(work: Coroutine[Any, Any, Any]) -> Any:
    with _no_running_loop(), asyncio.Runner(loop_factory=_SimulatedLoop) as runner:
        return runner.run(work)


def now() -> float:
    """The simulated seconds since `run_async` began."""
    return asyncio.get_running_loop().time()


def is_on_event_loop() -> bool:
    """False inside `asyncio.to_thread`, where a blocking call does no harm."""
    return asyncio._get_running_loop() is not None
