"""Approving tool calls."""

import re
from copy import deepcopy
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from helpers import scripted_model

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, require, require_equal


@exercise(
    "12.1",
    N_("Loop over both lists with `zip`, and append to one of two new lists."),
    N_(
        'Test for `"approve"` and for `"edit"`, and let `else` reject. `zip(..., strict=True)` '
        "raises `ValueError` if the lengths differ."
    ),
    why=N_("Only an approved or edited call runs. Each call keeps its id, so each gets a result."),
    errors={"KeyError: 'message'": N_("A rejection may have no `message`. Read it with `.get`.")},
)
def sort_calls(answer: Any) -> None:
    yes, with_reason = kit.APPROVE, {"type": "reject", "message": "#4471"}
    new_amount, new_tool = kit.edit("refund", amount=7), kit.edit("voucher", value=9)
    every_type = [with_reason, yes, new_amount, kit.REJECT, new_tool, yes]
    unknown_type = [{"type": "aprove"}, yes]
    calls = [kit.tool_call(f"c{n}", "refund", order_id=f"B-{n}", amount=n) for n in range(1, 7)]
    for decisions in ([yes, with_reason], every_type, unknown_type, []):
        judge_sorting(answer, calls[: len(decisions)], decisions)
    given()
    for count in (1, 3):
        got = kit.outcome((ValueError, IndexError), answer, calls[:2], [yes] * count)
        if not isinstance(got, ValueError):
            fail(_("Calls: 2, decisions: {count}. That must raise `ValueError`."), count=count)


def judge_sorting(answer: Any, calls: list[Any], decisions: list[Any]) -> None:
    decided = {call["id"]: decision for call, decision in zip(calls, decisions, strict=True)}
    given(kinds := {id: decision["type"] for id, decision in decided.items()})
    match kit.require_pure_call(answer, calls, decisions):
        case [list(to_run), list(refusals)] if all(isinstance(call, dict) for call in to_run):
            ids = [call.get("id") for call in to_run]
        case other:
            fail(_("Return two lists: the calls to run, which are dicts, and the results."), other)
    if not all(isinstance(result, ToolMessage) for result in refusals):
        fail(_("The second list must hold `ToolMessage` objects."))
    if differs(ids, [id for id in kinds if kinds[id] in ("approve", "edit")]):
        fail_if(set(ids) - kinds.keys(), _("An edited call must keep the id of the old call."))
        fail_if("reject" in map(kinds.get, ids), _("A rejected call is among those to run."))
        fail_if("aprove" in map(kinds.get, ids), _("A decision of an unknown type let a call run."))
        fail(_("The approved and the edited calls must run, in their order, and no others."))
    if differs([result.tool_call_id for result in refusals], [id for id in kinds if id not in ids]):
        if "aprove" in kinds.values() and not refusals:
            fail(_("A decision of an unknown type got no result. It counts as a rejection."))
        fail(_("Return one result for each call that does not run, with that call's id."))
    agreed = [decided[call["id"]].get("edited_action", call) for call in calls if call["id"] in ids]
    for call, action in zip(to_run, agreed, strict=True):
        if differs((call.get("name"), call.get("args")), (action["name"], action["args"])):
            fail(_("A call must have just the name and arguments that the reviewer approved."))
    for result in refusals:
        if result.status != "error":
            fail(_('The result of a rejected call needs `status="error"`.'))
        if decided[result.tool_call_id].get("message", "") not in result.text:
            fail(_("The reviewer's reason is not in the result, so the model cannot read it."))


def require_allowed(name: str, got: Any, expected: list[str]) -> None:
    if differs(got, expected):
        fail(_("`{tool}` does not allow the decisions that the task lists."), tool=name)


