"""Interrupt and checkpointer."""

from itertools import product
from typing import Any, TypedDict

from langchain_core.runnables import ensure_config
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import ValidationError

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, require

RESUME_VALUES = (True, False, "no", "yes", 2, "")


class Refund(TypedDict, total=False):
    amount: int
    approved: Any


def interrupted_run(graph: Any, amount: float) -> kit.Run:
    run = kit.Run(kit.require_checkpointer(graph), {"amount": amount}).require_interrupted()
    fail_if(run.interrupts[1:], _("Two nodes ask in the same super-step. Ask one after the other."))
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
            fail(_("The node that asks also pays. Send the money from a separate node."))


@exercise(
    "6.1",
    N_("`interrupt` returns the resume value. The starter does not use it."),
    N_("Compare `answer` with `True`, as `ask` does, and return the result as `approved`."),
    why=N_('Even the text "no" is truthy, so only `True` may approve a payment.'),
)
def gate(answer: Any) -> kit.Rows:
    graph = kit.graph_of(Refund, gate=kit.require_function(answer)).compile(InMemorySaver())

    def approved(value: Any, amount: int = 75) -> Any:
        return interrupted_run(graph, amount).resume(value).state.get("approved")

    if all(map(approved, RESUME_VALUES)):
        fail(_("It approves for every resume value. Use `answer`."))
    for amount, value in product((75, 3), RESUME_VALUES):
        if differs(got := approved(value, amount), value is True, "approved"):
            kit.fail_if_truthy_approves(value, got)
            fail_if(value is False and got, _("`False` approves. Test `answer is True`."))
            fail(_("`approved` must be `True` for `True`, and `False` for any other value."))
    if approved(1):
        return [(_("Note"), _("The resume value 1 also approves, because 1 == True. Use: is True"))]
    return []


@exercise(
    "6.2",
    N_("The code above `interrupt` runs before the reviewer answers, and again on resume."),
    N_("Let the first node only ask. Call `send_money` in a second node, if `approved` is true."),
    why=N_("The node that asks runs twice, so the side effect is in the next node."),
)
def pay_once(answer: Any) -> None:
    graph = kit.require_built_graph(answer, bank := Bank())
    # One graph serves every refund, and two of them are for the same amount.
    for amount, value in (*product([85], RESUME_VALUES), (85, True), (7, True)):
        bank.sent.clear()
        run = interrupted_run(graph, amount)
        kit.require_unpaid(bank.sent)
        asking = run.interrupted_nodes
        fail_if(run.resume(value).interrupted, _("The run stopped again. It must ask only once."))
        if value is True and not bank.sent and set(run.nodes) == asking:
            fail(_("No node ran after the one that asked. Is an edge missing?"))
        kit.require_paid_if_approved(bank.sent, amount, value)
        bank.require_own_node(asking)


@exercise(
    "6.3",
    N_("Use two nodes with one `interrupt` each, and a router after the first."),
    N_("Go to the second node only if the lead approved and the amount is over 200."),
    why=N_("Each interrupt has its own node, so the second answer does not rerun the first node."),
)
def two_keys(answer: Any) -> None:
    kit.require_no_findings(kit.require_checkpointer(kit.require_graph(answer)))
    low, limit, high = map(kit.money, (90, 200, 450))
    cases: list[Any] = [(1, True), (limit, True), (low, False)]  # an amount, and the resume values
    cases += [(limit + 1, True, True), (high, True, False), (high, False)]
    cases += [(low, "no"), (high, "no"), (high, True, "no"), (low, 2), (high, True, 2)]
    for amount, *values in cases:
        run, askers = interrupted_run(answer, amount), []
        for value in [*values, True, True]:  # a question too many is approved
            if run.interrupted:
                askers.append(run.interrupted_nodes)
                run.resume(value)
        fail_if(len(askers) > 2, _("The run stopped three times. Ask each person only once."))
        kit.fail_if_truthy_approves(values[-1], run.state.get("approved"))
        if differs(len(askers), len(values), _("interrupts")):
            require(values[0] is True, _("Finance was asked, but the lead did not approve."))
            fail(_("Ask finance if the amount is over 200, and only then."))
        if differs(run.state.get("approved"), values[-1] is True):
            fail(_("`approved` must be `True` if every answer was `True`, and `False` otherwise."))
        if askers[0] in askers[1:]:
            fail(_("One node asks twice. Give each interrupt its own node."))


@exercise(
    "6.4",
    N_("Define the nodes inside the function. One asks, and writes the answer into the state."),
    N_(
        "After that node, a router chooses the node that pays, `END`, or the node that asks."
        " The state class needs a key for the answer."
    ),
    why=N_("A resume value comes from outside, so its type and range are checked before payment."),
)
def build_partial(answer: Any) -> None:
    graph = kit.require_built_graph(answer, bank := Bank())
    run = interrupted_run(graph, 137).require_interrupted(137)  # the payload shows the amount
    schema: Any = run.interrupts[0].response_schema
    require(schema, _("The interrupt has no schema. Pass your class as `response_schema=`."))
    types = {name: about.get("type") for name, about in schema.get("properties", {}).items()}
    if differs(list(types.values()), ["integer"]):
        fail(_("The schema must have exactly one field, which is an `int`."))
    (field,) = types
    kit.require_no_findings(graph, "several-pauses")
    for amount, *shares in ((80, 30), (80, 80), (80, 0), (80, 81, -1, 1), (300, 999, 250)):
        bank.sent.clear()
        run = interrupted_run(graph, amount)
        kit.require_unpaid(bank.sent)
        for share in shares:
            asking, fits = run.interrupted_nodes, 0 <= share <= amount
            # A schema with limits refuses the value and stays interrupted, which also asks again.
            was_refused = kit.outcome(ValidationError, run.resume, {field: share}) is not run
            is_asking = was_refused or run.interrupted
            fail_if(not fits and bank.sent, _("That answer is out of range, and money was sent."))
            if not fits and not is_asking:
                fail(_("That answer is out of range, so the reviewer must be asked again."))
            if not share and (bank.sent or is_asking):
                fail(_("For 0, the run must end without a call to `send_money`."))
            if fits and is_asking:
                fail(_("That answer is in range, but the reviewer was asked again."))
            if differs(bank.sent, [share] if fits and share else [], _("money sent")):
                if bank.sent == [amount]:
                    fail(_("It sent `amount`, and not what the reviewer allowed."))
                fail(_("That amount must be sent exactly once, and then the run must end."))
            bank.require_own_node(asking)
