"""Ship it. No check needs a server, or the extra."""

import asyncio
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypedDict
from uuid import uuid4

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import BaseTool, StructuredTool, ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from helpers.course.judging import Run, Wrong, compiled, exercise, expect, function, untouched
from helpers.desk import Desk, TicketError
from helpers.language import N_, _
from helpers.models import scripted_model

from .check_server import ImitationServer


def _judge_turn(talk: Any, customer: str, pauses: list[list[int]]) -> None:
    """`pauses` holds the amounts that each pause asks about. Those under 50 get a yes."""
    paid, asked = [], []

    @tool
    def refund_order(order_id: str, amount: int) -> str:
        """Refund an amount on an order."""
        paid.append(amount)
        return "refunded"

    def decide(action: Any) -> bool:
        if not (isinstance(action, dict) and "args" in action):
            raise Wrong(_('Give `decide` one whole action from `"action_requests"` at a time.'))
        asked.append(action["args"]["amount"])
        return action["args"]["amount"] < 50

    calls = [[("refund_order", {"order_id": "B-7", "amount": n}) for n in p] for p in pauses]
    text, reply = f"question-{len(pauses)}", f"reply-{len(pauses)}"
    gate = HumanInTheLoopMiddleware({"refund_order": True})
    model = scripted_model([*calls, reply])
    graph = create_agent(model, [refund_order], middleware=[gate], checkpointer=InMemorySaver())
    server = ImitationServer(graph, str(uuid4()), customer)
    try:
        got = talk(server.client, server.thread_id, text, customer, decide)
    except AttributeError as error:
        if not isinstance(error.obj, dict | Command):
            raise
        message = _('The SDK takes and gives plain dicts: `message["content"]`, `{"resume": ...}`.')
        raise Wrong(message, [(_("Error"), str(error))]) from None
    untouched(not model.prompts)
    if not model.prompts:
        raise Wrong(_("No run was started. A stream starts only when you loop over it."))
    sent = [(m.type, m.text) for m in server.state.values["messages"] if m.type == "human"]
    expect(text, sent, [("human", text)], _('Send `text` once, with the role `"user"`.'))
    if server.state.interrupts:
        raise Wrong(_("The thread is still paused. Keep answering until a run ends with no pause."))
    amounts = [amount for pause in pauses for amount in pause]
    expect(pauses, asked, amounts, _("Call `decide` once for each action, in order."))
    approved = sorted(amount for amount in amounts if amount < 50)
    expect(pauses, sorted(paid), approved, _("What was paid is not what `decide` approved."))
    expect(text, got, reply, _('Return the `"content"` of the last message of the last run.'))


@exercise(
    "17.1",
    hints=(
        N_('Start with `runs.wait`, and loop for as long as its result has `"__interrupt__"`.'),
        N_(
            "In the loop, take the pause from the latest result, make a list with a decision for "
            "each of its actions, and call `runs.wait` with `command=` and the same `context=`."
        ),
    ),
    why=N_(
        "The function keeps nothing of its own. Each question comes from the server, each answer "
        "names its pause, and each run carries the login."
    ),
)
def talk(answer: Any) -> None:
    _judge_turn(function(answer), "customer-4", [])
    _judge_turn(function(answer), "customer-5", [[70, 8], [9], [60]])


@dataclass
class _Login:
    customer: str


def _track(guarded: BaseTool, customer: str, order_id: str) -> str:
    """What the model would read, or "" if the tool refuses by raising."""
    model = scripted_model([(guarded.name, {"order_id": order_id}), "!"])
    agent: Any = create_agent(model, [guarded], context_schema=_Login)
    try:
        state = asyncio.run(agent.ainvoke({"messages": "?"}, context=_Login(customer)))
    except (TicketError, ToolException):
        return ""
    except NotImplementedError:
        message = _("An MCP tool works only with `await` and `ainvoke`, in an `async def`.")
        raise Wrong(message) from None
    return state["messages"][2].text


