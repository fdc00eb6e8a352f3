"""Follow values and paths through Python source, without running it.

Each expression is reduced to a list of the values that it may have. Names from outside a function
give real objects, so aliases, helpers and methods are followed. All else is `UNKNOWN`.
"""

import ast
import builtins
import contextlib
import inspect
import sys
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from types import FunctionType
from typing import Any, TypeVar

from langchain_core.runnables import Runnable
from langgraph.errors import GraphInterrupt

from helpers.graphs.source import ANYWHERE, Definition, closure_of, definition_of, unwrapped
from helpers.graphs.stopping import is_users

T = TypeVar("T")
Values = list[Any]
UNKNOWN = object()
_DEEPEST = 32  # functions that call one another
_MOST_ITEMS = 200  # that are read from one collection, such as a dict of tools


class Watched:
    """A value that notes which keys are read from it, and ANYWHERE if it is used whole."""

    def __init__(self) -> None:
        self.reads: set[str] = set()


class Record(dict[str, Values]):
    """A dict that the code builds. A list that it builds is just the values of its items."""


def names_in(values: Values) -> set[str]:
    return {value if isinstance(value, str) else ANYWHERE for value in values}


def distinct(*groups: Values) -> Values:
    return list({id(value): value for values in groups for value in values}.values())


def use(*groups: Values) -> Values:
    """These values go where they cannot be followed."""
    for value in distinct(*groups):
        if type(value) is Watched:
            value.reads.add(ANYWHERE)
    return [UNKNOWN]


def items(owners: Values, keys: Values) -> Values:
    """What indexing may give."""
    use(keys)
    names, found = names_in(keys), [UNKNOWN]
    for owner in owners:
        if isinstance(owner, Watched):
            owner.reads |= names
        elif isinstance(owner, dict):
            held = [owner[name] for name in {*names, ANYWHERE} if name in owner]
            held += islice(owner.values(), _MOST_ITEMS if ANYWHERE in names else 0)
            found += distinct(*held) if isinstance(owner, Record) else held
        elif isinstance(owner, list | tuple):
            found += owner[:_MOST_ITEMS]
        elif callable(owner) or isinstance(owner, Runnable):
            found.append(owner)
    return distinct(found)


def members(owners: Values) -> Values:
    """What looping may give. A ready-made list of names gives those and no others."""
    is_listed = all(isinstance(o, list | tuple) and 0 < len(o) <= _MOST_ITEMS for o in owners)
    names = distinct(*owners) if is_listed else []
    return names if names and ANYWHERE not in names_in(names) else items(owners, [UNKNOWN])


def attribute(owner: Any, name: str) -> Any:
    if owner is UNKNOWN or isinstance(owner, Watched):
        return items([owner], [name])[0]
    value = inspect.getattr_static(owner, name, UNKNOWN)  # never runs a property
    is_method = isinstance(value, FunctionType | staticmethod | classmethod)
    return getattr(owner, name) if is_method else value


def catches_pause(kinds: Iterable[Any]) -> bool:
    return any(kind is base for kind in kinds for base in GraphInterrupt.__mro__)


