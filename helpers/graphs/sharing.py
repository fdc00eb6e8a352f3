"""Can an answer to this node's pause reach anything but the one question that was shown?

LangGraph hands out a task's answers by order of asking, and runs the whole task again for each.
"""

from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable, RunnableParallel
from langgraph.func import _TaskFunction
from langgraph.pregel import Pregel

from helpers.graphs.behaviour import behaviour_of
from helpers.graphs.running import Graph
from helpers.graphs.source import closure_of, functions_of, unwrapped
from helpers.graphs.stopping import is_users

_AT_ONCE = {"gather", "TaskGroup", "create_task", "ensure_future", "as_completed", "Thread"}
_AT_ONCE |= {"ThreadPoolExecutor", "ContextThreadPoolExecutor", "get_executor_for_config"}
_AT_ONCE |= {"batch", "abatch", "batch_as_completed", "abatch_as_completed", "RunnableParallel"}


class NodeFacts:
    """What a node's code says of its pauses, and the graphs that it runs."""

    def __init__(self, graph: Graph, name: str) -> None:
        node, called = graph.nodes[name], list[Any]()
        behaviour = behaviour_of(node.bound, lambda _label, inner: _noted(called, inner))
        inner = {id(g): g for g in (*node.subgraphs, *called) if isinstance(g, Pregel)}
        self.inner: list[Graph] = [g for g in inner.values() if g.checkpointer is not False]
        self.is_cached = node.cache_policy is not None
        is_tool_node = hasattr(node.bound, "tools_by_name")
        names = set(_names(node.bound, set()))
        asks_in_a_loop = behaviour.pauses > 1 and not names.isdisjoint({"invoke", "ainvoke"})
        self.runs_tools = is_tool_node or behaviour.pauses_among_tools
        self.may_run_tools = self.runs_tools or asks_in_a_loop
        tools = getattr(node.bound, "tools_by_name", {}).values()
        pausing = [tool for tool in tools if _may_pause(tool)]
        self.is_concurrent = any(map(_is_concurrent, pausing if is_tool_node else [node.bound]))


def _noted(graphs: list[Any], graph: Any) -> bool:
    graphs.append(graph)
    return True  # take it that the graph can pause


def _may_pause(tool: Any) -> bool:
    graphs: list[Any] = []
    behaviour_of(tool, lambda _label, graph: _noted(graphs, graph))
    return bool(graphs) or "interrupt" in _names(tool, set())


def _is_concurrent(runnable: Any) -> bool:
    """Whether it runs work side by side, and its pause is not in its own top-level code."""
    names = set(_names(runnable, set()))
    own = [getattr(unwrapped(f)[0], "__code__", None) for f in functions_of(runnable)]
    asks_itself = any(code and "interrupt" in code.co_names for code in own)
    # Each call of a @task has answers of its own.
    return bool(names & _AT_ONCE) and not asks_itself and "@task" not in names


def _names(value: Any, seen: set[int]) -> Iterator[str]:
    """The names that the user's code uses, in `value` and in the functions that it refers to."""
    if id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, RunnableParallel | _TaskFunction):
        yield "@task" if isinstance(value, _TaskFunction) else "RunnableParallel"
    elif isinstance(value, CodeType):
        yield from value.co_names
        for constant in value.co_consts:
            yield from _names(constant, seen)
    elif isinstance(value, FunctionType) and is_users(value.__code__.co_filename):
        yield from (used := set(_names(value.__code__, seen)))
        for other in (*closure_of(value).values(), *map(value.__globals__.get, used)):
            yield from _names(other, seen)
    elif isinstance(value, Runnable) and not isinstance(value, Pregel):
        functions = [unwrapped(function)[0] for function in functions_of(value)]
        for part in (*getattr(value, "steps", ()), *functions):
            yield from _names(getattr(part, "__func__", part), seen)


def tool_calls_in(given: Any) -> int:
    """How many tool calls a task's input asks for: a state, a list of messages, or a Send's."""
    if isinstance(given, dict) and ("tool_call" in given or {"name", "args"} <= given.keys()):
        return 1
    if isinstance(given, list):
        if given and all(isinstance(item, dict) and "args" in item for item in given):
            return len(given)
        return next((len(m.tool_calls) for m in reversed(given) if isinstance(m, AIMessage)), 0)
    fields = given if isinstance(given, dict) else getattr(given, "__dict__", {})
    return max((tool_calls_in(v) for v in fields.values() if isinstance(v, list | dict)), default=0)
