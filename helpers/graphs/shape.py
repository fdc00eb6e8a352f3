"""A graph's nodes and edges as plain data, read from its builder.

`graph.get_graph()` is no use here: it calls key functions, and drops what it cannot reach.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from langgraph.graph import END, StateGraph
from langgraph.graph._node import StateNodeSpec

from helpers.graphs.behaviour import Behaviour, behaviour_of
from helpers.graphs.source import ANYWHERE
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
    spec: StateNodeSpec[Any, Any]  # add_node's arguments; for use in this folder only
    behaviour: Behaviour
    subgraph: "Shape | None"  # if the node is itself a graph
    called: dict[str, "Shape"]  # the graphs that its code or tools run, by tool or variable
    is_cached: bool
    is_deferred: bool
    is_error_handler: bool
    stops_before: bool
    stops_after: bool
    shares_task: bool = False  # several tool calls run in its one task, and one can pause

    @property
    def runnable(self) -> Any:
        """The node by itself, which can be invoked outside any graph."""
        return self.spec.runnable

    @property
    def inner(self) -> list["Shape"]:
        return [self.subgraph] if self.subgraph else list(self.called.values())

    @property
    def pauses(self) -> bool:
        return self.behaviour.pauses > 0 or any(shape.pauses for shape in self.inner)


@dataclass
class Shape:
    graph: Any
    builder: StateGraph[Any]
    name: str
    nodes: dict[str, Node]
    edges: list[Edge]
    reducers: dict[str, Callable[[Any, Any], Any] | None]  # for each state key

    @property
    def pauses(self) -> bool:
        return any(node.pauses for node in self.nodes.values())

    def has_edge(self, source: str, target: str) -> bool:
        return any((edge.source, edge.target) == (source, target) for edge in self.edges)


def shape_of(graph: Any, _known: dict[int, Shape | None] | None = None) -> Shape:
    """Takes a builder or a compiled graph."""
    builder = getattr(graph, "builder", graph)
    if not isinstance(builder, StateGraph):
        message = _("Expected a graph built with StateGraph, but got {kind}.")
        raise TypeError(message.format(kind=type(graph).__name__))
    known = {} if _known is None else _known
    known[id(graph)] = None  # so that a graph which calls itself is read once
    nodes = {name: _node(graph, name, spec, known) for name, spec in builder.nodes.items()}
    edges = sorted(set(_edges(builder, nodes)))
    if not any(node.behaviour.limits_tool_calls for node in nodes.values()):
        for name, node in nodes.items():
            if node.behaviour.pauses_among_tools:
                node.shares_task = not all(edge.fan_out for edge in edges if edge.target == name)
    reducers = {key: getattr(held, "operator", None) for key, held in builder.channels.items()}
    known[id(graph)] = shape = Shape(
        graph, builder, getattr(graph, "name", ""), nodes, edges, reducers
    )
    return shape


def _node(
    graph: Any, name: str, spec: StateNodeSpec[Any, Any], known: dict[int, Shape | None]
) -> Node:
    called: dict[str, Shape] = {}

    def enter(label: str, inner: Any) -> bool:
        shape = known[id(inner)] if id(inner) in known else shape_of(inner, known)
        if shape and not any(shape is other for other in called.values()):
            called[f"{label} {len(called) + 1}" if label in called else label] = shape
        return bool(shape and shape.pauses)

    def stops(setting: str) -> bool:
        return not {name, "*"}.isdisjoint(getattr(graph, setting, ()))

    behaviour = behaviour_of(spec.runnable, enter)
    return Node(
        spec,
        behaviour,
        subgraph=called.pop("", None),
        called=called,
        is_cached=spec.cache_policy is not None,
        is_deferred=spec.defer,
        is_error_handler=spec.is_error_handler,
        stops_before=stops("interrupt_before_nodes"),
        stops_after=stops("interrupt_after_nodes"),
    )


def _edges(builder: StateGraph[Any], nodes: dict[str, Node]) -> Iterator[Edge]:
    for source, target in builder.edges:
        yield Edge(source, target, "static")
    for sources, target in builder.waiting_edges:
        yield from (Edge(source, target, "static", join=True) for source in sources)
    for source, branches in builder.branches.items():
        for branch in branches.values():
            router = behaviour_of(branch.path)
            ends = branch.ends or {name: name for name in router.returns | router.sends}
            # A Send needs no entry in the path map.
            sent = {name: name for name in router.sends & nodes.keys() - set(ends.values())}
            for label, end in (*ends.items(), *sent.items()):
                target = end if end in nodes or end == END else ANYWHERE
                text = "" if label == end else str(label)
                yield Edge(source, target, "conditional", text, _is_sent(target, router))
    for name, node in nodes.items():
        children = (child for shape in node.inner for child in shape.nodes.values())
        gotos = node.behaviour.gotos.union(*(child.behaviour.parent_gotos for child in children))
        for target in node.spec.ends or gotos & {*nodes, END, ANYWHERE}:
            yield Edge(name, target, "goto", fan_out=_is_sent(target, node.behaviour))
        if node.spec.error_handler_node:
            yield Edge(name, node.spec.error_handler_node, "error")


def _is_sent(target: str, behaviour: Behaviour) -> bool:
    is_plain = target == END or (target != ANYWHERE and target in behaviour.returns)
    return not is_plain and not behaviour.sends.isdisjoint({target, ANYWHERE})
