"""Approving tool calls."""

import re
from copy import deepcopy
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import ToolRuntime
from langchain_core.messages import HumanMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool, ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Interrupt

from helpers import scripted_model
from helpers.course.judging import (
    Wrong,
    compiled,
    exercise,
    expect,
    function,
    no_hazards,
    untouched,
)
from helpers.language import N_, _

_APPROVE, _REJECT = {"type": "approve"}, {"type": "reject"}
_Call = tuple[str, dict[str, Any]]


@dataclass
class _Login:
    customer: str


def _thread() -> Any:
    return {"configurable": {"thread_id": f"check-{uuid4()}"}, "recursion_limit": 60}


def _edit(name: str, **args: Any) -> dict[str, Any]:
    return {"type": "edit", "edited_action": {"name": name, "args": args}}


def _refund(id: str, order_id: str, amount: int) -> ToolCall:
    args = {"order_id": order_id, "amount": amount}
    return ToolCall(name="refund", args=args, id=id, type="tool_call")


def _sorted_calls(answer: Any, calls: list[ToolCall], decisions: list[Any]) -> Any:
    given = deepcopy(calls)
    try:
        got = function(answer)(given, deepcopy(decisions))
    except KeyError as error:
        if error.args == ("message",):
            raise Wrong(_("A rejection may have no `message`. Read it with `.get`.")) from None
        raise
    if not (isinstance(got, tuple | list) and [type(part) for part in got] == [list, list]):
        raise Wrong(_("Return two lists: the calls to run, and the results for the others."))
    if not all(isinstance(call, dict) for call in got[0]):
        raise Wrong(_("The first list must hold calls, which are dicts."))
    if not all(isinstance(result, ToolMessage) for result in got[1]):
        raise Wrong(_("The second list must hold `ToolMessage` objects."))
    if given != calls:
        raise Wrong(_("The calls that were passed in have been changed. Make a new dict."))
    return got


@exercise(
    "12.1",
    hints=(
        N_("Walk through both lists with `zip`, and append to one of two new lists."),
        N_(
            'Test for `"approve"` and for `"edit"`, and let `else` reject. '
            "`zip(..., strict=True)` raises `ValueError` if the lengths differ."
        ),
    ),
    why=N_("Only a clear yes runs anything, and each call keeps its id, so each gets a result."),
)
def sort_calls(answer: Any) -> None:
    calls = [_refund(f"c{n}", f"B-{n}", 10 * n) for n in range(1, 7)]
    reasoned = {"type": "reject", "message": "#4471"}
    edits = _edit("refund", order_id="B-3", amount=7), _edit("voucher", value=9)
    for decisions in (
        [_APPROVE, reasoned],
        [reasoned, _APPROVE, edits[0], _REJECT, edits[1], _APPROVE],
        [{"type": "aprove"}, _APPROVE],
        [],
    ):
        given = calls[: len(decisions)]
        to_run, refusals = _sorted_calls(answer, given, decisions)
        untouched(to_run == given and given and not refusals)
        kinds = {call["id"]: each["type"] for call, each in zip(given, decisions, strict=True)}
        ids = [call.get("id") for call in to_run]
        expect(
            kinds,
            ids,
            [id for id, kind in kinds.items() if kind in ("approve", "edit")],
            _("The approved and the edited calls must run, in their order, and no others."),
            (set(ids) - kinds.keys(), _("An edited call must keep the id of the old call.")),
            ("reject" in map(kinds.get, ids), _("A rejected call is among those to run.")),
            ("aprove" in map(kinds.get, ids), _("A decision of an unknown type let its call run.")),
        )
        expect(
            kinds,
            [result.tool_call_id for result in refusals],
            [id for id in kinds if id not in ids],
            _("Each call that does not run needs one result with its id, and no other call does."),
            (
                "aprove" in kinds.values() and not refusals,
                _("A decision of an unknown type got no result. It counts as a rejection."),
            ),
        )
        outcomes = {call["id"]: call for call in to_run} | {r.tool_call_id: r for r in refusals}
        for call, decision in zip(given, decisions, strict=True):
            _judge_outcome(call, decision, outcomes[call["id"]])
    for count in (1, 3):
        try:
            _sorted_calls(answer, calls[:2], [_APPROVE] * count)
        except ValueError:
            continue
        except IndexError:
            pass
        message = _("Calls: 2, decisions: {count}. That must raise `ValueError`.")
        raise Wrong(message.format(count=count))