@exercise(
    "12.2",
    N_('Give `"refund"` a dict with two keys, `"allowed_decisions"` and `"when"`.'),
    N_(
        'Read `request.tool_call["args"].get("amount")`. Return `False` only if '
        "`isinstance(amount, int)` and it is under 50."
    ),
    why=N_("The rule lists what is safe, so any unexpected value goes to a reviewer."),
)
def careful(answer: Any) -> None:
    if not isinstance(answer, HumanInTheLoopMiddleware):
        fail(_("Pass the `HumanInTheLoopMiddleware` itself."))
    names = ("refund", "close_account", "find_order")
    tools = [tool(name, description=name)(lambda amount=0: "") for name in names]

    def allowed(name: str, **args: Any) -> list[str]:
        """The decisions that a reviewer may make on this call. Empty if nobody is asked."""
        given((name, args))
        model = scripted_model([(name, args), "."])
        agent = create_agent(model, tools, middleware=[answer], checkpointer=InMemorySaver())
        return [kind for request in kit.Run(agent).say().requests for kind in request.allowed]

    limit, on_large = kit.money(50), allowed("refund", amount=kit.money(800))
    if allowed("refund", amount=1):
        if not on_large:
            fail(_("The condition is reversed. `True` means that the call needs approval."))
        fail(_('Even a small refund waits. Add a `when` that reads `request.tool_call["args"]`.'))
    for amount in (limit - 1, limit, limit + 1, kit.money(800)):
        if differs(bool(allowed("refund", amount=amount)), amount >= limit, _("needs approval")):
            fail(_("A refund needs approval if it is 50 or more, and only then."))
    require_allowed("refund", on_large, ["approve", "edit", "reject"])
    on_closing = allowed("close_account")
    require(on_closing, _("`close_account` did not wait. List it under exactly that name."))
    require_allowed("close_account", on_closing, ["approve", "reject"])
    fail_if(allowed("find_order"), _("`find_order` waited for approval. Do not list it."))
    raised = _("Your `when` raised an error. For these arguments it must return `True`.")
    for args in list[Any]([{"amount": "120"}, {"amount": "7"}, {"amount": 7.5}, {}]):
        with kit.fail_on((TypeError, KeyError, ValueError), raised):
            if not allowed("refund", **args):
                fail(_("The amount is not an `int`, but the call ran without approval."))


@exercise(
    "12.3",
    N_('Loop while `result.get("__interrupt__")` is not empty.'),
    N_(
        "Take one interrupt, and resume with `Command(resume={question.id: decision})`, the "
        "thread and the context. Store what `invoke` returns in `result`."
    ),
    why=N_("Each result lists the waiting interrupts, and an id sends a decision to one of them."),
)
def run_turn(answer: Any) -> None:
    for rounds in ([[2]], [], [[3, 4, 5], [6], [8, 7]]):
        given(rounds)
        judge_turn(answer, rounds)


def judge_turn(answer: Any, rounds: list[list[int]]) -> None:
    """The model asks for each round's amounts in turn. The reviewer approves the even ones."""
    paid, shown, user, thread = [], [], kit.Login("customer-7"), kit.new_thread()

    def check_user(runtime: ToolRuntime[kit.Login]) -> str:
        """Needs the authenticated user, and no approval."""
        require(runtime.context, _("A tool ran without a context. Pass it to every `invoke`."))
        require(runtime.context == user, _("A tool got another user's context. Pass `login`."))
        return "."

    def refund(amount: int, runtime: ToolRuntime[kit.Login]) -> str:
        """Refund an amount."""
        paid.append(amount)
        return check_user(runtime)

    def decide(payload: Any) -> dict[str, str]:
        if not (isinstance(payload, dict) and payload.get("type") == "tool_approval"):
            fail(_("Give `decide` the interrupt's payload, which is its `.value`."))
        amount = payload["args"]["amount"]
        fail_if(amount in shown, _("The reviewer was asked about the same call twice."))
        shown.append(amount)
        return kit.REJECT if amount % 2 else kit.APPROVE

    script = [[("refund", {"amount": amount}) for amount in amounts] for amounts in rounds]
    approval: Any = HumanInTheLoopMiddleware({"refund": True}, interrupt_mode="per_call")
    model = scripted_model([("check_user", {}), *script, "#8213"])
    tools: list[Any] = [check_user, refund]
    agent = create_agent(
        model, tools, middleware=[approval], context_schema=kit.Login, checkpointer=InMemorySaver()
    )
    reply = kit.require_function(answer)(agent, "#5120", thread, user, decide)
    every, state = sorted(n for amounts in rounds for n in amounts), agent.get_state(thread)
    if kit.texts(kit.of_type("human", state.values.get("messages", ()))) != ["#5120"]:
        fail(_("Send the customer's `text` once, on the `thread` that you are given."))
    fail_if(state.next, _("An interrupt is still waiting. Resume until there is none."))
    require_equal(sorted(shown), every, _("`decide` must be asked about every call."))
    if differs(sorted(paid), [amount for amount in every if amount % 2 == 0]):
        fail(_("`decide` approved other calls than these. Give each interrupt its own decision."))
    require_equal(reply, "#8213", _("Return the text of the last message of the last result."))


