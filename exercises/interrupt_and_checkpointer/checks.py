"""Interrupt and checkpointer."""

from typing import Any, TypedDict

from langchain_core.runnables import ensure_config
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from helpers.course.judging import (
    Run,
    Wrong,
    compiled,
    exercise,
    expect,
    function,
    no_hazards,
    untouched,
)
from helpers.language import N_, _


class _Refund(TypedDict, total=False):
    amount: int
    approved: Any


@exercise(
    "6.1",
    hints=(
        N_("On resume, interrupt() returns the reviewer's answer. The starter never looks at it."),
        N_('Return {"approved": answer is True}.'),
    ),
    why=N_('Any text is truthy in Python, "no" included. With money, only True means yes.'),
)
def gate(answer: Any) -> None:
    builder = StateGraph(_Refund).add_node("gate", function(answer), input_schema=_Refund)
    graph = builder.add_edge(START, "gate").compile(InMemorySaver())
    if not Run(graph, {"amount": 75}).paused:
        raise Wrong(_("The node never pauses. Keep the call to interrupt()."))
    answers = (True, False, "no")
    results = [Run(graph, {"amount": 75}).resume(given).state.get("approved") for given in answers]
    untouched(all(result is True for result in results))
    for given, got in zip(answers, results, strict=True):
        expect(
            {"resume": given},
            {"approved": got},
            {"approved": given is True},
            _("`approved` must be True for the answer True, and False for any other."),
            (given == "no" and got, _('The text "no" is truthy, so it would approve the refund.')),
        )


@exercise(
    "6.2",
    hints=(
        N_("All that stands above interrupt() runs twice, and before anyone has said yes."),
        N_("Let one node do nothing but pause. Call send_money in a second node, if approved."),
    ),
    why=N_("The node that pauses is replayed, so it does nothing else. The next node runs once."),
)
def pay_once(answer: Any) -> None:
    sent: list[int] = []
    payers: set[str] = set()

    def send_money(amount: int) -> None:
        sent.append(amount)
        payers.add(ensure_config()["metadata"].get("langgraph_node", ""))

    for approved in (True, False, "no"):
        sent.clear()
        graph = compiled(function(answer)(send_money))
        no_hazards(graph, "no-checkpointer", "swallowed-pause")
        run = Run(graph, {"amount": 85})
        if not run.paused:
            raise Wrong(_("The node never pauses. Keep the call to interrupt()."))
        early, pausing = list(sent), run.nodes[-1]
        run.resume(approved)
        untouched(early == [85] and sent == [85, 85])
        expect({"resume": None}, early, [], _("The money went out before anyone had approved it."))
        expect(
            {"resume": approved},
            sent,
            [85] if approved is True else [],
            _("An approved refund must be sent exactly once."),
            (not approved, _("The reviewer said no, and the money went out all the same.")),
            (approved == "no", _('The text "no" is truthy, so it would approve the refund.')),
        )
        if pausing in payers:
            raise Wrong(
                _("It pays once, but one moved line would undo that. Pay in a node of its own.")
            )


@exercise(
    "6.3",
    hints=(
        N_("Use two nodes with one interrupt() each, and a router after the first."),
        N_(
            "The router goes on to the second gate only if the first approved and the amount is over 200."
        ),
    ),
    why=N_(
        "Each pause has a node of its own, so nothing is replayed and each answer has one question."
    ),
)
def two_keys(answer: Any) -> None:
    no_hazards(compiled(answer))
    for amount, answers in (
        (200, [True]),
        (90, [False]),
        (450, [True, True]),
        (450, [True, False]),
        (450, [False]),
    ):
        run, pauses = Run(answer, {"amount": amount}), 0
        while run.paused and pauses < 3:
            run.resume([*answers, True, True][pauses])
            pauses += 1
        expect(
            {"amount": amount, "answers": answers},
            {"pauses": pauses, "approved": run.state.get("approved")},
            {"pauses": len(answers), "approved": all(answers)},
            _("`approved` must be True only when everyone asked has said yes."),
            (
                pauses > len(answers) and not answers[0],
                _("Finance was asked after the lead said no."),
            ),
            (
                pauses != len(answers),
                _("Finance is asked for amounts over 200, and only for those."),
            ),
        )
    lead_refuses = Run(answer, {"amount": 90}).resume("no")
    finance_refuses = Run(answer, {"amount": 450}).resume(True).resume("no")
    if lead_refuses.state.get("approved") or finance_refuses.state.get("approved"):
        raise Wrong(_('The text "no" is truthy, so it would approve the refund.'))
