"""Random agents under random verdicts, for the property test and the benchmark."""

import asyncio
import random
import sqlite3
import time
import uuid
from contextlib import AsyncExitStack, closing

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import AIMessage
from langchain_core.messages.tool import tool_call
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Send, interrupt

from helpers import scripted_model
from helpers.approvals import AmbiguousPause, Approvals

SHARED = ("tool node", "loop")  # with several calls, these must be refused
STYLES = ("batched", "per_call", "send", *SHARED)
ASK = {"messages": [("user", "Refund these orders.")]}


def refund_tool(ran, *, pauses, is_async=False, jitter=lambda: 0):
    def pay(order: str, amount: int) -> str:
        if not pauses or interrupt({"args": {"order": order, "amount": amount}}):
            ran.append((order, amount))
        return "done"

    def slow(order: str, amount: int) -> str:
        time.sleep(jitter())
        return pay(order, amount)

    async def awaited(order: str, amount: int) -> str:
        await asyncio.sleep(jitter())
        return pay(order, amount)

    action = {"coroutine": awaited} if is_async else {"func": slow}
    return StructuredTool.from_function(**action, name="refund", description="Refund an order.")


def agent(style, orders, ran, saver=None, *, is_async=False, jitter=lambda: 0, allowed=True):
    """An agent that asks to refund each (order, amount), and notes in `ran` what it pays."""
    is_gated = style in ("batched", "per_call")
    refund = refund_tool(ran, pauses=not is_gated, is_async=is_async, jitter=jitter)
    calls = [tool_call(name="refund", args={"order": o, "amount": a}, id=o) for o, a in orders]
    if is_gated:
        gate = HumanInTheLoopMiddleware({"refund": allowed}, interrupt_mode=style)
        model = scripted_model([AIMessage("", tool_calls=calls), "Done."])
        return create_agent(model, [refund], middleware=[gate], checkpointer=saver)

    def loop(state):
        for call in state["messages"][-1].tool_calls:
            refund.invoke(call["args"])

    async def gather(state):
        await asyncio.gather(*(refund.ainvoke(c["args"]) for c in state["messages"][-1].tool_calls))

    builder = StateGraph(MessagesState).add_edge(START, "model")
    builder.add_node("model", lambda state: {"messages": [AIMessage("", tool_calls=calls)]})
    by_hand = gather if is_async else loop
    builder.add_node("tools", by_hand if style == "loop" else ToolNode([refund]))
    if style == "send":
        builder.add_conditional_edges("model", lambda s: [Send("tools", [c]) for c in calls])
    else:
        builder.add_edge("model", "tools")
    return builder.compile(saver)


def nested(inner, saver=None):
    return (
        StateGraph(MessagesState).add_node("inner", inner).add_edge(START, "inner").compile(saver)
    )


async def _saver(stack, kind, is_async, url):
    if kind == "memory":
        return InMemorySaver()
    if kind == "sqlite" and is_async:
        return await stack.enter_async_context(AsyncSqliteSaver.from_conn_string(":memory:"))
    if kind == "sqlite":
        connection = sqlite3.connect(":memory:", check_same_thread=False)
        return SqliteSaver(stack.enter_context(closing(connection)))
    from langgraph.checkpoint.postgres import PostgresSaver
    from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver

    saver = stack.enter_context(PostgresSaver.from_conn_string(url))
    saver.setup()
    if is_async:
        return await stack.enter_async_context(AsyncPostgresSaver.from_conn_string(url))
    return saver


async def trial(seed, url=None, *, by_id_alone=False):
    """Says right, refused or wrong. `by_id_alone` resumes with LangGraph's own Command."""
    rng, ran, approved = random.Random(seed), [], []
    style, is_async, depth = rng.choice(STYLES), rng.random() < 0.5, rng.choice([0, 0, 1, 2])
    orders = [(f"A{n}", rng.randint(1, 9000)) for n in range(rng.randint(1, 4))]
    verdicts = {order: rng.choice(["approve", "reject", "edit"]) for order, _amount in orders}
    kind, is_awaited = rng.choice(["memory", "sqlite", "postgres"]), rng.random() < 0.5
    is_gated, config = style in STYLES[:2], {"configurable": {"thread_id": uuid.uuid4().hex}}
    for order, amount in orders:
        if verdicts[order] != "reject":
            approved.append((order, 1 if is_gated and verdicts[order] == "edit" else amount))

    def answer_to(request):
        if "action_requests" in request:
            return {"decisions": [answer_to(call) for call in request["action_requests"]]}
        verdict = verdicts[request["args"]["order"]]
        edited = {"edited_action": {"name": "refund", "args": request["args"] | {"amount": 1}}}
        decision = {"type": verdict} | (edited if verdict == "edit" else {})
        return decision if is_gated else verdict != "reject"

    async with AsyncExitStack() as stack:
        saver = await _saver(stack, kind if url or kind != "postgres" else "sqlite", is_async, url)
        timing = {"is_async": is_async, "jitter": lambda: random.random() * 0.004}
        graph = agent(style, orders, ran, None if depth else saver, **timing)
        for level in range(depth):
            graph = nested(graph, saver if level == depth - 1 else None)

        async def run(given):
            result = await graph.ainvoke(given, config) if is_async else graph.invoke(given, config)
            return result.get("__interrupt__")

        pauses, approvals = await run(ASK), Approvals(graph)
        while pauses:
            pause = rng.choice(pauses)
            if by_id_alone:
                pauses = await run(Command(resume={pause.id: answer_to(pause.value)}))
                continue
            decision = (config, pause.id, answer_to(pause.value))
            try:
                if is_awaited:
                    await approvals.adecide(*decision, reviewer="day shift")
                else:
                    approvals.decide(*decision, reviewer="day shift")
            except AmbiguousPause:
                is_gathered = style == "loop" and is_async
                is_due = is_gathered or (style in SHARED and len(orders) > 1)
                return (
                    "refused" if is_due and not ran and not approvals.history(config) else "wrong"
                )
            pauses = approvals.waiting(config)
    return "right" if sorted(ran) == approved else "wrong"
