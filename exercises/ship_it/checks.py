"""Deployment, MCP and tracing. No check needs a server, or the extra."""

from contextlib import suppress
from itertools import product
from typing import Any, TypedDict
from uuid import uuid4

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.runnables import ensure_config
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

import helpers
from helpers.models import scripted_model

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, require, require_equal
from .check_server import FakeServer


@exercise(
    "17.1",
    N_('Start with `runs.wait`, and loop for as long as its result has `"__interrupt__"`.'),
    N_(
        "In the loop, make one decision for each action of the latest interrupt. Then call "
        "`runs.wait` with `command=` and the same `context=`."
    ),
    why=N_("Each resume names its interrupt by id, and each run has the requester's context."),
    errors={
        "^AttributeError: '(?:dict|Command)' object": N_(
            'The SDK uses plain dicts: `message["content"]`, `{"resume": ...}`.'
        )
    },
)
def talk(answer: Any) -> None:
    judge_turn(kit.require_function(answer), "customer-4", rounds=[])
    judge_turn(kit.require_function(answer), "customer-5", rounds=[[70, 8], [9], [60]])


def judge_turn(talk: Any, customer: str, rounds: list[list[int]]) -> None:
    """`rounds` holds the amounts that each interrupt asks about. Those under 50 are approved."""
    paid, asked, limit = [], [], kit.money(50)
    rounds = [[int(kit.money(amount)) for amount in of_round] for of_round in rounds]

    def refund_order(order_id: str, amount: int) -> str:
        """Refund an amount on an order."""
        paid.append(amount)
        return "refunded"

    def decide(action: Any) -> bool:
        if not (isinstance(action, dict) and "args" in action):
            fail(_('Give `decide` one whole action from `"action_requests"` at a time.'))
        asked.append(action["args"]["amount"])
        return action["args"]["amount"] < limit

    given(refunds_in_each_interrupt=rounds)
    calls = [[("refund_order", {"order_id": "B-7", "amount": n}) for n in ns] for ns in rounds]
    text, reply = f"question-{len(rounds)}", f"reply-{len(rounds)}"
    model = scripted_model([*calls, reply])
    approval = HumanInTheLoopMiddleware({"refund_order": True}, interrupt_mode="batched")
    graph = create_agent(model, [refund_order], middleware=[approval], checkpointer=InMemorySaver())
    server = FakeServer(graph, str(uuid4()), customer)
    got = talk(server.client, server.thread_id, text, customer, decide)
    require(model.prompts, _("No run was started. A stream starts only when you loop over it."))
    if differs(kit.texts(kit.of_type("human", server.state.values["messages"])), [text]):
        fail(_('Send `text` once, with the role `"user"`.'))
    fail_if(server.state.interrupts, _("The thread is still interrupted. Resume it in a loop."))
    amounts = [amount for of_round in rounds for amount in of_round]
    require_equal(asked, amounts, _("Call `decide` once for each action, in order."))
    if differs(sorted(paid), sorted(amount for amount in amounts if amount < limit)):
        fail(_("What was paid is not what `decide` approved."))
    require_equal(got, reply, _('Return the `"content"` of the last message of the last run.'))


@exercise(
    "17.2",
    N_("Define an `async def` with `@tool` inside `guard`, and return it."),
    N_(
        "Give it `runtime: ToolRuntime[Login]` and a docstring. Call `desk.order` with "
        "`customer=`, and then `await courier_tool.ainvoke(...)`."
    ),
    why=N_(
        "The model can call only your tool, so the desk checks every order first. The courier "
        "receives exactly the id that was checked."
    ),
    errors={"^NotImplementedError": N_("An MCP tool works only with `await` and `ainvoke`.")},
)
def guard(answer: Any) -> None:
    places, asked = {"B-41": "Osaka", "B-51": "Toronto"}, []

    async def track_parcel(order_id: str) -> list[dict[str, str]]:
        """Find a parcel."""
        asked.append(order_id)
        return [{"type": "text", "text": places.get(order_id, "?")}]

    def track(customer: str, typed: str, own: str | None) -> None:
        given(customer=customer, order_id=typed)
        asked.clear()
        text = ""
        with suppress(helpers.TicketError):
            text = kit.call_tool(guarded, {"order_id": typed}, customer).text
        if differs(asked, [own] if own else []):
            require(
                own, _("The order is not this customer's. First call `desk.order(..., customer=)`.")
            )
            fail_if("coroutine" in text, _("`ainvoke` does nothing until you `await` it."))
            fail_if(asked == [typed], _("The courier got the model's spelling. Send `.order_id`."))
            fail(_("The courier should be asked once about the customer's own order."))
        if own and places[own] not in text:
            fail(_("Your tool does not return the courier's result."), yours=text)

    courier = StructuredTool.from_function(coroutine=track_parcel)
    with helpers.Desk(":memory:") as desk:
        desk.add_order("B-41", customer="customer-4", total=10)
        desk.add_order("B-51", customer="customer-5", total=10)
        guarded = kit.require_tool(kit.require_function(answer)(courier, desk))
        if differs(list(guarded.args), ["order_id"]):
            fail(_("The model must supply only `order_id`. Read the user from `runtime`."))
        track("customer-4", "B-41", own="B-41")
        track("customer-4", "B-51", own=None)
        track("customer-5", "B-51", own="B-51")
        track("customer-5", "B-99", own=None)
        track("customer-4", "b41", own="B-41")


