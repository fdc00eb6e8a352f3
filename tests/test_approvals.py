import sqlite3
from enum import Enum
from typing import Literal

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.func import entrypoint
from langgraph.graph import START
from langgraph.types import interrupt
from pydantic import BaseModel, Field, field_validator

from helpers import AlreadyDecided, ApprovalCard, Approvals, Decision, InvalidAnswer, NotWaiting
from helpers.approvals.database import connect, is_url
from tests.graphs import chain, thread


class Speed(Enum):
    SLOW = "slow"
    FAST = "fast"


class Form(BaseModel):
    approved: bool
    speed: Speed
    notify: bool = False
    amount: float = Field(gt=0)
    note: str | None = None

    @field_validator("amount")
    @classmethod
    def not_thirteen(cls, amount):
        assert amount != 13, "unlucky"
        return amount


def gate(name, schema=None):
    def node(state):
        answer = interrupt({"who": name}, response_schema=schema)
        return {"log": [answer.model_dump(mode="json") if schema is Form else answer]}

    return name, node


def paused(builder, saver=None):
    graph = builder.compile(saver or InMemorySaver())
    graph.invoke({"count": 0}, thread())
    return graph


def log(graph):
    return graph.get_state(thread()).values["log"]


def test_each_refusal_has_its_own_message_and_changes_nothing():
    graph = paused(chain(gate("lead", bool)))
    approvals = Approvals(graph)
    (old,) = approvals.waiting(thread())
    graph.invoke({"count": 9000}, thread())
    (new,) = approvals.waiting(thread())
    before = list(graph.checkpointer.list(None))
    for error, words, config, pause, answer in [
        (NotWaiting, "out of date", thread(), old, True),
        (NotWaiting, "no thread 'typo'", thread("typo"), new, True),
        (InvalidAnswer, "boolean", thread(), new, "yes"),
        (InvalidAnswer, "empty", thread(), new, None),
    ]:
        with pytest.raises(error, match=words):
            approvals.decide(config, pause.id, answer, reviewer="day")
    assert list(graph.checkpointer.list(None)) == before
    approvals.decide(thread(), new.id, False, reviewer="day")
    with pytest.raises(NotWaiting, match="finished"):
        approvals.decide(thread(), old.id, True, reviewer="day")
    assert log(graph) == [False]


def test_a_double_click_does_not_answer_a_nodes_second_pause():
    graph = paused(chain(("both", lambda state: {"log": [interrupt("a"), interrupt("b")]})))
    approvals = Approvals(graph)
    (first,) = approvals.waiting(thread())
    approvals.decide(thread(), first.id, "one", reviewer="day")
    with pytest.raises(AlreadyDecided):
        approvals.decide(thread(), first.id, "one", reviewer="day")
    (second,) = approvals.waiting(thread())
    approvals.decide(thread(), second.id, "two", reviewer="day")
    assert log(graph) == ["one", "two"]


def test_claims_last_as_long_as_the_checkpoints(db):
    savers = [connect(db).checkpointer for _ in range(2)]
    first, second = (chain(gate("lead")).compile(saver) for saver in savers)
    (pause,) = first.invoke({"count": 0}, thread())["__interrupt__"]
    Approvals(first).decide(thread(), pause.id, False, reviewer="day")
    with pytest.raises(AlreadyDecided, match="day rejected"):
        Approvals(second).decide(thread(), pause.id, True, reviewer="night")


def test_a_card_decides_once_and_a_second_card_learns_who_did():
    graph = paused(
        chain(gate("lead")), SqliteSaver(sqlite3.connect(":memory:", check_same_thread=False))
    )
    (mine,), (theirs,) = (
        ApprovalCard(graph, thread(), reviewer=n).questions.values() for n in "AB"
    )
    mine.buttons[0].click()
    mine.buttons[1].click()
    theirs.buttons[1].click()
    assert log(graph) == [True]
    assert all(button.disabled for button in mine.buttons + theirs.buttons)
    assert "A approved" in theirs.message.value


def test_a_card_follows_parallel_and_successive_pauses():
    builder = chain(gate("a"), gate("c")).add_node(*gate("b")).add_edge(START, "b")
    graph = paused(builder)
    card = ApprovalCard(graph, thread())
    for position, shown in enumerate([2, 2, 3]):
        assert len(card.questions) == shown
        list(card.questions.values())[position].buttons[position % 2].click()
    assert log(graph) == [True, False, True]
    assert "finished" in card.status.value


