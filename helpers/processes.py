"""Run a notebook's function in another Python process."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any

import cloudpickle


def in_new_process(function: Callable[..., Any], *args: Any) -> Future[Any]:
    """Start `function(*args)` in a fresh interpreter. `.result()` waits for its return value.

    The function's code is copied over with the globals that it names, so it must open its own
    connections and make its own model. If the process dies, `.result()` raises `BrokenProcessPool`.
    """
    pool = ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn"))
    future = pool.submit(_call, cloudpickle.dumps((function, args)))
    pool.shutdown(wait=False)
    return future


def _call(pickled: bytes) -> Any:
    function, args = cloudpickle.loads(pickled)
    return function(*args)
