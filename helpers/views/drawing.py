"""draw(graph): SVG laid out by Graphviz on this machine."""

import os
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

import pygraphviz
from langgraph.graph import END, START, StateGraph
from langgraph.pregel import Pregel

from helpers.graphs.expressions import ANYWHERE
from helpers.graphs.shape import Edge, Node, Shape, shape_of
from helpers.language import _

_GREY = "#808890"  # legible on light and dark pages
_INK = "#1b1f24"  # on the fills, which are light in both themes
_NODE_FILL, _CACHED_FILL, _INTERRUPT_FILL, _END_FILL = "#dceafb", "#dcf3e1", "#fbe3ec", "#e9ecef"
_FONT_SIZE = 12  # points; one em of the page
_FONT = "Helvetica,Arial,sans-serif"
_TEXT = {"fontname": _FONT, "fontsize": _FONT_SIZE, "fontcolor": _GREY}
_WIDEST = 100  # letters; a longer row would shrink too far on a phone, so it is drawn downwards
_GAP = 7  # letters that a box's padding and the arrow after it take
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


def draw(graph: Pregel | StateGraph) -> Drawing:
    """The graph as a picture. Dashed arrows are chosen at run time; "?" is an undeclared target."""
    shape = shape_of(graph)
    classes: dict[tuple[str, ...], str] = {}
    direction = "LR" if _length(shape) <= _WIDEST else "TB"
    canvas = pygraphviz.AGraph(directed=True, strict=False, rankdir=direction, ranksep=0.3)
    canvas.graph_attr.update(nodesep=0.25, bgcolor="transparent", **_TEXT)
    canvas.node_attr.update(shape="box", style="rounded,filled", color=_GREY, **_TEXT)
    canvas.node_attr.update(fontcolor=_INK, height=0.35, width=0.5, margin="0.12,0.05")
    canvas.edge_attr.update(color=_GREY, arrowsize=0.7, **_TEXT)
    _add(canvas, shape, (), classes)
    svg = _compact(canvas.draw(format="svg", prog="dot").decode())
    return Drawing(svg, "\n".join(map(_in_words, _edges(shape))), classes)


def _compact(svg: str) -> str:
    """Without ids or repeats, and as wide as the page's font asks, up to the width of the cell."""
    width, height = map(float, re.findall(r'viewBox="\S+ \S+ (\S+) (\S+)"', svg)[0])
    body = svg[svg.index("<g ") :]
    repeats = rf' (id|font-family|xml:space)="[^"]*"| font-size="{_FONT_SIZE}.00"'
    body = re.sub(r"<!--.*?-->|<title>.*?</title>|\n", "", body, flags=re.S)
    body = body.replace("</text>", "</text> ")  # for a page that strips the tags
    body = re.sub(r"<[^>]+>", lambda tag: re.sub(repeats + r"|(?<=\.\d)\d", "", tag[0]), body)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width / _FONT_SIZE:.1f}em"'
        f' viewBox="0 0 {width} {height}" font-family="{_FONT}" style="max-width:100%">'
        + body.replace("<g ", f'<g font-size="{_FONT_SIZE}" ', 1)
    )


def _length(shape: Shape) -> int:
    """About how many letters wide a row would be. Measuring it would vary with the fonts."""
    length, seen, rank = 0, {START}, {START}
    while rank:
        edges = [edge for edge in shape.edges if edge.source in rank]
        nodes = [shape.nodes[name] for name in rank if name in shape.nodes]
        length += max(len(_NAMES.get(name, name)) for name in rank) + _GAP
        length += max((len(_caption(edge)) for edge in edges), default=0)
        length += max(
            (_length(inner) for node in nodes for inner in node.inner.values()), default=0
        )
        rank = {edge.target for edge in edges} - seen
        seen |= rank
    return length


def _edges(shape: Shape) -> list[Edge]:
    """In the order in which the nodes were added."""
    place = {name: number for number, name in enumerate((START, *shape.nodes, ANYWHERE, END))}
    return sorted(shape.edges, key=lambda e: (place.get(e.source, 0), place.get(e.target, 0)))


def _caption(edge: Edge) -> str:
    words = {"Send": edge.fan_out, _("join"): edge.join, _("on error"): edge.kind == "error"}
    return ", ".join(word for word, applies in {edge.label: edge.label, **words}.items() if applies)


def _in_words(edge: Edge) -> str:
    source, target = (_NAMES.get(name, name) for name in (edge.source, edge.target))
    caption = f" ({_caption(edge)})" if _caption(edge) else ""
    return f"{source} {'->' if edge.kind == 'static' else '..>'} {target}{caption}"


def _notes(node: Node) -> list[str]:
    notes = {
        _("cached"): node.is_cached,
        _("may interrupt"): node.can_interrupt,
        _("breakpoint before"): node.stops_before,
        _("breakpoint after"): node.stops_after,
        _("deferred"): node.is_deferred,
    }
    return [note for note, applies in notes.items() if applies]


def _label(text: str, notes: Iterable[str] = ()) -> str:
    """A Graphviz HTML label in which `text` stays text."""
    safe = escape(re.sub(r"[\x00-\x1f]", " ", text)).replace("\\", "\\\\")
    lines = "".join(f'<br/><font point-size="10">{note}</font>' for note in notes)
    return f"<{safe or ' '}{lines}>"


def _add(
    canvas: pygraphviz.AGraph,
    shape: Shape,
    path: tuple[str, ...],
    classes: dict[tuple[str, ...], str],
) -> None:
    edges = _edges(shape)
    ends = (name for edge in edges for name in (edge.source, edge.target))
    for name in dict.fromkeys((START, *shape.nodes, *ends)):
        own = classes[*path, name] = f"n{len(classes)}"
        look = {"class": own, "label": _label(_NAMES.get(name, name)), "fillcolor": _END_FILL}
        if not (node := shape.nodes.get(name)):
            canvas.add_node(own, **look)
            continue
        stops = node.stops_before or node.stops_after
        fill = _CACHED_FILL if node.is_cached else _NODE_FILL
        fill = _INTERRUPT_FILL if node.can_interrupt or stops else fill
        look |= {"label": _label(name, _notes(node)), "fillcolor": fill}
        canvas.add_node(own, peripheries=2 if stops else 1, **look)
        for title, graph in node.inner.items():
            # A run does not say which of several it is in, so `watch` then lights the node itself.
            inside = (*path, name) if len(node.inner) == 1 else (*path, name, "", title)
            box = canvas.add_subgraph(name=f"cluster{len(classes)}", label=_label(title or name))
            box.graph_attr.update(color=_GREY)
            _add(box, graph, inside, classes)
            canvas.add_edge(own, classes[*inside, START], style="dotted", arrowhead="none")
    for edge in edges:
        canvas.add_edge(
            classes[*path, edge.source],
            classes[*path, edge.target],
            style="bold" if edge.join else "solid" if edge.kind == "static" else "dashed",
            arrowhead="normalnormal" if edge.fan_out else "normal",
            **({"label": _label(_caption(edge))} if _caption(edge) else {}),
        )
