"""Random agents under random verdicts, for the property test and the benchmark."""

import asyncio
import random
import sqlite3
import time
import uuid
from contextlib import AsyncExitStack, closing, suppress

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ToolRetryMiddleware
from langchain_core.messages import AIMessage
from langchain_core.messages.tool import tool_call
from langchain_core.runnables.config import ContextThreadPoolExecutor
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.func import task
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, RetryPolicy, Send, interrupt

from helpers import Chat, scripted_model
from helpers.approvals import AmbiguousPause, Approvals, NotWaiting
from helpers.approvals.default_database import database_of
from helpers.graphs.event_loop import in_thread

SOUND = ("batched", "per_call", "send")  # these must never be refused
WITH_TASKS = ("tasks", "split tasks")
STYLES = (*SOUND, "retry outside", "tool node", "loop", "parallel", *WITH_TASKS, "mixed")
GATED = ("batched", "per_call", "retry outside")
ASK = {"messages": [("user", "Refund these orders.")]}
MOST_TRIES = 12  # a reviewer gives up on a thread that refuses this often


def calls_for(orders):
    calls = [tool_call(name="refund", args={"order": o, "amount": a}, id=o) for o, a in orders]
    return AIMessage("", tool_calls=calls, id="calls")


def agent(style, orders, ran, saver=None, *, is_async=False, jitter=lambda: 0, **options):
    """An agent that asks to refund each (order, amount), and notes in `ran` what it pays."""
    outages = set(options.get("outages", ()))

    def asks(args):
        return interrupt({"args": args})

    def pay(order, amount):
        if order in outages:
            outages.remove(order)
            raise ConnectionError
        ran.append((order, amount))

    def refund(order: str, amount: int) -> str:
        time.sleep(jitter())
        if style in GATED or asks({"order": order, "amount": amount}):
            pay(order, amount)
        return "done"

    async def arefund(order: str, amount: int) -> str:
        await asyncio.sleep(jitter())
        return refund(order, amount)

    def reply(messages):
        return calls_for(orders) if len(messages) == 1 else AIMessage("Done.")

    action = {"coroutine": arefund} if is_async else {"func": refund}
    tool = StructuredTool.from_function(**action, name="refund", description="Refund an order.")
    if style in GATED:
        mode = "batched" if style == "batched" else "per_call"
        gate = HumanInTheLoopMiddleware(
            {"refund": options.get("allowed", True)}, interrupt_mode=mode
        )
        layers = [gate, ToolRetryMiddleware(initial_delay=0, jitter=False)]
        layers = layers[::-1] if style == "retry outside" else layers
        return create_agent(
            scripted_model([reply] * 9), [tool], middleware=layers, checkpointer=saver
        )

    async def apay(order, amount):
        pay(order, amount)
        await asyncio.sleep(jitter())

    def way_for(args):
        ways = (*WITH_TASKS, "parallel", "subgraph")
        return ways[args["amount"] % len(ways)] if style == "mixed" else style

    def refund_node(state):
        refund(**state["args"])

    async def arefund_node(state):
        await arefund(**state["args"])

    inner = StateGraph(dict).add_node("refund", arefund_node if is_async else refund_node)
    subgraph = inner.add_edge(START, "refund").compile()

    def handle(args):
        if (way := way_for(args)) not in WITH_TASKS:
            return subgraph.invoke({"args": args}) if way == "subgraph" else refund(**args)
        time.sleep(jitter())  # so a replay calls the tasks in another order
        if way == "tasks":
            return task(refund)(**args).result()
        return task(asks)(args).result() and task(pay)(**args).result()

    def by_hand(state):
        every = [call["args"] for call in state["messages"][-1].tool_calls]
        with ContextThreadPoolExecutor() as pool:
            list((map if style == "loop" else pool.map)(handle, every))

    async def ahandle(args):
        await asyncio.sleep(jitter())
        if (way := way_for(args)) == "split tasks":
            return await task(asks)(args) and await task(apay)(**args)
        if way == "subgraph":
            return await subgraph.ainvoke({"args": args})
        return await (task(arefund) if way == "tasks" else arefund)(**args)

    async def gathered(state):
        await asyncio.gather(*(ahandle(call["args"]) for call in state["messages"][-1].tool_calls))

    def route(state):
        calls = state["messages"][-1].tool_calls
        return [Send("tools", [c]) for c in calls] if style == "send" else ["tools"] * bool(calls)

    node = gathered if is_async and style != "loop" else by_hand
    retry = RetryPolicy(initial_interval=0, jitter=False) if style == "send" else None
    builder = StateGraph(MessagesState).add_edge(START, "model")
    builder.add_node("model", lambda state: {"messages": [reply(state["messages"])]})
    node = ToolNode([tool]) if style in ("send", "tool node") else node
    builder.add_node("tools", node, retry_policy=retry)
    return builder.add_conditional_edges("model", route).compile(saver)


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


