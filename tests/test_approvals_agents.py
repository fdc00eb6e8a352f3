"""What the reviewer saw is what is recorded, and what runs."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import Annotated
from unittest.mock import Mock

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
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
from helpers.graphs.running import call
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


def test_only_what_was_shown_and_approved_runs_and_nothing_twice(db):
    url, seeds = (db, range(200, 230)) if "://" in db else (None, range(200))
    outcomes = {seed: asyncio.run(trial(seed, url)) for seed in seeds}
    assert {seed: style for seed, (style, outcome) in outcomes.items() if outcome == "wrong"} == {}


def gathered_subgraphs():
    inner = chain(ask).compile()

    def both(state):
        inner.batch([{"count": 1}, {"count": 2}])

    return chain(both).compile(InMemorySaver())


def with_a_shared_history():
    builder = StateGraph(State).add_node("inner", chain(ask).compile(checkpointer=True))
    builder.add_conditional_edges(START, lambda s: [Send("inner", {"count": n}) for n in (1, 2)])
    return builder.compile(InMemorySaver())


AMBIGUOUS = {
    "tool node": lambda: agent("tool node", TWO, [], InMemorySaver()),
    "in a subgraph": lambda: nested(agent("tool node", TWO, []), InMemorySaver()),
    "subgraphs in one task": gathered_subgraphs,
    "one history": with_a_shared_history,
}


@pytest.mark.parametrize("shape", AMBIGUOUS)
def test_a_shape_that_is_known_to_be_unsafe_is_refused_before_anything_runs(shape):
    graph = started(AMBIGUOUS[shape](), ASK | {"count": 0})
    before = list(graph.checkpointer.list(None))
    with pytest.raises(AmbiguousPause, match="Send"):
        decide(graph, True)
    card = ApprovalCard(graph, T)
    assert all(b.disabled for question in card.questions.values() for b in question.buttons)
    assert "cannot be decided" in card.still()
    assert (list(graph.checkpointer.list(None)), Approvals(graph).history(T)) == (before, [])


def test_an_approval_is_not_replayed_for_a_second_question_or_a_neighbours_answer():
    def each(state):
        paid.extend(amount for amount in (1, 2) if interrupt(amount))

    paid, builder = [], chain(each).add_node(colour).add_edge(START, "colour")
    approvals = Approvals(started(builder.compile(InMemorySaver())))

    def answer(question, value):
        (asked,) = [asked for asked in approvals.waiting(T) if asked.value == question]
        approvals.decide(T, asked.id, value, reviewer="day")

    answer(1, True)
    answer("Which colour?", "red")
    with pytest.raises(AmbiguousPause, match="Make each node"):
        answer(2, False)
    assert paid == [1]


def test_a_question_that_changes_on_replay_gets_no_answer_and_the_card_shows_the_new_one():
    price, paid = [10], []
    graph = chain(("pay", lambda state: paid.append(interrupt(f"Pay {price[0]}?"))))
    graph = started(graph.compile(InMemorySaver()))
    (plain,), card, price[0] = graph.get_state(T).interrupts, ApprovalCard(graph, T), 900
    press(card.questions[plain.id], "Approve")
    assert paid == [] and "has changed" in card.still() and "Pay 900?" in card.still()
    with pytest.raises(NotWaiting, match="more than one question"):
        Approvals(graph).decide(T, plain.id, True, reviewer="day")
    press(card.questions[plain.id], "Reject")
    assert paid == [False]


def test_after_an_edit_a_decision_must_name_the_new_question():
    approvals = Approvals(graph := started(chain(ask).compile(InMemorySaver())))
    (old,) = approvals.waiting(T)
    graph.invoke(Command(update={"count": 900}), T)
    (new,) = approvals.waiting(T)
    for key, question in [(old.id, None), (str(old.id), None), (str(old.id), old.id.question)]:
        with pytest.raises(NotWaiting, match="nothing was run"):
            approvals.decide(T, key, True, reviewer="day", question=question)
    result = approvals.decide(T, str(new.id), True, reviewer="day", question=new.id.question)
    assert (result["log"], len(approvals.history(T))) == ([True], 1)


@pytest.mark.parametrize("place", ["node", "subgraph", "task"])
def test_an_approval_is_neither_stored_in_a_cache_nor_read_from_one(place):
    cached, cache = {"cache_policy": CachePolicy(key_func=lambda *given: "same")}, InMemoryCache()
    builders = {
        "node": chain(ask, **cached),
        "subgraph": chain(("inner", chain(ask, **cached).compile(cache=InMemoryCache()))),
        "task": chain(("outer", lambda state: task(ask, **cached)(state).result())),
    }
    graph = started(builders[place].compile(InMemorySaver(), cache=cache))
    assert decide(graph, True)["log"] == [True]
    (other,) = graph.invoke({"count": 0}, thread("other"))["__interrupt__"]
    graph.invoke({"count": 0}, thread("plain"))
    graph.invoke(Command(resume=True), thread("plain"))  # this does fill the cache
    result = Approvals(graph).decide(thread("other"), other.id, False, reviewer="day")
    assert result["log"] == [False]


def test_tasks_in_a_fixed_order_may_each_be_approved():
    paid, gate = [], task(lambda amount: interrupt("Pay?"), name="gate")

    @entrypoint(InMemorySaver())
    def refunds(given):
        for amount in (5, 5, 7):
            if gate(amount).result():
                task(lambda amount: paid.append(amount), name="pay")(amount).result()

    started(refunds)
    for answer in (True, True, False):
        decide(refunds, answer)
    assert paid == [5, 5]


def test_finish_stops_at_each_breakpoint_that_the_compiled_graph_does_not_show():
    def hidden(state):
        return chain(pay, ("again", pay)).compile(interrupt_before=["pay", "again"]).invoke(state)

    graph = chain(hidden).compile(InMemorySaver())
    graph.invoke({"count": 0}, T, interrupt_before=["hidden"])
    for _stop in range(3):
        assert Approvals(graph).finish(T).values["log"] == []
        result = decide(graph, True)
    assert result["log"] == ["paid", "paid"]


def test_finish_continues_a_decided_run_that_was_killed():
    def killed(state):
        if kills:
            raise kills.pop()

    kills, graph = [KeyboardInterrupt()], chain(ask, killed, pay).compile(InMemorySaver())
    with pytest.raises(KeyboardInterrupt):
        decide(started(graph), True)
    assert Approvals(graph).finish(T).values["log"] == [True, "paid"]


def test_reading_a_failed_thread_does_not_load_its_earlier_turns(monkeypatch):
    def loads(turns):
        graph = chain(("inner", chain(colour).compile())).compile(saver := InMemorySaver())
        for _turn in range(turns):
            decide(started(graph), "red")
        with pytest.raises(AttributeError):
            decide(started(graph), True)
        monkeypatch.setattr(saver, "_load_blobs", counted := Mock(wraps=saver._load_blobs))
        assert Approvals(graph).failed(T)
        return counted.call_count

    assert loads(10) == loads(1)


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
    assert [call.result.status for call in (small, large)] == ["success", "error"]
    assert card.still().count("<b>Result</b>") == 2


def test_a_reason_is_kept_whenever_it_is_typed():
    graph = started(agent("batched", TWO, [], InMemorySaver()), ASK)
    (question,) = ApprovalCard(graph, T).questions.values()
    small, large = question.calls
    press(question, "Reject")
    small.reason.value, large.reason.value, large.form.fields["amount"].value = "late", "half", "9"
    press(question, "Edit", 1)
    press(question, "Run as edited", 1)
    (decision,) = Approvals(graph).history(T)
    assert [verdict["message"] for verdict in decision.answer["decisions"]] == ["late", "half"]
    assert "refund(order='A1', amount=5): Reject" in decision.describe(question.asked)


@pytest.mark.parametrize(
    ("was", "typed", "sent"),
    [(None, "0123", "0123"), (None, "[1]", [1]), ("a", "  b\n", "  b\n"), (1, " 2 ", 2)],
)
def test_an_agent_inbox_request_is_edited_as_typed(was, typed, sent):
    args = {"text": was, "untouched": "a\r\nb", "empty": None}
    request = {"action_request": {"action": "save", "args": args}, "config": {"allow_edit": True}}
    graph = chain(("save", lambda state: {"log": interrupt([request])})).compile(InMemorySaver())
    with pytest.raises(InvalidAnswer):
        decide(started(graph), True)
    (question,) = ApprovalCard(graph, T).questions.values()
    press(question, "Edit")
    press(question, "Run as edited")
    assert "Nothing was changed" in question.message.value
    question.calls[0].form.fields["text"].value = typed
    press(question, "Run as edited")
    edited = {"action": "save", "args": args | {"text": sent}}
    assert graph.get_state(T).values["log"] == [{"type": "edit", "args": edited}]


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
    assert "Approve or Reject" in question.message.value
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
    assert question.asked.value["next"] == ["pay"]
    press(question, "Approve" if approved else "Reject")
    state = approvals.finish(T)
    assert (state.next, state.values["log"]) == ((), ["paid"] * approved)
    assert [decision.answer for decision in approvals.history(T)] == [approved]


def test_an_answer_does_not_pass_a_parallel_breakpoint():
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


@pytest.mark.parametrize("was_delivered", [False, True])
def test_an_unfinished_decision_in_format_2_is_finished(db, was_delivered):
    old = connect(db)
    old.prepare("approvals", upgrades(old)[:2])
    graph = started(chain(ask, pay).compile(old.checkpointer))
    row = ("t", graph.get_state(T).interrupts[0].id, "true", "day", "2026-02-01")
    with old.transaction() as sql:
        columns = "thread_id, interrupt_id, answer, reviewer, at"
        sql(f"INSERT INTO course_decisions ({columns}) VALUES (?, ?, ?, ?, ?)", *row)
    if was_delivered:  # and then killed, which leaves the same checkpoint
        graph.invoke(Command(resume=True), T, interrupt_before=["pay"])
    assert Approvals(graph, db).finish(T).values["log"] == [True, "paid"]


def test_a_gated_tool_may_use_threads_of_its_own():
    def look_up() -> str:
        """Look two things up."""
        with ThreadPoolExecutor() as pool:
            return "".join(pool.map(str, [1, 2]))

    gate = HumanInTheLoopMiddleware({"look_up": True}, interrupt_mode="per_call")
    model = scripted_model([("look_up", {}), "Done."])
    graph = create_agent(model, [look_up], middleware=[gate], checkpointer=InMemorySaver())
    assert decide(started(graph, ASK), {"type": "approve"})["messages"][-2].text == "12"


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("second_order", [(10, 900), (900, 10)])
def test_a_subgraph_run_never_gets_the_result_of_another(is_async, second_order):
    small_is_approved = chain(("ask", lambda s: {"log": [s["count"] < 50 or interrupt("Pay?")]}))
    inner, orders, paid = small_is_approved.compile(), [second_order, (10, 900)], set()

    def refund(state):  # the order of the calls stands for that of threads or coroutines
        for amount in orders.pop():
            paid.update([amount] * inner.invoke({"count": amount})["log"][0])

    async def arefund(state):
        for amount in orders.pop():
            paid.update([amount] * (await inner.ainvoke({"count": amount}))["log"][0])

    graph = started(chain(("refund", arefund if is_async else refund)).compile(InMemorySaver()))
    with pytest.raises(AmbiguousPause) if second_order[0] == 900 else nullcontext():
        decide(graph, False)
    assert paid == {10}
