import re
from xml.etree import ElementTree

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START
from langgraph.types import CachePolicy, Send

from helpers import draw
from tests.graphs import chain


def idle(state):
    return {}


def words(graph):
    svg = ElementTree.fromstring(draw(graph).svg)
    return [text.replace("\xa0", " ") for text in svg.itertext() if text.strip()]


@pytest.mark.parametrize(
    "name", ["<b>x</b>", 'say "hi" & go', r"back\Nslash\\", "환불 승인", 'v1.25 id="x"']
)
def test_a_nodes_name_is_drawn_as_written(name):
    assert name in words(chain((name, idle)).compile())


def test_drawing_calls_no_key_function_and_shows_an_orphan():
    builder = chain(idle, cache_policy=CachePolicy(key_func=lambda state: 1 / 0))
    assert {"cached", "orphan"} <= set(words(builder.add_node("orphan", idle).compile()))


def test_a_send_a_join_and_a_breakpoint_differ_from_plain_edges():
    builder = chain(("a", idle)).add_node("b", idle).add_node("c", idle).add_edge(["a", "b"], "c")
    builder.add_conditional_edges(START, lambda state: [Send("b", state)], ["b"])
    graph = builder.compile(InMemorySaver(), interrupt_before=["c"])
    arrows = ["START -> a", "START ..> b (Send)", "a -> c (join)", "b -> c (join)"]
    assert repr(draw(graph)).splitlines() == arrows
    assert {"Send", "join", "breakpoint before"} <= set(words(graph))
    assert words(chain(("a", idle), ("b", idle)).compile()) == ["START", "a", "b"]


def test_graphs_called_inside_a_node_are_drawn():
    billing, shipping = chain(("pay", idle)).compile(), chain(("ship", idle)).compile()

    def ask(state):
        return billing.invoke(state) | shipping.invoke(state)

    assert {"billing", "pay", "shipping", "ship"} <= set(words(chain(ask).compile()))


@pytest.mark.parametrize("length", [1, 5, 7, 12, 60])
def test_a_long_graph_turns_downwards_to_fit(length):
    svg = draw(chain(*((f"stage_{n}", idle) for n in range(length))).compile()).svg
    assert float(re.search(r'width="([\d.]+)em"', svg)[1]) < 56
