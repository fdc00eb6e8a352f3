"""Imports run one way, as docs/architecture.md lays out."""

import ast
import re
from graphlib import TopologicalSorter

from helpers.shipped import EXERCISES, PACKAGE

ROWS = re.findall(
    r"^\| (\d) \| (.*?) \|", (PACKAGE.parent / "docs/architecture.md").read_text("utf-8"), re.M
)
LAYER = {name: int(number) for number, names in ROWS for name in re.findall(r"`(\w+)`", names)}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((prefix + alias.name).split(".") for alias in node.names)


def test_no_module_imports_from_a_higher_layer_and_only_views_draw():
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for package, *rest in [] if part.startswith("__") else imports(path):
            assert part == "views" or package not in ("ipywidgets", "pygraphviz"), path
            assert package != "helpers" or LAYER[rest[0]] <= LAYER[part], (path, rest)


def test_no_two_modules_import_each_other():
    def name(path):
        return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)

    modules = {name(path): path for path in PACKAGE.rglob("*.py") if path.stem != "__init__"}
    uses = {
        module: {".".join(parts[:n]) for parts in imports(path) for n in (-1, None)} & {*modules}
        for module, path in modules.items()
    }
    assert len(list(TopologicalSorter(uses).static_order())) == len(modules)


def test_only_graphs_reaches_into_langgraph():
    private = re.compile(
        r"langgraph[\w.]*\._|\.builder\b|\.channels\b|\.bound\b|__pregel|checkpoint_ns|\.triggers\b"
    )
    files = [*PACKAGE.rglob("*.py"), *EXERCISES.glob("*/check*.py")]
    outside = [path for path in files if path.parent != PACKAGE / "graphs"]
    assert [(p, m) for p in outside for m in private.findall(p.read_text("utf-8"))] == []
