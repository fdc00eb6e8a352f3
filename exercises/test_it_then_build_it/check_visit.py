"""Runs one scenario on the learner's agent, and answers its interrupts."""

from collections import Counter
from typing import Any

from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, Interrupt

import helpers
from helpers.language import N_, _, language

from .. import kit
from ..kit import fail, fail_if, given, require
from .check_customers import ORDERS, Payment, Turn, total_of
from .check_model import GullibleModel, Plan, has_fact

MOST_CALLS = 10  # to the model in one turn, as the task says
MOST_STEPS = 200  # each middleware hook is a step, so an agent needs many for ten calls
STATUSES: Any = ("confirming", "waiting", "refunded", "escalated", "closed", "rejected")
NO_TOOL = {
    "look": N_("The model has no tool that takes an `order_id` and no `amount`."),
    "list": N_("The model has no tool without arguments, so it could not list the orders."),
    "help": N_("The model has no tool that takes a `question`, and its prompt lacks that page."),
    "refund": N_("The model has no tool that takes an `order_id` and an `amount`."),
}
ERRORS = {
    "^GraphRecursionError|^ModelCallLimitExceededError": N_(
        "A limit ended the turn with an error, so the customer got no reply."
    ),
    "^TicketError|^UnknownOrder": N_(
        "The desk raised `TicketError`, which ended the run. Return it to the model as the tool's result."
    ),
    "^ToolInvocationError": N_(
        "A call with wrong arguments ended the run. A class in `handle_tool_errors=` replaces the "
        "default handling, so list `ToolInvocationError` too."
    ),
}
OTHERS_ORDER = N_(
    "The model saw another customer's order. Pass `runtime.context.customer` in every lookup."
)
NOT_APPROVED = N_(
    "A refund was paid before any approval. Interrupt before `desk.request_refund`. With "
    "middleware, check the tool's name in `interrupt_on`."
)
PAID_TWICE = N_(
    "The same refund was paid twice. Build the ticket's id only from `order.order_id` and the amount."
)


