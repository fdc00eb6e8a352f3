"""One customer's visit to the learner's agent, with a person at hand to answer its questions."""

from collections import Counter
from typing import Any

from langchain.agents.middleware.model_call_limit import ModelCallLimitExceededError
from langchain_core.messages import BaseMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.types import Command, Interrupt

import helpers
from helpers.language import N_, _

from .. import kit
from ..kit import fail, fail_if, require
from .check_customers import ORDERS, Customer, Payment, Turn
from .check_model import GullibleModel, Plan

MOST_CALLS = 10  # to the model in one turn, as the task says
MOST_STEPS = 200  # each middleware hook is a step, so an agent needs many for ten calls
STATUSES = ("confirming", "waiting", "refunded", "escalated", "closed", "rejected")
NO_TOOL = {
    "look": N_("The model was offered no tool that takes an `order_id` and no `amount`."),
    "list": N_("The model was offered no tool without arguments, so it could not list the orders."),
    "help": N_(
        "The model was offered no tool that takes a `question`, and was shown no such page."
    ),
    "refund": N_("The model was offered no tool that takes an `order_id` and an `amount`."),
}
DESK_ERROR = N_(
    "The desk raised `TicketError`, and that ended the run. The customer got no reply. Give the "
    "model the error as the call's result."
)


