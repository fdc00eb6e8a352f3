import functools
import json
import operator
from typing import Annotated, TypedDict

import pytest
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import CachePolicy, Command
from pydantic import BaseModel

from helpers import review
from tests.graphs import found, thread, whole

PARTS = ("user", "question")


class Asked(TypedDict, total=False):
    user: str
    question: str
    key: str
    page: str
    answer: str


def cached(node, key, *earlier, schema=Asked):
    builder, previous = StateGraph(schema), START
    for number, step in enumerate(earlier):
        builder.add_node(f"step{number}", step).add_edge(previous, previous := f"step{number}")
    builder.add_node("reply", node, cache_policy=CachePolicy(key_func=key))
    return builder.add_edge(previous, "reply")


def by_question(state):
    return state.get("question", "").strip().lower()


def by_key(state):
    return state.get("key", "")


def by_parts(*parts):
    return lambda state: json.dumps([state.get(part) for part in parts])


def whose(ticket):
    return ticket["user"]


def personal(state):
    return {"answer": f"{whose(state)}: {state['question']}"}


def general(state):
    return {"answer": state["question"]}


def from_page(state):
    return {"answer": state["page"]}


@pytest.mark.parametrize(
    ("builder", "left_out"),
    [
        (cached(personal, by_question), "user"),
        (cached(personal, by_key, lambda s: {"key": by_question(s)}), "user"),
        (cached(personal, functools.partial(lambda _version, s: repr(s), 1)), None),
        (cached(personal, by_parts("question", "user")), None),
        (cached(general, by_question), None),
        (cached(personal, lambda s: repr((s.get("user"), by_question(s)))), None),
        (cached(personal, lambda s: repr([s.get(part) for part in PARTS])), None),
        (cached(personal, lambda s: json.dumps(s, sort_keys=True)), None),
        (cached(general, by_key, lambda s: {"key": by_question(s)}), None),
        (cached(personal, by_key, lambda s: {"key": whose(s) + by_question(s)}), None),
        (cached(from_page, by_key, lambda s: {"key": by_question(s), "page": "nearest"}), None),
        (cached(from_page, by_question, lambda s: {"page": s["question"][:3]}), None),
    ],
)
def test_a_key_is_reported_when_one_customer_gets_anothers_answer(builder, left_out):
    graph = whole(builder, checkpointer=None)
    for user in ("customer-1", "customer-2"):
        answer = graph.invoke({"user": user, "question": "Where is it?"})["answer"]
    assert ("customer-1" in answer) == bool(left_out)
    assert found(graph) == [("reply", "partial-key")] * bool(left_out)
    assert all(f"reads '{left_out}'," in finding.message for finding in review(graph))


def test_attributes_of_a_pydantic_state_are_reads():
    class Ticket(BaseModel):
        user: str = ""
        question: str = ""

        @property
        def both(self):
            return self.user + self.question

    def key(state):
        return getattr(state, "question", "")

    leaking = cached(lambda s: {"question": s.user + s.question}, key, schema=Ticket)
    assert found(leaking) == [("reply", "partial-key")]
    by_property = cached(
        lambda s: {"user": s.user}, lambda s: getattr(s, "both", ""), schema=Ticket
    )
    assert found(by_property) == []
    assert found(cached(lambda s: {"user": s.model_copy().question}, key, schema=Ticket)) == []


class Talk(MessagesState):
    answer: str


class PlainList(TypedDict):
    messages: Annotated[list, operator.add]


def text_then_message():
    builder = cached(lambda s: {"answer": "Soon"}, by_question, schema=Talk)
    builder.add_node("say", lambda s: {"messages": AIMessage(s["answer"])})
    return builder.add_edge("reply", "say")


@pytest.mark.parametrize(
    ("builder", "replies"),
    [
        (cached(lambda s: {"messages": AIMessage("Soon")}, by_question, schema=Talk), 1),
        (cached(lambda s: Command(update={"messages": ["Soon"]}), by_question, schema=Talk), 1),
        (cached(lambda s: {"messages": [("ai", "Soon")]}, by_question, schema=PlainList), 2),
        (text_then_message(), 2),
    ],
)
def test_cached_messages_are_reported_when_a_repeat_gets_no_reply(builder, replies):
    graph = whole(builder)
    for _ in range(2):
        messages = graph.invoke({"messages": [("user", "When?")]}, thread())["messages"]
    assert len(messages) == 2 + replies
    assert found(graph) == [("reply", "cached-messages")] * (replies == 1)
