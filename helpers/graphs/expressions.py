"""The values that an expression in a function may have, found without running it.

A name from outside the function is the object that it names now. A local name is any value that is
assigned to it. A list counts as its items. Any other expression stands for itself, as its AST node.
"""

import ast
import builtins
import inspect
import sys
from collections import ChainMap, defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import islice
from types import FunctionType
from typing import Any

from langchain_core.runnables import Runnable

from helpers.graphs.source import Definition, closure_of

UNKNOWN = object()
ANYWHERE = "?"  # a destination or a state key that is only known at run time
_MOST_ITEMS = 200  # read from one list or dict: enough for tools, and quick for a table of data
_RUNS = {"invoke", "ainvoke", "stream", "astream", "astream_events", "batch", "abatch", "run"}


def names_in(values: Iterable[Any]) -> set[str]:
    given = (value.value if isinstance(value, Enum) else value for value in values)
    return {value if isinstance(value, str) else ANYWHERE for value in given if value is not None}


def _items(owner: Any, keys: set[str]) -> Iterable[Any]:
    if isinstance(owner, dict):
        owner = owner.values() if ANYWHERE in keys else [owner.get(key, UNKNOWN) for key in keys]
    elif not isinstance(owner, list | tuple):
        owner = [owner]
    return [*islice(owner, _MOST_ITEMS), UNKNOWN]


def _attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, Runnable) and name in _RUNS:
        return owner
    value = UNKNOWN if isinstance(owner, ast.AST) else inspect.getattr_static(owner, name, UNKNOWN)
    is_method = isinstance(value, FunctionType | staticmethod | classmethod)
    return getattr(owner, name) if is_method else value  # a property is never run


class Scope:
    """One function's code, and the objects that it can name."""

    def __init__(self, function: Any, tree: Definition) -> None:
        self.tree, self.nodes = tree, list(ast.walk(tree))
        self.parent = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.parameters = [arg.arg for arg in (*tree.args.posonlyargs, *tree.args.args)]
        self._outer = ChainMap(closure_of(function), function.__globals__, vars(builtins))
        local_names = function.__code__.co_varnames + function.__code__.co_cellvars
        self.assigned: dict[str, list[ast.AST]] = defaultdict(list)
        for node in self.nodes[1:]:
            match node, self.parent[node]:
                case ast.Name(name, ast.Store()), ast.For(iter=each) | ast.comprehension(iter=each):
                    self.assigned[name].append(ast.Subscript(each, node, ast.Load()))
                case ast.Name(name, ast.Store()), parent:
                    self.assigned[name].append(getattr(parent, "value", None) or ast.Pass())
                case ast.Name(name), ast.Attribute() | ast.Subscript() if name in local_names:
                    self.assigned[name].append(ast.Pass())  # as in `append`, it may be changed
                case ast.arg(name) | ast.FunctionDef(name) | ast.alias(name), _:
                    self.assigned[getattr(node, "asname", None) or name].append(node)
        if inspect.ismethod(function) and self.parameters:
            self._outer = self._outer.new_child({self.parameters[0]: function.__self__})
            del self.assigned[self.parameters.pop(0)]
        self._known: dict[ast.AST, list[Any]] = {}

    def ancestors(self, node: ast.AST) -> Iterator[tuple[Any, Any]]:
        """(parent, child) for each step from `node` out to the function."""
        while node is not self.tree:
            yield self.parent[node], node
            node = self.parent[node]

    def returned(self) -> list[Any]:
        if isinstance(self.tree, ast.Lambda):
            return self.values(self.tree.body)
        returns = (node for node in self.nodes if isinstance(node, ast.Return))
        own = (node for node in returns if self._function_of(node) is self.tree)
        return self.values(*(node.value for node in own if node.value))

    def _function_of(self, node: ast.AST) -> Definition:
        return next(
            outer for outer, _child in self.ancestors(node) if isinstance(outer, Definition)
        )

    def is_state(self, node: ast.AST) -> bool:
        """Whether it names the first parameter, which in a node is the state."""
        return isinstance(node, ast.Name) and node.id in self.parameters[:1]

    def values(self, *nodes: ast.AST) -> list[Any]:
        for node in nodes:
            if node not in self._known:
                self._known[node] = [UNKNOWN]  # for a name that is assigned from itself
                self._known[node] = self._evaluate(node)
        return list({id(value): value for node in nodes for value in self._known[node]}.values())

    def _evaluate(self, node: ast.AST) -> list[Any]:
        match node:
            case ast.Constant(value):
                return [value]
            case ast.Name(name) if name in self.assigned:
                return self.values(*self.assigned[name])
            case ast.Name(name):
                return [self._outer.get(name, UNKNOWN)]
            case ast.alias(name):
                return [_attribute(sys.modules.get(getattr(self.parent[node], "module", "")), name)]
            case ast.Attribute(owner, name):
                return [_attribute(value, name) for value in self.values(owner)]
            case ast.Subscript(owner, key) | ast.Call(ast.Attribute(owner, "get"), [key, *_]):
                keys = names_in(self.values(key))
                return [item for value in self.values(owner) for item in _items(value, keys)]
            case ast.IfExp(body=first, orelse=second):
                return self.values(first, second)
            case ast.List(parts) | ast.Tuple(parts):
                return self.values(*parts)
            case ast.Call(ast.Attribute(part, "with_config" | "with_retry")) | ast.Await(part):
                return self.values(part)
            case ast.ListComp(part) | ast.DictComp(value=part):
                return self.values(part)
        return [node]
