"""Small graphs that several test files share."""

import operator
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph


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
