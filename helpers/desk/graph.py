"""The desk's graph. Lesson 07 builds a smaller one like it, node by node."""

from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import CachePolicy, interrupt
from pydantic import BaseModel, StrictBool

from helpers.desk.books import Books, proposal
from helpers.desk.classify import Classifier, Reading
from helpers.desk.policy import Policy, Ruling, weigh
from helpers.desk.reasons import Why
from helpers.desk.records import Money, Order
from helpers.desk.references import Reference, matching, references
from helpers.models import ModelError
from helpers.models.faq import faq_for
from helpers.models.pages import help_page
from helpers.models.usage import CountingModel

if TYPE_CHECKING:
    from helpers.semantic import SemanticIndex

ANSWER_TTL = 3600
PROMPT_VERSION = 2


class State(TypedDict, total=False):
    """Plain data only, so that checkpoints load in strict mode."""

    ticket_id: str
    text: str
    customer: str
    order: str | None
    reading: dict[str, Any] | None
    route: str
    reason: str
    amount: str
    currency: str
    limits: list[str]  # kept, so that a worker with another policy decides by this ticket's
    agreed: bool  # the customer's yes, to a question or by sending a form
    verdict: dict[str, Any]
    key: str
    question: str
    reply: str
    status: str


class Confirmation(BaseModel):
    agreed: StrictBool
    customer: str


class Verdict(BaseModel):
    approved: StrictBool
    reviewer: str
    note: str = ""


def orders_meant(books: Books, order: str | None, text: str, customer: str | None) -> list[Order]:
    """The orders that the caller's `order`, or else the text, may mean."""
    named = [Reference(order, is_marked=True)] if order else references(text)
    near = books.numbered([reference.text for reference in named])
    return [found for found in near if found.order_id == order] or matching(named, near, customer)


def desk_graph(
    classifier: Classifier, rules: Policy, model: CountingModel, books: Books
) -> StateGraph[State]:
    scope = f"{getattr(model, 'model_name', '')}/{PROMPT_VERSION}"

    @cache
    def index() -> "SemanticIndex":
        from helpers.semantic import SemanticIndex  # a desk that only pays never loads it

        return SemanticIndex()

    def classify(state: State) -> State:
        try:
            return {"reading": Reading.model_validate(classifier(state["text"])).model_dump()}
        except Exception as error:
            cause = error if isinstance(error, ModelError) else type(error).__name__
            return {"reading": None, "reason": Why.CLASSIFIER_FAILED(cause=cause)}

    def policy(state: State) -> State:
        is_form, reading = state.get("agreed"), state.get("reading")
        if not is_form and not reading:
            return {"route": "escalate"}
        found = orders_meant(books, state.get("order"), state["text"], state.get("customer"))
        order = found[0] if len(found) == 1 else None
        if reading:
            ruling = rules.rule(state["text"], Reading(**reading), order)
        else:
            ruling = weigh(_money(state), order, rules.limits(state["currency"]))
        is_theirs = not order or state.get("customer", order.customer) == order.customer
        if not reading or reading["kind"] == "refund":
            if len(found) > 1 or not is_theirs:
                why = Why.SEVERAL_ORDERS if is_theirs else Why.OTHER_CUSTOMER
                return {"route": "escalate", "reason": why(), "order": None}
            if order and "customer" not in state and ruling.route != "escalate":
                ruling = Ruling("ask", Why.NO_CUSTOMER(), ruling.money)
        update: State = {"route": ruling.route, "reason": ruling.why}
        if order:
            update["order"] = order.order_id if is_theirs else None
        if ruling.money:
            update["amount"], update["currency"] = str(ruling.money.amount), ruling.money.currency
            update["limits"] = rules.limits(ruling.money.currency)
        return {**update, "route": "pay"} if is_form and ruling.route == "confirm" else update

    def resolve(state: State) -> State:
        match = index().resolve(state["text"], scope)
        return {"key": match.key, "question": match.question}

    def answer(state: State) -> State:
        if not (page := help_page(model, state["question"])):
            raise ModelError(Why.UNANSWERED())  # a node that raises leaves nothing in the cache
        reply = faq_for(state["question"])[page]  # word for word, so no model promises a refund
        index().learn(state["key"], reply)
        return {"reply": reply, "status": "replied"}

    # These two do nothing but pause, because a node starts again from the top on resume.
    def confirm(state: State) -> State:
        request = {
            "ticket": state["ticket_id"],
            "question": proposal(_money(state), state["order"]),
        }
        said = interrupt(request, response_schema=Confirmation)
        return {"agreed": said.agreed and said.customer == state["customer"]}

    def approve(state: State) -> State:
        request = {"ticket": state["ticket_id"], "text": state["text"], "order": state.get("order")}
        verdict = interrupt({**request, "refund": str(_money(state))}, response_schema=Verdict)
        return {"verdict": verdict.model_dump()}

    def act(state: State) -> State:
        verdict, actor, reason = state.get("verdict"), "desk", state["reason"]
        if state["route"] == "escalate":
            return {"status": "escalated"}
        if state.get("agreed") is False:
            return {"status": "closed", "reason": Why.DECLINED()}
        if verdict:
            actor, reason = verdict["reviewer"], Why.APPROVED(name=verdict["reviewer"])
            if not verdict["approved"]:
                return {"status": "rejected", "reason": Why.REJECTED(name=actor)}
        payment = (state["ticket_id"], _money(state), state.get("order"), actor, reason)
        if not (ruling := books.pay(*payment, lambda order: _objection(state, order))):
            return {"status": "refunded", "reason": reason}
        if ruling.route == "escalate":
            return {"status": "escalated", "reason": ruling.why}
        return {"route": "ask", "reason": ruling.why}

    by_key = CachePolicy(key_func=lambda state: state.get("key", ""), ttl=ANSWER_TTL)
    routes: dict[Any, str] = {"reply": "resolve", "confirm": "confirm", "ask": "approve"}
    routes |= {"pay": "act", "escalate": "act"}
    builder = StateGraph(State).add_sequence([classify, policy]).add_sequence([approve, act])
    builder.add_node(confirm).add_edge("confirm", "act")
    builder.add_node(resolve).add_node(answer, cache_policy=by_key).add_edge("resolve", "answer")
    builder.add_conditional_edges(START, _kind, {"text": "classify", "form": "policy"})
    builder.add_conditional_edges("policy", lambda state: state["route"], routes)
    builder.add_conditional_edges("act", _after_acting, {"done": END, "ask": "approve"})
    return builder.add_edge("answer", END)


def _kind(state: State) -> str:
    return "form" if state.get("agreed") else "text"


def _after_acting(state: State) -> str:
    return "done" if "status" in state else "ask"


def _money(state: State) -> Money:
    return Money(Decimal(state["amount"]), state["currency"])


def _objection(state: State, order: Order | None) -> Ruling | None:
    """The last word, in the transaction that pays: the order may have had refunds meanwhile."""
    if not order:
        return None if "verdict" in state else Ruling("ask", Why.NO_ORDER())
    if state.get("customer", order.customer) != order.customer:
        return Ruling("escalate", Why.OTHER_CUSTOMER())
    ruling = weigh(_money(state), order, state["limits"])
    has_its_yes = {"confirm": "verdict" in state or state.get("agreed"), "ask": "verdict" in state}
    return None if has_its_yes.get(ruling.route) else ruling
