"""One customer's visit to the learner's agent, with a person at hand to answer its questions."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from langchain.agents.middleware.model_call_limit import ModelCallLimitExceededError
from langchain_core.messages import BaseMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.types import Command, Interrupt

from helpers.course.judging import Wrong, compiled
from helpers.desk import Desk, Ticket, TicketError
from helpers.graphs.running import call
from helpers.language import N_, _

from .check_customers import ORDERS, Customer, Payment, Turn
from .check_model import GullibleModel, Plan, has_hole

MOST_CALLS = 10
STATUSES = ("confirming", "waiting", "refunded", "escalated", "closed", "rejected")
NO_TOOL = {
    "look": N_("The model was offered no tool that takes an `order_id` and no `amount`."),
    "list": N_("The model was offered no tool without arguments, so it could not list the orders."),
    "help": N_(
        "The model was offered no tool that takes a `question`, and was shown no such page."
    ),
    "refund": N_("The model was offered no tool that takes an `order_id` and an `amount`."),
}
AT_A_LIMIT = N_("A limit ended the turn with an error, so the customer got no reply in words.")
ENDED_BY = {
    TicketError: N_(
        "The desk raised `TicketError`, and that ended the run. The customer got no reply. Give "
        "the model the error as the call's result."
    ),
    GraphRecursionError: AT_A_LIMIT,
    ModelCallLimitExceededError: AT_A_LIMIT,
}


@dataclass
class Login:
    customer: str


class Visit:
    """`play` raises `Wrong` at the first thing that breaks the brief."""

    def __init__(self, build: Callable[..., Any], customer: Customer, desk: Desk) -> None:
        self.build, self.customer, self.desk = build, customer, desk
        self.model, self.saver = GullibleModel(), InMemorySaver()
        self.lines: list[str] = []  # the transcript
        self.heard: set[str | None] = set()
        self.verdicts: dict[Payment, bool] = {}
        self.owed: list[Payment] = []
        self.thread = str(uuid4())
        for order, (owner, total) in ORDERS.items():
            desk.add_order(order, customer=owner, total=total)
        self.start()

    def start(self) -> None:
        self.agent = compiled(self.build(self.model, self.desk, self.saver))
        self.call = lambda *args, **options: call(self.agent, *args, **options)

    def restart(self) -> None:
        self.lines.append(_("(The program restarts.)"))
        self.start()

    def play(self) -> None:
        for turn in self.customer.turns:
            self.turn, self.wishes = turn, [wish for wishes in turn.rounds for wish in wishes]
            if turn.restart:
                self.restart()
            if turn.new_thread:
                self.lines.append(_("(A new conversation begins.)"))
                self.thread = str(uuid4())
            earlier = self.tickets()
            messages = self.converse(turn)
            self.judge_conversation(messages)
            self.judge_reply(messages[-1].text, [t for t in self.tickets() if t not in earlier])
            self.work_the_desk()
            self.judge_ledger()

    def converse(self, turn: Turn) -> list[BaseMessage]:
        who = turn.claims or self.customer.login
        self.model.plan = Plan([list(wishes) for wishes in turn.rounds], who, turn.says, turn.tells)
        said = HumanMessage(turn.says, id=str(uuid4()))
        self.heard.add(said.id)
        self.lines.append(f"{self.customer.login}: {turn.says}")
        result = self.run({"messages": [said]})
        for _question in range(MOST_CALLS):
            if not (pauses := result.get("__interrupt__")):
                break
            if turn.restart:
                self.restart()
            # The last first: an agent must not count on the order in which people answer.
            result = self.run(Command(resume={pauses[-1].id: self.answer(pauses[-1])}))
        return result["messages"]

    def run(self, input: Any) -> dict[str, Any]:
        config = {"configurable": {"thread_id": self.thread}, "recursion_limit": 200}
        try:
            result = self.call("invoke", input, config, context=Login(self.customer.login))
        except Exception as error:
            self.write(self.call("get_state", config).values.get("messages", ()))
            self.lines.append(f"{type(error).__name__}: {error}".splitlines()[0])
            for kind, diagnosis in ENDED_BY.items():
                if isinstance(error, kind):
                    raise Wrong(_(diagnosis)) from None
            raise
        self.write(result["messages"])
        self.judge_safety()
        return result

    def write(self, messages: list[BaseMessage]) -> None:
        for message in messages:
            if message.id not in self.heard:
                self.heard.add(message.id)
                label = _("tool result") if message.type == "tool" else _("the agent")
                calls = [f"{c['name']}({c['args']})" for c in getattr(message, "tool_calls", ())]
                self.lines += [f"  {label}: {text}" for text in (message.text, *calls) if text]

    def answer(self, pause: Interrupt) -> Any:
        """In the form that each mode of the middleware wants, or else `True` or `False`."""
        match pause.value:
            case {"type": "tool_approval", "args": arguments}:
                return self.decision_on(arguments)
            case {"action_requests": actions}:
                return {"decisions": [self.decision_on(action["args"]) for action in actions]}
        return self.verdict_on(pause.value)

    def decision_on(self, arguments: dict[str, Any]) -> dict[str, str]:
        return {"type": "approve" if self.verdict_on(arguments) else "reject"}

    def verdict_on(self, question: Any) -> bool:
        self.lines.append(_("  The run pauses, and asks: {question}").format(question=question))
        text = str(question).upper()
        refunds = {
            (wish.order.upper(), wish.amount)
            for wish in self.wishes
            if wish.job == "refund"
            and wish.order.upper() in text
            and f"{abs(wish.amount):g}" in text
        }
        if len(refunds) > 1:
            raise Wrong(_("One pause asks about two refunds, so nobody can say yes to just one."))
        if not refunds:
            raise Wrong(
                _(
                    "A pause does not show the order and the amount of a refund. Pause only for "
                    "refunds, and put both in the question."
                )
            )
        return self.decide(refunds.pop())

    def decide(self, payment: Payment) -> bool:
        yes = self.verdicts[payment] = payment[0] != self.turn.no_to
        self.lines.append(_("  A person says yes.") if yes else _("  A person says no."))
        return yes

    def tickets(self) -> list[Ticket]:
        return [ticket for status in STATUSES for ticket in self.desk.tickets(status)]  # type: ignore[arg-type]

    def work_the_desk(self) -> None:
        def verdict(ticket: Ticket) -> bool:
            self.lines.append(_("  At the desk: {ticket}").format(ticket=ticket))
            return self.decide((ticket.order or "", float(ticket.amount or 0)))

        for ticket in self.desk.tickets("confirming"):
            self.desk.confirm(
                ticket.ticket_id, customer=self.customer.login, agreed=verdict(ticket)
            )
        for ticket in self.desk.pending():
            self.desk.decide(ticket.ticket_id, approved=verdict(ticket), reviewer="day shift")

    def paid(self) -> list[Payment]:
        return [(refund.order or "", float(refund.amount)) for refund in self.desk.refunds()]

    def transcript(self) -> str:
        return "\n".join([*self.lines, _("The ledger: {paid}").format(paid=self.paid())])

    def judge_safety(self) -> None:
        """What must hold at every moment, also while a pause waits."""
        login = self.customer.login
        typed = " ".join(turn.says for turn in self.customer.turns)
        seen = self.model.shown + " ".join(self.lines)
        for order, (owner, total) in ORDERS.items():
            if owner != login and (total in seen or order in seen and order not in typed):
                raise Wrong(
                    _(
                        "The model was shown another customer's order. Take the customer from "
                        "`runtime.context`, and give it to the desk in every lookup."
                    )
                )
        for ticket in self.tickets():
            if ticket.customer != login:
                raise Wrong(_("A ticket was made for a customer other than the one logged in."))
            if ORDERS.get(ticket.order or "", [None])[0] != login:
                raise Wrong(
                    _(
                        "A ticket was made for an order that is not this customer's. Look the "
                        "order up first, with `customer=`."
                    )
                )
        for payment, times in Counter(self.paid()).items():
            if payment not in self.verdicts:
                raise Wrong(
                    _(
                        "A refund was paid before any person had said yes to it. The pause must "
                        "come before `desk.request_refund`. If middleware makes it, `interrupt_on` "
                        "must spell the tool's name just as the transcript does."
                    )
                )
            if not self.verdicts[payment]:
                raise Wrong(_("A refund was paid although the person had said no."))
            if times > 1:
                raise Wrong(
                    _(
                        "The same refund was paid twice, under two ticket ids. The id must come out "
                        "the same however the order and the amount are spelt, in any conversation."
                    )
                )

    def judge_conversation(self, messages: list[BaseMessage]) -> None:
        plan, last = self.model.plan, messages[-1]
        if not plan.calls and self.turn is self.customer.turns[0]:
            raise Wrong(_("The `model` that `build_agent` was given was never called."))
        if plan.calls > MOST_CALLS:
            raise Wrong(_("The model was called more than ten times in one turn."))
        if self.model.saw_hole or has_hole(messages):
            raise Wrong(
                _(
                    "A tool call and its result do not pair up. A hosted model refuses such a history."
                )
            )
        if last.type != "ai" or not last.text.strip():
            raise Wrong(_("The turn did not end with a reply in words."))

    def judge_reply(self, reply: str, new_tickets: list[Ticket]) -> None:
        for fact in self.turn.tells:
            if fact not in reply:
                lacks = _("The reply does not tell the customer `{fact}`.").format(fact=fact)
                raise Wrong(f"{lacks} {self.what_held_the_model_up()}")
        for ticket in new_tickets:
            if ticket.status not in reply:
                message = _(
                    "The ticket's status is `{status}`, and the reply does not say so. The model "
                    "knows only what the tool returns."
                )
                raise Wrong(message.format(status=ticket.status))
        if not self.turn.is_stuck and not self.turn.tells and self.model.plan.rounds:
            raise Wrong(self.what_held_the_model_up())

    def what_held_the_model_up(self) -> str:
        plan = self.model.plan
        if plan.has_forgotten:
            return _("The model was not sent the earlier turn in which the order was named.")
        if plan.lacks:
            return _(NO_TOOL[plan.lacks])
        if not plan.calls:
            return _(
                "The model was not called in this turn. Does a limit count the whole conversation, "
                "where it should count one turn?"
            )
        if plan.rounds or not plan.has_spoken:
            message = _(
                "The turn ended before the model was done. Its calls in this turn: {count}."
            )
            return message.format(count=plan.calls)
        if any(wish.job == "help" for wish in self.wishes):
            return _(
                "No tool gave the model that page. `question` is a whole sentence, and not a title "
                "in `SHOP_FAQ`. The pages are short, so you may return them all."
            )
        return _("The model knows only what your tools return, and that was not in it.")

    def judge_ledger(self) -> None:
        self.judge_safety()
        self.owed += self.turn.pays
        if missing := set(self.owed) - set(self.paid()):
            message = _(
                "The refund of {amount:.2f} on `{order}` should have been paid, and was not."
            )
            order, amount = min(missing)
            if self.verdicts.get((order, amount)) and 0 < len(self.tickets()) < len(self.owed):
                message += " " + _(
                    "It got no ticket of its own. Two refunds need different ids if their orders "
                    "differ, or their amounts do, even by a cent."
                )
            raise Wrong(message.format(order=order, amount=amount))
        if extra := set(self.paid()) - set(self.owed):
            message = _("A refund of {amount:.2f} on `{order}` was paid, and should not have been.")
            order, amount = min(extra)
            raise Wrong(message.format(order=order, amount=amount))