def test_a_form_follows_the_schema_and_stays_open_after_a_bad_answer():
    graph = paused(chain(gate("lead", Form)))
    (question,) = ApprovalCard(graph, thread()).questions.values()
    fields = question.form.fields
    assert list(fields) == ["speed", "notify", "amount", "note"]
    fields["speed"].value = "fast"
    for typed, complaint in [
        ("", "Fill in: Amount"),
        ("1,5", "number"),
        ("0", "bigger than"),
        ("13", "unlucky"),
    ]:
        fields["amount"].value = typed
        question.buttons[0].click()
        assert complaint in question.message.value
    fields["amount"].value, fields["note"].value = " 12.5 ", "42"
    question.buttons[0].click()
    assert log(graph) == [
        {"approved": True, "speed": "fast", "notify": False, "amount": 12.5, "note": "42"}
    ]


@pytest.mark.parametrize(
    ("schema", "typed", "answer"), [(int, "0", 0), (str, "hi", "hi"), (Literal["a", "b"], "b", "b")]
)
def test_a_single_value_has_one_field(schema, typed, answer):
    graph = paused(chain(gate("lead", schema)))
    (question,) = ApprovalCard(graph, thread()).questions.values()
    question.form.fields[""].value = typed
    question.buttons[0].click()
    assert log(graph) == [answer]


def test_an_error_is_shown_and_the_run_can_be_finished_with_the_same_verdict():
    failures = [OSError("gateway <down>")]

    def pay(state):
        answer = interrupt("<img src=x>")
        if failures:
            raise failures.pop()
        return {"log": [answer]}

    graph = paused(chain(pay))
    card = ApprovalCard(graph, thread())
    (question,) = card.questions.values()
    question.buttons[0].click()
    assert "gateway &lt;down&gt;" in card.status.value
    assert "<img" not in question.request.value
    reopened = ApprovalCard(graph, thread())
    assert "approved this" in reopened.still()
    reopened.finish_button.click()
    assert log(graph) == [True]


def test_the_card_refuses_a_typed_yes_and_shows_what_the_node_printed():
    graph = paused(chain(("pay", lambda state: print("paid:", interrupt("Pay?")))))
    card = ApprovalCard(graph, thread())
    (question,) = card.questions.values()
    question.form.fields[""].value = "Yes"
    question.buttons[2].click()
    assert "Nothing was sent" in question.message.value
    question.buttons[0].click()
    assert "paid: True" in card.status.value


def test_nothing_waits_on_a_new_thread():
    assert Approvals(paused(chain(gate("a")))).waiting(thread("new")) == []


@pytest.mark.parametrize("text", ["host=h password=p", " dbname = shop", "a=b user=u"])
def test_postgresqls_key_value_form_is_no_file_name(text):
    assert is_url(text) and not is_url("reports/year=2027/ghost=1.sqlite")


def test_a_thread_id_may_be_a_number():
    graph = chain(gate("a")).compile(InMemorySaver())
    graph.invoke({"count": 0}, thread(7))
    assert len(ApprovalCard(graph, thread(7)).questions) == 1


def test_a_card_explains_why_it_has_nothing_to_show():
    assert "no checkpointer" in ApprovalCard(chain(gate("a")).compile(), thread()).status.value
    assert "no thread" in ApprovalCard(paused(chain(gate("a"))), thread("typo")).status.value


def test_verdicts_on_tool_calls_read_as_the_buttons_that_gave_them():
    edit = {"type": "edit", "edited_action": {"name": "refund", "args": {"amount": 5}}}
    decision = Decision(
        "id", {"decisions": [edit, {"type": "reject"}]}, "day", "2027-01-01T09:00:00"
    )
    assert "day answered Run as edited: refund(amount=5); Reject at" in str(decision)


def test_a_card_that_cannot_open_its_database_keeps_the_reason_and_tries_again(tmp_path):
    graph = entrypoint(InMemorySaver())(lambda amount: interrupt("Pay?"))
    config, path = {"configurable": {"thread_id": "T-1"}}, tmp_path / "decisions"
    graph.invoke(120, config)
    path.mkdir()
    card = ApprovalCard(graph, config, db=path)
    card.refresh()
    assert "Cannot open" in card.status.value
    path.rmdir()
    card.refresh()
    assert "Approval needed" in card.still()