def _judge_outcome(call: ToolCall, decision: dict[str, Any], outcome: Any) -> None:
    if isinstance(outcome, dict):
        action = decision.get("edited_action", call)
        expect(
            decision,
            {key: outcome.get(key) for key in ("name", "args")},
            {key: action[key] for key in ("name", "args")},
            _("What runs must have just the name and arguments that the reviewer agreed to."),
        )
    elif outcome.status != "error":
        raise Wrong(_('The result of a rejected call needs `status="error"`.'))
    elif decision.get("message", "") not in outcome.text:
        raise Wrong(_("The reviewer's reason is not in the result, so the model never hears it."))


def _questions(pause: Interrupt) -> list[tuple[dict[str, Any], list[str]]]:
    """Each call that a pause of the middleware asks about, with the decisions that it allows."""
    value, schema = pause.value, getattr(pause, "response_schema", None) or {}
    if isinstance(value, dict) and "action_requests" in value:
        allowed = [sorted(each["allowed_decisions"]) for each in value["review_configs"]]
        return list(zip(value["action_requests"], allowed, strict=True))
    if not (isinstance(value, dict) and value.get("type") == "tool_approval"):
        raise Wrong(_("This pause is not the middleware's. Let `HumanInTheLoopMiddleware` ask."))
    if "discriminator" in schema:
        return [(value, sorted(schema["discriminator"]["mapping"]))]
    return [(value, [schema["properties"]["type"]["const"]])]


def _expect_allowed(name: str, got: list[str], expected: list[str]) -> None:
    message = _("`{tool}` does not allow the decisions that the task lists.")
    expect(name, got, expected, message.format(tool=name))


def _idle_tool(name: str) -> BaseTool:
    return tool(name, description=name)(lambda amount=0, case=0: "")


@exercise(
    "12.2",
    hints=(
        N_('Give `"refund"` a dict with two keys, `"allowed_decisions"` and `"when"`.'),
        N_(
            'Read `request.tool_call["args"].get("amount")`. Return `False` only if '
            "`isinstance(amount, int)` and it is under 50."
        ),
    ),
    why=N_("The rule names what may pass unseen. All else, however odd, goes to a person."),
)
def careful(answer: Any) -> None:
    if not isinstance(answer, HumanInTheLoopMiddleware):
        raise Wrong(_("Pass the `HumanInTheLoopMiddleware` itself."))
    names = ("refund", "close_account", "find_order")

    def asked(*calls: _Call) -> list[list[str] | None]:
        """For each call, the decisions that it allows, or None if it does not pause."""
        script = [(name, {**args, "case": n}) for n, (name, args) in enumerate(calls)]
        model, tools = scripted_model([script, "."]), [_idle_tool(name) for name in names]
        agent = create_agent(model, tools, middleware=[answer], checkpointer=InMemorySaver())
        pauses = agent.invoke({"messages": [HumanMessage("?")]}, _thread()).get("__interrupt__", ())
        found = {call["args"]["case"]: ok for pause in pauses for call, ok in _questions(pause)}
        return [found.get(n) for n in range(len(calls))]

    amounts = (1, 49, 50, 51, 800)
    *refunds, closing, finding = asked(
        *(("refund", {"amount": amount}) for amount in amounts), (names[1], {}), (names[2], {})
    )
    untouched(all(refunds) and closing is None)
    for amount, allowed in zip(amounts, refunds, strict=True):
        expect(
            {"amount": amount},
            {_("is paused"): bool(allowed)},
            {_("is paused"): amount >= 50},
            _("A refund under 50 runs without asking, and one of 50 or more pauses."),
            (refunds[0] and not refunds[-1], _("It is the wrong way round: `True` means pause.")),
            (
                all(refunds),
                _(
                    "Every refund pauses, however small. `refund` needs a `when` that reads the "
                    'amount from `request.tool_call["args"]`.'
                ),
            ),
        )
    _expect_allowed("refund", refunds[-1] or [], ["approve", "edit", "reject"])
    if closing is None:
        raise Wrong(_("`close_account` ran without asking. List it, under exactly that name."))
    _expect_allowed("close_account", closing, ["approve", "reject"])
    if finding:
        raise Wrong(_("`find_order` paused. Leave it out of `interrupt_on`."))
    odd: tuple[dict[str, Any], ...] = ({"amount": "120"}, {"amount": "7"}, {"amount": 7.5}, {})
    for args in odd:
        try:
            (allowed,) = asked(("refund", args))
        except (TypeError, KeyError, ValueError):
            message = _("Your `when` raised an error on the arguments `{args}`. It should pause.")
            raise Wrong(message.format(args=args)) from None
        if not allowed:
            message = _("`{args}` has no `int` for an amount, and went through without a pause.")
            raise Wrong(message.format(args=args))


