"""A node that one interrupt has ended may still have work running. It must not pay twice."""

import asyncio
from contextlib import nullcontext, suppress

import pytest
from langchain_core.callbacks import AsyncCallbackHandler
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import task
from langgraph.graph import START
from langgraph.types import interrupt

from helpers import Approvals
from helpers.approvals import AmbiguousPause
from tests.graphs import chain, thread

T = thread()


@task
async def gate(order):
    return interrupt(order)


async def turns(count):
    """Delays by turns of the event loop, which are the same on any machine."""
    for _turn in range(count):
        await asyncio.sleep(0)


async def started(builder):
    graph = builder.compile(InMemorySaver())
    await graph.ainvoke({"count": 0}, T)
    return Approvals(graph)


async def approve(approvals, order):
    (asked,) = [asked for asked in approvals.waiting(T) if asked.value == order]
    await approvals.adecide(T, asked.id, True, reviewer="day")


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_payment_that_starts_as_its_caller_ends_runs_once(is_nested):
    async def payments(delay):
        paid = []

        @task
        async def pay(order):
            paid.append(order)
            await turns(50)

        async def refund(order):
            await gate(order)
            await turns(delay)
            await pay(order)

        async def both(state):
            await asyncio.gather(refund("A"), refund("B"))

        async def outer(state):
            await task(both)(state)

        approvals = await started(chain(outer if is_nested else both))
        for order in "AB":
            await approve(approvals, order)
        return paid

    found = {delay: asyncio.run(payments(delay)) for delay in range(40)}
    assert {delay: paid for delay, paid in found.items() if paid != ["A", "B"]} == {}


@pytest.mark.parametrize("fails", [False, True])
def test_a_decision_returns_only_when_the_approved_subgraph_has_ended(fails):
    async def pay(state):
        interrupt("A")
        is_paying.set()
        await asyncio.sleep(0.3)
        paid.append("A")

    async def second():
        await is_paying.wait()
        if fails:
            raise ConnectionError
        await gate("B")

    async def both(state):
        await asyncio.gather(inner.ainvoke(state), second())

    async def run():
        approvals = await started(chain(both))
        with pytest.raises(ConnectionError) if fails else nullcontext():
            await approve(approvals, "A")
        assert paid == ["A"]

    paid, is_paying, inner = [], asyncio.Event(), chain(pay).compile()
    asyncio.run(run())


@pytest.mark.parametrize("place", ["node", "tool", "subgraph"])
def test_an_answer_that_was_withdrawn_is_not_delivered_late(place):
    def pay(state):
        paid.append(interrupt("A"))

    async def late(state):
        await may_ask.wait()
        await chain(pay).compile().ainvoke(state) if place == "subgraph" else pay(state)

    async def both(state):
        run_late = tool(late, description="Pay.").ainvoke if place == "tool" else late
        await asyncio.gather(run_late({"state": state}), *([] if may_ask.is_set() else [gate("B")]))

    async def run():
        may_ask.set()
        approvals = await started(chain(both))
        may_ask.clear()
        with pytest.raises(AmbiguousPause, match="did not ask the same question"):
            await approve(approvals, "A")
        may_ask.set()
        await asyncio.sleep(0.2)
        assert (paid, approvals.decisions(T)) == ([], {})

    paid, may_ask = [], asyncio.Event()
    asyncio.run(run())


def test_a_changed_order_lets_approved_work_end_and_refuses_every_later_resume():
    async def look_up(state):
        await may_look_up.wait()
        for order in orders:
            await task(asyncio.sleep)(0, order)
        interrupt("C")

    def paying(order):
        async def pay(state):
            interrupt(order)
            may_look_up.set()
            await asyncio.sleep(0.3)
            paid.append(order)

        return pay

    async def run():
        builder = chain(look_up)
        for order in "AB":
            builder.add_node(order, paying(order)).add_edge(START, order)
        may_look_up.set()
        approvals = await started(builder)
        await approve(approvals, "A")  # from here on, the order of the calls is known
        orders.reverse()
        may_look_up.clear()
        with pytest.raises(AmbiguousPause, match="another order"):
            await approve(approvals, "B")
        assert paid == ["A", "B"]
        orders.reverse()
        with pytest.raises(AmbiguousPause, match="another order"):
            await approve(approvals, "C")
        assert len(approvals.history(T)) == 2

    paid, may_look_up, orders = [], asyncio.Event(), ["X", "Y"]
    asyncio.run(run())


def test_finish_does_not_repeat_what_ran_before_a_changed_order():
    async def look_up(orders):
        for order in orders:
            await task(asyncio.sleep)(0, order)

    async def refund(state):
        if not is_second_try:
            await look_up("XY")
        interrupt("A")
        if is_second_try:
            paid.append("A")
            await look_up("YX")
        raise ConnectionError

    async def run():
        nonlocal is_second_try
        approvals = await started(chain(refund))
        with pytest.raises(ConnectionError):
            await approve(approvals, "A")
        is_second_try = True
        for _try in range(2):
            with pytest.raises(AmbiguousPause, match="another order"):
                await approvals.afinish(T)

    paid, is_second_try = [], False
    asyncio.run(run())
    assert paid == ["A"]


def test_a_decision_does_not_wait_for_a_graph_that_runs_in_the_background():
    async def serve(state):
        await asyncio.Event().wait()

    async def start_worker(state):
        interrupt("A")
        workers.append(asyncio.create_task(chain(serve).compile().ainvoke(state)))
        await asyncio.sleep(0.1)

    async def run():
        await approve(await started(chain(start_worker)), "A")
        assert not workers[0].done()

    workers = []
    asyncio.run(run())


def test_a_decision_does_not_wait_for_a_run_that_was_cancelled_as_it_started():
    class Stalls(AsyncCallbackHandler):
        async def on_chain_start(self, *args, name, **details):
            if name == "look_up":
                await asyncio.Event().wait()

    async def give_up(state):
        interrupt("A")
        inner = chain(("look_up", lambda state: {})).compile()
        with suppress(TimeoutError):
            await asyncio.wait_for(inner.ainvoke(state), 0.1)
        return {"log": ["gave up"]}

    async def run():
        approvals = await started(chain(give_up))
        config = T | {"callbacks": [Stalls()]}
        return await approvals.adecide(config, approvals.waiting(T)[0].id, True, reviewer="day")

    assert asyncio.run(run())["log"] == ["gave up"]


def test_work_that_a_finished_task_started_may_still_call_a_task():
    async def pay_later():
        await has_returned.wait()
        await task(asyncio.sleep)(0)
        return {"log": ["paid"]}

    @task
    async def ask():
        interrupt("A")
        payments.append(asyncio.create_task(pay_later()))

    async def refund(state):
        await ask()
        has_returned.set()
        return await payments[0]

    async def run():
        await approve(approvals := await started(chain(refund)), "A")
        assert approvals.state(T).values["log"] == ["paid"]

    payments, has_returned = [], asyncio.Event()
    asyncio.run(run())


def test_a_task_that_has_started_gets_its_answer_even_after_its_node_has_ended():
    @task
    async def ask(order):
        await turns(100 * (order == slow[-1]))
        return interrupt(order)

    async def both(state):
        return {"log": await asyncio.gather(ask("A"), ask("B"))}

    async def run():
        approvals = await started(chain(both))
        slow.append("B")
        for order in "BA":
            (asked,) = [asked for asked in approvals.waiting(T) if asked.value == order]
            result = await approvals.adecide(T, asked.id, order, reviewer="day")
        return result["log"]

    slow = ["A"]
    assert asyncio.run(run()) == ["A", "B"]
