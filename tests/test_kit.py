"""The kit that checks are written with. The lessons' attempts test it further."""

import asyncio
import threading
from typing import TypedDict

import pytest
from langchain_core.messages import RemoveMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt

from exercises import kit
from tests.graphs import State, chain


def judged(check, answer=None):
    return kit.exercise("0.0", why="")(check).judge(answer)


def verdict(check, answer=None):
    with pytest.raises(kit.Wrong) as wrong:
        judged(check, answer)
    return wrong.value


@pytest.mark.parametrize("end", [lambda: kit.fail("No."), lambda: 1 / 0])
def test_a_failure_in_an_exception_group_shows_its_case_once(end):
    def check(answer):
        kit.given(7)
        try:
            end()
        except Exception as error:
            raise ExceptionGroup("as a TaskGroup raises", [error]) from None

    assert verdict(check).rows.count(("Given", "7")) == 1


def edge_after_compile():
    builder = chain(("a", lambda state: {})).add_node("b", lambda state: {"count": 1})
    graph = builder.compile()
    builder.add_edge("a", "b")
    return graph


def parallel_writes():
    builder = StateGraph(State)
    for name in "ab":
        builder.add_node(name, lambda state: {"count": 2}).add_edge(START, name)
    return builder.compile()


def routed(router, *destinations):
    return (
        chain(("a", lambda state: {})).add_conditional_edges("a", router, *destinations).compile()
    )


@tool
def fee(total: int) -> int:
    """The fee."""
    return total


async def later():
    return {}


class Narrow(TypedDict):
    count: int


def one(node, schema=State, **options):
    return StateGraph(schema).add_node("a", node).add_edge(START, "a").compile(**options)


def forgets_await(state):
    pending = later()
    pending.close()
    return pending["count"]


MISTAKES = {
    "changed after `compile()`": edge_after_compile,
    "wrote `count` in the same super-step": parallel_writes,
    "does not declare `cuont`": lambda: one(lambda state: {"cuont": 1}),
    "does not declare `text`": lambda: one(lambda state: {"count": len(state["text"])}, Narrow),
    "not the bare value": lambda: one(lambda state: 1),
    "`'count'` was read": lambda: one(lambda state: {"count": state["count"]}),
    "returned `'b'`": lambda: routed(lambda state: "b", ["a"]),
    "Remove the quotes": lambda: routed(lambda state: "END"),
    "kept looping": lambda: routed(lambda state: "a"),
    "parameter `settings`": lambda: one(lambda state, settings: {}),
    "has no checkpointer": lambda: one(lambda state: interrupt("?")),
    "holds a `object`": lambda: one(lambda s: {"count": object()}, checkpointer=InMemorySaver()),
    "`fee` refused its input: `total`": lambda: one(lambda state: fee.invoke({"price": 1})),
    "not awaited": lambda: one(forgets_await),
    "the name `nowhere`": lambda: one(lambda state: eval("nowhere")),
    "was `None`": lambda: one(lambda state: state.get("count") + 1),
    "payload of `interrupt`": lambda: one(lambda s: interrupt(id), checkpointer=InMemorySaver()),
    "cannot merge a `dict`": lambda: one(lambda state: state + {}),
    "Is a `return` missing": lambda: None,
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_common_mistake_gets_its_diagnosis_in_any_exercise(words):
    def judge(graph):
        run = kit.Run(kit.require_graph(graph), {"text": "hello"})
        run = run.resume(True) if run.interrupted else run
        kit.require_equal(run.state.get("count"), 1, "vague")

    assert words in verdict(judge, MISTAKES[words]()).diagnosis


def test_a_key_that_stays_inside_a_subgraph_is_no_mistake():
    def judge(graph):
        kit.require_equal(kit.Run(graph, {}).state.get("text"), "hello", "a text is wanted")

    class Inner(State):
        scratch: int

    inner = one(lambda state: {"scratch": 1}, Inner)
    unrelated = one(lambda state: {"scratch": 1}, Inner, checkpointer=InMemorySaver())

    def runs_its_own_thread(state):
        unrelated.invoke({}, {"configurable": {"thread_id": "1", "checkpoint_ns": ""}})

    for node in (inner, lambda state: inner.invoke(state), runs_its_own_thread):
        assert verdict(judge, one(node)).diagnosis == "a text is wanted"


def test_a_state_that_is_a_plain_dict_declares_every_key():
    def judge(graph):
        kit.require_equal(kit.Run(graph, {"text": "hello"}).state, {"count": 1}, "one is wanted")

    assert verdict(judge, one(lambda state: {"count": 2}, dict)).diagnosis == "one is wanted"


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (42, "not a message"),
        (["hi"], "inside another list"),
        (RemoveMessage("x"), "needs the `.id`"),
    ],
)
def test_what_is_no_message_is_named(message, words):
    graph = one(lambda state: {"messages": [message]}, MessagesState)
    assert words in verdict(lambda _: kit.Run(graph, {"messages": []})).diagnosis