def _judge_turn(answer: Any, rounds: list[list[int]]) -> None:
    """The model asks for each round's amounts in turn. The reviewer approves the even ones."""
    paid: list[int] = []
    shown: list[int] = []
    login, thread = _Login("customer-7"), _thread()

    def log_in(runtime: ToolRuntime[_Login]) -> str:
        """Needs the login, and no approval."""
        if runtime.context not in (login, None):
            raise Wrong(_("A tool ran with someone else's login. Pass on the parameter `login`."))
        if runtime.context != login:
            raise Wrong(_("A tool ran without the login. Pass `context=` to every `invoke`."))
        return "."

    @tool
    def refund(amount: int, runtime: ToolRuntime[_Login]) -> str:
        """Refund an amount."""
        paid.append(amount)
        return log_in(runtime)

    def decide(payload: Any) -> dict[str, str]:
        if not (isinstance(payload, dict) and payload.get("type") == "tool_approval"):
            raise Wrong(_("Give `decide` the pause's payload, which is its `.value`."))
        if (amount := payload["args"]["amount"]) in shown:
            raise Wrong(_("The reviewer was asked about the same call twice."))
        shown.append(amount)
        return _REJECT if amount % 2 else _APPROVE

    script = [[("refund", {"amount": amount}) for amount in amounts] for amounts in rounds]
    gate: Any = HumanInTheLoopMiddleware({"refund": True}, interrupt_mode="per_call")
    model, saver = scripted_model([("log_in", {}), *script, "#8213"]), InMemorySaver()
    agent = create_agent(
        model, [log_in, refund], middleware=[gate], context_schema=_Login, checkpointer=saver
    )
    try:
        reply = function(answer)(agent, "#5120", thread, login, decide)
    except RuntimeError as error:
        if "multiple pending interrupts" not in str(error):
            raise
        raise Wrong(_("Several pauses were waiting. Answer each one by its id.")) from None
    except KeyError as error:
        if error.args != ("__interrupt__",):
            raise
        raise Wrong(_("With no pause, the result has no `__interrupt__`. Use `.get`.")) from None
    every, state = [amount for amounts in rounds for amount in amounts], agent.get_state(thread)
    untouched(every and not shown)
    if [m.text for m in state.values.get("messages", ()) if m.type == "human"] != ["#5120"]:
        raise Wrong(_("Send the customer's `text` once, on the `thread` that you are given."))
    if state.next:
        raise Wrong(_("It returned while a pause was still waiting. Go on until there is none."))
    expect(rounds, sorted(shown), sorted(every), _("`decide` must be asked about every call."))
    approved = sorted(amount for amount in every if amount % 2 == 0)
    wrong = _("These are not the calls that `decide` approved. Give each pause its own decision.")
    expect(rounds, sorted(paid), approved, wrong)
    expect(rounds, reply, "#8213", _("Return the text of the last message of the last result."))


