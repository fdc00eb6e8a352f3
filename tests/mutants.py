"""Every small mistake that can be made in a piece of code: limits, comparisons, edges, keys, lines."""

import ast
import copy

SWAPS = [
    (ast.Lt, ast.LtE),
    (ast.Gt, ast.GtE),
    (ast.Eq, ast.NotEq),
    (ast.Is, ast.IsNot),
    (ast.In, ast.NotIn),
    (ast.And, ast.Or),
    (ast.Add, ast.Sub),
]
OTHER = dict(SWAPS) | {b: a for a, b in SWAPS}
STATEMENTS = ast.Expr | ast.Assign | ast.AugAssign | ast.Return | ast.If | ast.Raise | ast.Break


def mutants(source):
    """Yield each mutant's name, which says what changed, and its code."""
    tree, seen = ast.parse(source), {}
    for parent, field, index, node in list(_places(tree)):
        for changed in _changes(node):
            name = f"{_brief(node)} => {_brief(changed)}"
            if isinstance(node, ast.Constant):
                name += f" in {_brief(parent)}"
            seen[name] = seen.get(name, 0) + 1
            _put(parent, field, index, changed)
            code = ast.unparse(ast.fix_missing_locations(tree))
            _put(parent, field, index, node)
            yield name + (f" #{seen[name]}" if seen[name] > 1 else ""), code


def _brief(node):
    text = ast.unparse(node).partition("\n")[0]
    return text if len(text) <= 70 else f"{text[:20]}...{text[-47:]}"


def _places(parent):
    for field, value in ast.iter_fields(parent):
        if field in ("annotation", "returns") and not isinstance(parent, ast.AnnAssign):
            continue
        for index, node in enumerate(value) if isinstance(value, list) else [(None, value)]:
            # The words of a message are free, and f-strings are spelt differently by each Python.
            if isinstance(node, ast.AST) and not isinstance(node, ast.JoinedStr):
                yield parent, field, index, node
                yield from _places(node)


def _put(parent, field, index, node):
    if index is None:
        setattr(parent, field, node)
    else:
        getattr(parent, field)[index] = node


def _with(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _without_one(items):
    return [[*items[:i], *items[i + 1 :]] for i in range(len(items))]


def _changes(node):
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if isinstance(node, STATEMENTS) and not is_docstring:
        yield ast.Pass()
    match node:
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(value=float(value)):
            yield from (ast.Constant(value * 2), ast.Constant(value / 2))
        case ast.Compare(ops=ops):
            for i, op in enumerate(ops):
                if type(op) in OTHER:
                    yield _with(node, ops=[*ops[:i], OTHER[type(op)](), *ops[i + 1 :]])
        case ast.BoolOp(op=op, values=values):
            yield _with(node, op=OTHER[type(op)]())
            yield from values
        case ast.BinOp(op=op) | ast.AugAssign(op=op) if type(op) in OTHER:
            yield _with(node, op=OTHER[type(op)]())
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            yield operand
        case ast.Dict(keys=keys, values=values):
            for fewer_keys, fewer in zip(_without_one(keys), _without_one(values), strict=True):
                yield ast.Dict(fewer_keys, fewer)
        case ast.Subscript(value=ast.Name(id="Annotated"), slice=ast.Tuple(elts=[bare, *_])):
            yield bare
        case ast.List(elts=items, ctx=ast.Load()) | ast.Tuple(elts=items, ctx=ast.Load()):
            yield from (_with(node, elts=fewer) for fewer in _without_one(items))
        case ast.Call(func=function, keywords=keywords):
            yield from (_with(node, keywords=fewer) for fewer in _without_one(keywords))
            method = getattr(function, "attr", "")
            if method in ("add_edge", "add_conditional_edges", "lower", "strip", "casefold"):
                yield function.value
