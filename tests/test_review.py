import contextlib
import functools
from typing import Literal, TypedDict

import langgraph.types as lg
import pytest
from langchain_core.runnables import RunnableLambda
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphBubbleUp
from langgraph.graph import END, START, StateGraph
from langgraph.types import CachePolicy, Command, Send, interrupt
from langgraph.types import interrupt as ask

from helpers import review
from tests.graphs import State, chain

BY_TEXT = CachePolicy(key_func=lambda state: state.get("text", ""))


def found(builder, **options):
    options = {"checkpointer": InMemorySaver(), "cache": InMemoryCache(), **options}
    return [(finding.node, finding.code) for finding in review(builder.compile(**options))]


def work(state):
    raise AssertionError("review must not run a node")


def gate(state):
    return {"text": interrupt("?")}


async def async_gate(state):
    return {"text": lg.interrupt("?")}


def aliased(state):
    return {"text": ask("?")}


def imports_late(state):
    from langgraph.types import interrupt as pause

    return {"text": pause("?")}


def through_helper(state, extra=None):
    return gate(state)


class Gate:
    def __call__(self, state):
        return self.ask()

    def ask(self):
        return {"text": interrupt("?")}


quiet, noisy = (lambda state: {}), (lambda state: {"text": interrupt("?")})


@pytest.mark.parametrize(
    "node",
    [gate, async_gate, aliased, imports_late, through_helper, Gate(), noisy]
    + [functools.partial(through_helper, extra=1), RunnableLambda(quiet) | RunnableLambda(gate)]
    + [RunnableLambda(gate).with_retry()],
)
def test_a_pause_is_seen_however_it_is_written(node):
    assert found(chain(("n", node))) == []
    assert found(chain(("n", node)), checkpointer=None) == [("n", "no-checkpointer")]
    assert found(chain(("n", node), cache_policy=BY_TEXT)) == [("n", "cached-pause")]


def test_other_things_called_interrupt_are_not_pauses():
    def local(state, interrupt=print):
        interrupt("interrupt()")

    assert found(chain(local, ("quiet", quiet)), checkpointer=None) == []


def twice(state):
    return {"log": [interrupt("a"), interrupt("b")]}


def in_a_loop(state):
    while not interrupt("?"):
        pass


def one_or_other(state):
    if state["count"]:
        return {"text": interrupt("a")}
    return {"text": interrupt("b") if state["text"] else interrupt("c")}


def swallows(state):
    try:
        gate(state)
    except (KeyError, Exception):
        return {}


def suppresses(state):
    with contextlib.suppress(Exception):
        interrupt("?")


def never_fails(node):
    @functools.wraps(node)
    def wrapper(state):
        try:
            return node(state)
        except Exception:
            return {}

    return wrapper


def lets_it_through(state):
    try:
        interrupt("?")
    except GraphBubbleUp:
        raise
    except Exception:
        return {}


def narrow_except(state):
    try:
        interrupt("?")
    except KeyError:
        return {}


@pytest.mark.parametrize(
    ("node", "codes"),
    [
        (twice, ["several-pauses"]),
        (in_a_loop, ["several-pauses"]),
        (one_or_other, []),
        (swallows, ["swallowed-pause"]),
        (suppresses, ["swallowed-pause"]),
        (never_fails(gate), ["swallowed-pause"]),
        (lets_it_through, []),
        (narrow_except, []),
    ],
)
def test_pause_hazards(node, codes):
    assert [code for _, code in found(chain(node))] == codes


def test_cache_hazards():
    assert found(chain(work, cache_policy=BY_TEXT)) == []
    assert found(chain(work, cache_policy=BY_TEXT), cache=None) == [("work", "no-cache")]
    assert found(chain(work, cache_policy=CachePolicy())) == [("work", "default-key")]
    assert found(chain(work, cache_policy=CachePolicy()), checkpointer=None) == []
    fragile = CachePolicy(key_func=lambda state: state["text"])
    assert found(chain(work, cache_policy=fragile)) == [("work", "fragile-key")]
    routed = chain(work, cache_policy=BY_TEXT).add_conditional_edges("work", lambda state: END)
    assert found(routed) == [("work", "cached-route")]


def test_the_default_key_is_sound_on_a_narrow_input():
    class Question(TypedDict):
        text: str

    assert found(chain(work, cache_policy=CachePolicy(), input_schema=Question)) == []


def test_a_static_edge_beside_goto():
    def jump(state):
        return Command(goto=END)

    def update_only(state):
        return Command(update={"count": 1})

    assert found(chain(jump, work)) == [("jump", "edge-beside-goto")]
    assert found(chain(update_only, work)) == []


def test_unreachable_nodes():
    def declared(state) -> Command[Literal["work"]]:
        return Command(goto=state["text"])

    def undeclared(state):
        return Command(goto=[Send("work", item) for item in state["log"]])

    assert found(chain(gate).add_node(work)) == [("work", "unreachable")]
    assert found(chain(declared).add_node(work)) == []
    assert found(chain(undeclared).add_node(work)) == []
    both = StateGraph(State).add_node(gate).add_node(work)
    assert found(both.add_conditional_edges(START, lambda s: "gate")) == [("work", "unreachable")]
    both = StateGraph(State).add_node(gate).add_node(work)
    assert found(both.add_conditional_edges(START, lambda s: s["text"])) == []


def test_a_subgraph_inherits_the_checkpointer():
    outer = chain(("inner", chain(gate).compile()))
    assert found(outer) == []
    assert found(outer, checkpointer=None) == [("inner/gate", "no-checkpointer")]


def test_the_verdict_on_a_subgraphs_cache_matches_what_happens():
    runs = []
    inner = chain(("count", lambda state: runs.append(1)), cache_policy=BY_TEXT).compile()
    graph = chain(("inner", inner)).compile(cache=InMemoryCache())
    graph.invoke({"text": "a"})
    graph.invoke({"text": "a"})
    assert bool(review(graph)) == (len(runs) == 2)


def test_a_message_gives_the_cure_and_the_lesson():
    (finding,) = review(chain(gate).compile())
    assert "checkpointer=InMemorySaver()" in finding.message
    assert "lesson 06" in finding.message


def test_a_builder_is_refused_by_name():
    with pytest.raises(TypeError, match="compile"):
        review(chain(work))