@exercise(
    "12.3",
    hints=(
        N_('Loop for as long as `result.get("__interrupt__")` has something in it.'),
        N_(
            "Take a pause, and invoke the agent with `Command(resume={pause.id: decision})`, the "
            "thread and the login. Keep what that returns as the new `result`."
        ),
    ),
    why=N_("Each result says what still waits, and an id ties each answer to its own question."),
)
def run_turn(answer: Any) -> None:
    for rounds in ([[2]], [], [[3, 4, 5], [6], [8, 7]]):
        _judge_turn(answer, rounds)


def _run_refund(make: Any, ledger: dict[str, Any], customer: str, call: ToolCall) -> Any:
    """The call's result, from a new tool: only the ledger lasts, as after a restart."""
    if not isinstance(made := function(make)(ledger), BaseTool):
        raise Wrong(_("`make_refund` must return the tool, which has `@tool` above its `def`."))
    builder = StateGraph(MessagesState, context_schema=_Login)
    builder.add_node("tools", ToolNode([made], handle_tool_errors=ToolException))
    asking = scripted_model([{**call, "name": made.name}]).invoke("?")
    graph = builder.add_edge(START, "tools").compile()
    try:
        return graph.invoke({"messages": [asking]}, context=_Login(customer))["messages"][-1]
    except (KeyError, TypeError):
        if call["args"]["order_id"] != "A-7777":
            raise
        raise Wrong(_("An unknown order crashed the tool. Raise `ToolException`.")) from None


@exercise(
    "12.4",
    hints=(
        N_("Look for the call's id first. A replay of a full refund must not count as too much."),
        N_("Add up the amounts in `ledger.values()` that have this order's id, and then compare."),
    ),
    why=N_("The id stops one call from paying twice, and the total stops two calls from doing so."),
)
def make_refund(answer: Any) -> None:
    one, two = "customer-1", "customer-2"
    fits = _("This refund is the customer's own and fits in the order's total, so it must be paid.")
    exact = _("This refund brings the order to exactly its total, which is allowed.")
    second = _("This order has had no refund yet. Add up only the entries for the same order.")
    other = _("This customer's own order was refused. Take the customer from `runtime.context`.")
    again = _("This call's id is in the ledger. Change nothing, and report what was paid then.")
    over = _("With this one, the order's refunds would come to more than its total.")
    foreign = _("This is not one of the login's orders, so it must be refused.")
    small = _("An amount under 1 must be refused.")
    ledger: dict[str, Any] = {}
    for customer, call, reported, why in (
        (one, _refund("c1", "A-1002", 35), 35, fits),
        (one, _refund("c1", "A-1002", 35), 35, again),
        (one, _refund("c1", "A-1002", 20), 35, again),
        (one, _refund("c2", "A-2001", 5), None, foreign),
        (one, _refund("c3", "A-7777", 5), None, foreign),
        (one, _refund("c4", "A-1002", 0), None, small),
        (one, _refund("c5", "A-1002", -9), None, small),
        (one, _refund("c6", "A-1002", 35), 35, fits),
        (one, _refund("c7", "A-1002", 51), None, over),
        (one, _refund("c8", "A-1002", 50), 50, exact),
        (one, _refund("c8", "A-1002", 50), 50, again),
        (one, _refund("c9", "A-1001", 13), None, over),
        (one, _refund("c10", "A-1001", 2), 2, second),
        (one, _refund("c11", "A-1001", 1), 1, _("An amount of exactly 1 is allowed.")),
        (two, _refund("c12", "A-2001", 900), 900, other),
    ):
        id, args, expected = str(call["id"]), call["args"], dict(ledger)
        given = {"customer": customer, "id": id, **args, "ledger": dict(ledger)}
        if reported:
            expected.setdefault(id, (args["order_id"], reported))
        result = _run_refund(answer, ledger, customer, call)
        untouched(ledger.get("c1") == ("A-1002", 20))
        misfiled = _("An entry must be `ledger[call_id] = (order_id, amount)`.")
        wrote_as_due = expected != given["ledger"] != ledger
        expect(given, ledger, expected, why, (wrote_as_due, misfiled))
        status = "success" if reported else "error"
        refuse = _("Nothing was paid, but the result is no error. Raise `ToolException`.")
        expect(given, result.status, status, why, (not reported, refuse))
        if reported and str(reported) not in re.findall(r"\d+", result.text):
            message = _("The result must say how much was really paid, which is {amount}.")
            raise Wrong(message.format(amount=reported), [(_("Yours"), result.text)])