def test_a_failure_shows_its_case_and_both_values():
    def check(answer):
        kit.given(count=3)
        kit.require_equal(answer(3), 6, "not twice")

    assert [value for _label, value in verdict(check, abs).rows] == ["{'count': 3}", "3", "6"]
    assert verdict(check, lambda count: count / 0).rows[0] == ("Given", "{'count': 3}")


def test_a_failure_with_no_named_case_shows_the_input_and_resume_values_of_the_last_run():
    def check(graph):
        kit.Run(graph, {"count": 1}).resume("yes")
        kit.Run(graph, {"count": 2}).resume("no").require_interrupted()

    graph = one(lambda state: {"text": interrupt("?")}, checkpointer=InMemorySaver())
    assert verdict(check, graph).rows == [("Given", "{'count': 2}"), ("Resume value", "'no'")]


def test_an_entrypoint_that_does_not_interrupt_is_told_so():
    workflow = entrypoint(InMemorySaver())(lambda request: request)
    assert (
        "did not interrupt"
        in verdict(lambda _: kit.Run(workflow, 1).require_interrupted()).diagnosis
    )


def test_a_difference_without_a_diagnosis_does_not_pass():
    assert "not what the task asks" in verdict(lambda _: [] if kit.differs(1, 2) else []).diagnosis


def test_an_async_graph_runs_inside_a_running_loop_with_no_thread_and_no_wait(monkeypatch):
    def check(_answer):
        paid = []

        async def ask(state):
            await asyncio.sleep(3600)
            return {"count": await asyncio.to_thread(interrupt, "?")}

        builder = kit.graph_of(State, pay=lambda state: paid.append(1), ask=ask)
        run = kit.AsyncRun(builder.compile(InMemorySaver()), {})
        assert (run.steps, run.payloads) == ([["pay"], ["ask"]], ["?"])
        return [run.resume(7).state["count"], paid]

    async def cell():
        rows = judged(check)
        await asyncio.sleep(0)  # the outer loop still works
        return rows

    monkeypatch.delattr(threading.Thread, "start")
    assert asyncio.run(cell()) == [7, [1]]


def test_a_run_finds_out_that_its_graph_is_async_and_counts_no_side_effect_twice():
    async def count(state):
        return {"count": 1}

    def check(_answer):
        paid = []
        graph = kit.graph_of(State, pay=lambda state: paid.append(1), count=count).compile()
        return [kit.Run(graph, {}).state["count"], paid]

    assert judged(check) == [1, [1]]


def test_a_wait_that_cannot_end_is_diagnosed():
    assert "never happens" in verdict(lambda _: kit.run_async(asyncio.Event().wait())).diagnosis


@pytest.mark.parametrize(("code", "amounts"), [("en", [50, 49.99]), ("ko", [50_000, 49_990])])
def test_money_follows_the_edition(monkeypatch, code, amounts):
    monkeypatch.setenv("COURSE_LANGUAGE", code)
    assert repr([kit.money(50), kit.money(49.99)]) == repr(amounts)
