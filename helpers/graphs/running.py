"""Call a graph from ordinary code, whether its nodes are sync or async."""

import asyncio
import copy
import inspect
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

from langgraph.pregel import Pregel

from helpers.graphs.source import functions_of, wrappers_of

Graph = Pregel[Any, Any, Any, Any]


def is_async(graph: Graph) -> bool:
    """Whether a saver, node, router, tool or middleware of the graph works only when awaited."""
    if type(graph.checkpointer).__name__.startswith("Async"):
        return True
    branches = getattr(getattr(graph, "builder", None), "branches", {})
    routers = [branch.path for named in branches.values() for branch in named.values()]
    runnables = [*routers, *(node.bound for node in graph.nodes.values())]
    return any(map(_needs_a_loop, runnables)) or any(
        is_async(inner) for _name, inner in graph.get_subgraphs() if isinstance(inner, Pregel)
    )


def _needs_a_loop(runnable: Any) -> bool:
    # Middleware with only an async hook inherits a sync one, which raises.
    inherited = {"AgentMiddleware.wrap_model_call", "AgentMiddleware.wrap_tool_call"}
    return any(
        getattr(hook, "__qualname__", "") in inherited for hook in wrappers_of(runnable)
    ) or any(
        inspect.iscoroutinefunction(f) or inspect.iscoroutinefunction(f.__call__)
        for f in functions_of(runnable)
    )


def wait_for(coroutine: Coroutine[Any, Any, Any]) -> Any:
    """Run on a thread of its own: in a notebook, this thread's event loop is already running."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(copy_context().run, asyncio.run, coroutine).result()


def for_a_new_loop(graph: Graph) -> Graph:
    """An async saver's lock belongs to the first event loop that waited on it."""
    if not isinstance(getattr(graph.checkpointer, "lock", None), asyncio.Lock):
        return graph
    saver: Any = copy.copy(graph.checkpointer)
    saver.lock = asyncio.Lock()
    return graph.copy({"checkpointer": saver})


def caller(graph: Graph) -> Callable[..., Any]:
    """A function that calls `graph.invoke` or `graph.get_state` by name, or else its async twin."""
    if is_async(graph):
        return lambda method, *args, **kw: wait_for(
            getattr(for_a_new_loop(graph), f"a{method}")(*args, **kw)
        )
    return lambda method, *args, **kw: getattr(graph, method)(*args, **kw)


def stream(graph: Graph, on_event: Callable[[Any], None], *args: Any, **kwargs: Any) -> None:
    """Give `on_event` each event of `graph.stream`, or else of its async twin."""

    async def consume() -> None:
        async for event in for_a_new_loop(graph).astream(*args, **kwargs):
            on_event(event)

    if is_async(graph):
        wait_for(consume())
    else:
        for event in graph.stream(*args, **kwargs):
            on_event(event)