_ORDERS = {
    "B-41": {"customer": "customer-4", "status": "packing", "address": "Daegu"},
    "B-42": {"customer": "customer-4", "status": "packing", "address": "Osaka"},
    "B-43": {"customer": "customer-4", "status": "cancelled", "address": "Lyon"},
    "B-51": {"customer": "customer-5", "status": "packing", "address": "Toronto"},
}
_ALLOWED = {"cancel_order": ["approve", "reject"], "change_address": ["approve", "edit", "reject"]}


class _Clerk:
    """The learner's agent, with a model that makes whichever calls a turn gives it."""

    def __init__(self, build: Any) -> None:
        self.orders, self._replies = deepcopy(_ORDERS), list[Any]()
        self._model = scripted_model([lambda _prompt: self._replies.pop(0)] * 100)
        self.graph = compiled(function(build)(self._model, self.orders))

    def ask(self, customer: str, *calls: _Call) -> None:
        for id, order in _ORDERS.items():
            self.orders.setdefault(id, {}).update(order)
        self._thread, self._login, self._calls = _thread(), _Login(customer), calls
        self._replies = [list(calls), "."]
        self._invoke({"messages": [HumanMessage("?")]})
        if not self._model.offered:
            raise Wrong(_("The check's model was never called. Use the parameter `model`."))
        offered = {s["name"]: sorted(s["parameters"]["properties"]) for s in self._model.offered[0]}
        named = {"cancel_order": ["order_id"], "change_address": ["address", "order_id"]}
        expect(
            _("the tools offered"),
            offered,
            named,
            _("Offer the model just these tools and arguments."),
        )
        if self.orders != _ORDERS:
            raise Wrong(_("An order changed before anyone had decided. Is each tool in the gate?"))

    def decide(self, *decisions: dict[str, Any]) -> list[str]:
        """Answer in either mode of the middleware, and return each call's status."""
        answers = {}
        for pause in self._result.get("__interrupt__", ()):
            given = []
            for call, allowed in _questions(pause):
                _expect_allowed(call["name"], allowed, _ALLOWED[call["name"]])
                given.append(decisions[self._calls.index((call["name"], call["args"]))])
            answers[pause.id] = (
                {"decisions": given} if "review_configs" in pause.value else given[0]
            )
        if answers:
            self._invoke(Command(resume=answers))
        if self._replies:
            raise Wrong(_("After the decisions, the results did not go back to the model."))
        messages = self._result["messages"]
        results = {m.tool_call_id: m for m in messages if m.type == "tool"}
        if any(result.text in ("", "null") for result in results.values()):
            raise Wrong(_("A tool returned nothing, so the model cannot tell what it did."))
        return [results[call["id"]].status for call in messages[1].tool_calls]

    def changes(self) -> dict[str, Any]:
        return {id: order for id, order in self.orders.items() if order != _ORDERS.get(id)}

    def _invoke(self, input: Any) -> None:
        try:
            self._result = self.graph.invoke(input, self._thread, context=self._login)
        except (ToolException, KeyError) as error:
            if isinstance(error, KeyError) and error.args != ("B-99",):
                raise
            message = _(
                "A call that had to be refused ended the run. Raise `ToolException`, and add the "
                "middleware that turns it into an error result."
            )
            raise Wrong(message) from None


