"""A graph's nodes and edges as plain data, read from its builder.

`graph.get_graph()` does not suit this: it calls key functions, and drops what it cannot reach.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from langgraph.graph import END, StateGraph

from helpers.graphs.behaviour import Behaviour, BehaviourReader, Fact
from helpers.graphs.expressions import ANYWHERE
from helpers.language import _


@dataclass(frozen=True, order=True)
class Edge:
    source: str
    target: str
    kind: Literal["static", "conditional", "goto", "error"]
    label: str = ""
    fan_out: bool = False  # a Send
    join: bool = False  # the target waits for all such edges


@dataclass
class Node:
    spec: Any  # add_node's arguments; for use in this folder only
    behaviour: Behaviour
    inner: dict[str, "Shape"]  # the graphs that it runs, by tool or variable; "" if it is one
    is_cached: bool
    is_deferred: bool
    is_error_handler: bool
    stops_before: bool
    stops_after: bool

    @property
    def can_interrupt(self) -> bool:
        return Fact.CAN_INTERRUPT in self.behaviour.facts


@dataclass
class Shape:
    graph: Any
    builder: StateGraph[Any]
    nodes: dict[str, Node]
    edges: list[Edge]
    reducers: dict[str, Callable[[Any, Any], Any] | None]  # for each state key


def shape_of(graph: Any) -> Shape:
    """Takes a builder or a compiled graph."""
    if not isinstance(getattr(graph, "builder", graph), StateGraph):
        message = _("Expected a graph built with StateGraph, but got {kind}.")
        raise TypeError(message.format(kind=type(graph).__name__))
    return _shape(graph, BehaviourReader(), {})


def _shape(graph: Any, reader: BehaviourReader, known: dict[Any, Shape | None]) -> Shape:
    builder = getattr(graph, "builder", graph)
    known[graph] = None  # so that a graph which calls itself is read once
    nodes = {}
    for name, spec in builder.nodes.items():
        behaviour, inner = reader.behaviour_of(spec.runnable), dict[str, Shape]()
        for called, label in behaviour.graphs.items():
            if shape := known[called] if called in known else _shape(called, reader, known):
                inner[f"{label} {len(inner) + 1}" if label in inner else label] = shape
        nodes[name] = Node(
            spec,
            behaviour,
            inner,
            is_cached=spec.cache_policy is not None,
            is_deferred=spec.defer,
            is_error_handler=spec.is_error_handler,
            stops_before=not {name, "*"}.isdisjoint(getattr(graph, "interrupt_before_nodes", ())),
            stops_after=not {name, "*"}.isdisjoint(getattr(graph, "interrupt_after_nodes", ())),
        )
    edges = sorted(set(_edges(builder, nodes, reader)))
    reducers = {key: getattr(held, "operator", None) for key, held in builder.channels.items()}
    known[graph] = shape = Shape(graph, builder, nodes, edges, reducers)
    return shape


def _edges(
    builder: StateGraph[Any], nodes: dict[str, Node], reader: BehaviourReader
) -> Iterator[Edge]:
    for source, target in builder.edges:
        yield Edge(source, target, "static")
    for sources, target in builder.waiting_edges:
        yield from (Edge(source, target, "static", join=True) for source in sources)
    for source, branches in builder.branches.items():
        for branch in branches.values():
            router = reader.behaviour_of(branch.path)
            ends = branch.ends or {name: name for name in router.returns | router.sends}
            # A Send needs no entry in the path map.
            sent = {name: name for name in router.sends & nodes.keys() - set(ends.values())}
            for label, end in (*ends.items(), *sent.items()):
                target = end if end in nodes or end == END else ANYWHERE
                text = "" if label == end else str(label)
                yield Edge(source, target, "conditional", text, _is_sent(target, router))
    for name, node in nodes.items():
        for target in node.spec.ends or node.behaviour.gotos & {*nodes, END, ANYWHERE}:
            yield Edge(name, target, "goto", fan_out=_is_sent(target, node.behaviour))
        if node.spec.error_handler_node:
            yield Edge(name, node.spec.error_handler_node, "error")


def _is_sent(target: str, behaviour: Behaviour) -> bool:
    is_plain = target == END or target in behaviour.returns - {ANYWHERE}
    return not is_plain and not behaviour.sends.isdisjoint({target, ANYWHERE})