@exercise(
    "12.4",
    N_("Look for the call's id first. Otherwise a replayed refund could exceed the total."),
    N_("Add up the amounts in `ledger.values()` that have this order's id, and then compare."),
    why=N_(
        "The id stops one call from paying twice. The total stops two calls from paying too much."
    ),
)
def make_refund(answer: Any) -> None:
    ledger: dict[str, Any] = {}
    money: Any = kit.money

    def refund(id: str, order: str, amount: int, rule: str, paid: int = 0, user: int = 1) -> None:
        """One call, to a new tool: only the ledger lasts, as after a restart."""
        before, customer = dict(ledger), f"customer-{user}"
        given(customer=customer, id=id, order_id=order, amount=amount, ledger=before)
        made = kit.require_tool(kit.require_function(answer)(ledger))
        result = kit.call_tool(made, {"order_id": order, "amount": amount}, customer, id=id)
        expected = {id: (order, paid)} | before if paid else before
        if differs(ledger, expected):
            if expected != before and ledger != before:
                fail(_("An entry must be `ledger[call_id] = (order_id, amount)`."))
            fail(rule)
        if differs(result.status, "success" if paid else "error"):
            fail_if(paid, rule)
            fail(_("Nothing was paid, but the result is not an error. Raise `ToolException`."))
        if paid and str(paid) not in re.findall(r"\d+", result.text.replace(",", "")):
            fail(_("The result must say what was really paid: {paid}."), result.text, paid=paid)

    fits = _("This is the customer's own order and the amount is allowed, so it must be paid.")
    again = _("This call's id is in the ledger. Change nothing, and report what was paid.")
    over = _("With this refund, the order's refunds would add up to more than its total.")
    foreign = _("This order does not belong to the authenticated user, so it must be refused.")
    exact = _("This refund brings the order to exactly its total, which is allowed.")
    first = _("This order has had no refund yet. Add up only the entries for the same order.")
    other = _("This customer's own order was refused. Take the customer from `runtime.context`.")
    unknown = _("An unknown order crashed the tool. Raise `ToolException`.")
    refund("c1", "A-1002", money(35), fits, paid=money(35))
    refund("c1", "A-1002", money(35), again, paid=money(35))
    refund("c1", "A-1002", money(20), again, paid=money(35))
    refund("c2", "A-2001", 5, foreign)
    with kit.fail_on((KeyError, TypeError), unknown):
        refund("c3", "A-7777", 5, foreign)
    for amount in (0, -9):
        refund("c4", "A-1002", amount, _("An amount under 1 must be refused."))
    refund("c6", "A-1002", money(35), fits, paid=money(35))
    refund("c7", "A-1002", money(50) + 1, over)
    refund("c8", "A-1002", money(50), exact, paid=money(50))
    refund("c8", "A-1002", money(50), again, paid=money(50))
    refund("c9", "A-1001", money(12) + 1, over)
    refund("c10", "A-1001", 2, first, paid=2)
    refund("c11", "A-1001", 1, _("An amount of exactly 1 is allowed."), paid=1)
    refund("c12", "A-2001", money(900), other, paid=money(900), user=2)


ORDERS = {
    "B-41": {"customer": "customer-4", "status": "packing", "address": "Daegu"},
    "B-42": {"customer": "customer-4", "status": "packing", "address": "Osaka"},
    "B-43": {"customer": "customer-4", "status": "cancelled", "address": "Lyon"},
    "B-51": {"customer": "customer-5", "status": "packing", "address": "Toronto"},
}
ARGUMENTS = {"cancel_order": ["order_id"], "change_address": ["address", "order_id"]}
ALLOWED = {"cancel_order": ["approve", "reject"], "change_address": ["approve", "edit", "reject"]}
CANCEL = {id: ("cancel_order", {"order_id": id}) for id in [*ORDERS, "B-99"]}
MOVE = {id: ("change_address", {"order_id": id, "address": "Quito"}) for id in CANCEL}
REFUSAL_ENDED_RUN = N_(
    "A call that had to be refused ended the run. Raise `ToolException`, and add the "
    "middleware that turns it into an error result."
)


