"""A graph's nodes and edges, read from its builder.

`graph.get_graph()` is no use here: it calls key functions, and drops what it cannot reach.
"""

from dataclasses import dataclass
from typing import Any, Literal

from langgraph.graph import END, StateGraph

from helpers.graphs.source import ANYWHERE, Behaviour, behaviour_of
from helpers.language import _


@dataclass(frozen=True, order=True)
class Edge:
    source: str
    target: str
    kind: Literal["static", "conditional", "goto", "error"]
    label: str = ""


@dataclass
class Node:
    spec: Any  # LangGraph's record of add_node's arguments
    behaviour: Behaviour
    subgraph: "Shape | None"

    @property
    def pauses(self) -> bool:
        inner = self.subgraph.nodes.values() if self.subgraph else ()
        return self.behaviour.pauses > 0 or any(node.pauses for node in inner)


@dataclass
class Shape:
    graph: Any
    builder: StateGraph
    nodes: dict[str, Node]
    edges: list[Edge]


def shape_of(graph: Any) -> Shape:
    builder = getattr(graph, "builder", graph)
    if not isinstance(builder, StateGraph):
        message = _("Expected a graph built with StateGraph, but got {kind}.")
        raise TypeError(message.format(kind=type(graph).__name__))
    pairs = builder.edges | {(s, end) for starts, end in builder.waiting_edges for s in starts}
    edges = {Edge(source, target, "static") for source, target in pairs}
    for source, branches in builder.branches.items():
        for branch in branches.values():
            ends = branch.ends or {name: name for name in behaviour_of(branch.path).returns}
            for label, end in ends.items():
                target = end if end in builder.nodes or end == END else ANYWHERE
                edges.add(Edge(source, target, "conditional", "" if label == end else str(label)))
    subgraphs = dict(graph.get_subgraphs()) if graph is not builder else {}
    nodes = {}
    for name, spec in builder.nodes.items():
        inner = shape_of(subgraphs[name]) if hasattr(subgraphs.get(name), "builder") else None
        node = nodes[name] = Node(spec, behaviour_of(spec.runnable), inner)
        gotos = node.behaviour.gotos.union(
            *(child.behaviour.parent_gotos for child in (inner.nodes.values() if inner else ()))
        )
        known = spec.ends or gotos & {*builder.nodes, END, ANYWHERE}
        edges |= {Edge(name, target, "goto") for target in known}
        if spec.error_handler_node:
            edges.add(Edge(name, spec.error_handler_node, "error"))
    return Shape(graph, builder, nodes, sorted(edges))
