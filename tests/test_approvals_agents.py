"""What the reviewer saw is what is recorded, and what runs."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_model_call, wrap_tool_call
from langchain_core.runnables import RunnableLambda, RunnableParallel
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.types import CachePolicy, Command, Send, interrupt
from pydantic import BaseModel, Field

from helpers import ApprovalCard, Approvals, InvalidAnswer, NotWaiting, scripted_model
from helpers.approvals import AmbiguousPause, ApprovalError
from helpers.approvals.database import connect
from helpers.approvals.records import upgrades
from helpers.graphs.running import call, is_async
from tests.graphs import State, chain, thread
from tests.random_agents import ASK, agent, nested, trial

T = thread()
TWO = [("A1", 5), ("B2", 9000)]


def started(graph, given=None):
    call(graph, "invoke", given or {"count": 0}, T)
    return graph


def decide(graph, answer, **options):
    approvals = Approvals(graph)
    return approvals.decide(T, approvals.waiting(T)[0].id, answer, reviewer="day", **options)


def press(question, label, nth=0):
    [button for button in question.buttons if button.description == label][nth].click()


def ask(state):
    return {"log": [interrupt("Pay?")]}


def colour(state):
    return {"log": [interrupt("Which colour?").strip()]}


def pay(state):
    return {"log": ["paid"]}


def test_exactly_the_approved_calls_run_once_each_or_the_decision_is_refused(db):
    url, seeds = (db, range(20, 32)) if "://" in db else (None, range(20))
    assert {asyncio.run(trial(seed, url)) for seed in seeds} <= {"right", "refused"}


def threads(state):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda context: context.run(ask, state), [copy_context(), copy_context()]))


async def gathered(state):
    await asyncio.gather(*(asyncio.to_thread(ask, state) for _ in "ab"))


def with_a_shared_history():
    builder = StateGraph(State).add_node("inner", chain(ask).compile(checkpointer=True))
    builder.add_conditional_edges(START, lambda s: [Send("inner", {"count": n}) for n in (1, 2)])
    return builder.compile(InMemorySaver())


def behind_a_tool():
    inner = agent("tool node", TWO, [])

    def delegate() -> str:
        """Hand over."""
        return str(inner.invoke(ASK))

    return create_agent(
        scripted_model([("delegate", {})]), [delegate], checkpointer=InMemorySaver()
    )


SIDE_BY_SIDE = RunnableParallel(a=RunnableLambda(ask), b=RunnableLambda(ask))
AMBIGUOUS = {
    "tool node": lambda: agent("tool node", TWO, [], InMemorySaver()),
    "in a subgraph": lambda: nested(agent("tool node", TWO, []), InMemorySaver()),
    "behind a tool": behind_a_tool,
    "loop": lambda: agent("loop", TWO, [], InMemorySaver()),
    "threads": lambda: chain(threads).compile(InMemorySaver()),
    "gather": lambda: chain(gathered).compile(InMemorySaver()),
    "parallel": lambda: chain(("both", SIDE_BY_SIDE)).compile(InMemorySaver()),
    "cached": lambda: chain(ask, cache_policy=CachePolicy()).compile(
        InMemorySaver(), cache=InMemoryCache()
    ),
    "one history": with_a_shared_history,
}


@pytest.mark.parametrize("shape", AMBIGUOUS)
def test_an_ambiguous_pause_is_refused_with_its_cure(shape):
    graph = started(AMBIGUOUS[shape](), ASK | {"count": 0})
    before = list(graph.checkpointer.list(None))
    with pytest.raises(AmbiguousPause, match="Send|cache_policy|checkpointer=True"):
        decide(graph, True)
    card = ApprovalCard(graph, T)
    assert all(b.disabled for question in card.questions.values() for b in question.buttons)
    assert "cannot be decided" in card.still()
    assert (list(graph.checkpointer.list(None)), Approvals(graph).history(T)) == (before, [])


def test_parallel_tasks_of_the_functional_api_each_get_their_own_answer():
    @task
    async def gate(name):
        return interrupt(name)

    @entrypoint(InMemorySaver())
    async def both(given):
        return await asyncio.gather(gate("a"), gate("b"))

    approvals = Approvals(started(both))
    while waiting := approvals.waiting(T):
        pause = waiting[0]
        result = approvals.decide(T, pause.id, pause.value.upper(), reviewer="day")
    assert result == ["A", "B"]


@pytest.mark.parametrize("mode", ["batched", "per_call"])
def test_the_card_edits_one_call_and_rejects_another_with_a_reason(mode):
    graph = started(agent(mode, TWO, ran := [], InMemorySaver()), ASK)
    card = ApprovalCard(graph, T, reviewer="day")
    (first, small), (second, large) = [(q, c) for q in card.questions.values() for c in q.calls]
    press(first, "Edit")
    press(first, "Approve")  # hidden by now: it would run what the fields do not show
    small.form.fields["amount"].value = "4"
    press(first, "Run as edited")
    large.reason.value = "too much"
    press(second, "Reject", -1)
    assert ran == [("A1", 4)]
    assert any("too much" in m.text for m in graph.get_state(T).values["messages"])
    assert "Approval needed" not in card.still()


def test_a_batch_takes_only_the_allowed_verdicts_and_only_from_one_reviewer():
    allowed = {"allowed_decisions": ["approve", "reject"]}
    graph = started(agent("batched", TWO, ran := [], InMemorySaver(), allowed=allowed), ASK)
    yes = {"type": "approve"}
    for bad in (
        True,
        {"decisions": [yes]},
        {"decisions": [yes, {"type": "respond", "message": ""}]},
    ):
        with pytest.raises(InvalidAnswer):
            decide(graph, bad)
    (question,) = ApprovalCard(graph, T, reviewer="day").questions.values()
    assert {b.description for b in question.buttons if not b.disabled} == {"Approve", "Reject"}
    press(question, "Approve", 0)
    question.name.value = "night"
    press(question, "Approve", 1)
    assert ran == []
    press(question, "Reject", 0)
    assert ran == [("B2", 9000)]


@pytest.mark.parametrize("depth", [0, 2])
def test_an_answer_that_its_node_fails_on_is_withdrawn_and_both_are_kept(db, depth):
    builder = chain(colour)
    for _ in range(depth):
        builder = chain(("inner", builder.compile()))
    graph = started(builder.compile(connect(db).checkpointer))
    card = ApprovalCard(graph, T, reviewer="day")
    (question,) = card.questions.values()
    press(question, "Approve")
    card.withdraw_button.click()
    question.form.fields[""].value = "no, not that"
    press(question, "Send")
    assert "Press Reject" in question.message.value
    question.form.fields[""].value = "green"
    press(question, "Send")
    assert graph.get_state(T).values["log"] == ["green"]
    history = Approvals(graph).history(T)
    assert [(d.answer, d.withdrawn_by) for d in history] == [(True, "day"), ("green", None)]
    assert "Error" not in card.still()


def test_an_answer_that_its_node_took_cannot_be_withdrawn():
    inner = chain(ask, ("broken", lambda state: 1 / 0)).compile()
    approvals = Approvals(started(chain(("inner", inner)).compile(InMemorySaver())))
    (pause,) = approvals.waiting(T)
    with pytest.raises(ZeroDivisionError):
        approvals.decide(T, pause.id, True, reviewer="day")
    with pytest.raises(NotWaiting, match="withdrawn"):
        approvals.withdraw(T, pause.id, reviewer="day")


def test_an_answer_left_stuck_by_a_plain_resume_does_not_replace_the_decision():
    graph = started(chain(colour).compile(InMemorySaver()))
    with pytest.raises(AttributeError):
        graph.invoke(Command(resume=True), T)
    assert decide(graph, "green")["log"] == ["green"]


def test_finishing_does_not_give_a_nodes_first_answer_to_its_second_question():
    failures = [OSError()]

    def twice(state):
        first = interrupt("a")
        if failures:
            raise failures.pop()
        return {"log": [first, interrupt("b")]}

    graph = started(chain(twice).compile(InMemorySaver()))
    with pytest.raises(OSError):
        decide(graph, "one")
    assert [pause.value for pause in Approvals(graph).finish(T).interrupts] == ["b"]
    assert decide(graph, "two")["log"] == ["one", "two"]


def routed(saver, route):
    return started(chain(ask).add_node(pay).add_conditional_edges("ask", route).compile(saver))


def test_the_approved_step_runs_after_its_router_failed_once(db):
    routes = iter([None, "pay"])
    graph = routed(connect(db).checkpointer, lambda state: next(routes).lower())
    with pytest.raises(AttributeError):
        decide(graph, True)
    assert Approvals(graph).finish(T).values["log"] == [True, "paid"]


def test_a_route_lost_in_a_plain_resume_is_not_called_finished():
    graph = routed(InMemorySaver(), lambda state: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        graph.invoke(Command(resume=True), T)
    with pytest.raises(ApprovalError, match="router after ask"):
        Approvals(graph).finish(T)


@pytest.mark.parametrize("stop", [{"interrupt_before": ["pay"]}, {"interrupt_after": ["draft"]}])
@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize("approved", [True, False])
def test_a_breakpoint_is_a_question(stop, is_nested, approved):
    builder, saver = chain(("draft", lambda state: {"text": "lamp"}), pay), InMemorySaver()
    graph = (
        chain(("inner", builder.compile(**stop))).compile(saver)
        if is_nested
        else builder.compile(saver, **stop)
    )
    approvals = Approvals(started(graph))
    assert approvals.finish(T).next  # it does not pass the breakpoint
    card = ApprovalCard(graph, T)
    (question,) = card.questions.values()
    assert question.pause.value["next"] == ["pay"]
    press(question, "Approve" if approved else "Reject")
    state = approvals.finish(T)
    assert (state.next, state.values["log"]) == ((), ["paid"] * approved)
    assert [decision.answer for decision in approvals.history(T)] == [approved]


def test_an_answer_does_not_pass_a_breakpoint_beside_it():
    builder = chain(ask).add_node("inner", chain(pay).compile(interrupt_before=["pay"]))
    approvals = Approvals(started(builder.add_edge(START, "inner").compile(InMemorySaver())))
    stop, pause = approvals.waiting(T)
    with pytest.raises(AmbiguousPause, match="breakpoint"):
        approvals.decide(T, pause.id, "yes", reviewer="day")
    approvals.decide(T, stop.id, True, reviewer="day")
    assert approvals.decide(T, pause.id, "yes", reviewer="day")["log"] == ["yes", "paid"]


def test_options_work_or_are_refused_before_the_claim():
    graph = started(chain(ask).compile(InMemorySaver()))
    for bad in ({"durability": "never"}, {"version": "v9"}, {"contxt": {}}):
        with pytest.raises(ApprovalError, match="does not take"):
            decide(graph, True, **bad)
    assert decide(graph, True, version="v2", durability="exit").value["log"] == [True]


@pytest.mark.parametrize("wrap", [wrap_model_call, wrap_tool_call])
def test_async_middleware_makes_an_agent_async(wrap):
    async def timed(request, handler):
        return await handler(request)

    def plain(request, handler):
        return handler(request)

    agents = (create_agent(scripted_model([]), middleware=[wrap(f)]) for f in (timed, plain))
    assert [is_async(made) for made in agents] == [True, False]


@pytest.mark.parametrize("is_awaited", [False, True])
def test_adecide_leaves_the_loop_free_and_runs_async_nodes_on_it(is_awaited):
    entered, released, loops = threading.Event(), threading.Event(), []

    def blocks(state):
        entered.set()
        return {"log": [released.wait(30)]}

    async def notes_its_loop(state):
        loops.append(asyncio.get_running_loop())

    async def main():
        approvals = Approvals(graph)
        deciding = asyncio.create_task(
            approvals.adecide(T, approvals.waiting(T)[0].id, "yes", reviewer="day")
        )
        await asyncio.to_thread(entered.wait, 30)
        released.set()
        assert (await deciding)["log"] == ["yes", True]
        assert loops == [asyncio.get_running_loop()] * is_awaited
        assert not (await approvals.afinish(T)).next

    graph = started(chain(ask, blocks, *[notes_its_loop] * is_awaited).compile(InMemorySaver()))
    asyncio.run(main())


class Signed(BaseModel):
    approved: bool
    reviewer: Annotated[str, Field(pattern=r"^[\p{L} ]+$")]
    days: Annotated[int, Field(title="기간")] = 5


def test_a_form_is_signed_and_complains_in_korean(monkeypatch):
    def gate(state):
        return {"log": [interrupt("?", response_schema=Signed).model_dump()]}

    monkeypatch.setenv("COURSE_LANGUAGE", "ko")
    graph = started(chain(gate).compile(InMemorySaver()))
    (question,) = ApprovalCard(graph, T, reviewer="주간 근무").questions.values()
    for typed, complaint in [("1.5", "기간 값은 정수여야"), ("", "기간"), ("３０", "")]:
        question.form.fields["days"].value = typed
        question.buttons[0].click()
        assert complaint in question.message.value
    assert graph.get_state(T).values["log"] == [
        {"approved": True, "reviewer": "주간 근무", "days": 30}
    ]


def test_decisions_in_format_1_are_kept_and_can_be_withdrawn(db):
    old = connect(db)
    old.prepare("approvals", upgrades(old)[:1])
    graph = started(chain(colour).compile(old.checkpointer))
    key = graph.get_state(T).interrupts[0].id
    rows = [("t", key, "true", "day", "2026-02-01"), ("t", "earlier", '"x"', "밤", "2026-01-01")]
    with old.transaction() as sql:
        for row in rows:
            sql("INSERT INTO course_decisions VALUES (?, ?, ?, ?, ?)", *row)
    with pytest.raises(AttributeError):
        graph.invoke(Command(resume={key: True}), T)
    approvals = Approvals(graph, db)
    approvals.withdraw(T, key, reviewer="night")
    assert approvals.decide(T, key, "red", reviewer="night")["log"] == ["red"]
    kept = [(d.answer, d.reviewer, d.withdrawn_by) for d in approvals.history(T)]
    assert kept == [("x", "밤", None), (True, "day", "night"), ("red", "night", None)]


def test_a_gated_tool_may_use_threads_of_its_own():
    def look_up() -> str:
        """Look two things up."""
        with ThreadPoolExecutor() as pool:
            return "".join(pool.map(str, [1, 2]))

    gate = HumanInTheLoopMiddleware({"look_up": True}, interrupt_mode="per_call")
    model = scripted_model([("look_up", {}), "Done."])
    graph = create_agent(model, [look_up], middleware=[gate], checkpointer=InMemorySaver())
    assert decide(started(graph, ASK), {"type": "approve"})["messages"][-2].text == "12"
