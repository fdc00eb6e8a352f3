"""Interrupt and checkpointer."""

import re
from typing import Any, TypedDict

from langchain_core.runnables import ensure_config
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import ValidationError

from helpers.language import N_, _

from .. import kit
from ..kit import differs, exercise, fail, fail_if, given, not_started_if, require

RESUME_VALUES = (True, False, "no", "yes", 2, "")


class Refund(TypedDict, total=False):
    amount: int
    approved: Any


def interrupted_run(graph: Any, amount: int) -> kit.Run:
    given(amount=amount)
    run = kit.Run(kit.require_checkpointer(graph), {"amount": amount})
    if not run.interrupted:
        kit.require_no_findings(graph, "swallowed-pause")
        fail(
            _("The run did not pause for the amount {amount}. It must ask with `interrupt`."),
            amount=amount,
        )
    if len(run.interrupts) > 1:
        fail(_("Two nodes paused in the same step. Ask one question at a time."))
    return run


class Bank:
    """A `send_money` that notes each amount, and the node that sent it."""

    def __init__(self) -> None:
        self.sent, self.payers = list[Any](), set[str]()

    def __call__(self, amount: Any) -> None:
        self.sent.append(amount)
        self.payers.add(ensure_config()["metadata"].get("langgraph_node", ""))

    def require_own_node(self, asking: set[str]) -> None:
        if asking & self.payers:
            fail(_("It pays once, but one moved line would undo that. Pay in a node of its own."))


@exercise(
    "6.1",
    N_("On resume, `interrupt` returns the reviewer's answer. The starter never looks at it."),
    N_("Compare `answer` with `True`, as `policy` does, and return the result as `approved`."),
    why=N_(
        'Any text but an empty one is truthy, "no" included. With money, only `True` means yes.'
    ),
)
def gate(answer: Any) -> kit.Rows:
    graph = kit.graph_of(Refund, gate=kit.require_function(answer)).compile(InMemorySaver())

    def approved(amount: int, value: Any) -> Any:
        return interrupted_run(graph, amount).resume(value).state.get("approved")

    for amount in (75, 3):
        results = [approved(amount, value) for value in RESUME_VALUES]
        not_started_if(all(result is True for result in results))
        for value, got in zip(RESUME_VALUES, results, strict=True):
            given(resume=value)
            if differs(got, value is True, "approved"):
                fail_if(all(results), _("It approves whatever the answer is. Look at `answer`."))
                kit.fail_if_truthy_approves(value, got)
                if value is False and got is True:
                    fail(_("The answer `False` approves. Test for the one yes, with `is True`."))
                fail(
                    _("`approved` must be `True` for the answer `True`, and `False` for any other.")
                )
    if approved(75, 1):
        return [(_("One gap"), _("The answer 1 approves too, since 1 == True. Prefer: is True"))]
    return []


@exercise(
    "6.2",
    N_("All that stands above `interrupt` runs twice, and before anyone has said yes."),
    N_("Let one node do nothing but pause. Call `send_money` in a second node, if approved."),
    why=N_("The node that pauses is replayed, so it does nothing else. The next node runs once."),
)
def pay_once(answer: Any) -> None:
    graph = kit.require_built_graph(answer, bank := Bank())
    # One graph serves every ticket, and two of them are for the same amount.
    for amount, value in (*((85, value) for value in RESUME_VALUES), (85, True), (7, True)):
        bank.sent.clear()
        run = interrupted_run(graph, amount)
        not_started_if(bank.sent == [amount])
        kit.require_unpaid(bank.sent)
        given(amount=amount, resume=value)
        asking = run.interrupted_nodes
        if run.resume(value).interrupted:
            fail(_("The run paused again after the answer. It should ask once."))
        if differs(bank.sent, [amount] if value is True else []):
            require(value, _("The reviewer said no, and the money went out all the same."))
            kit.fail_if_truthy_approves(value, bank.sent)
            if not bank.sent and set(run.nodes) == asking:
                fail(
                    _("Nothing was sent: no node ran after the one that asked. Is an edge missing?")
                )
            fail(_("An approved refund must be sent exactly once, for the amount in the state."))
        bank.require_own_node(asking)


