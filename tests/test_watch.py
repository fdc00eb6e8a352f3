import re
from xml.etree import ElementTree

import pytest
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START
from langgraph.types import CachePolicy, Command, interrupt

from helpers import draw, watch
from tests.graphs import chain, thread


def story(viewer):
    return [
        sorted(("/".join(run.path), *run.badges) for run in step.runs.values())
        for step in viewer.steps
    ]


def add(state):
    return {"count": state["count"] + 1}


def gate(state):
    return {"text": interrupt("pay?")}


def test_the_slider_shows_each_state_and_runs_nothing():
    runs = []
    graph = chain(add, ("note", lambda state: runs.append(1))).compile()
    viewer = watch(graph, {"count": 1, "text": "same"})
    assert story(viewer) == [[], [("add",)], [("note",)]]
    changed = []
    for position in (2, 1, 0):
        viewer.slider.value = position
        changed.append(viewer.children[-1].value.count(">changed<"))
    assert changed == [0, 1, 3]  # the start sets count, text and the empty log
    assert runs == [1]
    assert viewer.values == {"count": 2, "text": "same", "log": []}


def test_a_cache_hit_has_a_badge():
    graph = chain(add, cache_policy=CachePolicy()).compile(cache=InMemoryCache())
    assert story(watch(graph, {"count": 1}))[1] == [("add",)]
    again = watch(graph, {"count": 1})
    assert story(again)[1] == [("add", "cached")]
    assert again.steps[1].state["count"] == "2"


def test_a_resume_tells_a_rerun_from_a_finished_neighbour():
    graph = chain(gate).add_node(add).add_edge(START, "add").compile(InMemorySaver())
    assert story(watch(graph, {"count": 0}, thread()))[1] == [("add",), ("gate", "paused")]
    resumed = watch(graph, Command(resume="yes"), thread())
    assert story(resumed)[1] == [("add", "kept"), ("gate", "again")]


def test_a_subgraphs_steps_come_inside_its_node():
    graph = chain(("inner", chain(add, gate).compile())).compile(InMemorySaver())
    assert story(watch(graph, {"count": 0}, thread()))[1:] == [
        [("inner/add",)],
        [("inner/gate", "paused")],
        [("inner", "paused")],
    ]
    resumed = watch(graph, Command(resume="yes"), thread())
    assert story(resumed)[1:] == [[("inner/gate", "again")], [("inner", "again")]]


def test_a_static_stop_is_shown():
    graph = chain(add).compile(InMemorySaver(), interrupt_before=["add"])
    assert story(watch(graph, {"count": 0}, thread()))[-1] == [("", "paused")]


def test_an_error_is_shown_on_its_node():
    viewer = watch(chain(add, ("fail", lambda state: 1 / 0)).compile(), {"count": 0})
    assert story(viewer) == [[], [("add",)], [("fail", "error")]]
    assert "ZeroDivisionError" in viewer.still()


def test_a_long_loop_keeps_every_step_and_a_short_still():
    graph = chain(add).add_conditional_edges("add", lambda s: "add" if s["count"] < 200 else END)
    viewer = watch(graph.compile(), {"count": 0})
    assert [step.state["count"] for step in viewer.steps] == [str(n) for n in range(201)]
    assert viewer.still().count("<tr>") < 50
    cut = watch(graph.compile(), {"count": 0}, {"recursion_limit": 3})
    assert "GraphRecursionError" in cut.still()


def test_a_later_mutation_does_not_rewrite_history():
    graph = chain(("a", lambda s: {"text": ["a"]}), ("b", lambda s: s["text"].append("b")))
    assert watch(graph.compile(), {"count": 0}).steps[1].state["text"] == "['a']"


def test_state_stays_text_and_long_values_fold():
    viewer = watch(chain(add).compile(), {"count": 0, "text": "<script>x</script>" * 10_000})
    for page in (viewer.still(), viewer.children[-1].value):
        assert "<script>" not in page
        assert "<details>" in page
        assert len(page) < 20_000


@pytest.mark.parametrize("name", ["<b>x</b>", 'say "hi" & go', r"back\Nslash\\", "환불 승인"])
def test_a_nodes_name_is_drawn_as_written(name):
    svg = ElementTree.fromstring(draw(chain((name, add)).compile()).svg)
    assert name in [re.sub("\xa0", " ", text) for text in svg.itertext()]


def test_drawing_calls_no_key_function_and_shows_an_orphan():
    builder = chain(add, cache_policy=CachePolicy(key_func=lambda state: 1 / 0)).add_node(gate)
    assert ">gate<" in draw(builder.compile()).svg
