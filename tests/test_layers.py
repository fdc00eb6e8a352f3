"""Imports run one way, as docs/architecture.md lays out."""

import ast
import re
from pathlib import Path

import helpers

PACKAGE = Path(helpers.__file__).parent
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


def test_every_public_name_loads_and_is_documented():
    manual = "".join(page.read_text("utf-8") for page in PACKAGE.parent.glob("docs/*.md"))
    assert [
        name for name in helpers.__all__ if not getattr(helpers, name) or name not in manual
    ] == []
