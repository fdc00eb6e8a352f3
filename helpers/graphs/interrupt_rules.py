"""What the code around a call means for an interrupt inside that call. One function a rule."""

import ast
import contextlib
from itertools import combinations

from langgraph.errors import GraphInterrupt

from helpers.graphs.expressions import Scope
from helpers.graphs.source import Definition

_BRANCHES = ast.If | ast.IfExp | ast.match_case | ast.Try | ast.ExceptHandler | Definition


def _contains(node: ast.AST, *kinds: type) -> bool:
    return any(isinstance(inner, kinds) for inner in ast.walk(node))


def is_swallowed(scope: Scope, call: ast.Call) -> bool:
    """It is under a broad `suppress`, or the first `except` that catches it has no `raise`."""

    def is_broad(*kinds: ast.expr) -> bool:
        return any(kind is base for kind in scope.values(*kinds) for base in GraphInterrupt.__mro__)

    for parent, child in scope.ancestors(call):
        match parent:
            case ast.Try(body, handlers) if child in body:
                catching = [h for h in handlers if not h.type or is_broad(h.type)]
                if catching and not _contains(catching[0], ast.Raise):
                    return True
            case ast.With([ast.withitem(ast.Call(manager, kinds))]) if is_broad(*kinds):
                return any(value is contextlib.suppress for value in scope.values(manager))
    return False


def is_repeated(scope: Scope, call: ast.Call) -> bool:
    """It is in a comprehension, or in a loop and not in a block that ends by leaving the loop."""
    leaves = False
    for parent, child in scope.ancestors(call):
        for block in (getattr(parent, "body", None), getattr(parent, "orelse", None)):
            if isinstance(block, list) and child in block:
                leaves |= isinstance(block[-1], ast.Return | ast.Break | ast.Raise)
        if isinstance(parent, ast.For | ast.While) and child is not getattr(parent, "iter", None):
            return not leaves or _contains(parent, ast.Continue)
        if hasattr(parent, "generators") and child not in parent.generators:
            return True
    return False


def run_together(scope: Scope, calls: list[ast.Call]) -> bool:
    """Of two calls, one runs whenever the other does, and no `return` or `raise` is between."""

    def branches(call: ast.Call) -> set[tuple[ast.AST, str]]:
        return {
            (parent, side)
            for parent, child in scope.ancestors(call)
            for side, held in ast.iter_fields(parent)
            if isinstance(parent, _BRANCHES) and side != "test"
            if child is held or (isinstance(held, list) and child in held)
        }

    in_order = sorted(calls, key=lambda call: (call.lineno, call.col_offset))
    for first, second in combinations(map(branches, in_order), 2):
        exits = any(_contains(branch, ast.Return, ast.Raise) for branch, _side in first - second)
        if first <= second or (second <= first and not exits):
            return True
    return False


def starts_task(scope: Scope, call: ast.Call) -> bool:
    """It calls a `@task`, whose interrupt has its own id and its own resume value."""
    return any(type(callee).__module__ == "langgraph.func" for callee in scope.values(call.func))


def limits_tool_calls(scope: Scope, node: ast.AST) -> bool:
    """It passes `parallel_tool_calls=False`, or compares `len(reply.tool_calls)` with 1 or 2."""
    match node:
        case ast.keyword("parallel_tool_calls", ast.Constant(False)):
            return True
        case ast.Call(ast.Name("len"), [counted]) if isinstance(scope.parent[node], ast.Compare):
            origins = scope.assigned.get(getattr(counted, "id", ""), [counted])
            sides = scope.values(*ast.iter_child_nodes(scope.parent[node]))
            is_calls = any(getattr(origin, "attr", "") == "tool_calls" for origin in origins)
            return is_calls and any(isinstance(side, int) and side in (1, 2) for side in sides)
    return False