@exercise(
    "17.2",
    hints=(
        N_("Define an `async def` with `@tool` inside `guard`, and return it."),
        N_(
            "Give it `runtime: ToolRuntime[Login]` and a docstring. Ask the desk first, and then "
            "`await courier_tool.ainvoke(...)`."
        ),
    ),
    why=N_(
        "The model is offered only your tool, so every call passes the desk before it reaches the "
        "courier. The id that was checked is the id that is sent."
    ),
)
def guard(answer: Any) -> None:
    places, asked = {"B-41": "Osaka", "B-51": "Toronto"}, []

    async def track_parcel(order_id: str) -> list[dict[str, str]]:
        """Find a parcel."""
        asked.append(order_id)
        return [{"type": "text", "text": places.get(order_id, "?")}]

    courier = StructuredTool.from_function(coroutine=track_parcel)
    with Desk(":memory:") as desk:
        desk.add_order("B-41", customer="customer-4", total=10)
        desk.add_order("B-51", customer="customer-5", total=10)
        guarded = function(answer)(courier, desk)
        untouched(guarded is courier)
        if not isinstance(guarded, BaseTool):
            raise Wrong(_("`guard` must return a tool. Put `@tool` above the inner function."))
        only_the_id = _("The model must be offered `order_id` alone. The login is in `runtime`.")
        expect(guarded.name, list(guarded.args), ["order_id"], only_the_id)
        for customer, typed, own in [
            ("customer-4", "B-41", "B-41"),
            ("customer-4", "B-51", None),
            ("customer-5", "B-51", "B-51"),
            ("customer-5", "B-99", None),
            ("customer-4", "b41", "B-41"),
        ]:
            asked.clear()
            text = _track(guarded, customer, typed)
            expect(
                {"customer": customer, "order_id": typed},
                asked,
                [own] if own else [],
                _("The courier should be asked once about the customer's own order."),
                (
                    not own,
                    _(
                        "The courier was asked about an order that is not this customer's. Ask the "
                        "desk first, and give it the login as `customer=`."
                    ),
                ),
                ("coroutine" in text, _("`ainvoke` does nothing until you `await` it.")),
                (asked == [typed], _("The courier got the model's spelling. Send `.order_id`.")),
            )
            if own and places[own] not in text:
                raise Wrong(
                    _("Your tool does not return the courier's result."), [(_("Yours"), text)]
                )


@exercise(
    "17.3",
    hints=(
        N_("Let `redact` take any value, and call itself for what is inside a dict or a list."),
        N_(
            "Use `isinstance` for four cases: `dict`, `list`, `str` and `int`. For an `int`, try "
            "`CARD.fullmatch(str(data))`. Return any other value as it is."
        ),
    ),
    why=N_(
        "The same text turns up at many depths of a trace, so the function visits every value and "
        "does not rely on the names of keys."
    ),
)
def redact(answer: Any) -> None:
    mail, card = "jo.k@shop.example", "5555-4444-3333-1111"
    plain = {"a": "A-1002", "b": 120, "c": 14.5, "d": None, "e": True, "f": 10**12 - 1, "g": []}
    cases: list[tuple[dict[str, Any], dict[str, Any], str]] = [
        ({"a": f"<{mail}>"}, {"a": "<[email]>"}, _("An address should become `[email]`.")),
        ({"a": f"({card})"}, {"a": "([card])"}, _("A card number should become `[card]`.")),
        (
            {"a": f"{card}, {mail}, {card}, {mail}"},
            {"a": "[card], [email], [card], [email]"},
            _("One text can hold several matches, of both patterns."),
        ),
        (plain, plain, _("A value with nothing to hide must stay as it is, and keep its type.")),
        ({mail: 1}, {mail: 1}, _("Keys stay as they are.")),
        ({"a": 1 / 3}, {"a": 1 / 3}, _("A `float` stays as it is, however many digits it has.")),
        (
            {"a": {"b": {"c": mail}}},
            {"a": {"b": {"c": "[email]"}}},
            _("Look inside dicts, to any depth."),
        ),
        (
            {"a": [card, [{"b": [mail, 3]}]]},
            {"a": ["[card]", [{"b": ["[email]", 3]}]]},
            _("Look inside lists, and inside whatever they hold."),
        ),
        (
            {"a": 10**12, "b": [5555444433331111]},
            {"a": "[card]", "b": ["[card]"]},
            _("An `int` whose digits match `CARD` should become `[card]`."),
        ),
    ]
    for data, expected, diagnosis in cases:
        given = deepcopy(data)
        got = function(answer)(given)
        untouched(got is given and got == data)
        if given != data:
            raise Wrong(_("`data` itself was changed. Build new dicts and lists."))
        expect(data, got, expected, diagnosis)


