"""Small graphs that several test files share."""

import operator
from typing import Annotated, TypedDict

from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from helpers import review


class State(TypedDict, total=False):
    text: str
    count: int
    log: Annotated[list, operator.add]


def chain(*nodes, **options):
    """A builder of the nodes in a row. `options` go to the first node's add_node."""
    builder, previous = StateGraph(State), START
    for node in nodes:
        name, action = node if isinstance(node, tuple) else (node.__name__, node)
        builder.add_node(name, action, **(options if previous == START else {}))
        builder.add_edge(previous, name)
        previous = name
    return builder


def thread(name="t"):
    return {"configurable": {"thread_id": name}}


def whole(builder, **options):
    """Compiled with a checkpointer and a cache, unless `options` say otherwise."""
    return builder.compile(**{"checkpointer": InMemorySaver(), "cache": InMemoryCache(), **options})


def found(graph, **options):
    """What `review` finds in a graph or a builder, as (node, code)."""
    graph = whole(graph, **options) if isinstance(graph, StateGraph) else graph
    return [(finding.node, finding.code) for finding in review(graph)]
