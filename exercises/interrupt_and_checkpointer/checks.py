"""Interrupt and checkpointer."""

import contextlib
import re
from typing import Any, TypedDict

from langchain_core.runnables import ensure_config
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from pydantic import ValidationError

from helpers.course.judging import (
    Rows,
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

_ANSWERS = (True, False, "no", "yes", 2, "")


class _Refund(TypedDict, total=False):
    amount: int
    approved: Any


def _paused(graph: Any, amount: int) -> Run:
    no_hazards(graph, "no-checkpointer", "swallowed-pause")
    run = Run(graph, {"amount": amount})
    if not run.paused:
        message = _("The run did not pause for the amount {amount}. It must ask with `interrupt`.")
        raise Wrong(message.format(amount=amount))
    if len(graph.get_state(run.config).interrupts) > 1:
        raise Wrong(_("Two nodes paused in the same step. Ask one question at a time."))
    return run


def _truthy(given: Any, took_for_a_yes: object) -> tuple[object, str]:
    """The diagnosis for an answer that is not True, but that `if` would accept."""
    message = _("`{answer!r}` is truthy, so it would approve the refund. Only `True` means yes.")
    return given and given is not True and took_for_a_yes, message.format(answer=given)


class _Bank:
    """A `send_money` that notes each amount, and the node that sent it."""

    def __init__(self) -> None:
        self.sent: list[Any] = []
        self._payers: set[str] = set()

    def __call__(self, amount: Any) -> None:
        self.sent.append(amount)
        self._payers.add(ensure_config()["metadata"].get("langgraph_node", ""))

    def expect_nothing_yet(self, amount: int) -> None:
        early = _("The money went out before anyone had approved it.")
        expect({"amount": amount}, self.sent, [], early)

    def expect_own_node(self, pausing: set[str]) -> None:
        if pausing & self._payers:
            message = _(
                "It pays once, but one moved line would undo that. Pay in a node of its own."
            )
            raise Wrong(message)


def _waiting_in(graph: Any, run: Run) -> set[str]:
    return {task.name for task in graph.get_state(run.config).tasks if task.interrupts}


@exercise(
    "6.1",
    hints=(
        N_("On resume, `interrupt` returns the reviewer's answer. The starter never looks at it."),
        N_("Compare `answer` with `True`, as `policy` does, and return the result as `approved`."),
    ),
    why=N_(
        'Any text but an empty one is truthy, "no" included. With money, only `True` means yes.'
    ),
)
def gate(answer: Any) -> Rows:
    builder = StateGraph(_Refund).add_node("gate", function(answer), input_schema=_Refund)
    graph = builder.add_edge(START, "gate").compile(InMemorySaver())
    for amount in (75, 3):
        results = [_paused(graph, amount).resume(given).state.get("approved") for given in _ANSWERS]
        untouched(all(result is True for result in results))
        for given, got in zip(_ANSWERS, results, strict=True):
            expect(
                {"resume": given},
                {"approved": got},
                {"approved": given is True},
                _("`approved` must be `True` for the answer `True`, and `False` for any other."),
                (all(results), _("It approves whatever the answer is. Look at `answer`.")),
                _truthy(given, got),
                (
                    given is False and got is True,
                    _("The answer `False` approves. Test for the one yes, with `is True`."),
                ),
            )
    if _paused(graph, 75).resume(1).state.get("approved"):
        return [(_("One gap"), _("The answer 1 approves too, since 1 == True. Prefer: is True"))]
    return []


@exercise(
    "6.2",
    hints=(
        N_("All that stands above `interrupt` runs twice, and before anyone has said yes."),
        N_("Let one node do nothing but pause. Call `send_money` in a second node, if approved."),
    ),
    why=N_("The node that pauses is replayed, so it does nothing else. The next node runs once."),
)
def pay_once(answer: Any) -> None:
    bank = _Bank()
    graph = compiled(function(answer)(bank))
    # One graph serves every ticket, and two of them are for the same amount.
    for amount, given in (*((85, given) for given in _ANSWERS), (85, True), (7, True)):
        bank.sent.clear()
        run = _paused(graph, amount)
        untouched(bank.sent == [amount])
        bank.expect_nothing_yet(amount)
        pausing = _waiting_in(graph, run)
        if run.resume(given).paused:
            raise Wrong(_("The run paused again after the answer. It should ask once."))
        expect(
            {"amount": amount, "resume": given},
            bank.sent,
            [amount] if given is True else [],
            _("An approved refund must be sent exactly once, for the amount in the state."),
            (not given, _("The reviewer said no, and the money went out all the same.")),
            _truthy(given, bank.sent),
            (
                not bank.sent and set(run.nodes) == pausing,
                _("Nothing was sent: no node ran after the one that asked. Is an edge missing?"),
            ),
        )
        bank.expect_own_node(pausing)


@exercise(
    "6.3",
    hints=(
        N_("Use two nodes with one `interrupt` each, and a router after the first."),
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
    cases: tuple[tuple[int, list[Any]], ...] = (
        (1, [True]),
        (200, [True]),
        (90, [False]),
        (201, [True, True]),
        (4500, [True, False]),
        (450, [False]),
        (90, ["no"]),
        (450, ["no"]),
        (450, [True, "no"]),
        (90, [2]),
        (450, [True, 2]),
    )
    for amount, answers in cases:
        run, gates = _paused(answer, amount), list[set[str]]()
        while run.paused and len(gates) < 3:
            gates.append(_waiting_in(answer, run))
            run.resume([*answers, True, True][len(gates) - 1])
        approved, extra = run.state.get("approved"), len(gates) - len(answers)
        expect(
            {"amount": amount, _("the answers"): answers},
            {_("times paused"): len(gates), "approved": approved},
            {_("times paused"): len(answers), "approved": answers[-1] is True},
            _("`approved` must be `True` if everyone who was asked said `True`, and else `False`."),
            (len(gates) > 2, _("The run paused three times. Each person is asked once at most.")),
            _truthy(answers[-1], approved),
            (extra and answers[0] is not True, _("Finance was asked after the lead said no.")),
            (extra, _("Finance is asked for amounts over 200, and only for those.")),
        )
        if len(gates) == 2 and gates[0] == gates[1]:
            raise Wrong(_("One node asked both questions. Give each pause its own node."))


def _judge_question(graph: Any) -> None:
    run = _paused(graph, 137)
    (pause,) = graph.get_state(run.config).interrupts
    if not re.search(r"(?<!\d)137(?!\d)", str(pause.value)):  # a Korean word may touch the number
        raise Wrong(_("The payload does not hold the amount, so the reviewer cannot see it."))
    if not pause.response_schema:
        raise Wrong(_("The pause has no schema. Pass your class as `response_schema=`."))
    fields = pause.response_schema.get("properties", {})
    types = {name: field.get("type") for name, field in fields.items()}
    shape = _("The schema must have one field, `dollars`, which is an `int`.")
    expect("response_schema", types, {"dollars": "integer"}, shape)


@exercise(
    "6.4",
    hints=(
        N_("Define the nodes inside the function. One asks, and writes the answer into the state."),
        N_(
            "After that node, a router has three ways to go: to the node that pays, to `END`, or "
            "back to the node that asks. The state class needs a key for the answer."
        ),
    ),
    why=N_(
        "The schema checks the answer's shape, and the router checks it against this ticket. "
        "Each new question is a new step, and the money moves in a node that never pauses."
    ),
)
def build_partial(answer: Any) -> None:
    bank = _Bank()
    graph = compiled(function(answer)(bank))
    _judge_question(graph)
    no_hazards(graph, "several-pauses")
    for amount, answers in (
        (80, [30]),
        (80, [80]),
        (80, [0]),
        (80, [81, -1, 1]),
        (300, [999, 250]),
    ):
        run = _paused(graph, amount)
        bank.expect_nothing_yet(amount)
        for dollars in answers:
            pausing, fits = _waiting_in(graph, run), 0 <= dollars <= amount
            # A schema with limits refuses the answer and leaves the pause open, which also asks again.
            with contextlib.suppress(ValidationError):
                run.resume({"dollars": dollars})
            expect(
                {"amount": amount, "dollars": dollars},
                {_("money sent"): bank.sent, _("is paused"): run.paused},
                {_("money sent"): [dollars] if fits and dollars else [], _("is paused"): not fits},
                _("That amount should be sent exactly once, and then the run should end."),
                (not fits and bank.sent, _("That answer is out of range, and money was sent.")),
                (not fits, _("That answer is out of range, so the reviewer must be asked again.")),
                (not dollars, _("For 0, the run should end without a call to `send_money`.")),
                (run.paused, _("That answer is in range, but the reviewer was asked again.")),
                (bank.sent == [amount], _("It sent `amount`, and not what the reviewer allowed.")),
            )
            bank.expect_own_node(pausing)
        bank.sent.clear()
