"""What a node does, read from its source without running it.

Each expression is reduced to a list of the values that it may have. Names outside a function give
real objects, so aliases, helpers, tools and agents are followed. All else is `_UNKNOWN`.
"""

import ast
import builtins
import contextlib
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from types import FunctionType
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.errors import GraphInterrupt
from langgraph.types import Command, Send, interrupt

from helpers.graphs.source import (
    ANYWHERE,
    Definition,
    closure_of,
    definition_of,
    functions_of,
    unwrapped,
    wrappers_of,
)
from helpers.graphs.stopping import is_users

Values = list[Any]
# The node's input, a middleware's `handler`, and what a graph gives back when run on that input.
_UNKNOWN, _STATE, _HANDLER, _ECHO = object(), object(), object(), object()
_RUNS = {"invoke", "ainvoke", "stream", "astream", "batch", "abatch", "run", "arun"}
_MOST_ITEMS = 200  # of a collection, such as a dict of tools


@dataclass
class Behaviour:
    pauses: int = 0  # the most on one path; a pause in a loop counts as two
    swallows_pause: bool = False
    pauses_among_tools: bool = False
    limits_tool_calls: bool = False  # its model has parallel_tool_calls=False
    unread: set["_Answer"] = field(default_factory=set)
    gotos: set[str] = field(default_factory=set)
    parent_gotos: set[str] = field(default_factory=set)
    sends: set[str] = field(default_factory=set)
    returns: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    echoes: set[str] = field(default_factory=set)  # keys that a subgraph hands back whole


class _Answer:
    """What one interrupt() returns."""


class _Record(dict[str, Values]):
    """A dict that the code builds."""


def behaviour_of(
    action: Any, enter: Callable[[str, Any], bool] = lambda name, graph: False
) -> Behaviour:
    """`enter(name, graph)` is told of each graph that the code runs, and says if that can pause."""
    reader = _Reader(enter)
    is_runnable = isinstance(action, Runnable)
    results = reader.run(action, [_STATE]) if is_runnable else reader.read(action, [[_STATE]], {})
    found = reader.found
    found.pauses, found.returns = reader.pauses, _names(results)
    reader.use(results)
    for result in results:
        if isinstance(result, _Record):
            found.writes |= result.keys()
            found.echoes |= {key for key, held in result.items() if any(v is _ECHO for v in held)}
        elif result is not None:
            found.writes.add(ANYWHERE)
    return found


def _names(values: Values) -> set[str]:
    return {value if isinstance(value, str) else ANYWHERE for value in values}


def _distinct(groups: Iterable[Values]) -> Values:
    return list({id(value): value for values in groups for value in values}.values())