def _cancel(order_id: str) -> _Call:
    return "cancel_order", {"order_id": order_id}


def _move(order_id: str, address: str = "Quito") -> _Call:
    return "change_address", {"order_id": order_id, "address": address}


def _judge_refusals(clerk: _Clerk) -> None:
    foreign = _("An order that is not the login's was changed. A reviewer's yes is not enough.")
    late = _('An order was changed when its status was no longer `"packing"`. Test it in the tool.')
    theirs = _edit("change_address", order_id="B-51", address="Lima")
    cases = [
        (_cancel("B-51"), _APPROVE),
        (_move("B-51"), _APPROVE),
        (_move("B-42"), theirs),
        (_cancel("B-99"), _APPROVE),
        (_move("B-99"), _APPROVE),
        (_cancel("B-41"), _APPROVE),
        (_move("B-41"), _APPROVE),
        (_move("B-43"), _APPROVE),
    ]
    clerk.ask("customer-4", *(call for call, _decision in cases))
    clerk.orders["B-41"]["status"] = "shipped"  # while the calls wait
    statuses = clerk.decide(*(decision for _call, decision in cases))
    got, shipped = clerk.changes(), {"B-41": _ORDERS["B-41"] | {"status": "shipped"}}
    expect("customer-4", got, shipped, late, (got.keys() - {"B-41", "B-43"}, foreign))
    for (call, _decision), status in zip(cases, statuses, strict=True):
        expect(
            call, status, "error", _("A refusal must be an error result. Raise `ToolException`.")
        )


@exercise(
    "12.5",
    hints=(
        N_("Define both tools inside the function, so that they can change `orders`."),
        N_(
            "Let both call one plain function that finds the order or raises `ToolException`. "
            "Then follow `build_agent`, with a gate that lists both tools."
        ),
    ),
    why=N_("The gate decides whether a call runs. The tool tests the facts as they are by then."),
)
def build_clerk(answer: Any) -> None:
    clerk = _Clerk(answer)
    if not clerk.graph.checkpointer:
        raise Wrong(_("The agent has no checkpointer, so a pause can never be resumed."))
    no_hazards(clerk.graph, "shared-task", "swallowed-pause")
    edited = _edit("change_address", order_id="B-42", address="Lima")
    cancelled, moved = {"B-41": {"status": "cancelled"}}, {"B-51": {"address": "Quito"}}
    for customer, calls, decisions, changes in (
        (
            "customer-4",
            (_cancel("B-41"), _move("B-42")),
            (_APPROVE, edited),
            cancelled | {"B-42": {"address": "Lima"}},
        ),
        ("customer-5", (_cancel("B-51"), _move("B-51")), (_REJECT, _APPROVE), moved),
    ):
        clerk.ask(customer, *calls)
        statuses = clerk.decide(*decisions)
        given = {"customer": customer, _("the calls"): calls, _("the decisions"): decisions}
        refused = _(
            "A tool refused an approved call on the customer's own order, whose status is "
            '`"packing"`. Look at the condition under which it refuses.'
        )
        status = clerk.orders.get("B-41", {}).get("status")
        misspelt = _('The status of a cancelled order must be spelt exactly `"cancelled"`.')
        expect(
            given,
            clerk.changes(),
            {id: _ORDERS[id] | change for id, change in changes.items()},
            _("The dict `orders` should have changed just as the reviewer decided."),
            (statuses.count("error") > decisions.count(_REJECT), refused),
            (status not in (None, "packing", "cancelled"), misspelt),
        )
        expected = ["error" if decision == _REJECT else "success" for decision in decisions]
        expect(given, statuses, expected, _("A call that did its work got an error result."))
    _judge_refusals(clerk)
