"""The exercise engine: ids, hints, progress, runaway code, and diagnoses common to all checks."""

import asyncio
import threading
import time
from typing import TypedDict

import pytest
from langchain_core.messages import RemoveMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt

from helpers import check, hint, progress, solution, work_file
from helpers.course.exercises import exercises_in
from helpers.course.judging import Run, Wrong, compiled, exercise, expect, function
from helpers.course.lessons import lessons
from helpers.course.supervising import supervise
from tests.graphs import State, chain


def tidy(state):
    return {"question": " ".join(state["question"].split())}


def test_progress_is_kept_on_disk_and_not_lost_to_a_later_mistake():
    assert progress().heading.startswith("Solved: 0 ")
    assert check("1.1", tidy).passed
    assert not check("1.1", lambda state: 1 / 0).passed
    assert progress().heading.startswith("Solved: 1 ")


def test_progress_of_format_1_is_listed_under_its_own_lesson():
    work_file("solved-v1").mkdir()
    for lesson in (lessons()[1], lessons()[-1]):
        (work_file("solved-v1") / f"{lesson.number}.1").touch()
    counts = {title: marks.count("●") for title, marks in progress().rows if "●" in marks}
    assert counts == {lessons()[1].title: 1, lessons()[-1].title: 1}


@pytest.mark.parametrize("id", [1.1, " 1.1 ", "01.1"])
def test_an_id_may_be_typed_loosely(id):
    assert check(id, tidy).passed


@pytest.mark.parametrize("show", [check, hint, solution])
@pytest.mark.parametrize("id", ["8.99", "99.1", "", None, "../1.1"])
def test_an_unknown_id_is_explained(show, id):
    assert "no exercise" in show(id).heading


def test_hints_get_stronger():
    first, second = exercises_in(lessons()[5].folder)["5.3"].hints[:2]
    assert second not in hint("5.3").paragraphs
    assert hint("5.3").paragraphs[:2] == [first, second]


def verdict(judge, answer=None, seconds=30):
    with pytest.raises(Wrong) as wrong:
        supervise(exercise("0.0", hints=(), why="", seconds=seconds)(judge), answer, True)
    return wrong.value


def spin(laps):
    while True:
        laps.append(1)


def catch_everything(laps):
    while True:
        try:
            while True:
                try:
                    laps.append(time.sleep(0.01))
                except:  # noqa: E722
                    laps.append(1)
        except BaseException:
            continue


def shout(laps):
    while True:
        laps.append(print("still going"))


def direct(endless):
    endless()


def in_parallel_nodes(endless):
    builder = StateGraph(State)
    for name in "ab":
        builder.add_node(name, lambda state: endless()).add_edge(START, name)
    Run(builder.compile(), {})


def in_an_async_node(endless):
    async def node(state):
        await asyncio.to_thread(endless)

    Run(chain(node).compile(), {})


@pytest.mark.parametrize("judge", [direct, in_parallel_nodes, in_an_async_node])
@pytest.mark.parametrize("endless", [spin, catch_everything, shout])
def test_endless_code_is_really_stopped_and_its_line_is_named(judge, endless, capsys):
    laps = []
    wrong = verdict(judge, lambda: endless(laps), seconds=1)
    assert "stopped" in wrong.diagnosis
    assert endless.__name__ in wrong.rows[0][0]
    time.sleep(0.2)
    count = len(laps)
    time.sleep(0.2)
    assert len(laps) == count > 0
    assert len(capsys.readouterr().out) < 3_000


def test_a_coroutine_that_loops_is_stopped():
    laps = []

    async def poll(state):
        while True:
            laps.append(await asyncio.sleep(0.01))

    verdict(lambda graph: Run(graph, {}), chain(poll).compile(), seconds=1)
    count = len(laps)
    time.sleep(0.2)
    assert len(laps) == count > 0


def test_stopping_releases_locks_and_spares_older_threads():
    lock, done = threading.Lock(), threading.Event()

    def bystander():
        while not done.wait(0.01):
            pass

    def hold():
        with lock:
            spin([])

    older = threading.Thread(target=bystander)
    older.start()
    verdict(direct, hold, seconds=0.2)
    was_spared = older.is_alive()
    done.set()
    assert was_spared and not lock.locked()


def edge_after_compile():
    builder = chain(("a", lambda state: {})).add_node("b", lambda state: {"count": 1})
    graph = builder.compile()
    builder.add_edge("a", "b")
    return graph


def side_by_side():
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


SLIPS = {
    "changed after `compile()`": edge_after_compile,
    "wrote `count` in the same step": side_by_side,
    "does not declare `cuont`": lambda: one(lambda state: {"cuont": 1}),
    "does not declare `text`": lambda: one(lambda state: {"count": len(state["text"])}, Narrow),
    "not the bare value": lambda: one(lambda state: 1),
    "`'count'` was read": lambda: one(lambda state: {"count": state["count"]}),
    "returned `'b'`": lambda: routed(lambda state: "b", ["a"]),
    "Leave the quotes out": lambda: routed(lambda state: "END"),
    "kept looping": lambda: routed(lambda state: "a"),
    "parameter `settings`": lambda: one(lambda state, settings: {}),
    "has no checkpointer": lambda: one(lambda state: interrupt("?")),
    "holds a `object`": lambda: one(lambda s: {"count": object()}, checkpointer=InMemorySaver()),
    "`fee` refused its input: `total`": lambda: one(lambda state: fee.invoke({"price": 1})),
    "not awaited": lambda: one(forgets_await),
    "the name `nowhere`": lambda: one(lambda state: eval("nowhere")),
    "was `None`": lambda: one(lambda state: state.get("count") + 1),
    "Is a `return` missing": lambda: None,
}


@pytest.mark.parametrize("words", SLIPS)
def test_a_common_slip_gets_its_diagnosis_in_any_exercise(words):
    def judge(graph):
        run = Run(compiled(graph), {"text": "hello"})
        run = run.resume(True) if run.paused else run
        expect("hello", run.state.get("count"), 1, "vague")

    assert words in verdict(judge, SLIPS[words]()).diagnosis


def test_a_key_that_stays_inside_a_subgraph_is_no_slip():
    def judge(graph):
        expect({}, Run(graph, {}).state.get("text"), "hello", "a text is wanted")

    class Inner(State):
        scratch: int

    inner = one(lambda state: {"scratch": 1}, Inner)
    for node in (inner, lambda state: inner.invoke(state)):
        assert verdict(judge, one(node)).diagnosis == "a text is wanted"


def test_a_state_that_is_a_plain_dict_declares_every_key():
    def judge(graph):
        expect({}, Run(graph, {"text": "hello"}).state, {"count": 1}, "one is wanted")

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
    assert words in verdict(lambda _: Run(graph, {"messages": []})).diagnosis


def test_the_checks_own_error_is_not_blamed_on_the_learner():
    assert "`return`" in verdict(lambda f: function(f)(), lambda: None).diagnosis
    assert "Your code raised" not in check("1.1", lambda: {}).paragraphs[0]
