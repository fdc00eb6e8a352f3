"""The desk's graph. Lesson 07 builds a smaller one like it, node by node."""

from functools import cache
from typing import TYPE_CHECKING, Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import CachePolicy, interrupt
from pydantic import BaseModel, StrictBool

from helpers.desk.classify import Classifier, Reading
from helpers.desk.policy import Policy, apply_limits
from helpers.desk.queries import balance_of, find_order, has_orders, proposal
from helpers.desk.reasons import Unclear, Why
from helpers.desk.records import money_in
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
    sql, scope = store.db.run, f"{getattr(model, 'model_name', '')}/{PROMPT_VERSION}"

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
        reading = state.get("reading")  # a form has none
        if not reading and not state.get("agreed"):  # the classifier failed
            return {"route": "escalate"}
        customer, order = state.get("customer"), None
        try:
            if customer:  # without one no order is read, so the ticket can reveal nothing about it
                order = find_order(sql, state.get("order"), state["text"], customer)
        except Unclear as unclear:
            if not reading or reading["kind"] == "refund":
                return {"route": "escalate", "reason": str(unclear), "order": None}
        balance = balance_of(sql, customer, order.currency) if order else None
        if reading:
            ruling = rules.rule(state["text"], Reading(**reading), order, balance)
        else:
            ruling = apply_limits(money_in(state), order, balance, rules.limits(state["currency"]))
        update: State = {"route": ruling.route, "reason": ruling.why}
        if order:
            update["order"] = order.order_id
        if ruling.money:
            update["amount"], update["currency"] = str(ruling.money.amount), ruling.money.currency
            update["limits"] = rules.limits(ruling.money.currency)
        if ruling.route == "ask" and not customer and has_orders(sql):
            update["reason"] = Why.NO_CUSTOMER()
        elif ruling.route == "confirm" and state.get("agreed"):
            update["route"] = "pay"
        elif ruling.route == "confirm":
            update["proposal"] = proposal(ruling.money, update["order"])
        return update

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
        question = state.get("proposal") or proposal(money_in(state), state["order"])
        request = {"ticket": state["ticket_id"], "question": question}
        said = interrupt(request, response_schema=Confirmation)
        return {"agreed": said.agreed and said.customer == state["customer"]}

    def approve(state: State) -> State:
        request = {"ticket": state["ticket_id"], "text": state["text"], "order": state.get("order")}
        verdict = interrupt({**request, "refund": str(money_in(state))}, response_schema=Verdict)
        return {"verdict": verdict.model_dump()}

    def act(state: State) -> dict[str, Any]:
        verdict = state.get("verdict", {})
        if state["route"] == "escalate":
            return {"status": "escalated"}
        if state.get("agreed") is False:
            return {"status": "closed", "reason": Why.DECLINED()}
        if verdict and not verdict["approved"]:
            return {"status": "rejected", "reason": Why.REJECTED(name=verdict["reviewer"])}
        return store.pay({"limits": rules.limits(state["currency"]), **state})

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
