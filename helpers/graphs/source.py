"""What a node's source code says about its pauses and routes. Nothing here runs the node."""

import ast
import builtins
import contextlib
import functools
import inspect
import linecache
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType, FunctionType
from typing import Any

from langchain_core.runnables.base import RunnableBindingBase, RunnableSequence
from langgraph.errors import GraphInterrupt
from langgraph.types import Command, Send, interrupt

ANYWHERE = "?"  # a destination that is only known at run time
LIBRARIES = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))
_LOOPS = (ast.For, ast.AsyncFor, ast.While, ast.ListComp, ast.DictComp, ast.GeneratorExp)


@dataclass
class Behaviour:
    pauses: int = 0  # the most on one path; a pause in a loop counts as two
    swallows_pause: bool = False
    gotos: set[str] = field(default_factory=set)
    parent_gotos: set[str] = field(default_factory=set)
    returns: set[str] = field(default_factory=set)


def functions_of(runnable: Any) -> list[Any]:
    """The user's functions behind a node or a router."""
    if tools := getattr(runnable, "tools_by_name", None):
        return [tool.func or tool.coroutine for tool in tools.values() if hasattr(tool, "func")]
    if isinstance(runnable, RunnableSequence | RunnableBindingBase):
        parts = runnable.steps if isinstance(runnable, RunnableSequence) else [runnable.bound]
        return [function for part in parts for function in functions_of(part)]
    function = getattr(runnable, "func", None) or getattr(runnable, "afunc", None)
    return [function] if function else []


def behaviour_of(runnable: Any) -> Behaviour:
    found = Behaviour()
    for function in functions_of(runnable):
        found.pauses = max(found.pauses, _Reader(function, found, ()).read(guarded=False))
    return found


