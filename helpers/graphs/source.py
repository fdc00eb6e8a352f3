"""Finds the functions behind a node, and their syntax trees. Nothing here runs them."""

import ast
import contextlib
import functools
import inspect
import linecache
import threading
from types import CodeType
from typing import Any

from langchain_core.runnables import RunnableSequence

from helpers.graphs.stopping import is_users

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_PARSING = threading.Lock()  # on Python 3.11, two parses at once can raise a SystemError
# Where create_agent's closures hold middleware, outermost first. With other names, none is found.
_HOOK_VARIABLES = (
    "wrap_model_call_handler awrap_model_call_handler single_handler outer inner func".split()
)
_FILES_KEPT = 32  # more than the cells and modules that one graph is made from


def unwrapped(function: Any) -> Any:
    """The function inside a library's decorators. The user's own may catch errors, so it stays."""
    if isinstance(function, functools.partial):
        return unwrapped(function.func)
    if not inspect.isroutine(function) and not hasattr(function, "__wrapped__"):
        function = function.__call__
    code, owner = getattr(function, "__code__", None), getattr(function, "__self__", None)
    if (code and is_users(code.co_filename)) or not hasattr(function, "__wrapped__"):
        return function
    return unwrapped(function.__wrapped__ if owner is None else function.__wrapped__.__get__(owner))


def closure_of(function: Any) -> dict[str, Any]:
    variables = {}
    for index, cell in enumerate(getattr(function, "__closure__", None) or ()):
        with contextlib.suppress(ValueError):  # a variable not yet assigned
            variables[function.__code__.co_freevars[index]] = cell.cell_contents
    return variables


def parts_of(runnable: Any) -> list[Any]:
    """A graph's nodes, a ToolNode's tools, a chain's steps, or the one thing that it wraps."""
    if "builder" in vars(runnable):  # not hasattr: a wrapper passes that on
        return [spec.runnable for spec in runnable.builder.nodes.values()]
    if hasattr(runnable, "tools_by_name"):
        return list(runnable.tools_by_name.values())
    if isinstance(runnable, RunnableSequence):
        return runnable.steps
    held = (
        vars(runnable).get(name) for name in ("bound", "runnable", "func", "afunc", "coroutine")
    )
    return [part for part in held if part is not None][:1]


def middleware_of(runnable: Any) -> list[list[Any]]:
    """The hooks around a node of create_agent: a list for sync runs, and one for async runs."""
    held = [unwrapped(value) for value in vars(runnable).values() if inspect.isroutine(value)]
    is_tool_node = hasattr(runnable, "tools_by_name")
    return [_hooks_in(function) for function in held if is_tool_node or _is_langchains(function)]


def is_missing_hook(hook: Any) -> bool:
    """Middleware with only one form of a hook inherits the other form, which raises when called."""
    return hook.__qualname__.startswith("AgentMiddleware.")


def _hooks_in(function: Any) -> list[Any]:
    function = unwrapped(function)
    asks_for_approval = hasattr(getattr(function, "__self__", None), "interrupt_mode")
    if asks_for_approval or is_missing_hook(function) or not _is_langchains(function):
        return [function]
    held = filter(callable, map(closure_of(function).get, _HOOK_VARIABLES))
    return [hook for value in held for hook in _hooks_in(value)]


def _is_langchains(function: Any) -> bool:
    module = getattr(function, "__globals__", {}).get("__name__", "")
    return module.startswith(("langchain.", "langgraph."))


@functools.lru_cache(maxsize=_FILES_KEPT)
def _definitions(source: str) -> dict[int, list[Definition]]:
    by_line: dict[int, list[Definition]] = {}
    with _PARSING, contextlib.suppress(SyntaxError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, Definition):
                first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
                by_line.setdefault(first, []).append(node)
    return by_line


def definition_of(code: CodeType) -> Definition | None:
    source = "".join(linecache.getlines(code.co_filename))
    on_line: list[Any] = _definitions(source).get(code.co_firstlineno, [])
    named = [node for node in on_line if getattr(node, "name", "<lambda>") == code.co_name]
    columns = {column for _, _, column, _ in code.co_positions()}
    # Several lambdas may share a line.
    return next((n for n in named if len(named) == 1 or n.body.col_offset in columns), None)
