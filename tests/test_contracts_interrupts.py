"""The behaviour of LangGraph that internals.py, thread_status.py and delivery.py rely on."""

import asyncio
import sqlite3
from dataclasses import make_dataclass

import pytest
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.func import entrypoint, task
from langgraph.graph import START
from langgraph.types import CachePolicy, Command, interrupt

from helpers.graphs import internals
from helpers.graphs.thread_status import stored_tasks
from tests.graphs import chain, thread


def ask(state):
    return {"log": [interrupt("?").strip()]}


def waiting(builder):
    graph = builder.compile(InMemorySaver())
    graph.invoke({"count": 0}, thread())
    return graph


def failed(builder, answer):
    graph = waiting(builder)
    with pytest.raises((AttributeError, ZeroDivisionError)):
        graph.invoke(Command(resume=answer), thread())
    return graph


def test_interrupt_consults_resume_values_with_its_own_id_and_value(monkeypatch):
    graph, seen = waiting(chain(ask)), []
    saved, (asker,) = graph.checkpointer.get_tuple(thread()), graph.get_state(thread()).tasks
    values = internals.ResumeValues(lambda ids, value: seen.append((ids, value)) or "chosen")
    saved.pending_writes.append((asker.id, internals.RESUME, values))
    monkeypatch.setattr(graph.checkpointer, "get_tuple", lambda config: saved)
    assert graph.invoke(None, thread())["log"] == ["chosen"], "no answer can be delivered"
    assert seen == [([asker.interrupts[0].id], "?")]
    assert asker.interrupts[0].id == internals.interrupt_id(f"ask:{asker.id}", 0)


def test_a_failed_task_keeps_its_question_its_error_and_the_answer():
    saved = failed(chain(ask), 7).checkpointer.get_tuple(thread())
    (stored,) = stored_tasks(saved)
    assert stored.status.error and stored.status.pending_interrupts and stored.resume_values == [7]
    assert (
        internals.ERROR in {write[1] for write in saved.pending_writes} <= internals.CONTROL_WRITES
    )


def test_an_edit_is_stored_as_a_write_of_no_task():
    (graph := waiting(chain(ask))).invoke(Command(update={"count": 9}), thread())
    writes = graph.checkpointer.get_tuple(thread()).pending_writes
    assert (internals.NULL_TASK_ID, "count", 9) in writes, "ThreadStatus.edits misses edits"


def test_a_node_whose_router_failed_counts_as_finished():
    graph = failed(chain(ask).add_conditional_edges("ask", lambda state: 1 / 0), "yes")
    assert not graph.get_state(thread()).next, "_without_failed_output can go"


def test_a_subgraphs_checkpoints_name_their_parent():
    graph = waiting(chain(("inner", chain(ask).compile())))
    parents = {"": graph.get_state(thread()).config["configurable"]["checkpoint_id"]}
    assert list(graph.checkpointer.list(thread(), filter={"parents": parents}))


def test_no_cache_reaches_a_subgraphs_own_cache():
    runs = []
    inner = chain(("count", lambda state: runs.append(1)), cache_policy=CachePolicy())
    graph = chain(("inner", inner.compile(cache=InMemoryCache()))).compile()
    for config in (None, None, internals.NO_CACHE):
        graph.invoke({"count": 0}, config)
    assert len(runs) == 2


def test_a_listener_hears_a_task_call_with_its_arguments_and_can_stop_it():
    def refuse(event):
        if event[2].get("input") == ((5,), {}):
            raise LookupError

    graph = entrypoint()(lambda given: task(lambda n: 1 / 0, name="divide")(5).result())
    with pytest.raises(LookupError):
        graph.invoke(0, internals.merge_configs(internals.listening(graph, refuse, {"tasks"})))


def test_an_error_marked_as_an_invalid_resume_cancels_no_other_node():
    async def fail(state):
        internals.mark_invalid_resume(error := LookupError())
        raise error

    async def slow(state):
        ended.append(await asyncio.sleep(0.1, True))

    ended, graph = [], chain(fail).add_node(slow).add_edge(START, "slow").compile()
    with pytest.raises(LookupError):
        asyncio.run(graph.ainvoke({"count": 0}))
    assert ended, "a changed order of calls would cancel a payment that is under way"


def test_a_wrong_context_is_found_without_a_run():
    with pytest.raises(TypeError):
        internals.coerce_context(make_dataclass("Login", ["user"]), {"usr": "a"})


def test_a_saver_takes_its_lock_to_use_its_connection():
    saver = SqliteSaver(connection := sqlite3.connect(":memory:"))
    with saver.cursor():
        assert internals.lock_of(saver).locked() and internals.connection_of(saver) is connection