@exercise(
    "17.3",
    N_("Let `redact` take any value, and call itself for what is inside a dict or a list."),
    N_(
        "Use `isinstance` for four cases: `dict`, `list`, `str` and `int`. For an `int`, try "
        "`CARD.fullmatch(str(data))`. Return any other value as it is."
    ),
    why=N_("The same text appears at many depths of a trace, so the function visits every value."),
)
def redact(answer: Any) -> None:
    def judge(data: dict[str, Any], expected: dict[str, Any], rule: str) -> None:
        given(data)
        require_equal(kit.require_pure_call(answer, data), expected, rule)

    mail, card = "jo.k@shop.example", "5555-4444-3333-1111"
    plain = {"a": "A-1002", "b": 120, "c": 14.5, "d": None, "e": True, "f": 10**12 - 1, "g": []}
    judge({"a": f"<{mail}>"}, {"a": "<[email]>"}, _("An address should become `[email]`."))
    judge({"a": f"({card})"}, {"a": "([card])"}, _("A card number should become `[card]`."))
    rule = _("One text can hold several matches, of both patterns.")
    judge({"a": f"{card}, {mail}, " * 2}, {"a": "[card], [email], " * 2}, rule)
    judge(plain, plain, _("A value with nothing to hide must stay as it is, and keep its type."))
    judge({mail: 1}, {mail: 1}, _("Keys stay as they are."))
    judge({"a": 1 / 3}, {"a": 1 / 3}, _("A `float` stays as it is, however many digits it has."))
    rule = _("Look inside dicts, to any depth.")
    judge({"a": {"b": {"c": mail}}}, {"a": {"b": {"c": "[email]"}}}, rule)
    rule = _("Look inside lists, and inside whatever they hold.")
    judge({"a": [card, [{"b": [mail, 3]}]]}, {"a": ["[card]", [{"b": ["[email]", 3]}]]}, rule)
    rule = _("An `int` whose digits match `CARD` should become `[card]`.")
    judge({"a": 10**12, "b": [5555444433331111]}, {"a": "[card]", "b": ["[card]"]}, rule)


@exercise(
    "17.4",
    N_("On resume, the entrypoint runs again from its first line. What does not run again?"),
    N_("Call `book_pickup` in a function with `@task`, and get the code with `.result()`."),
    why=N_(
        "The task's result is saved, so the resume gets the same code without booking again. A "
        "crash inside the task can still repeat it, so a real booking also needs an idempotency "
        "key."
    ),
    errors={"^TypeError: .*msgpack": N_("A value could not be saved. Is `.result()` missing?")},
)
def build_return(answer: Any) -> None:
    booked, booked_by = list[str](), set[str]()

    def book_pickup(order_id: str) -> str:
        booked.append(order_id)
        booked_by.add(ensure_config()["metadata"].get("langgraph_node", ""))
        return f"van-{len(booked)}"

    workflow = kit.require_checkpointer(kit.require_built_graph(answer, book_pickup))
    booked_again = _(
        "The resume booked a second pickup. It ran in a new workflow, which has none "
        "of your variables. Only a task's result is saved."
    )
    # The same order twice: each return is a thread of its own, with a van of its own.
    for before, (order, reply) in enumerate([("B-7", True), ("B-7", False), ("B-8", "no")]):
        run = kit.Run(workflow, order).require_interrupted()
        require_equal(booked[before:], [order], _("Book one pickup, before the interrupt."))
        if differs(run.payloads[0], pickup := {"pickup": f"van-{before + 1}"}):
            fail_if(run.payloads[0] == {"pickup": None}, _("The task must `return` the code."))
            fail(_("The interrupt must still show the pickup's code."))
        run.restart(answer(book_pickup)).resume(reply)
        if differs(booked[before:], [order]):
            fail_if(booked_by & workflow.nodes.keys(), booked_again)  # booked by the entrypoint
            fail(_("An unfinished task runs again on resume. Call `interrupt` after the task."))
        if differs(run.state, {**pickup, "accepted": reply is True}):
            fail(_("The result must keep its two keys and their meaning."))


