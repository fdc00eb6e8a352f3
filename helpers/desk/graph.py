"""The desk's graph. Lesson 07 builds a smaller one like it, node by node."""

from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import CachePolicy, interrupt
from pydantic import BaseModel, StrictBool

from helpers.desk.classify import Classifier, Reading
from helpers.desk.policy import Policy, Ruling, apply_limits
from helpers.desk.queries import balance_of, find_order, has_orders, proposal
from helpers.desk.reasons import Unclear, Why
from helpers.desk.records import Balance, Money, Order
from helpers.desk.store import DeskStore
from helpers.models import ModelError
from helpers.models.faq import faq_for
from helpers.models.pages import help_page
from helpers.models.usage import CountingModel

if TYPE_CHECKING:
    from helpers.semantic import SemanticIndex

ANSWER_TTL = 3600  # seconds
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
    proposal: str  # kept, so that a worker in another language asks the same question
    agreed: bool  # the customer's yes, to a question or by sending a form
    verdict: dict[str, Any]
    key: str
    is_first_wording: bool  # the cache key was made for this very text
    reply: str
    status: str


class Confirmation(BaseModel):
    agreed: StrictBool
    customer: str


class Verdict(BaseModel):
    approved: StrictBool
    reviewer: str
    note: str = ""
    order: str = ""  # attached by the reviewer


def desk_graph(
    classifier: Classifier, rules: Policy, model: CountingModel, store: DeskStore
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
        customer, order = state.get("customer"), None
        # Without a customer no order is read, so the ticket can reveal nothing about one.
        try:
            if customer:
                order = find_order(store.db.run, state.get("order"), state["text"], customer)
        except Unclear as unclear:
            if not reading or reading["kind"] == "refund":
                return {"route": "escalate", "reason": str(unclear), "order": None}
        balance = balance_of(store.db.run, order.customer, order.currency) if order else None
        if reading:
            ruling = rules.rule(state["text"], Reading(**reading), order, balance)
        else:
            ruling = apply_limits(_money(state), order, balance, rules.limits(state["currency"]))
        update: State = {"route": ruling.route, "reason": ruling.why}
        if order:
            update["order"] = order.order_id
        if ruling.route == "ask" and not customer and has_orders(store.db.run):
            update["reason"] = Why.NO_CUSTOMER()
        if ruling.money:
            update["amount"], update["currency"] = str(ruling.money.amount), ruling.money.currency
            update["limits"] = rules.limits(ruling.money.currency)
        if order and ruling.route == "confirm":
            update["proposal"] = proposal(ruling.money, order.order_id)
        return {**update, "route": "pay"} if is_form and ruling.route == "confirm" else update

    def resolve(state: State) -> State:
        # `match.question` may be another customer's message, so it never enters the state.
        match = index().resolve(state["text"], scope)
        return {"key": match.key, "is_first_wording": match.question == state["text"]}

    def answer(state: State) -> State:
        if not (page := help_page(model, state["text"])):
            raise ModelError(Why.UNANSWERED())  # a node that raises leaves nothing in the cache
        reply = faq_for(state["text"])[page]  # word for word, so no model promises a refund
        if state.get("is_first_wording"):
            index().learn(state["key"], reply)
        return {"reply": reply, "status": "replied"}

    # These two only call `interrupt`, because a node starts again from the top on resume.
    def confirm(state: State) -> State:
        question = state.get("proposal") or proposal(_money(state), state["order"])
        request = {"ticket": state["ticket_id"], "question": question}
        said = interrupt(request, response_schema=Confirmation)
        return {"agreed": said.agreed and said.customer == state["customer"]}

    def approve(state: State) -> State:
        request = {"ticket": state["ticket_id"], "text": state["text"], "order": state.get("order")}
        verdict = interrupt({**request, "refund": str(_money(state))}, response_schema=Verdict)
        return {"verdict": verdict.model_dump()}

    def act(state: State) -> State:
        verdict = state.get("verdict", {})
        if state["route"] == "escalate":
            return {"status": "escalated"}
        if state.get("agreed") is False:
            return {"status": "closed", "reason": Why.DECLINED()}
        if verdict and not verdict["approved"]:
            return {"status": "rejected", "reason": Why.REJECTED(name=verdict["reviewer"])}
        update = _pay(state, store, state.get("limits") or rules.limits(state["currency"]))
        if update.get("status") == "escalated" and "customer" not in state:
            return {"status": "escalated", "reason": Why.NOT_COVERED()}  # no figures of the order
        return update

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


def _pay(state: State, store: DeskStore, limits: list[str]) -> State:
    """Pay, unless the orders and refunds that have arrived since the ticket forbid it."""
    verdict, customer, money = state.get("verdict", {}), state.get("customer"), _money(state)
    actor = verdict.get("reviewer", "desk")
    reason = Why.APPROVED(name=actor) if verdict else state["reason"]
    order_id = verdict.get("order") or state.get("order")

    def objection(order: Order | None, balance: Balance | None) -> Ruling | None:
        ruling = apply_limits(money, order, balance, limits)
        is_agreed = {"confirm": verdict or state.get("agreed"), "ask": verdict}
        return None if is_agreed.get(ruling.route) else ruling

    try:
        if found := find_order(store.db.run, order_id, state["text"], customer):
            order_id, customer = found.order_id, found.customer
        ruling = store.pay(state["ticket_id"], money, order_id, customer, actor, reason, objection)
    except Unclear as unclear:
        ruling = Ruling("escalate", str(unclear))
    if not ruling:
        return {"status": "refunded", "reason": reason, "order": order_id}
    if ruling.route == "escalate":
        return {"status": "escalated", "reason": ruling.why}
    return {"route": "ask", "reason": ruling.why}
