"""Call a graph from ordinary code, whether its nodes are sync or async."""

import asyncio
import copy
import inspect
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

from helpers.graphs.source import functions_of


def is_async(graph: Any) -> bool:
    if type(graph.checkpointer).__name__.startswith("Async"):
        return True
    branches = getattr(getattr(graph, "builder", None), "branches", {})
    routers = [branch.path for named in branches.values() for branch in named.values()]
    runnables = [*routers, *(node.bound for node in graph.nodes.values())]
    functions = [function for runnable in runnables for function in functions_of(runnable)]
    return any(
        inspect.iscoroutinefunction(f) or inspect.iscoroutinefunction(f.__call__) for f in functions
    ) or any(is_async(inner) for _, inner in graph.get_subgraphs())


def wait_for(coroutine: Coroutine[Any, Any, Any]) -> Any:
    """Run on a thread of its own: in a notebook, this thread's event loop is already running."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(copy_context().run, asyncio.run, coroutine).result()


def _for_a_new_loop(graph: Any) -> Any:
    """An async saver's lock belongs to the first event loop that waited on it."""
    if not isinstance(getattr(graph.checkpointer, "lock", None), asyncio.Lock):
        return graph
    saver = copy.copy(graph.checkpointer)
    saver.lock = asyncio.Lock()
    return graph.copy({"checkpointer": saver})


def caller(graph: Any) -> Callable[..., Any]:
    """A function that calls `graph.invoke` or `graph.get_state` by name, or else its async twin."""
    if is_async(graph):
        return lambda method, *args, **kw: wait_for(
            getattr(_for_a_new_loop(graph), f"a{method}")(*args, **kw)
        )
    return lambda method, *args, **kw: getattr(graph, method)(*args, **kw)


def stream(graph: Any, on_event: Callable[[Any], None], *args: Any, **kwargs: Any) -> None:
    async def consume() -> None:
        async for event in _for_a_new_loop(graph).astream(*args, **kwargs):
            on_event(event)

    if is_async(graph):
        wait_for(consume())
    else:
        for event in graph.stream(*args, **kwargs):
            on_event(event)
