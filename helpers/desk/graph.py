"""The desk's graph. Lesson 07 builds a smaller one like it, node by node."""

from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import CachePolicy, interrupt
from pydantic import BaseModel, StrictBool

from helpers import models
from helpers.desk.amounts import Money
from helpers.desk.classify import Classifier, Reading
from helpers.desk.policy import Policy
from helpers.language import _
from helpers.models.faq import faq_for

ANSWER_TTL = 3600
PROMPT_VERSION = 1


class State(TypedDict, total=False):
    """Plain data only, so that checkpoints load in strict mode."""

    ticket_id: str
    text: str
    reading: dict[str, Any] | None
    route: str
    reason: str
    amount: str | None
    currency: str | None
    key: str
    question: str
    reply: str
    verdict: dict[str, Any]
    status: str


class Verdict(BaseModel):
    approved: StrictBool
    reviewer: str
    note: str = ""


def _money(state: State) -> Money:
    return Money(Decimal(state["amount"] or 0), state["currency"] or "")


def desk_graph(
    classifier: Classifier, rules: Policy, model: Any, pay: Callable[..., None]
) -> StateGraph[State]:
    @cache
    def index() -> Any:
        from helpers.semantic import SemanticIndex  # a desk that only pays never loads it

        return SemanticIndex()

    def classify(state: State) -> State:
        try:
            return {"reading": Reading.model_validate(classifier(state["text"])).model_dump()}
        except Exception as error:
            cause = error if isinstance(error, models.ModelError) else type(error).__name__
            return {
                "reading": None,
                "reason": _("the classifier failed: {cause}").format(cause=cause),
            }

    def policy(state: State) -> State:
        if state["reading"] is None:
            return {"route": "escalate"}
        ruling = rules.rule(state["text"], Reading(**state["reading"]))
        amount, currency = (str(m.amount), m.currency) if (m := ruling.money) else (None, None)
        return {
            "route": ruling.route,
            "reason": ruling.reason,
            "amount": amount,
            "currency": currency,
        }

    def resolve(state: State) -> State:
        match = index().resolve(state["text"], scope=f"{model.model_name}/{PROMPT_VERSION}")
        return {"key": match.key, "question": match.question}

    def answer(state: State) -> State:
        return {"reply": model.invoke(_prompt(state["question"])).text, "status": "replied"}

    def approve(state: State) -> State:
        # Nothing but the pause: this node starts again from the top on resume.
        request = {
            "ticket": state["ticket_id"],
            "text": state["text"],
            "refund": str(_money(state)),
        }
        return {"verdict": interrupt(request, response_schema=Verdict).model_dump()}

    def act(state: State) -> State:
        if state["route"] == "escalate":
            return {"status": "escalated"}
        actor, reason = "desk", state["reason"]
        if state["route"] == "ask":
            actor = state["verdict"]["reviewer"]
            if not state["verdict"]["approved"]:
                return {"status": "rejected", "reason": _("rejected by {name}").format(name=actor)}
            reason = _("approved by {name}").format(name=actor)
        pay(f"refund:{state['ticket_id']}", state["ticket_id"], _money(state), actor, reason)
        return {"status": "refunded", "reason": reason}

    by_key = CachePolicy(key_func=lambda state: state.get("key", ""), ttl=ANSWER_TTL)
    routes: dict[Any, str] = {"reply": "resolve", "ask": "approve", "pay": "act", "escalate": "act"}
    builder = StateGraph(State).add_sequence([classify, policy]).add_sequence([approve, act])
    builder.add_node(resolve).add_node(answer, cache_policy=by_key).add_edge("resolve", "answer")
    builder.add_conditional_edges("policy", lambda state: state["route"], routes)
    return builder.add_edge(START, "classify").add_edge("act", END).add_edge("answer", END)


def _prompt(question: str) -> list[tuple[str, str]]:
    pages = "\n".join(faq_for(question).values())
    rules = "Answer briefly from the shop's help pages. Never promise a refund."
    return [("system", f"{rules}\n{pages}"), ("human", question)]