@exercise(
    "6.3",
    N_("Use two nodes with one `interrupt` each, and a router after the first."),
    N_(
        "The router goes on to the second gate only if the first approved and the amount is over 200."
    ),
    why=N_(
        "Each pause has a node of its own, so nothing is replayed and each answer has one question."
    ),
)
def two_keys(answer: Any) -> None:
    kit.require_no_findings(kit.require_checkpointer(kit.require_graph(answer)))
    cases: list[Any] = [(1, True), (200, True), (90, False)]  # the amount, and each resume value
    cases += [(201, True, True), (4500, True, False), (450, False)]
    cases += [(90, "no"), (450, "no"), (450, True, "no"), (90, 2), (450, True, 2)]
    for amount, *values in cases:
        run, askers = interrupted_run(answer, amount), list[set[str]]()
        given({"amount": amount, _("the answers"): values})
        while run.interrupted and len(askers) < 3:
            askers.append(run.interrupted_nodes)
            run.resume([*values, True, True][len(askers) - 1])
        if len(askers) > 2:
            fail(_("The run paused three times. Each person is asked once at most."))
        kit.fail_if_truthy_approves(values[-1], run.state.get("approved"))
        if differs(len(askers), len(values), _("times paused")):
            require(values[0] is True, _("Finance was asked after the lead said no."))
            fail(_("Finance is asked for amounts over 200, and only for those."))
        if differs(run.state.get("approved"), values[-1] is True):
            fail(
                _(
                    "`approved` must be `True` if everyone who was asked said `True`, and else `False`."
                )
            )
        if askers[:1] == askers[1:]:
            fail(_("One node asked both questions. Give each pause its own node."))


@exercise(
    "6.4",
    N_("Define the nodes inside the function. One asks, and writes the answer into the state."),
    N_(
        "After that node, a router has three ways to go: to the node that pays, to `END`, or back"
        " to the node that asks. The state class needs a key for the answer."
    ),
    why=N_(
        "The schema checks the answer's shape, and the router checks it against this ticket. Each"
        " new question is a new step, and the money moves in a node that never pauses."
    ),
    errors={
        r"'(?!NoneType)[A-Z]\w*' object is not subscriptable": N_(
            "With a `response_schema`, `interrupt` returns an object of that class, and not a "
            "dict. Read its field with a dot: `.dollars`."
        )
    },
)
def build_partial(answer: Any) -> None:
    graph = kit.require_built_graph(answer, bank := Bank())
    (question,) = interrupted_run(graph, 137).interrupts
    if not re.search(r"(?<!\d)137(?!\d)", str(question.value)):  # a Korean word may touch it
        fail(_("The payload does not hold the amount, so the reviewer cannot see it."))
    schema: Any = question.response_schema
    require(schema, _("The pause has no schema. Pass your class as `response_schema=`."))
    types = {name: field.get("type") for name, field in schema.get("properties", {}).items()}
    if differs(types, {"dollars": "integer"}):
        fail(_("The schema must have one field, `dollars`, which is an `int`."))
    kit.require_no_findings(graph, "several-pauses")
    for amount, *shares in ((80, 30), (80, 80), (80, 0), (80, 81, -1, 1), (300, 999, 250)):
        bank.sent.clear()
        run = interrupted_run(graph, amount)
        kit.require_unpaid(bank.sent)
        for dollars in shares:
            given(amount=amount, dollars=dollars)
            asking, fits = run.interrupted_nodes, 0 <= dollars <= amount
            # A schema with limits refuses the value and stays interrupted, which also asks again.
            was_refused = kit.outcome(ValidationError, run.resume, {"dollars": dollars}) is not run
            is_asking = was_refused or run.interrupted
            fail_if(not fits and bank.sent, _("That answer is out of range, and money was sent."))
            if not fits and not is_asking:
                fail(_("That answer is out of range, so the reviewer must be asked again."))
            if not dollars and (bank.sent or is_asking):
                fail(_("For 0, the run should end without a call to `send_money`."))
            if fits and is_asking:
                fail(_("That answer is in range, but the reviewer was asked again."))
            if differs(bank.sent, [dollars] if fits and dollars else [], _("money sent")):
                if bank.sent == [amount]:
                    fail(_("It sent `amount`, and not what the reviewer allowed."))
                fail(_("That amount should be sent exactly once, and then the run should end."))
            bank.require_own_node(asking)
