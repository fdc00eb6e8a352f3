"""Call a graph or a checkpointer from sync code, whether it is sync or async itself."""

import asyncio
import copy
import inspect
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.pregel import Pregel
from langgraph.store.base.batch import AsyncBatchedBaseStore

from helpers.graphs.event_loop import new_thread_pool, wait_for
from helpers.graphs.internals import with_new_lock
from helpers.graphs.source import is_missing_hook, middleware_of
from helpers.graphs.stopping import is_users, run_stoppably, stoppable
from helpers.language import _

Graph = Pregel[Any, Any, Any, Any]
_SAVER_METHODS = ("get_tuple", "put", "put_writes", "get_delta_channel_history", "get_transcript")


def require_compiled(graph: object) -> None:
    if not isinstance(graph, Pregel):
        message = _("Expected a compiled graph, which builder.compile() returns, but got {kind}.")
        raise TypeError(message.format(kind=type(graph).__name__))


def call(owner: Any, method: str, *args: Any, **kwargs: Any) -> Any:
    """Call a graph's or a saver's method, or its async twin. An iterator comes back as a list."""
    runs_nodes = method in ("invoke", "update_state")
    if is_async(owner) if runs_nodes else _is_async_saver(getattr(owner, "checkpointer", owner)):
        twin = getattr(_with_awaitable_saver(owner) if runs_nodes else owner, f"a{method}")
        return wait_for(_awaited(twin(*args, **kwargs)))
    result = getattr(owner, method)(*args, **kwargs)
    return list(result) if inspect.isgenerator(result) else result


async def _awaited(result: Any) -> Any:
    return [item async for item in result] if isinstance(result, AsyncIterator) else await result


def invoke_stoppably(graph: Graph, *args: Any, **kwargs: Any) -> Any:
    """`graph.invoke` or its async twin. An Interrupt stops the nodes too, in every thread."""

    async def ainvoke() -> Any:
        with new_thread_pool():  # only threads that start now can be stopped
            return await _with_awaitable_saver(graph).ainvoke(*args, **kwargs)

    with stoppable():
        if is_async(graph):
            return wait_for(ainvoke())
        return run_stoppably(lambda: graph.invoke(*args, **kwargs))


def is_async(graph: Graph) -> bool:
    """Whether to await the graph. Yes if it holds async code, unless that would fail.

    An awaited graph runs sync functions too. Only middleware with no async hook cannot be awaited.
    """
    if _is_async_saver(graph.checkpointer) or isinstance(graph.store, AsyncBatchedBaseStore):
        return True
    forms = {form for part in _parts(graph, set()) for form in _forms(part)}
    return "async only" in forms or ("both" in forms and "sync only" not in forms)


def _parts(value: Any, seen: set[int]) -> Iterator[Runnable[Any, Any]]:
    """Every runnable in a graph: nodes, routers, tools, steps of chains, and so in subgraphs."""
    inside: list[Any] = []
    if isinstance(value, Pregel):
        branches = getattr(getattr(value, "builder", None), "branches", None)
        inside = [branches, *(node.bound for node in value.nodes.values())]
    elif isinstance(value, Runnable):
        yield value
        inside = [*vars(value).values()]
    elif isinstance(value, dict | list | tuple):
        inside = [*(value.values() if isinstance(value, dict) else value)]
    for item in inside:
        if id(item) not in seen:
            seen.add(id(item))
            yield from _parts(item, seen)


def _forms(part: Any) -> Iterator[str]:
    """How a runnable, and the middleware around it, can be called. Plain functions yield nothing."""
    fields = vars(part)
    hooks = [hook for chain in middleware_of(part) for hook in chain]
    twins = [getattr(part, name, None) for name in ("afunc", "_arun", "_agenerate", "ainvoke")]
    if fields.get("func") is None and (fields.get("afunc") or fields.get("coroutine")):
        yield "async only"
    elif fields.get("coroutine") or any(map(_is_users_coroutine, [*twins, *hooks])):
        yield "both"  # such as a tool that calls a subagent, whose own tools may be async
    for hook in filter(is_missing_hook, hooks):
        yield "sync only" if inspect.iscoroutinefunction(hook) else "async only"


def _is_users_coroutine(function: Any) -> bool:
    code = getattr(function, "__code__", None)
    return bool(code and code.co_flags & inspect.CO_COROUTINE and is_users(code.co_filename))


def _is_async_saver(saver: Any) -> bool:
    """LangGraph's async savers keep their loop. Another may have no sync methods at all."""
    has_loop = isinstance(getattr(saver, "loop", None), asyncio.AbstractEventLoop)
    return has_loop or getattr(type(saver), "get_tuple", None) is BaseCheckpointSaver.get_tuple


def _with_awaitable_saver(graph: Graph) -> Graph:
    """A sync saver such as `SqliteSaver` has no async methods, so a copy is given some."""
    saver: Any = graph.checkpointer
    if _is_async_saver(saver) and hasattr(saver, "loop") and saver.loop.is_closed():
        return graph.copy({"checkpointer": with_new_lock(saver)})  # a script's `asyncio.run` ended
    if not isinstance(saver, BaseCheckpointSaver) or _is_async_saver(saver):
        return graph

    def awaitable(method: Callable[..., Any]) -> Callable[..., Any]:
        async def twin(*args: Any, **kwargs: Any) -> Any:
            return method(*args, **kwargs)

        return twin

    async def alist(*args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        for saved in list(saver.list(*args, **kwargs)):
            yield saved

    adapted = copy.copy(saver)
    twins = {f"a{name}": awaitable(getattr(saver, name)) for name in _SAVER_METHODS}
    vars(adapted).update(twins, alist=alist)
    return graph.copy({"checkpointer": adapted})