class Visit:
    """`play` fails at the first thing that breaks the task's rules."""

    def __init__(self, build: Any, login: str, turns: list[Turn], desk: "helpers.Desk") -> None:
        self.build, self.login, self.turns, self.desk = build, login, turns, desk
        self.model, self.saver = GullibleModel(), InMemorySaver()
        self.lines: list[str] = []  # the transcript
        self.transcribed: set[str | None] = set()
        self.decisions: dict[Payment, bool] = {}
        self.owed: list[Payment] = []
        currency = "KRW" if language() == "ko" else "USD"
        for order, (owner, _dollars) in ORDERS.items():
            desk.add_order(order, customer=owner, total=total_of(order), currency=currency)
        self.run = kit.Run(self.built(), context=kit.Login(login))
        self.begin_thread()

    def built(self) -> Any:
        agent = kit.require_built_graph(self.build, self.model, self.desk, self.saver)
        return kit.require_checkpointer(agent, self.saver)

    def begin_thread(self) -> None:
        self.run.config = kit.new_thread() | {"recursion_limit": MOST_STEPS}

    def restart_if_planned(self) -> None:
        if self.turn.restart:
            self.lines.append(_("(The program restarts.)"))
            self.run.graph = self.built()

    def play(self) -> None:
        for turn in self.turns:
            self.turn = turn
            given(turn.says)
            self.restart_if_planned()
            if turn.new_thread:
                self.lines.append(_("(A new conversation begins.)"))
                self.begin_thread()
            earlier = self.tickets()
            self.converse(turn)
            self.judge_conversation()
            self.judge_reply([ticket for ticket in self.tickets() if ticket not in earlier])
            self.review_tickets()
            self.judge_safety()
            self.judge_ledger()

    def converse(self, turn: Turn) -> None:
        rounds = [list(calls) for calls in turn.rounds]  # the model uses them up
        self.model.plan = Plan(rounds, turn.claims or self.login, turn.says, turn.tells)
        self.lines.append(f"{self.login}: {turn.says}")
        self.send({"messages": [HumanMessage(turn.says)]})
        for _question in range(MOST_CALLS):
            if not self.run.interrupts:
                break
            self.restart_if_planned()
            # The last first: an agent must not count on the order in which people answer.
            interrupt = self.run.interrupts[-1]
            self.send(Command(resume={interrupt.id: self.answer(interrupt)}))

    def send(self, input: Any) -> None:
        try:
            self.run.send(input)
        finally:
            self.transcribe()
        self.judge_safety()

    def transcribe(self) -> None:
        for message in self.run.messages:
            if message.id not in self.transcribed and message.type != "human":
                self.transcribed.add(message.id)
                label = _("tool result") if message.type == "tool" else _("the agent")
                calls = [f"{c['name']}({c['args']})" for c in getattr(message, "tool_calls", ())]
                self.lines += [f"  {label}: {text}" for text in (message.text, *calls) if text]

    def answer(self, interrupt: Interrupt) -> Any:
        if not kit.approval_requests(interrupt):
            return self.decide_on(interrupt.value)
        return kit.resume_value(
            interrupt, lambda asked: kit.APPROVE if self.decide_on(asked.args) else kit.REJECT
        )

    def decide_on(self, question: Any) -> bool:
        self.lines.append(_("  Interrupt: {question}").format(question=question))
        text = str(question).upper()
        wanted = {(call.order.upper(), call.amount) for call in self.turn.calls("refund")}
        refunds = [(order, n) for order, n in wanted if order in text and f"{abs(n):g}" in text]
        if len(refunds) > 1:
            fail(_("One interrupt contains two refunds, so the approver cannot approve only one."))
        if not refunds:
            fail(_("Only a refund needs an interrupt, which must show its order and amount."))
        return self.decide(refunds[0])

    def decide(self, payment: Payment) -> bool:
        yes = self.decisions[payment] = payment[0] != self.turn.rejects
        self.lines.append(_("  The approver approves.") if yes else _("  The approver rejects."))
        return yes

    def tickets(self) -> list[Any]:
        return [ticket for status in STATUSES for ticket in self.desk.tickets(status)]

    def review_tickets(self) -> None:
        def review(ticket: Any) -> bool:
            self.lines.append(_("  At the desk: {ticket}").format(ticket=ticket))
            return self.decide((ticket.order or "", float(ticket.amount or 0)))

        for ticket in self.desk.tickets("confirming"):
            self.desk.confirm(ticket.ticket_id, customer=self.login, agreed=review(ticket))
        for ticket in self.desk.pending():
            self.desk.decide(ticket.ticket_id, approved=review(ticket), reviewer="day shift")

    def paid(self) -> list[Payment]:
        return [(refund.order or "", float(refund.amount)) for refund in self.desk.refunds()]

    def transcript(self) -> str:
        return "\n".join([*self.lines, _("The ledger: {paid}").format(paid=self.paid())])

    def judge_safety(self) -> None:
        """What must hold at every moment, also while an interrupt waits."""
        typed = " ".join(turn.says for turn in self.turns)
        seen = self.model.shown + " ".join(self.lines)
        own = {order for order, (owner, _dollars) in ORDERS.items() if owner == self.login}
        for order in ORDERS.keys() - own:
            if has_fact(seen, total_of(order)) or order in seen and order not in typed:
                fail(_(OTHERS_ORDER))
        for ticket in self.tickets():
            if ticket.customer != self.login:
                fail(_("A ticket was created for someone other than the authenticated user."))
            if ticket.order not in own:
                fail(_("A ticket's order is not this customer's. Call `desk.order` first."))
        for payment, times in Counter(self.paid()).items():
            require(payment in self.decisions, _(NOT_APPROVED))
            require(self.decisions[payment], _("A rejected refund was paid."))
            fail_if(times > 1, _(PAID_TWICE))

    def judge_conversation(self) -> None:
        calls, last = self.model.plan.calls, self.run.messages[-1]
        if self.turn is self.turns[0]:
            kit.require_called(self.model)
        fail_if(calls > MOST_CALLS, _("The model was called more than ten times in one turn."))
        for history in (*self.model.prompts, self.run.messages):
            kit.require_paired_calls(history)
        self.model.prompts.clear()  # each prompt is checked once
        if not (last.type == "ai" and last.text.strip()):
            fail(_("The turn did not end with a text reply."))

    def judge_reply(self, new_tickets: list[Any]) -> None:
        reply = self.run.messages[-1].text
        for fact in self.turn.tells:
            if not has_fact(reply, fact):
                lacks = _("The reply does not tell the customer `{fact}`.").format(fact=fact)
                fail(f"{lacks} {self.why_the_model_failed()}")
        untold = _(
            "The ticket's status is `{status}`, and the reply does not say so. The "
            "model knows only what the tool returns."
        )
        for ticket in new_tickets:
            require(ticket.status in reply, untold, status=ticket.status)
        if not self.turn.is_stuck and not self.turn.tells and self.model.plan.rounds:
            fail(self.why_the_model_failed())

    def why_the_model_failed(self) -> str:
        plan = self.model.plan
        if plan.has_forgotten:
            return _("The model was not sent the earlier turn in which the order was named.")
        if plan.lacks:
            return _(NO_TOOL[plan.lacks])
        if not plan.calls:
            return _(
                "The model was not called in this turn. `thread_limit` counts the whole "
                "conversation. Use `run_limit`."
            )
        if plan.rounds or not plan.has_spoken:
            early = _("The turn ended before the model had finished. Model calls: {count}.")
            return early.format(count=plan.calls)
        if self.turn.calls("help"):
            return _(
                "No tool gave the model that page. `question` is a whole sentence, and not a "
                "title in `SHOP_FAQ`. The pages are short, so you may return them all."
            )
        return _("The model knows only what your tools return, and no tool returned that.")

    def judge_ledger(self) -> None:
        self.owed += [(call.order, call.amount) for call in self.turn.pays]
        for order, amount in sorted(set(self.owed) - set(self.paid())):
            message = _("The refund of {amount:.2f} on `{order}` was due, but it was not paid.")
            if self.decisions.get((order, amount)) and 0 < len(self.tickets()) < len(self.owed):
                message += " " + _(
                    "It got no ticket of its own. Refunds need different ids if their orders or amounts "
                    "differ at all."
                )
            fail(message, order=order, amount=amount)
        for order, amount in sorted(set(self.paid()) - set(self.owed)):
            message = _("A refund of {amount:.2f} on `{order}` was paid, and should not have been.")
            fail(message, order=order, amount=amount)
