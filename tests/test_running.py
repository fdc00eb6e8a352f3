"""Sync calls on async graphs: which form runs, and on which event loop."""

import _thread
import asyncio
import sqlite3
import threading
import time

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware, wrap_model_call, wrap_tool_call
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, MessagesState, StateGraph

from helpers import scripted_model, watch
from helpers.graphs.event_loop import in_thread, wait_for
from helpers.graphs.running import call
from tests.graphs import chain, thread

ASK = {"messages": [("user", "Stock?")]}


def count() -> str:
    """Count the stock."""
    return "3"


async def acount() -> str:
    """Count the stock."""
    return "3"


def agent(tool, *middleware, **options):
    name = getattr(tool, "name", None) or tool.__name__
    model = scripted_model([(name, {}), lambda messages: messages[-1].text])
    return create_agent(model, [tool], middleware=middleware, **options)


def delegating_to(subagent):
    async def aask():
        return (await subagent.ainvoke(ASK))["messages"][-1].text

    def ask():
        """Ask the subagent."""
        return subagent.invoke(ASK)["messages"][-1].text

    return StructuredTool.from_function(ask, aask)


def in_a_row(*nodes):
    named = [(f"n{number}", node) for number, node in enumerate(nodes)]
    return StateGraph(MessagesState).add_sequence(named).add_edge(START, "n0")


def passing(request, handler):
    return handler(request)


async def apassing(request, handler):
    return await handler(request)


async def anothing(state):
    return {}


async def aend(state):
    return END


def calling(subagent):
    return lambda state: subagent.invoke(state)


GRAPHS = {
    "async tool": lambda: agent(acount),
    "async model hook": lambda: agent(count, wrap_model_call(apassing)),
    "async tool hook": lambda: agent(count, ToolRetryMiddleware(), wrap_tool_call(apassing)),
    "sync model hook": lambda: agent(count, wrap_model_call(passing), ToolRetryMiddleware()),
    "sync tool hook": lambda: agent(count, ToolRetryMiddleware(), wrap_tool_call(passing)),
    "async tool in a subagent": lambda: agent(delegating_to(agent(acount))),
    "sync hook, sync subagent": lambda: agent(delegating_to(agent(count)), wrap_tool_call(passing)),
    "agent as a node": lambda: in_a_row(agent(acount).with_retry()).compile(),
    "chain": lambda: in_a_row(
        RunnableLambda(anothing) | RunnableLambda(dict), agent(count)
    ).compile(),
    "async router": lambda: in_a_row(agent(count)).add_conditional_edges("n0", aend).compile(),
    "both in turn": lambda: in_a_row(
        anothing, calling(agent(count, wrap_tool_call(passing)))
    ).compile(),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_a_graph_that_runs_in_either_form_is_run_in_that_form(name):
    assert call(GRAPHS[name](), "invoke", ASK)["messages"][-1].text == "3"


def test_a_sync_saver_serves_an_async_tool():
    saver = SqliteSaver(sqlite3.connect(":memory:", check_same_thread=False))
    graph = agent(acount, checkpointer=saver)
    assert watch(graph, ASK, thread()).error is None
    assert graph.get_state(thread()).values["messages"][-1].text == "3"


async def current_loop():
    await asyncio.sleep(0.001)
    return asyncio.get_running_loop()


def test_a_script_keeps_one_loop():
    assert wait_for(current_loop()) is wait_for(current_loop())


def test_a_running_loop_serves_sync_calls_and_loses_none_of_its_own_work():
    async def cell(number):
        me = asyncio.current_task()
        async with asyncio.timeout(30):
            loops = {wait_for(current_loop()), await in_thread(lambda: wait_for(current_loop()))}
        assert loops == {asyncio.get_running_loop()} and asyncio.current_task() is me
        return number

    async def several():
        return await asyncio.gather(*map(cell, range(5)))

    assert asyncio.run(several()) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("in_a_cell", [False, True])
@pytest.mark.parametrize("kind", ["awaits", "sync node", "async node"])
def test_one_interrupt_ends_an_async_graph(kind, in_a_cell):
    started, ended = threading.Event(), threading.Event()

    def spin(state):
        try:
            started.set()
            while True:
                time.sleep(0.001)
        finally:
            ended.set()

    async def node(state):
        try:
            started.set()
            await asyncio.sleep(3600) if kind == "awaits" else spin(state)
        finally:
            ended.set()

    async def cell():
        with pytest.raises(KeyboardInterrupt):
            watch(graph, {})

    graph = chain(anothing, spin if kind == "sync node" else node).compile()
    threading.Thread(target=lambda: started.wait() and _thread.interrupt_main()).start()
    if in_a_cell:
        loop = asyncio.new_event_loop()
        loop.run_until_complete(cell())
        loop.close()
    else:
        with pytest.raises(KeyboardInterrupt):
            watch(graph, {})
    assert ended.wait(10)