@exercise(
    "12.5",
    N_("Define both tools inside the function, so that they can change `orders`."),
    N_(
        "Let both call one plain function that finds the order or raises `ToolException`. Then "
        "follow `build_agent`, with rules that list both tools."
    ),
    why=N_("The reviewer decides whether a call runs. The tool checks the order when it runs."),
    errors={"^ToolException|KeyError: 'B-99'": REFUSAL_ENDED_RUN},
)
def build_clerk(answer: Any) -> None:
    orders, replies = deepcopy(ORDERS), list[Any]()
    model = kit.queued_model(replies)
    agent = kit.require_checkpointer(kit.require_built_graph(answer, model, orders))
    kit.require_no_findings(agent, "shared-task", "swallowed-pause")

    def turn(customer: str, calls: list[Any], decisions: list[Any], ships: str = "") -> Any:
        """Each call's status, and the changed orders. `ships` is shipped while the calls wait."""
        given(customer=customer, calls=calls, decisions=decisions)
        for id, order in ORDERS.items():
            orders.setdefault(id, {}).update(order)
        replies[:] = [calls, "."]
        run = kit.Run(agent, context=kit.Login(customer)).say()
        kit.require_called(model)
        if differs(kit.offered_tools(model), ARGUMENTS):
            fail(_("Offer the model exactly these tools and arguments."))
        if orders != ORDERS:
            fail(_("An order changed before anyone had decided. Is each tool in the rules?"))
        if not all(map(kit.approval_requests, run.interrupts)):
            fail(_("Do not call `interrupt` yourself. Use `HumanInTheLoopMiddleware`."))
        for request in run.requests:
            require_allowed(request.name, request.allowed, ALLOWED[request.name])
        if ships:
            orders[ships]["status"] = "shipped"
        if run.interrupted:
            run.resume_with_decisions(lambda call: decisions[calls.index((call.name, call.args))])
        fail_if(replies, _("After the decisions, the results did not go back to the model."))
        changed = {id: order for id, order in orders.items() if order != ORDERS.get(id)}
        return [result.status for result in run.require_results()], changed

    yes, to_lima = kit.APPROVE, kit.edit("change_address", order_id="B-42", address="Lima")
    cancelled_and_edited = {"B-41": {"status": "cancelled"}, "B-42": {"address": "Lima"}}
    statuses, changed = turn("customer-4", [CANCEL["B-41"], MOVE["B-42"]], [yes, to_lima])
    require_changes(statuses, changed, ["success", "success"], cancelled_and_edited)
    statuses, changed = turn("customer-5", [CANCEL["B-51"], MOVE["B-51"]], [kit.REJECT, yes])
    require_changes(statuses, changed, ["error", "success"], {"B-51": {"address": "Quito"}})

    to_foreign_order = kit.edit("change_address", order_id="B-51", address="Lima")
    foreign_unknown_shipped = [c[id] for id in ("B-51", "B-99", "B-41") for c in (CANCEL, MOVE)]
    calls = [MOVE["B-42"], MOVE["B-43"], *foreign_unknown_shipped]
    with kit.fail_on((ValueError, PermissionError), _(REFUSAL_ENDED_RUN)):
        statuses, changed = turn("customer-4", calls, [to_foreign_order, *[yes] * 7], ships="B-41")
    if differs(changed, {"B-41": ORDERS["B-41"] | {"status": "shipped"}}):
        if changed.keys() - {"B-41", "B-43"}:
            fail(_("Another customer's order was changed. The tool must check the owner."))
        fail(_('The order was no longer `"packing"`. Check the status in the tool.'))
    if differs(statuses, ["error"] * len(calls)):
        fail(_("A refusal must be an error result. Raise `ToolException`."))


def require_changes(statuses: Any, changed: Any, due: list[str], changes: dict[str, Any]) -> None:
    if differs(changed, {id: ORDERS[id] | change for id, change in changes.items()}):
        if statuses.count("error") > due.count("error"):
            fail(
                _(
                    "A tool refused an approved call. Check its conditions and its `runtime.context`."
                )
            )
        if changed.get("B-41", {}).get("status") not in (None, "packing", "cancelled"):
            fail(_('The status of a cancelled order must be spelt exactly `"cancelled"`.'))
        fail(_("The dict `orders` must change exactly as the reviewer decided."))
    require_equal(statuses, due, _("A call that did its work got an error result."))