@functools.lru_cache(maxsize=32)
def _definitions(source: str) -> dict[int, list[Any]]:
    by_line: dict[int, list[Any]] = {}
    with contextlib.suppress(SyntaxError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
                first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
                by_line.setdefault(first, []).append(node)
    return by_line


def _definition(code: CodeType) -> Any:
    candidates = _definitions("".join(linecache.getlines(code.co_filename))).get(
        code.co_firstlineno
    )
    named = [node for node in candidates or () if getattr(node, "name", "<lambda>") == code.co_name]
    columns = {column for _, _, column, _ in code.co_positions()}
    # Several lambdas may share a line.
    return next((n for n in named if len(named) == 1 or n.body.col_offset in columns), None)


def _is_the_users(function: Any) -> bool:
    """A library's decorator is looked through. The user's own is read: it may catch the pause."""
    return isinstance(function, FunctionType) and not function.__code__.co_filename.startswith(
        LIBRARIES
    )


class _Reader:
    """Reads one function, and the user's functions that it calls."""

    def __init__(self, function: Any, found: Behaviour, callers: tuple[Any, ...]) -> None:
        while isinstance(function, functools.partial):
            function = function.func
        if not inspect.isroutine(function):
            function = function.__call__
        owner = getattr(function, "__self__", None)
        function = inspect.unwrap(getattr(function, "__func__", function), stop=_is_the_users)
        self.found, self.callers, self.tree = found, (*callers, function), None
        if isinstance(function, FunctionType) and function not in callers:
            code = function.__code__
            self.tree = _definition(code)
            self.names = vars(builtins) | function.__globals__ | dict.fromkeys(code.co_varnames)
            for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
                with contextlib.suppress(ValueError):  # a variable not yet assigned
                    self.names[name] = cell.cell_contents
            if owner is not None and code.co_varnames:
                self.names[code.co_varnames[0]] = owner

    def read(self, guarded: bool) -> int:
        is_node = len(self.callers) == 1
        if self.tree is None:
            if is_node:
                self.found.returns.add(ANYWHERE)
            return 0
        results: list[Any]
        if isinstance(self.tree, ast.Lambda):
            body, results = [self.tree.body], [self.tree.body]
        else:
            body = self.tree.body
            results = [n.value for n in ast.walk(self.tree) if isinstance(n, ast.Return)]
        pauses = self._block(body, guarded)
        if is_node:
            self.found.returns.update(*map(self._destinations, results))
        return pauses

    def _value(self, node: ast.AST | None) -> Any:
        if isinstance(node, ast.Name):
            return self.names.get(node.id)
        if isinstance(node, ast.Attribute):
            owner = self._value(node.value)
            value = inspect.getattr_static(owner, node.attr, None)  # never runs a property
            return getattr(owner, node.attr) if isinstance(value, FunctionType) else value
        if isinstance(node, ast.Subscript):  # Command[Literal["a"]](...)
            return Command if self._value(node.value) is Command else None
        return node.value if isinstance(node, ast.Constant) else None

    def _destinations(self, node: ast.AST | None) -> Iterator[str]:
        if isinstance(node, ast.IfExp):
            parts: list[Any] = [node.body, node.orelse]
        elif isinstance(node, ast.List | ast.Tuple):
            parts = node.elts
        elif isinstance(node, ast.ListComp):
            parts = [node.elt]
        elif isinstance(node, ast.Call) and self._value(node.func) is Send and node.args:
            parts = node.args[:1]
        else:
            parts = []
            yield name if isinstance(name := self._value(node), str) else ANYWHERE
        for part in parts:
            yield from self._destinations(part)

    def _block(self, statements: list[Any], guarded: bool) -> int:
        """The most pauses on one path through these statements."""
        so_far = most = 0
        for statement in statements:
            if isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Return):
                so_far += self._count(statement.test, guarded)
                most = max(most, so_far + self._block(statement.body, guarded))
                so_far += self._block(statement.orelse, guarded)
            else:
                so_far += self._count(statement, guarded)
        return max(most, so_far)

    def _count(self, node: Any, guarded: bool) -> int:
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                module = sys.modules.get(node.module or "")
                self.names[alias.asname or alias.name] = getattr(module, alias.name, None)
        if isinstance(node, ast.If | ast.IfExp):
            arms = (a if isinstance(a, list) else [a] for a in (node.body, node.orelse))
            return self._count(node.test, guarded) + max(self._block(a, guarded) for a in arms)
        if isinstance(node, ast.Match):
            return max(self._block(case.body, guarded) for case in node.cases)
        if isinstance(node, ast.Try):
            rest = self._block([*node.handlers, *node.orelse, *node.finalbody], guarded)
            return self._block(node.body, guarded or self._swallows(node)) + rest
        if isinstance(node, ast.With):
            calls = [i.context_expr for i in node.items if isinstance(i.context_expr, ast.Call)]
            suppressing = (call for call in calls if self._value(call.func) is contextlib.suppress)
            guarded |= any(self._catches_pause(a) for call in suppressing for a in call.args)
        inner = self._block(list(ast.iter_child_nodes(node)), guarded)
        if isinstance(node, ast.Call):
            return inner + self._call(node, guarded)
        return inner * 2 if isinstance(node, _LOOPS) else inner

    def _call(self, call: ast.Call, guarded: bool) -> int:
        callee = self._value(call.func)
        if callee is interrupt:
            self.found.swallows_pause |= guarded
            return 1
        if callee is Command:
            given = {keyword.arg: keyword.value for keyword in call.keywords}
            gotos = self.found.parent_gotos if "graph" in given else self.found.gotos
            gotos.update(self._destinations(given["goto"]) if "goto" in given else ())
        elif inspect.isroutine(callee) and (
            code := getattr(inspect.unwrap(callee, stop=_is_the_users), "__code__", None)
        ):
            is_neighbour = code.co_filename == self.callers[0].__code__.co_filename
            if is_neighbour or not code.co_filename.startswith(LIBRARIES):
                return _Reader(callee, self.found, self.callers).read(guarded)
        return 0

    def _catches_pause(self, node: ast.AST | None) -> bool:
        if isinstance(node, ast.Tuple):
            return any(map(self._catches_pause, node.elts))
        return node is None or any(self._value(node) is kind for kind in GraphInterrupt.__mro__)

    def _swallows(self, node: ast.Try) -> bool:
        for handler in node.handlers:
            if self._catches_pause(handler.type):
                raised = (n.exc for n in ast.walk(handler) if isinstance(n, ast.Raise))
                return not any(e is None or getattr(e, "id", 0) == handler.name for e in raised)
        return False
