"""An event loop on which waiting takes no time, so that checks are quick and never race."""

import asyncio
import selectors
from collections.abc import Callable, Coroutine
from typing import Any


class _Skipper(selectors.SelectSelector):
    """Where a loop would sleep until its next timer, moves the clock there."""

    now = 0.0

    def select(self, timeout: float | None = None) -> Any:
        self.now += timeout or 0
        return super().select(0.01 if timeout is None else 0)


class SkippingLoop(asyncio.SelectorEventLoop):
    is_off_the_loop = False  # true during a call that a real loop would make on a thread

    def __init__(self) -> None:
        self._skipper = _Skipper()
        super().__init__(self._skipper)
        # A task that an answer left behind would be reported later, under some other cell.
        self.set_exception_handler(lambda loop, context: None)

    def time(self) -> float:
        return self._skipper.now

    def run_in_executor(self, executor: Any, func: Callable[..., Any], *args: Any) -> Any:  # type: ignore[override]
        """Call it here: the clock would skip ahead of a real thread."""
        future = self.create_future()
        self.is_off_the_loop = True
        try:
            future.set_result(func(*args))
        except Exception as error:
            future.set_exception(error)
        finally:
            self.is_off_the_loop = False
        return future


def now() -> float:
    return asyncio.get_running_loop().time()


def run(work: Coroutine[Any, Any, Any], loop: SkippingLoop | None = None) -> Any:
    with asyncio.Runner(loop_factory=lambda: loop or SkippingLoop()) as runner:
        return runner.run(work)
