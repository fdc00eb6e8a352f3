"""The behaviour of LangGraph that helpers/graphs/pauses.py works around or relies on."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from tests.graphs import chain, thread


def ask(state):
    return {"log": [interrupt("?").strip()]}


def failed(builder, answer):
    graph = builder.compile(InMemorySaver())
    graph.invoke({"count": 0}, thread())
    with pytest.raises((AttributeError, ZeroDivisionError)):
        graph.invoke(Command(resume=answer), thread())
    return graph


def test_the_answer_that_a_node_failed_on_is_last_in_its_resume_write():
    writes = failed(chain(ask), 7).checkpointer.get_tuple(thread()).pending_writes
    assert [7] in [value for _task, name, value in writes if name == "__resume__"], (
        "Pauses.resume drops the wrong answer, or none"
    )


def test_a_node_whose_router_failed_counts_as_finished():
    graph = failed(chain(ask).add_conditional_edges("ask", lambda state: 1 / 0), "yes")
    assert not graph.get_state(thread()).next, "_forgetting_failed_output and lost_route can go"


def test_a_subgraph_is_stored_under_its_node_and_task():
    graph = chain(("inner", chain(ask).compile())).compile(InMemorySaver())
    graph.invoke({"count": 0}, thread())
    (task,) = graph.get_state(thread()).tasks
    place = task.state["configurable"]["checkpoint_ns"]
    assert place == f"inner:{task.id}", "Pauses._levels no longer finds subgraphs"
