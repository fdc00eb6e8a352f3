"""Sync calls on async graphs: which form runs, and on which event loop."""

import _thread
import asyncio
import contextvars
import os
import sqlite3
import threading
import time

import aiosqlite
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware, wrap_model_call, wrap_tool_call
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from nbformat.v4 import new_code_cell, new_notebook

from helpers import scripted_model, watch
from helpers.graphs.event_loop import in_thread, wait_for
from helpers.graphs.running import call
from scripts.execution import execute
from tests.graphs import chain, thread
from tests.model_server import model_server

__all__ = ["model_server"]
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


def test_an_async_saver_outlives_the_loop_that_opened_it():
    async def opened():
        graph = in_a_row(anothing).compile(AsyncSqliteSaver(await aiosqlite.connect(":memory:")))
        await graph.ainvoke(ASK, thread())
        return graph

    graph = asyncio.run(opened())
    errors = [watch(graph, ASK, thread()).error for _turn in range(2)]
    wait_for(graph.checkpointer.conn.close())
    assert errors == [None, None]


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


def test_a_task_that_shares_the_callers_context_runs_after_the_call():
    order, shared = [], contextvars.copy_context()

    async def message(name):
        order.append(name)
        wait_for(asyncio.sleep(0.01))
        order.append(name)

    async def kernel():  # ipykernel starts each message in this way
        await asyncio.wait(
            [asyncio.create_task(message(n), context=shared) for n in "abc"], timeout=9
        )

    asyncio.run(kernel())
    assert "".join(order) == "aabbcc"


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


SESSION = """
import asyncio, sqlite3, httpx
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langgraph.checkpoint.sqlite import SqliteSaver
from helpers import Chat, chat_model, watch

requests, client = asyncio.Queue(), httpx.AsyncClient(trust_env=False)

async def serve():  # as an MCP session does, this works only while the kernel's loop runs
    while reply := await requests.get():
        reply.set_result((await client.get(URL)).reason_phrase)

async def count() -> str:
    "Count the stock."
    requests.put_nowait(reply := asyncio.get_running_loop().create_future())
    return await reply

serving = asyncio.create_task(serve())
await count()
saver = SqliteSaver(sqlite3.connect(":memory:", check_same_thread=False))
approval = HumanInTheLoopMiddleware({"count": True})
chat = Chat(create_agent(chat_model(), [count], middleware=[approval], checkpointer=saver))
yes = {"decisions": [{"type": "approve"}]}
"""
TURNS = [
    'print(chat.send("Stock?").decide(yes).messages[-1].text)',
    'print((await chat.asend("Stock?")).decide(yes).messages[-1].text)',
    'print(watch(create_agent(chat_model(), [count]), {"messages": "?"}).values["messages"][-1].text)',
]


def test_clients_opened_in_one_cell_serve_later_cells_of_a_real_kernel(
    model_server, tmp_path, monkeypatch
):
    def reply(request):
        last = request.get("messages", [{"role": ""}])[-1]
        function = {"name": "count", "arguments": "{}"}
        call = {"index": 0, "id": f"c{len(model_server.requests)}", "function": function}
        calling = {"tool_calls": [call | {"type": "function"}], "finish_reason": "tool_calls"}
        return f"It is {last['content']}" if last["role"] == "tool" else calling

    model_server.reply = reply
    monkeypatch.setattr(
        model_server.RequestHandlerClass, "protocol_version", "HTTP/1.1"
    )  # keep-alive
    cells = [f"URL = 'http://127.0.0.1:{model_server.server_port}'", SESSION, *TURNS * 2]
    settings = {n: os.environ[n] for n in ("COURSE_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY")}
    ran = execute(new_notebook(cells=[*map(new_code_cell, cells)]), tmp_path, **settings)
    assert [cell.outputs[0].text for cell in ran.cells[2:]] == ["It is OK\n"] * 6