class Reader(ast.NodeVisitor):
    """Knows Python. A subclass says in `call` what the library's functions mean."""

    def __init__(self) -> None:
        self.pauses = self.most = 0  # on the path being read, and on those that have ended
        self.ended = self.guarded = self.looping = self.among_tools = False
        self.file = ""
        self.callers: tuple[Any, ...] = ()
        self.local: dict[str, Values] = {}
        self.outer: Mapping[str, Any] = {}
        self.results: Values = []
        self.alive: list[Values] = []  # so that no id in `seen` is used again
        self.seen: dict[Any, tuple[int, Values]] = {}

    @contextlib.contextmanager
    def setting(self, **changes: Any) -> Iterator[None]:
        before = {name: getattr(self, name) for name in changes}
        vars(self).update(changes)
        yield
        vars(self).update(before)

    # Functions

    def call(self, callee: Any, name: str, args: list[Values], named: dict[str, Values]) -> Values:
        """Reads the user's functions, a node's own, and its neighbours in a library's file."""
        is_function = callable(callee) and not isinstance(callee, type | Runnable)
        function = unwrapped(callee)[0] if is_function else None
        code = getattr(function, "__code__", None)
        is_near = code and (is_users(code.co_filename) or self.file in ("", code.co_filename))
        if not (function and code and is_near and (tree := definition_of(code, code.co_filename))):
            return use(*args, *named.values())
        args = [[function.__self__], *args] if inspect.ismethod(function) else args
        given = dict(zip(code.co_varnames[: code.co_argcount], args, strict=False)) | named
        if tree.args.vararg:
            given[tree.args.vararg.arg] = distinct(*args[code.co_argcount :])
        # Without this, helpers that each call the next twice would take exponential time.
        self.alive.append(values := [value for each in given.values() for value in each])
        telling = (tuple(value) if isinstance(value, Record) else id(value) for value in values)
        key = (getattr(function, "__func__", function), self.guarded, self.among_tools, *telling)
        if key[0] in self.callers or len(self.callers) == _DEEPEST:
            return use(values)
        if key not in self.seen:
            outer = ChainMap(closure_of(function), function.__globals__, vars(builtins))
            callers, file = (*self.callers, key[0]), code.co_filename
            with self.setting(local={}, outer=outer, file=file, callers=callers, pauses=0):
                results = self.body(tree, given)
                self.seen[key] = (self.pauses, results)
        self.pauses += self.seen[key][0]
        return self.seen[key][1]

    def body(self, tree: Definition, given: dict[str, Values]) -> Values:
        parameters = {n.arg: [UNKNOWN] for n in ast.walk(tree.args) if isinstance(n, ast.arg)}
        with self.setting(local=self.local | parameters | given, results=[], most=0, ended=False):
            self.block([ast.Return(tree.body)] if isinstance(tree, ast.Lambda) else tree.body)
            self.pauses = max(self.pauses, self.most)
            return self.results

    def visit_FunctionDef(self, node: Definition) -> Values:
        """A function inside a function is taken to run once."""
        return use(self.body(node, {}))

    def visit_Call(self, node: ast.Call) -> Values:
        args = [self.visit(arg) for arg in node.args]
        named = {keyword.arg or "**": self.visit(keyword.value) for keyword in node.keywords}
        name = getattr(getattr(node.func, "value", node.func), "id", "")
        if isinstance(node.func, ast.Attribute):
            owners, name = self.visit(node.func.value), name or getattr(node.func.value, "attr", "")
            if node.func.attr == "get" and args:
                return distinct(items(owners, args[0]), *args[1:])
            use(owners)
            callees = [attribute(o, node.func.attr) for o in owners if not isinstance(o, Watched)]
            if name in self.local:  # the method may add to it, as append() does
                self.local[name] = distinct(self.local[name], [UNKNOWN])
        else:
            callees = self.visit(node.func) or [UNKNOWN]
        known = [callee for callee in callees if callee is not UNKNOWN] or [UNKNOWN]
        return self.either(known, lambda callee: self.call(callee, name, args, named))

    # Paths

    def generic_visit(self, node: ast.AST) -> Values:
        return use(*map(self.visit, ast.iter_child_nodes(node)))

    def block(self, nodes: Iterable[ast.AST]) -> Values:
        return distinct(*(self.visit(node) for node in nodes if not self.ended))

    def either(self, arms: Iterable[T], read: Callable[[T], Values]) -> Values:
        before, going_on, results = self.pauses, [], []
        for arm in arms:
            self.pauses, self.ended = before, False
            results.append(read(arm))
            going_on += [] if self.ended else [self.pauses]
        self.pauses, self.ended = max(going_on, default=before), bool(results) and not going_on
        return distinct(*results)

    def visit_If(self, node: ast.If | ast.IfExp) -> Values:
        outcomes = self.visit(node.test)
        use(outcomes)
        arms = [arm if isinstance(arm, list) else [arm] for arm in (node.body, node.orelse)]
        if isinstance(node.test, ast.Compare) and outcomes != [UNKNOWN]:
            arms = [arms[not outcomes[0]]]
        return self.either(arms, self.block)

    def visit_Compare(self, node: ast.Compare) -> Values:
        """A library's settings, such as `interrupt_mode == "per_call"`, are taken as fixed."""
        sides = [self.visit(side) for side in (node.left, *node.comparators)]
        is_setting = not is_users(self.file) and getattr(node.left, "id", "") not in self.local
        are_texts = all(len(side) == 1 and isinstance(side[0], str) for side in sides)
        if is_setting and are_texts and isinstance(node.ops[0], ast.Eq):
            return [sides[0] == sides[1]]
        return use(*sides)

    def visit_Match(self, node: ast.Match) -> Values:
        use(self.visit(node.subject))
        return self.either([*node.cases, ast.Pass()], self.visit)

    def visit_Return(self, node: ast.Return | ast.Raise) -> Values:
        if isinstance(node, ast.Raise):
            self.generic_visit(node)
        else:
            results = self.visit(node.value) if node.value else [None]
            self.results = distinct(self.results, results)
        self.most, self.ended = max(self.most, self.pauses), True
        return []

    def visit_For(self, node: Any) -> Values:
        """Any loop or comprehension."""
        for loop in getattr(node, "generators", [] if isinstance(node, ast.While) else [node]):
            values, is_literal = self.visit(loop.iter), isinstance(loop.iter, ast.List | ast.Tuple)
            self.assign(loop.target, values if is_literal else members(values))
            use(self.block(getattr(loop, "ifs", ())))
        before = self.pauses
        with self.setting(looping=True, ended=False):
            use(self.block([node.test] if isinstance(node, ast.While) else []))
            if isinstance(node, ast.DictComp):
                results = self.visit(ast.Dict([node.key], [node.value]))
            else:
                results = self.block(getattr(node, "body", None) or [node.elt])
        self.pauses += self.pauses - before
        self.either([getattr(node, "orelse", []), []], self.block)
        return results

    def visit_Try(self, node: ast.Try) -> Values:
        swallows = False
        for handler in reversed(node.handlers):  # the first that catches it decides
            if not handler.type or catches_pause(items(self.visit(handler.type), [UNKNOWN])):
                raised = (n.exc for n in ast.walk(handler) if isinstance(n, ast.Raise))
                swallows = not any(not e or getattr(e, "id", 0) == handler.name for e in raised)

        def attempt(arm: list[ast.stmt]) -> Values:
            with self.setting(guarded=self.guarded or (swallows and arm is node.body)):
                self.block(arm)
            return self.block(node.orelse if arm is node.body else ())

        self.either([node.body, *(handler.body for handler in node.handlers)], attempt)
        with self.setting(ended=False):
            return self.block(node.finalbody)

    def visit_With(self, node: ast.With) -> Values:
        calls = [i.context_expr for i in node.items if isinstance(i.context_expr, ast.Call)]
        quiet = [c for c in calls if any(f is contextlib.suppress for f in self.visit(c.func))]
        swallows = any(catches_pause(self.block(call.args)) for call in quiet)
        with self.setting(guarded=self.guarded or swallows):
            self.generic_visit(node)
        self.ended &= not quiet
        return []

    # Names and values

    def visit_Expr(self, node: ast.Expr | ast.Await | ast.Starred) -> Values:
        values = self.visit(node.value)
        return [] if isinstance(node, ast.Expr) else values

    def visit_Constant(self, node: ast.Constant) -> Values:
        return [node.value]

    def visit_Name(self, node: ast.Name) -> Values:
        if isinstance(node.ctx, ast.Store):
            self.assign(node, [UNKNOWN])
        return self.local.get(node.id, [self.outer.get(node.id, UNKNOWN)])

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Values:
        for alias in node.names:
            value = attribute(sys.modules.get(node.module or ""), alias.name)
            self.local[alias.asname or alias.name] = [value]
        return []

    def visit_Assign(self, node: Any) -> Values:
        values = self.visit(node.value) if node.value else []
        for target in getattr(node, "targets", None) or [node.target]:
            for part in getattr(target, "elts", ()):  # in `a, b = x, y`, each may be either
                self.assign(part, values)
            self.assign(target, values)
        return values if isinstance(node, ast.NamedExpr) else []

    def assign(self, target: ast.expr, values: Values) -> None:
        if isinstance(target, ast.Name):
            self.local[target.id] = distinct(self.local.get(target.id, []), values)
            return
        use(values)
        if isinstance(target, ast.Subscript) and isinstance(target.value, ast.Name):
            added = Record(dict.fromkeys(names_in(self.visit(target.slice)), values))
            self.assign(target.value, [*self.visit(target.value), added])
        else:
            self.generic_visit(target)

    def visit_List(self, node: ast.List | ast.Tuple) -> Values:
        return self.block(node.elts)

    def visit_BoolOp(self, node: ast.BoolOp) -> Values:
        use(values := self.block(node.values))
        return values

    def visit_Dict(self, node: ast.Dict) -> Values:
        record = Record()
        for key, value in zip(node.keys, node.values, strict=True):
            use(keys := self.visit(key) if key else [UNKNOWN], values := self.visit(value))
            record.update(dict.fromkeys(names_in(keys), values))
        return [record]

    def visit_Subscript(self, node: ast.Subscript) -> Values:
        return items(self.visit(node.value), self.visit(node.slice))

    def visit_Attribute(self, node: ast.Attribute) -> Values:
        return [attribute(owner, node.attr) for owner in self.visit(node.value)]

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef
    visit_IfExp = visit_If
    visit_Raise = visit_Return
    visit_AsyncFor = visit_While = visit_For
    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_For
    visit_Await = visit_Starred = visit_Expr
    visit_AnnAssign = visit_NamedExpr = visit_Assign
    visit_Tuple = visit_List
