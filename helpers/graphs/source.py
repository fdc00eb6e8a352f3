"""Find the functions behind a node, and their source. Nothing here runs them."""

import ast
import contextlib
import functools
import inspect
import linecache
import threading
from types import CodeType, FunctionType
from typing import Any

from langchain_core.runnables.base import RunnableBindingBase, RunnableSequence
from langchain_core.runnables.fallbacks import RunnableWithFallbacks

from helpers.graphs.stopping import is_users

ANYWHERE = "?"  # a destination or a state key that is only known at run time
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
# The variables in which create_agent's closures hold middleware, outermost first.
_LINKS = ("single_handler", "outer", "inner", "func")
_PARSING = threading.Lock()  # on Python 3.11, two parses at once can raise a SystemError


def parts_of(runnable: Any) -> list[Any]:
    """The steps of a chain, or what `.bind()`, `.with_retry()` and the like were called on."""
    if isinstance(runnable, RunnableSequence):
        return runnable.steps
    if isinstance(runnable, RunnableBindingBase):
        return [runnable.bound]
    return [runnable.runnable] if isinstance(runnable, RunnableWithFallbacks) else []


def functions_of(runnable: Any) -> list[Any]:
    """The functions behind a node, a router or a tool."""
    if parts := parts_of(runnable) or getattr(runnable, "tools_by_name", {}).values():
        return [function for part in parts for function in functions_of(part)]
    found = (getattr(runnable, name, None) for name in ("func", "afunc", "coroutine", "_run"))
    return [function for function in found if function][:1]


def chains_of(runnable: Any) -> list[list[Any]]:
    """The middleware around a node's calls to tools or to the model: a sync and an async chain."""
    if parts := parts_of(runnable):
        return [chain for part in parts for chain in chains_of(part)]
    chains = [getattr(runnable, name, None) for name in ("_wrap_tool_call", "_awrap_tool_call")]
    for name, chain in (("func", "wrap_model_call_handler"), ("afunc", "awrap_model_call_handler")):
        chains.append(closure_of(getattr(runnable, name, None)).get(chain))
    return [unwrapped(chain) for chain in chains if chain]


def wrappers_of(runnable: Any) -> list[Any]:
    return [function for chain in chains_of(runnable) for function in chain]


def unwrapped(function: Any) -> list[Any]:
    """Look through a library's wrappers. The user's own is kept: it may catch the pause."""
    if isinstance(function, functools.partial):
        return unwrapped(function.func)
    if not inspect.isroutine(function) and not hasattr(function, "__wrapped__"):
        function = function.__call__
    code = getattr(function, "__code__", None)
    if code and is_users(code.co_filename):
        return [function]
    if inner := getattr(function, "__wrapped__", None):
        owner = getattr(function, "__self__", None)
        return unwrapped(inner if owner is None else inner.__get__(owner))
    closure = closure_of(function)
    links = [closure[name] for name in _LINKS if callable(closure.get(name))]
    return [inner for link in links for inner in unwrapped(link)] or [function]


def closure_of(function: Any) -> dict[str, Any]:
    variables = {}
    if isinstance(function := getattr(function, "__func__", function), FunctionType):
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        for name, cell in cells:
            with contextlib.suppress(ValueError):  # a variable not yet assigned
                variables[name] = cell.cell_contents
    return variables


@functools.lru_cache(maxsize=32)
def _definitions(source: str) -> dict[int, list[Definition]]:
    by_line: dict[int, list[Definition]] = {}
    with _PARSING, contextlib.suppress(SyntaxError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, Definition):
                first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
                by_line.setdefault(first, []).append(node)
    return by_line


@functools.lru_cache(maxsize=2048)
def definition_of(code: CodeType, filename: str) -> Definition | None:
    """Code from two files can compare equal, so the cache needs the name too."""
    source = "".join(linecache.getlines(filename))
    on_line: list[Any] = _definitions(source).get(code.co_firstlineno, [])
    named = [node for node in on_line if getattr(node, "name", "<lambda>") == code.co_name]
    columns = {column for _, _, column, _ in code.co_positions()}
    # Several lambdas may share a line.
    return next((n for n in named if len(named) == 1 or n.body.col_offset in columns), None)
