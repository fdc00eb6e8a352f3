"""Runaway code is stopped in every thread, with its input and line, and the process stays usable."""

import _thread
import asyncio
import random
import threading
import time
import uuid

import pytest
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from helpers import check
from helpers.graphs.stopping import OutOfMemory, OutOfTime, memory_used, run_stoppably
from tests.graphs import State, chain


def spin(laps):
    while True:
        laps.append(1)


def catch_everything(laps):
    while True:
        try:
            while True:
                try:
                    laps.append(time.sleep(0.001))
                except:  # noqa: E722
                    laps.append(1)
        except BaseException:
            continue


def loop_in_finally(laps):
    try:
        while True:
            laps.append(1)
    finally:
        while True:
            laps.append(2)


def directly(endless):
    endless()


def in_parallel_nodes(endless):
    builder = StateGraph(State)
    for name in "ab":
        builder.add_node(name, lambda state: endless()).add_edge(START, name)
    builder.compile().invoke({})


def in_an_async_node(endless):
    async def node(state):
        await asyncio.sleep(0)
        endless()

    asyncio.run(chain(node).compile().ainvoke({}))


def in_an_async_graphs_pool(endless):
    asyncio.run(chain(("a", lambda state: endless())).compile().ainvoke({}))


def stopped(work, seconds=0.3):
    with pytest.raises(OutOfTime) as late:
        run_stoppably(work, seconds)
    return late.value.call


def has_ended(laps):
    count = len(laps)
    time.sleep(0.05)
    return len(laps) == count > 0


@pytest.mark.parametrize(
    "run", [directly, in_parallel_nodes, in_an_async_node, in_an_async_graphs_pool]
)
@pytest.mark.parametrize("endless", [spin, catch_everything, loop_in_finally])
def test_endless_code_ends_and_its_function_is_named(run, endless):
    laps = []
    assert stopped(lambda: run(lambda: endless(laps)), 0.5).place.name == endless.__name__
    assert has_ended(laps)


@pytest.mark.parametrize("endless", [spin, catch_everything, loop_in_finally])
def test_stopping_needs_no_second_thread(endless, monkeypatch):
    monkeypatch.setattr("helpers.graphs.stopping.start_thread", lambda job: job())
    assert stopped(lambda: endless([]), 0.05).place.name == endless.__name__


@pytest.mark.parametrize(
    "source",
    [
        "while True: pass",
        "while True:\n    try: 1 / 0\n    except: pass",
        "while True:\n    try:\n        while True: pass\n    except: continue",
        "while True:\n    try: pass\n    finally: continue",
        "[0 for _ in iter(int, 1) if _]",
        "any(_ for _ in iter(int, 1))",
    ],
)
def test_a_loop_ends_however_it_is_written(source):
    threads = set(threading.enumerate())
    stopped(lambda: exec(compile(source, "cell", "exec"), {}), 0.05)
    for thread in set(threading.enumerate()) - threads:
        thread.join(10)
        assert not thread.is_alive()


def test_a_coroutine_that_swallows_every_exception_ends():
    laps = []

    async def poll():
        while True:
            try:
                laps.append(await asyncio.sleep(0.001))
            except BaseException:
                laps.append(1)

    assert stopped(lambda: asyncio.run(poll())).place.name == "poll"
    assert has_ended(laps)


def test_a_loop_with_no_line_of_the_learners_ends():
    laps = []
    builder = StateGraph(State).add_node("a", RunnableLambda(laps.append))
    graph = builder.add_edge(START, "a").add_edge("a", "a").compile()
    stopped(lambda: graph.invoke({}, {"recursion_limit": 10**9}))
    assert has_ended(laps)


def test_blocked_code_is_reported_and_does_nothing_but_clean_up_when_it_wakes():
    wake, ended, lock, paid = threading.Event(), threading.Event(), threading.Lock(), []

    def blocked():
        try:
            with lock:
                wake.wait()
            paid.append(1)
        finally:
            ended.set()

    assert stopped(blocked, 0.1).place.line == "wake.wait()"
    wake.set()
    assert ended.wait(10) and not paid and not lock.locked()


def test_older_threads_go_on():
    laps, done = [], threading.Event()

    def older():
        while not done.wait(0.001):
            laps.append(1)

    threading.Thread(target=older).start()
    stopped(lambda: spin([]), 0.05)
    assert not has_ended(laps)
    done.set()


def test_a_list_that_doubles_is_stopped_near_the_limit():
    before, items = memory_used(), [0]

    def double():
        while True:
            items.extend(items)

    with pytest.raises(OutOfMemory):
        run_stoppably(double, 30, megabytes=20)
    assert memory_used() - before < 100e6


def stop_a_loop_of_graph_runs(stops, seed=0):
    """Stop at random moments. Return how many stops left a graph that could still run."""
    chance, lock = random.Random(seed), threading.Lock()
    builder = StateGraph(State)
    for name in "ab":
        builder.add_node(name, lambda state: {}).add_edge(START, name)
    graph = builder.compile(InMemorySaver())

    def once():
        with lock:
            graph.invoke({}, {"configurable": {"thread_id": uuid.uuid4().hex}})

    def endless():
        while True:
            once()

    for stop in range(stops):
        stopped(endless, chance.uniform(0, 0.03))
        (later := threading.Thread(target=once, daemon=True)).start()
        later.join(30)
        if later.is_alive():
            return stop
    return stops


def test_graphs_still_run_after_many_stops(caplog):
    assert stop_a_loop_of_graph_runs(30) == 30
    assert not caplog.records


def test_interrupt_ends_a_check_and_its_cell():
    laps = []
    with pytest.raises(KeyboardInterrupt):
        check("1.1", lambda state: _thread.interrupt_main() or catch_everything(laps))
    assert has_ended(laps)


class Unprintable(Exception):
    def __str__(self):
        raise AttributeError


@pytest.mark.parametrize("error", [Unprintable(), ValueError("x" * 10**6), KeyError("x" * 10**6)])
def test_check_shows_any_error_briefly(error):
    def node(state):
        raise error

    feedback = check("1.1", node)
    assert type(error).__name__ in dict(feedback.rows)["Error"]
    assert len(str([feedback.paragraphs, feedback.rows])) < 10_000


def test_check_shows_the_input_and_the_line_of_what_it_stopped():
    def node(state):
        text = state["question"]
        while True:
            text += text

    feedback = check("1.1", node)
    assert "memory" in feedback.paragraphs[0]
    (_label, given), (place, _line) = feedback.rows
    assert given.startswith("state={'question': ") and place.endswith("in node")