class Refund(TypedDict, total=False):
    order: str
    amount: int
    approved: bool
    outcome: str


def ask(state: Refund) -> Refund:
    return {"approved": interrupt({"order": state["order"], "amount": state["amount"]}) is True}


@exercise(
    "17.5",
    N_(
        "Keep the names `ask` and `pay`, and the key `approved`. Which node runs for every "
        "payment, in old threads and in new ones?"
    ),
    N_(
        "Add `currency` to the state, and a first node that ends the run for a blocked order. In "
        '`pay`, call `is_blocked` again, and read `state.get("currency", "USD")`.'
    ),
    why=N_(
        "The saved node names still exist, and the new key has a default. Old threads are "
        "already past the start, so the check for a block must also come just before "
        "paying."
    ),
)
def build_release(answer: Any) -> None:
    sent, blocked, database = list[Any](), set[str](), InMemorySaver()
    version_1 = kit.graph_of(Refund, ask=ask, pay=lambda state: {})
    old = version_1.compile(database, interrupt_before=["pay"])

    def send_money(order: str, amount: int, currency: str) -> None:
        sent.append((order, amount, currency))

    new = kit.require_built_graph(answer, send_money, lambda order: order in blocked, database)
    kit.require_checkpointer(new, database)

    def judge(run: kit.Run, due: str, *payment: Any) -> None:
        fail_if(run.interrupted, _("The run was interrupted, but it should have ended."))
        if differs(sent, [payment] if due == "refunded" else []):
            fail_if(due == "blocked", _("A blocked order was paid. Check just before paying."))
            fail_if(due == "rejected", _("Money was sent, but the resume value was not `True`."))
            if [paid[:2] for paid in sent] == [payment[:2]]:
                fail(_('The currency is wrong. Declare it in the state, and default to `"USD"`.'))
            fail(_("Call `send_money(order, amount, currency)` exactly once."))
        require_equal(run.state.get("outcome"), due, _("The `outcome` is wrong for this case."))
        sent.clear()

    def begin_case(case: str, order: str, due: str) -> None:
        if due == "blocked":
            blocked.add(order)
            case = _("{case}. The order was blocked while the thread waited.").format(case=case)
        given(case)

    replies = [(True, "refunded"), (False, "rejected"), ("no", "rejected"), (True, "blocked")]
    for n, (reply, due) in enumerate(replies):
        given(request := {"order": f"B-{n}", "amount": 9000 + n, "currency": "JPY"})
        run = kit.Run(new, request)
        kit.require_unpaid(sent)
        run.require_interrupted()
        case = _("A new request in JPY, with the resume value {reply!r}")
        begin_case(case.format(reply=reply), f"B-{n}", due)
        judge(run.resume(reply), due, *request.values())
    given(_("A new request on a blocked order"))
    blocked.add("B-9")
    judge(kit.Run(new, {"order": "B-9", "amount": 3000, "currency": "JPY"}), "blocked")
    for node, (n, (reply, due)) in product(("ask", "pay"), enumerate(replies)):
        case = _("A thread of version 1 at {node}, with the resume value {reply!r}")
        begin_case(case.format(node=node, reply=reply), f"C-{n}", due)
        if node not in new.nodes:
            fail(_("An old thread waits at `{node}`, but that node is missing."), node=node)
        run = kit.Run(old, {"order": f"C-{n}", "amount": kit.money(70 + n)})
        if node == "pay":
            run.resume(reply)
        try:
            run.restart(new).send(Command(resume=reply) if node == "ask" else None)
        except KeyError as error:
            message = _("A thread of version 1 has no {key} in its state. Read it with `.get`.")
            fail(message, key=f"`{error.args[0]}`")
        judge(run, due, f"C-{n}", kit.money(70 + n), _("USD"))