async def trial(seed, url=None):
    """The agent's style, and one of right, refused and wrong."""
    rng, ran, approved = random.Random(seed), [], set()
    style, is_async, depth = rng.choice(STYLES), rng.random() < 0.5, rng.choice([0, 0, 1, 2])
    orders = [(f"A{n}", rng.randint(2, 9000)) for n in range(rng.randint(1, 3))]
    verdicts = {order: rng.choice(["approve", "reject", "edit"]) for order, _amount in orders}
    outages = [o for o, _a in orders if style in (*GATED, "send") and rng.random() < 0.3]
    kind = rng.choice(["memory", "sqlite", "postgres" if url else "memory"])
    can_edit = not depth and style != "mixed"  # a subgraph that waits keeps its stored input
    config, is_refused = {"configurable": {"thread_id": uuid.uuid4().hex}}, False

    def answer_to(request):
        if "action_requests" in request:
            return {"decisions": [answer_to(call) for call in request["action_requests"]]}
        order, amount = request["args"]["order"], request["args"]["amount"]
        is_edit = style in GATED and verdicts[order] == "edit"
        if verdicts[order] != "reject":
            approved.add((order, 1 if is_edit else amount))
        edited = {"edited_action": {"name": "refund", "args": {"order": order, "amount": 1}}}
        decision = {"type": verdicts[order]} | (edited if is_edit else {})
        return decision if style in GATED else verdicts[order] != "reject"

    async with AsyncExitStack() as stack:
        saver = await _saver(stack, kind, is_async, url)
        stack.callback(database_of(saver).close)  # a Chat widget would keep it open for ever
        timing = {"is_async": is_async, "jitter": lambda: random.random() * 0.003}
        graph = agent(style, orders, ran, None if depth else saver, outages=outages, **timing)
        for level in range(depth):
            graph = nested(graph, saver if level == depth - 1 else None)

        async def run(given):
            await graph.ainvoke(given, config) if is_async else graph.invoke(given, config)

        await run(ASK)
        approvals = Approvals(graph)
        for attempt in range(MOST_TRIES):
            state = approvals.state(config)
            if not state.tasks:
                break
            try:
                if not (waiting := approvals.waiting(config)):
                    await approvals.afinish(config)
                    continue
                asked = rng.choice(waiting)
                decision = (config, asked.id, answer_to(asked.value))
                if attempt == 0 and can_edit and rng.random() < 0.2:  # after the reviewer looked
                    await run(
                        Command(update={"messages": [calls_for((o, 9999) for o, _ in orders)]})
                    )
                    with suppress(NotWaiting, AmbiguousPause):
                        approvals.decide(*decision, reviewer="day shift")
                        return style, "wrong"
                elif style in SOUND and rng.random() < 0.15:
                    turn = in_thread(lambda: Chat(graph, config).send("Any news?"))
                    await asyncio.gather(approvals.adecide(*decision, reviewer="day shift"), turn)
                else:
                    approvals.decide(*decision, reviewer="day shift")
            except AmbiguousPause:
                is_refused = True
                if all(
                    approvals.ambiguity(config, i.id) for i in approvals.waiting(config) or [asked]
                ):
                    break
        state = approvals.state(config)
    paid = sorted(order for order, _amount in ran)
    due = [order for order, verdict in verdicts.items() if verdict != "reject"]
    is_safe = set(ran) <= approved and len(set(paid)) == len(paid)
    if is_refused:
        return style, "refused" if is_safe and style not in SOUND else "wrong"
    results = [message.text for message in state.values["messages"] if message.type == "tool"]
    is_kept = style not in SOUND or sum(text.endswith("done") for text in results) >= len(paid)
    return style, "right" if is_safe and is_kept and paid == due and not state.tasks else "wrong"
