"""The calls of pygraphviz that `draw` makes. They write DOT text, and Viz.js lays it out."""

from typing import Any


class AGraph:
    def __init__(self, directed: bool = True, strict: bool = False, **attributes: Any) -> None:
        self.graph_attr = attributes
        self.node_attr: dict[str, Any] = {}
        self.edge_attr: dict[str, Any] = {}
        self._heading = "digraph"
        self._statements: list[str | AGraph] = []

    def add_node(self, name: str, **attributes: Any) -> None:
        self._statements.append(f"{_quoted(name)} {_listed(attributes)}")

    def add_edge(self, source: str, target: str, **attributes: Any) -> None:
        self._statements.append(f"{_quoted(source)} -> {_quoted(target)} {_listed(attributes)}")

    def add_subgraph(self, name: str, **attributes: Any) -> "AGraph":
        subgraph = AGraph(**attributes)
        subgraph._heading = f"subgraph {_quoted(name)}"
        self._statements.append(subgraph)
        return subgraph

    def draw(self, format: str, prog: str) -> bytes:
        import javascript

        return javascript.render_dot(str(self), format, prog).encode()

    def __str__(self) -> str:
        defaults = {"graph": self.graph_attr, "node": self.node_attr, "edge": self.edge_attr}
        lines = [f"{kind} {_listed(attributes)}" for kind, attributes in defaults.items()]
        return "\n".join([f"{self._heading} {{", *lines, *map(str, self._statements), "}"])


def _listed(attributes: dict[str, Any]) -> str:
    def written(name: str, value: Any) -> str:
        is_html = name == "label" and value.startswith("<") and value.endswith(">")
        return f"{name}={value if is_html else _quoted(value)}"

    return f"[{', '.join(written(*pair) for pair in attributes.items())}]"


def _quoted(value: Any) -> str:
    return '"{}"'.format(str(value).replace('"', r"\""))