class _Reader(ast.NodeVisitor):
    def __init__(self, enter: Callable[[str, Any], bool]) -> None:
        self.found, self.enter = Behaviour(), enter
        self.pauses = self.most = 0  # on the path being read, and on those that have returned
        self.guarded = self.handler_guarded = self.looping = self.among_tools = False
        self.tool = self.file = ""
        self.local: dict[str, Values] = {}
        self.outer: dict[str, Any] = {}
        self.results: Values = []
        self.seen: dict[Any, tuple[int, Values]] = {}

    @contextlib.contextmanager
    def setting(self, **changes: Any) -> Iterator[None]:
        before = {name: getattr(self, name) for name in changes}
        vars(self).update(changes)
        yield
        vars(self).update(before)

    # Runnables and functions

    def run(self, runnable: Any, given: Values, name: str = "") -> Values:
        bound = getattr(runnable, "kwargs", None)
        if isinstance(bound, dict) and bound.get("parallel_tool_calls") is False:
            self.found.limits_tool_calls = True
        if hasattr(type(runnable), "get_subgraphs") and hasattr(runnable, "builder"):
            if self.enter(self.tool or name, runnable):
                self.pause(0)
            self.use(given)
            shared = runnable.builder.schemas[runnable.builder.input_schema]
            echoed = shared if any(value is _STATE for value in given) else ()
            keys = runnable.output_channels
            return [_Record({key: [_ECHO if key in echoed else _UNKNOWN] for key in keys})]
        parts = getattr(runnable, "steps", None) or [getattr(runnable, "bound", None)]
        if isinstance(parts, list) and isinstance(parts[0], Runnable):
            for part in parts:
                given = self.run(part, given, name)
            return given
        tools = getattr(runnable, "tools_by_name", None)
        is_tool = hasattr(runnable, "tool_call_schema")
        among_tools = self.among_tools or tools is not None or (is_tool and self.looping)
        tool = runnable.name if is_tool else self.tool
        with self.setting(guarded=self.guarded, among_tools=among_tools, tool=tool):
            self.either(lambda f=f: self.wrap(f) for f in wrappers_of(runnable))
            if tools is not None:
                with self.setting(pauses=0):
                    self.either(lambda t=t: self.run(t, [_UNKNOWN]) for t in tools.values())
                    inside = self.pauses
                self.pauses = max(self.pauses, inside)  # middleware may gate other tools
                self.use(given)
                return [_Record(messages=[_UNKNOWN])]
            if functions := functions_of(runnable):
                return self.read(functions[0], [[_UNKNOWN] if is_tool else given], {})
        return self.use(given)

    def wrap(self, middleware: Any) -> Values:
        with self.setting(handler_guarded=False):
            self.use(self.read(middleware, [[_UNKNOWN], [_HANDLER]], {}))
            self.guarded |= self.handler_guarded
        return []

    def read(self, function: Any, args: list[Values], named: dict[str, Values]) -> Values:
        function = unwrapped(function)[0]
        owner, code = getattr(function, "__self__", None), getattr(function, "__code__", None)
        if code and code.co_qualname.startswith("HumanInTheLoopMiddleware."):
            # Both hooks hold an interrupt(), and a setting chooses between them.
            if (owner.interrupt_mode == "per_call") == ("wrap" in code.co_name):  # type: ignore[union-attr]
                self.pause(1)
            return [_UNKNOWN]
        is_ours = code and (is_users(code.co_filename) or self.file in ("", code.co_filename))
        if not (code and is_ours and (tree := definition_of(code))):
            return self.use(*args, *named.values())
        args = args if owner is None else [[owner], *args]
        given = dict(zip(code.co_varnames[: code.co_argcount], args, strict=False)) | named
        if tree.args.vararg:
            given[tree.args.vararg.arg] = _distinct(args[code.co_argcount :])
        # Only these can change what the function is seen to do, so it is read once for each set.
        telling = (v for vs in given.values() for v in vs if not isinstance(v, _Record))
        key = (id(code), id(getattr(function, "__func__", function)), *map(id, telling))
        key += (self.guarded, self.among_tools, self.looping)
        if key not in self.seen:
            self.seen[key] = (0, [_UNKNOWN])  # what a recursive call gets
            local = {name: [_UNKNOWN] for name in _parameters(tree)} | given
            outer = vars(builtins) | function.__globals__ | closure_of(function)
            with self.setting(local=local, outer=outer, file=code.co_filename, pauses=0):
                results = self.body(tree)
                self.seen[key] = (self.pauses, results)
        self.pauses += self.seen[key][0]
        return self.seen[key][1]

    def body(self, tree: Definition) -> Values:
        with self.setting(results=[], most=0):
            if isinstance(tree, ast.Lambda):
                return self.visit(tree.body)
            self.block(tree.body)
            self.pauses = max(self.pauses, self.most)
            return _distinct([self.results])

    def pause(self, count: int) -> None:
        self.pauses += count
        self.found.swallows_pause |= self.guarded
        self.found.pauses_among_tools |= self.among_tools

    def use(self, *groups: Values) -> Values:
        """These values go where they cannot be followed."""
        for value in _distinct(groups):
            if value is _STATE:
                self.found.reads.add(ANYWHERE)
            elif isinstance(value, _Answer):
                self.found.unread.discard(value)
        return [_UNKNOWN]

    # Paths

    def generic_visit(self, node: ast.AST) -> Values:
        return self.use(*map(self.visit, ast.iter_child_nodes(node)))

    def block(self, nodes: Iterable[ast.AST]) -> Values:
        return _distinct([self.visit(node) for node in nodes])

    def either(self, arms: Iterable[Callable[[], Values]]) -> Values:
        before, counts, results = self.pauses, [], []
        for arm in arms:
            self.pauses = before
            results.append(arm())
            counts.append(self.pauses)
        self.pauses = max([before, *counts])
        return _distinct(results)

    def visit_If(self, node: ast.If | ast.IfExp) -> Values:
        self.use(self.visit(node.test))
        arms = (arm if isinstance(arm, list) else [arm] for arm in (node.body, node.orelse))
        return self.either(lambda arm=arm: self.block(arm) for arm in arms)

    def visit_Match(self, node: ast.Match) -> Values:
        self.use(self.visit(node.subject))
        return self.either(lambda case=case: self.visit(case) for case in node.cases)

    def visit_Return(self, node: ast.Return) -> Values:
        self.results += self.visit(node.value) if node.value else [None]
        self.most, self.pauses = max(self.most, self.pauses), 0
        return []

    def visit_For(self, node: Any) -> Values:
        """Any loop or comprehension."""
        for loop in getattr(node, "generators", [node]):
            if not isinstance(loop, ast.While):
                values = self.visit(loop.iter)
                is_literal = isinstance(loop.iter, ast.List | ast.Tuple)
                self.assign(loop.target, values if is_literal else self.items(values, [_UNKNOWN]))
        before = self.pauses
        conditions = [test for loop in getattr(node, "generators", ()) for test in loop.ifs]
        conditions += [
            getattr(node, name) for name in ("test", "key", "value") if name in vars(node)
        ]
        with self.setting(looping=True):
            self.use(self.block(conditions))
            results = self.block([node.elt] if "elt" in vars(node) else getattr(node, "body", ()))
        self.pauses += max(self.pauses - before, 0)
        self.block(getattr(node, "orelse", ()))
        return results or [_UNKNOWN]

    def visit_Try(self, node: ast.Try) -> Values:
        catching = next((h for h in node.handlers if self.catches_pause(h.type)), None)
        raised = [n.exc for n in ast.walk(catching or ast.Pass()) if isinstance(n, ast.Raise)]
        swallows = catching and not any(
            not e or getattr(e, "id", 0) == catching.name for e in raised
        )
        with self.setting(guarded=self.guarded or bool(swallows)):
            self.block(node.body)
        arms = [node.orelse, *(handler.body for handler in node.handlers)]
        self.either(lambda arm=arm: self.block(arm) for arm in arms)
        return self.block(node.finalbody)

    def visit_With(self, node: ast.With) -> Values:
        calls = [i.context_expr for i in node.items if isinstance(i.context_expr, ast.Call)]
        quiet = [c for c in calls if any(f is contextlib.suppress for f in self.visit(c.func))]
        swallows = any(self.catches_pause(kind) for call in quiet for kind in call.args)
        with self.setting(guarded=self.guarded or swallows):
            return self.generic_visit(node)

    def catches_pause(self, kinds: ast.expr | None) -> bool:
        caught = self.items(self.visit(kinds), []) if kinds else [Exception]
        return any(kind is base for kind in caught for base in GraphInterrupt.__mro__)

    def visit_FunctionDef(self, node: Definition) -> Values:
        """A function inside a function is taken to run once."""
        with self.setting(local=self.local | {name: [_UNKNOWN] for name in _parameters(node)}):
            self.use(self.body(node))
        return [_UNKNOWN]

    # Names and values

    def visit_Expr(self, node: ast.Expr | ast.Await | ast.Starred) -> Values:
        return self.visit(node.value)

    def visit_Constant(self, node: ast.Constant) -> Values:
        return [node.value]

    def visit_Name(self, node: ast.Name) -> Values:
        if isinstance(node.ctx, ast.Store):
            self.assign(node, [_UNKNOWN])
        return self.local.get(node.id, [self.outer.get(node.id, _UNKNOWN)])

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Values:
        for alias in node.names:
            value = getattr(sys.modules.get(node.module or ""), alias.name, _UNKNOWN)
            self.local[alias.asname or alias.name] = [value]
        return []

    def visit_Assign(self, node: Any) -> Values:
        values = self.visit(node.value) if node.value else []
        for target in getattr(node, "targets", None) or [node.target]:
            self.assign(target, values)
        return values

    def assign(self, target: ast.expr, values: Values) -> None:
        if isinstance(target, ast.Name):
            self.local[target.id] = _distinct([self.local.get(target.id, []), values])
            return
        self.use(values)
        if isinstance(target, ast.Subscript) and isinstance(target.value, ast.Name):
            keys = _names(self.visit(target.slice))
            added = [_Record(dict.fromkeys(keys, values))]
            self.assign(target.value, [*self.visit(target.value), *added])
        else:
            self.generic_visit(target)

    def visit_List(self, node: ast.List | ast.Tuple | ast.BoolOp) -> Values:
        return self.block(node.values if isinstance(node, ast.BoolOp) else node.elts)

    def visit_BoolOp(self, node: ast.BoolOp) -> Values:
        values = self.visit_List(node)
        self.use([value for value in values if value is not _STATE])
        return values

    def visit_Dict(self, node: ast.Dict) -> Values:
        record = _Record()
        for key, value in zip(node.keys, node.values, strict=True):
            self.use(values := self.visit(value))
            record.update(dict.fromkeys(_names(self.visit(key)) if key else [ANYWHERE], values))
        return [record]

    def visit_Subscript(self, node: ast.Subscript) -> Values:
        return self.items(self.visit(node.value), self.visit(node.slice))

    def items(self, owners: Values, keys: Values) -> Values:
        """What indexing gives. A list that the code builds already stands for its items."""
        self.use(keys)
        names, found = _names(keys), []
        for owner in owners:
            if owner is _STATE:
                self.found.reads |= names
                found.append([_UNKNOWN])
            elif isinstance(owner, dict):
                held = [owner[name] for name in names if name in owner]
                held += islice(owner.values(), _MOST_ITEMS if ANYWHERE in names else 0)
                found += held if isinstance(owner, _Record) else [held]
                if not held or ANYWHERE in names:
                    found.append([_UNKNOWN])
            elif isinstance(owner, list | tuple):
                found.append([*owner[:_MOST_ITEMS], _UNKNOWN])
            else:
                found.append([owner if isinstance(owner, type | Runnable) else _UNKNOWN])
                self.use([owner])
        return _distinct(found)

    def visit_Attribute(self, node: ast.Attribute) -> Values:
        return self.attributes(self.visit(node.value), node.attr)

    def attributes(self, owners: Values, name: str) -> Values:
        found = []
        for owner in owners:
            if owner is _STATE:
                self.found.reads.add(name)
            else:
                self.use([owner])
            value = inspect.getattr_static(owner, name, _UNKNOWN)  # never runs a property
            is_method = isinstance(value, FunctionType | staticmethod | classmethod)
            found.append(getattr(owner, name) if is_method else value)
        return found

    # Calls

    def visit_Call(self, node: ast.Call) -> Values:
        args = [self.visit(arg) for arg in node.args]
        named = {keyword.arg or "**": self.visit(keyword.value) for keyword in node.keywords}
        self.found.limits_tool_calls |= any(
            v is False for v in named.get("parallel_tool_calls", ())
        )
        name = ast.unparse(getattr(node.func, "value", node.func))
        if isinstance(node.func, ast.Attribute):
            owners = self.visit(node.func.value)
            if node.func.attr == "get" and args and all(map(_is_mapping, owners)):
                return _distinct([self.items(owners, args[0]), *args[1:]])
            self.use(owners)
            callees = self.attributes(owners, node.func.attr)
            if name in self.local:  # the method may add to it, as append() does
                self.local[name] = _distinct([owners, [_UNKNOWN]])
        else:
            callees = self.visit(node.func)
        return self.either(lambda f=f: self.call(f, name, args, named) for f in callees or [None])

    def call(self, callee: Any, name: str, args: list[Values], named: dict[str, Values]) -> Values:
        first, owner = next(iter([*args, *named.values()]), []), None
        if inspect.ismethod(callee):
            owner = callee.__self__
        if callee is interrupt:
            self.use(*args)
            self.pause(1)
            self.found.unread.add(answer := _Answer())
            return [answer]
        if callee is _HANDLER:
            self.handler_guarded |= self.guarded
        elif callee is Command:
            gotos = self.found.parent_gotos if "graph" in named else self.found.gotos
            gotos |= _names(named.get("goto", []))
            self.use(*named.values())
            return named.get("update", [None])
        elif callee is Send:
            self.found.sends |= _names(targets := named.get("node", first))
            self.use(*args, *named.values())
            return targets
        elif callee is getattr and len(args) > 1 and first and first[0] is _STATE:
            return self.items(first, args[1])
        elif isinstance(callee, type):
            if issubclass(callee, GraphInterrupt):  # the old `raise NodeInterrupt(...)`
                self.pause(1)
            elif issubclass(callee, dict) and not args:
                self.use(*named.values())
                return [_Record(named)]
        elif isinstance(owner, Runnable) and callee.__name__ in _RUNS:
            return self.run(owner, first, name)
        elif getattr(callee, "__name__", "") in ("to_thread", "submit") and args:
            return self.either(lambda f=f: self.call(f, name, args[1:], named) for f in first)
        elif callable(callee) and not isinstance(callee, Runnable):
            return self.read(callee, args, named)
        return self.use(*args, *named.values())

    visit_IfExp = visit_If
    visit_AsyncFor = visit_While = visit_For
    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_For
    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef
    visit_Await = visit_Starred = visit_Expr
    visit_AnnAssign = visit_NamedExpr = visit_Assign
    visit_Tuple = visit_List


def _is_mapping(value: Any) -> bool:
    return value is _STATE or value is _UNKNOWN or isinstance(value, dict)


def _parameters(tree: Definition) -> list[str]:
    return [node.arg for node in ast.walk(tree.args) if isinstance(node, ast.arg)]