@exercise(
    "17.4",
    hints=(
        N_("On resume, the entrypoint runs again from its first line. What does not run again?"),
        N_("Call `book_pickup` in a function with `@task`, and get the code with `.result()`."),
    ),
    why=N_(
        "The task's result is in the checkpoint, so the second pass gets the same code back "
        "without booking. A crash inside the task can still repeat it, so a real booking also "
        "takes an idempotency key."
    ),
)
def build_return(answer: Any) -> None:
    booked: list[str] = []

    def book_pickup(order_id: str) -> str:
        booked.append(order_id)
        return f"van-{len(booked)}"

    workflow = compiled(function(answer)(book_pickup))
    # The same order twice: each return is a thread of its own, with a van of its own.
    for order, reply in [("B-7", True), ("B-7", False), ("B-8", "no")]:
        before, config = len(booked), {"configurable": {"thread_id": str(uuid4())}}
        try:
            paused = workflow.invoke(order, config)
        except TypeError as error:
            if "msgpack" not in str(error):
                raise
            message = _("A value could not be saved. Is `.result()` missing after a task's call?")
            raise Wrong(message) from None
        if not (isinstance(paused, dict) and "__interrupt__" in paused):
            raise Wrong(_("The workflow must still pause for the warehouse."))
        expect(
            order, booked[before:], [order], _("Each return books one pickup, before its pause.")
        )
        code = f"van-{len(booked)}"
        shown = paused["__interrupt__"][0].value
        expect(
            order,
            shown,
            {"pickup": code},
            _("The pause must still show the pickup's code."),
            (shown == {"pickup": None}, _("The code is `None`. Does the task `return` it?")),
        )
        if not workflow.checkpointer:
            raise Wrong(_("The entrypoint needs its checkpointer, or it cannot be resumed."))
        # A new worker has the checkpoints, and nothing that the old one kept in memory.
        restarted = compiled(answer(book_pickup)).copy({"checkpointer": workflow.checkpointer})
        result = restarted.invoke(Command(resume=reply), config)
        untouched(booked[before:] == [order, order])
        again = _(
            "The resume booked a second van. It ran on a new worker, which has none of your "
            "variables. Only a task's result is saved with the thread."
        )
        expect(order, booked[before:], [order], again)
        expected = {"pickup": code, "accepted": reply is True}
        expect(reply, result, expected, _("The result must keep its two keys and their meaning."))


class _Refund(TypedDict, total=False):
    order: str
    amount: int
    approved: bool
    outcome: str


def _version_1(checkpointer: InMemorySaver) -> Any:
    def ask(state: _Refund) -> _Refund:
        return {"approved": interrupt({"order": state["order"], "amount": state["amount"]}) is True}

    builder = StateGraph(_Refund).add_node("ask", ask).add_node("pay", lambda state: {})
    builder.add_edge(START, "ask").add_edge("ask", "pay")
    return builder.compile(checkpointer=checkpointer, interrupt_before=["pay"])


