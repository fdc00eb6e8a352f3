"""Timing that is fair on a busy machine: the rivals take turns."""

import statistics
import time
from collections.abc import Callable, Iterable
from typing import Any

Clock = Callable[[], float]


def seconds(action: Callable[..., object], *args: Any, clock: Clock = time.perf_counter) -> float:
    start = clock()
    action(*args)
    return clock() - start


def medians(
    rivals: dict[str, Callable[[Any], object]],
    inputs: Iterable[Any],
    clock: Clock = time.perf_counter,
) -> dict[str, float]:
    """Each rival's median time in milliseconds, over the same inputs."""
    times: dict[str, list[float]] = {name: [] for name in rivals}
    for value in inputs:
        for name, action in rivals.items():
            times[name].append(seconds(action, value, clock=clock))
    return {name: statistics.median(taken) * 1000 for name, taken in times.items()}


def report(title: str, times: dict[str, float]) -> None:
    """Print each time, and its ratio to the first."""
    first = next(iter(times.values()))
    cells = (f"{name} {ms:,.3f} ms ({ms / first:.2f}x)" for name, ms in times.items())
    print(f"{title}: {', '.join(cells)}", flush=True)
