"""draw(graph): SVG laid out by Graphviz on this machine."""

import os
import re
import sys
from dataclasses import dataclass
from html import escape
from typing import Any

import pygraphviz
from langgraph.graph import END, START

from helpers.graphs.shape import Edge, Shape, shape_of
from helpers.graphs.source import ANYWHERE
from helpers.language import _

_GREY = "#808890"  # legible on light and dark pages
_FONT = "Helvetica,Arial,sans-serif"
_NAMES = {START: "START", END: "END"}


def _load_fonts_quietly() -> None:
    """The fontconfig inside pygraphviz warns, from C, about a newer system's sample files."""
    with open(os.devnull, "w") as nowhere, os.fdopen(os.dup(2), "w") as stderr:
        os.dup2(nowhere.fileno(), 2)
        try:
            pygraphviz.AGraph("graph { a }").layout("dot")
        finally:
            os.dup2(stderr.fileno(), 2)


if sys.platform == "linux":
    _load_fonts_quietly()


@dataclass
class Drawing:
    svg: str
    text: str  # the same edges in words, for screen readers and untrusted notebooks
    classes: dict[tuple[str, ...], str]  # a node's path -> its CSS class in the SVG

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return self.text


def draw(graph: Any) -> Drawing:
    """The graph as a picture. Dashed arrows are chosen at run time; "?" is an undeclared target."""
    shape = shape_of(graph)
    classes: dict[tuple[str, ...], str] = {}
    canvas = pygraphviz.AGraph(directed=True, strict=False, rankdir="LR", bgcolor="transparent")
    canvas.graph_attr.update(nodesep=0.25, ranksep=0.35, fontname=_FONT, fontcolor=_GREY)
    canvas.node_attr.update(shape="box", style="rounded,filled", color=_GREY, fontcolor="#1b1f24")
    canvas.node_attr.update(fontname=_FONT, fontsize=12, height=0.4, width=0.5, margin="0.15,0.05")
    canvas.edge_attr.update(
        color=_GREY, fontcolor=_GREY, fontname=_FONT, fontsize=11, arrowsize=0.7
    )
    _add(canvas, shape, (), classes)
    svg = canvas.draw(format="svg", prog="dot").decode()
    svg = re.sub(r"<!--.*?-->\n?|<title>.*?</title>\n?", "", svg[svg.index("<svg") :], flags=re.S)
    arrows = (
        f"{_NAMES.get(e.source, e.source)} {'->' if e.kind == 'static' else '..>'} "
        + _NAMES.get(e.target, e.target)
        for e in _edges(shape)
    )
    return Drawing(svg, "\n".join(arrows), classes)


def _edges(shape: Shape) -> list[Edge]:
    """In the order in which the nodes were added."""
    place = {name: number for number, name in enumerate((START, *shape.nodes, ANYWHERE, END))}
    return sorted(shape.edges, key=lambda e: (place.get(e.source, 0), place.get(e.target, 0)))


def _label(text: str, note: str = "") -> str:
    """A Graphviz HTML label in which `text` stays text."""
    safe = escape(re.sub(r"[\x00-\x1f]", " ", text)).replace("\\", "\\\\")
    gap = '<font point-size="3"> </font><br/>'
    return f'<{safe}<br/>{gap}<font point-size="10">{note}</font>>' if note else f"<{safe or ' '}>"


def _add(canvas: Any, shape: Shape, path: tuple[str, ...], classes: dict[Any, str]) -> None:
    edges = _edges(shape)
    ends = (name for edge in edges for name in (edge.source, edge.target))
    for name in dict.fromkeys((START, *shape.nodes, *ends)):
        own = classes[*path, name] = f"n{len(classes)}"
        node, fill, notes = shape.nodes.get(name), "#e9ecef", []
        if node:
            notes += [_("cached")] if node.spec.cache_policy else []
            notes += [_("may pause")] if node.pauses else []
            fill = "#fbe3ec" if node.pauses else "#dcf3e1" if notes else "#dceafb"
        label = _label(_NAMES.get(name, name), ", ".join(notes))
        canvas.add_node(own, label=label, fillcolor=fill, **{"class": own})
        if node and node.subgraph:
            inside = canvas.add_subgraph(name=f"cluster_{own}", label=_label(name), color=_GREY)
            _add(inside, node.subgraph, (*path, name), classes)
            canvas.add_edge(own, classes[*path, name, START], style="dotted", arrowhead="none")
    for edge in edges:
        canvas.add_edge(
            classes[*path, edge.source],
            classes[*path, edge.target],
            style="solid" if edge.kind == "static" else "dashed",
            **({"label": _label(edge.label)} if edge.label else {}),
        )