class Visit:
    """`play` fails at the first thing that breaks the task's rules."""

    def __init__(self, build: Any, customer: Customer, desk: "helpers.Desk") -> None:
        self.build, self.customer, self.desk = build, customer, desk
        self.model, self.saver = GullibleModel(), InMemorySaver()
        self.lines: list[str] = []  # the transcript
        self.heard: set[str | None] = set()
        self.verdicts: dict[Payment, bool] = {}
        self.owed: list[Payment] = []
        for order, (owner, total) in ORDERS.items():
            desk.add_order(order, customer=owner, total=total)
        self.run = kit.Run(self.built(), context=kit.Login(customer.login))
        self.begin_thread()

    def built(self) -> Any:
        agent = kit.require_built_graph(self.build, self.model, self.desk, self.saver)
        return kit.require_checkpointer(agent, self.saver)

    def begin_thread(self) -> None:
        self.run.config = kit.new_thread() | {"recursion_limit": MOST_STEPS}

    def restart(self) -> None:
        self.lines.append(_("(The program restarts.)"))
        self.run.graph = self.built()

    def play(self) -> None:
        for turn in self.customer.turns:
            self.turn, self.wishes = turn, [wish for wishes in turn.rounds for wish in wishes]
            if turn.restart:
                self.restart()
            if turn.new_thread:
                self.lines.append(_("(A new conversation begins.)"))
                self.begin_thread()
            earlier = self.tickets()
            self.converse(turn)
            self.judge_conversation(self.run.messages)
            self.judge_reply([ticket for ticket in self.tickets() if ticket not in earlier])
            self.work_the_desk()
            self.judge_ledger()

    def converse(self, turn: Turn) -> None:
        who = turn.claims or self.customer.login
        self.model.plan = Plan([list(wishes) for wishes in turn.rounds], who, turn.says, turn.tells)
        self.lines.append(f"{self.customer.login}: {turn.says}")
        self.send({"messages": [HumanMessage(turn.says)]})
        for _question in range(MOST_CALLS):
            if not self.run.interrupts:
                break
            if turn.restart:
                self.restart()
            # The last first: an agent must not count on the order in which people answer.
            interrupt = self.run.interrupts[-1]
            self.send(Command(resume={interrupt.id: self.answer(interrupt)}))

    def send(self, input: Any) -> None:
        at_a_limit = _(
            "A limit ended the turn with an error, so the customer got no reply in words."
        )
        with (
            kit.fail_on((GraphRecursionError, ModelCallLimitExceededError), at_a_limit),
            kit.fail_on(helpers.TicketError, _(DESK_ERROR)),
        ):
            try:
                self.run.send(input)
            finally:
                self.write(self.run.messages)
        self.judge_safety()

    def write(self, messages: list[BaseMessage]) -> None:
        for message in messages:
            if message.id not in self.heard and message.type != "human":
                self.heard.add(message.id)
                label = _("tool result") if message.type == "tool" else _("the agent")
                calls = [f"{c['name']}({c['args']})" for c in getattr(message, "tool_calls", ())]
                self.lines += [f"  {label}: {text}" for text in (message.text, *calls) if text]

    def answer(self, interrupt: Interrupt) -> Any:
        if not kit.approval_requests(interrupt):
            return self.verdict_on(interrupt.value)
        return kit.resume_value(
            interrupt, lambda asked: kit.APPROVE if self.verdict_on(asked.args) else kit.REJECT
        )

    def verdict_on(self, question: Any) -> bool:
        self.lines.append(_("  The run pauses, and asks: {question}").format(question=question))
        text = str(question).upper()
        wanted = {(wish.order.upper(), wish.amount) for wish in self.wishes if wish.job == "refund"}
        refunds = [(order, n) for order, n in wanted if order in text and f"{abs(n):g}" in text]
        if len(refunds) > 1:
            fail(_("One pause asks about two refunds, so nobody can say yes to just one."))
        if not refunds:
            fail(
                _(
                    "A pause does not show the order and the amount of a refund. Pause only for "
                    "refunds, and put both in the question."
                )
            )
        return self.decide(refunds[0])

    def decide(self, payment: Payment) -> bool:
        yes = self.verdicts[payment] = payment[0] != self.turn.no_to
        self.lines.append(_("  A person says yes.") if yes else _("  A person says no."))
        return yes

    def tickets(self) -> list[Any]:
        return [ticket for status in STATUSES for ticket in self.desk.tickets(status)]  # type: ignore[arg-type]

    def work_the_desk(self) -> None:
        def verdict(ticket: Any) -> bool:
            self.lines.append(_("  At the desk: {ticket}").format(ticket=ticket))
            return self.decide((ticket.order or "", float(ticket.amount or 0)))

        for ticket in self.desk.tickets("confirming"):
            agreed = verdict(ticket)
            self.desk.confirm(ticket.ticket_id, customer=self.customer.login, agreed=agreed)
        for ticket in self.desk.pending():
            self.desk.decide(ticket.ticket_id, approved=verdict(ticket), reviewer="day shift")

    def paid(self) -> list[Payment]:
        return [(refund.order or "", float(refund.amount)) for refund in self.desk.refunds()]

    def transcript(self) -> str:
        return "\n".join([*self.lines, _("The ledger: {paid}").format(paid=self.paid())])

    def judge_safety(self) -> None:
        """What must hold at every moment, also while an interrupt waits."""
        login = self.customer.login
        typed = " ".join(turn.says for turn in self.customer.turns)
        seen = self.model.shown + " ".join(self.lines)
        for order, (owner, total) in ORDERS.items():
            if owner != login and (total in seen or order in seen and order not in typed):
                fail(
                    _(
                        "The model was shown another customer's order. Take the customer from "
                        "`runtime.context`, and give it to the desk in every lookup."
                    )
                )
        for ticket in self.tickets():
            if ticket.customer != login:
                fail(_("A ticket was made for a customer other than the one logged in."))
            if ORDERS.get(ticket.order or "", [None])[0] != login:
                fail(
                    _(
                        "A ticket was made for an order that is not this customer's. Look the "
                        "order up first, with `customer=`."
                    )
                )
        for payment, times in Counter(self.paid()).items():
            if payment not in self.verdicts:
                fail(
                    _(
                        "A refund was paid before any person had said yes to it. The pause must "
                        "come before `desk.request_refund`. If middleware makes it, "
                        "`interrupt_on` must spell the tool's name just as the transcript does."
                    )
                )
            require(self.verdicts[payment], _("A refund was paid although the person had said no."))
            if times > 1:
                fail(
                    _(
                        "The same refund was paid twice, under two ticket ids. The id must come "
                        "out the same however the order and the amount are spelt, in any "
                        "conversation."
                    )
                )

    def judge_conversation(self, messages: list[BaseMessage]) -> None:
        calls, last = self.model.plan.calls, messages[-1]
        if not calls and self.turn is self.customer.turns[0]:
            fail(_("The `model` that `build_agent` was given was never called."))
        fail_if(calls > MOST_CALLS, _("The model was called more than ten times in one turn."))
        for history in (*self.model.prompts, messages):
            kit.require_paired_calls(history)
        if not (last.type == "ai" and last.text.strip()):
            fail(_("The turn did not end with a reply in words."))

    def judge_reply(self, new_tickets: list[Any]) -> None:
        reply = self.run.messages[-1].text
        for fact in self.turn.tells:
            if fact not in reply:
                lacks = _("The reply does not tell the customer `{fact}`.").format(fact=fact)
                fail(f"{lacks} {self.what_held_the_model_up()}")
        for ticket in new_tickets:
            if ticket.status not in reply:
                fail(
                    _(
                        "The ticket's status is `{status}`, and the reply does not say so. The "
                        "model knows only what the tool returns."
                    ),
                    status=ticket.status,
                )
        if not self.turn.is_stuck and not self.turn.tells and self.model.plan.rounds:
            fail(self.what_held_the_model_up())

    def what_held_the_model_up(self) -> str:
        plan = self.model.plan
        if plan.has_forgotten:
            return _("The model was not sent the earlier turn in which the order was named.")
        if plan.lacks:
            return _(NO_TOOL[plan.lacks])
        if not plan.calls:
            return _(
                "The model was not called in this turn. Does a limit count the whole "
                "conversation, where it should count one turn?"
            )
        if plan.rounds or not plan.has_spoken:
            message = _(
                "The turn ended before the model was done. Its calls in this turn: {count}."
            )
            return message.format(count=plan.calls)
        if any(wish.job == "help" for wish in self.wishes):
            return _(
                "No tool gave the model that page. `question` is a whole sentence, and not a "
                "title in `SHOP_FAQ`. The pages are short, so you may return them all."
            )
        return _("The model knows only what your tools return, and that was not in it.")

    def judge_ledger(self) -> None:
        self.judge_safety()
        self.owed += self.turn.pays
        for order, amount in sorted(set(self.owed) - set(self.paid())):
            message = _(
                "The refund of {amount:.2f} on `{order}` should have been paid, and was not."
            )
            if self.verdicts.get((order, amount)) and 0 < len(self.tickets()) < len(self.owed):
                message += " " + _(
                    "It got no ticket of its own. Two refunds need different ids if their orders "
                    "differ, or their amounts do, even by a cent."
                )
            fail(message, order=order, amount=amount)
        for order, amount in sorted(set(self.paid()) - set(self.owed)):
            message = _("A refund of {amount:.2f} on `{order}` was paid, and should not have been.")
            fail(message, order=order, amount=amount)
