"""Whether an answer is still its exercise's starter. That picks the wording, never the verdict."""

import ast

from IPython.core.getipython import get_ipython

from helpers.course.lessons import CHECK_LINE, Lesson

Definitions = dict[str, list[str]]  # for each name, the statements of one cell that set it
_latest: Definitions = {}  # each name's, from the last cell that set it


def is_starter(lesson: Lesson, id: str, answer: object) -> bool:
    """Whether the starter made `answer`, and each name that it uses is as the lesson wrote it."""
    (line,) = CHECK_LINE.finditer(source := lesson.starters[id])
    starter, variable = ast.parse(source[: line.start()]), line[0].split()[-1].removesuffix(")")
    if not _shell or answer is not _shell.user_ns.get(variable):
        return False
    if any(_latest.get(name) != code for name, code in _definitions(starter).items()):
        return False
    sources = ["".join(cell["source"]) for cell in lesson.cells if cell["cell_type"] == "code"]
    written = [_definitions(ast.parse(_shell.transform_cell(source))) for source in sources]
    used = _names_from_other_cells(starter) & _latest.keys()
    return all(_latest[name] in [cell.get(name) for cell in written] for name in used)


def _names_from_other_cells(cell: ast.Module) -> set[str]:
    nodes = list(ast.walk(cell))
    own = {name for node in nodes for name in _names_set_by(node)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return {node.id for node in nodes if isinstance(node, ast.Name)} - own


def _definitions(cell: ast.Module) -> Definitions:
    found: Definitions = {}
    for statement in cell.body:
        if isinstance(statement, ast.Import | ast.ImportFrom):  # whatever else the line imports
            found |= {alias.asname or alias.name: ["import"] for alias in statement.names}
        for name in _names_set_by(statement):
            found.setdefault(name, []).append(ast.dump(statement))
    return found


def _names_set_by(node: ast.AST) -> set[str]:
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), _, ast.Store()):
            return {name}
        case ast.Attribute(ast.Name(name), attribute, use):  # such as `builder.add_edge`
            is_change = isinstance(use, ast.Store) or attribute.startswith(("add_", "set_"))
            return {name} if is_change else set()
    return {name for child in ast.iter_child_nodes(node) for name in _names_set_by(child)}


class _CellWatcher(ast.NodeTransformer):
    """Sees each cell before it runs. The shell's history is empty under some clients, like nbval."""

    def visit_Module(self, cell: ast.Module) -> ast.Module:
        _latest.update(_definitions(cell))
        return cell


if _shell := get_ipython():
    _shell.ast_transformers.append(_CellWatcher())