class _Release:
    """The learner's graph, on a database that version 1 writes to as well."""

    def __init__(self, build: Any) -> None:
        self.sent: list[tuple[Any, ...]] = []
        self.blocked: set[str] = set()
        database = InMemorySaver()
        self.old = _version_1(database)
        self.new = compiled(function(build)(self._send_money, self._is_blocked, database))
        if self.new.checkpointer is not database:
            raise Wrong(
                _("Compile with the `checkpointer` that is passed in. It has the old threads.")
            )

    def _send_money(self, order: str, amount: int, currency: str) -> None:
        self.sent.append((order, amount, currency))

    def _is_blocked(self, order: str) -> bool:
        return order in self.blocked

    def new_request(self, request: dict[str, Any], reply: Any, is_blocked: bool) -> Run:
        run = Run(self.new, request)
        if self.sent:
            raise Wrong(_("Money was sent before anyone had answered."))
        if not run.paused:
            raise Wrong(_("A new request on an order that is not blocked must pause and ask."))
        if is_blocked:
            self.blocked.add(request["order"])
        return run.resume(reply)

    def old_thread(self, request: dict[str, Any], reply: Any, stands_at: str) -> Run:
        thread = {"thread_id": str(uuid4())}
        self.old.invoke(request, {"configurable": thread})
        if stands_at == "pay":
            self.old.invoke(Command(resume=reply), {"configurable": thread})
        if stands_at not in self.new.nodes:
            message = _(
                "An old thread stands at `{node}`, and your graph has no node of that name."
            )
            raise Wrong(message.format(node=stands_at))
        try:
            return Run(self.new, Command(resume=reply) if stands_at == "ask" else None, **thread)
        except KeyError as error:
            message = _("A thread of version 1 has no {key} in its state. Read it with `.get`.")
            raise Wrong(message.format(key=f"`{error.args[0]}`")) from None

    def judge(self, case: str, run: Run, outcome: str, payment: tuple[Any, ...]) -> None:
        if outcome == "blocked" and payment:
            case = _("{case}. The order was blocked while the thread waited.").format(case=case)
        if run.paused:
            message = _("The run stopped to ask, and in this case it should have ended.")
            raise Wrong(message, [(_("Given"), case)])
        sent, self.sent = self.sent, []
        expect(
            case,
            sent,
            [payment] if outcome == "refunded" else [],
            _("`send_money` should be called once, with the order, the amount and the currency."),
            (outcome == "blocked", _("A blocked order was paid. Check again just before paying.")),
            (outcome == "rejected", _("Money was sent, though the answer was not `True`.")),
            (
                [paid[:2] for paid in sent] == [payment[:2]],
                _('The currency is wrong. Declare it in the state, and default to `"USD"`.'),
            ),
        )
        expect(case, run.state.get("outcome"), outcome, _("The `outcome` is wrong for this case."))
        self.blocked.clear()


@exercise(
    "17.5",
    hints=(
        N_(
            "Keep the names `ask` and `pay`, and the key `approved`. Which is the only node that "
            "every paid thread, old or new, has still to run?"
        ),
        N_(
            "Add `currency` to the state, and a first node that turns blocked orders away. In "
            '`pay`, call `is_blocked` again, and read `state.get("currency", "USD")`.'
        ),
    ),
    why=N_(
        "Old threads find the names that they saved, and a default for the key that they lack. "
        "The first check only spares the reviewer a question. The one in `pay` guards the money, "
        "because no thread can be past it."
    ),
)
def build_release(answer: Any) -> None:
    release = _Release(answer)
    replies = [(True, "refunded"), (False, "rejected"), ("no", "rejected"), (True, "blocked")]
    for n, (reply, outcome) in enumerate(replies):
        request = {"order": f"B-{n}", "amount": 9000 + n, "currency": "KRW"}
        run = release.new_request(request, reply, is_blocked=outcome == "blocked")
        case = _("A new request in KRW, with the answer {reply!r}").format(reply=reply)
        release.judge(case, run, outcome, tuple(request.values()))
    release.blocked.add("B-9")
    run = Run(release.new, {"order": "B-9", "amount": 30, "currency": "USD"})
    release.judge(_("A new request on a blocked order"), run, "blocked", ())
    for node in ("ask", "pay"):
        for n, (reply, outcome) in enumerate(replies):
            if outcome == "blocked":
                release.blocked.add(f"C-{n}")
            run = release.old_thread({"order": f"C-{n}", "amount": 70 + n}, reply, stands_at=node)
            case = _("A thread of version 1 at {node}, with the answer {reply!r}")
            release.judge(
                case.format(node=node, reply=reply), run, outcome, (f"C-{n}", 70 + n, "USD")
            )
