"""Support desk: race conditions and idempotency keys."""

import sqlite3
from itertools import product
from typing import Any

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, require, require_equal

PATHS = {"reply": ["answer"], "ask": ["approve", "act"], "pay": ["act"], "escalate": ["act"]}
CHANGING_KEY = N_("The key changes after a restart. Do not use `uuid4`, `hash`, `id` or the time.")
ASKS_TWICE = N_("The run interrupts more than once. Ask one person.")
NO_STATUS = N_("The run ended with no `status`. An edge may be missing.")
SHARED_KEY = N_("Two tickets share a key, so the second is never paid.")


@exercise(
    "7.1",
    N_("Give `add_conditional_edges` a dict that has a node's name for each of the four routes."),
    N_('The router returns `state["route"]`. Also add an edge from `approve` to `act`.'),
    why=N_("Each task has its own node, so you can test or replace one without the others."),
)
def my_desk(answer: Any) -> None:
    request = _("Please refund ${amount}.").format
    small, middle, large = (request(amount=kit.money(amount)) for amount in (9, 64, 700))
    kit.require_no_findings(kit.require_checkpointer(kit.require_graph(answer)))
    no_status = _('On the route "{route}", the run ended after `{node}`. Add the next edge.')
    for text, decision, status in (
        (small, True, "refunded"),
        (large, True, "escalated"),
        (middle, True, "refunded"),
        (middle, False, "rejected"),
        (_("Do gift cards expire?"), True, "replied"),
    ):
        run = kit.Run(answer, {"text": text})
        route, nodes = run.state.get("route"), run.nodes
        if route not in PATHS:
            fail(_("The run set no route. Keep `classify` and `policy` at the start."))
        only_ask = _('The route "ask", and no other route, must lead to `approve`.')
        require_equal(run.interrupted, route == "ask", only_ask, _("is interrupted"))
        if run.interrupted:
            nodes = [*nodes[:-1], *run.resume(decision).nodes]
        if differs(run.state.get("status"), status):
            fail_if(run.state.get("status"), _("This route leads to the wrong node."))
            fail(no_status, route=route, node=nodes[-1])
        expected = ["classify", "policy", *PATHS[route]]  # only counted: names may differ
        if len(nodes) != len(expected) and differs(nodes, expected):
            fail(_("The nodes that ran do not match the table. Look for an extra edge."))


@exercise(
    "7.2",
    N_("Do not read the table first. Try to insert the row, as the passengers did."),
    N_("End the insert with `ON CONFLICT DO NOTHING`, and return whether its `.rowcount` is 1."),
    why=N_("The insert checks and writes in one atomic operation, so only one claim can succeed."),
    errors={"^IntegrityError": N_("The second claim failed. Add `ON CONFLICT DO NOTHING`.")},
)
def claim(answer: Any) -> None:
    table = "CREATE TABLE decisions (interrupt_id TEXT PRIMARY KEY, reviewer TEXT)"
    with kit.database_race(table) as race:
        given(calls := [("i-1", "day"), ("i-1", "night"), ("i-2", "night"), ("i-2", "night")])
        got = [kit.require_function(answer)(race.db, *call) for call in calls]
        rows = race.db.execute("SELECT * FROM decisions ORDER BY 1").fetchall()
    if differs(rows, [calls[0], calls[2]]):
        if any(row[::-1] in calls for row in rows):
            fail(_("The two values are swapped. The interrupt's id comes first."))
        fail(_("The table must keep the first reviewer of each interrupt."))
    if differs(got, [True, False, True, False]):
        if got == [True, False, True, True]:
            fail(_("A double click returns `True` twice. Only the first claim may succeed."))
        fail(_("The table is correct. Return `True` only if the insert's `.rowcount` is 1."))
    given()
    late = _("Another reviewer claimed between your read and your write. Use only the insert.")
    with kit.database_race(table, "INSERT INTO decisions VALUES ('i-3', 'night')") as race:
        with kit.fail_on(sqlite3.IntegrityError, late):
            first = "day" if answer(race.db, "i-3", "day") else "night"
        require(race.db.execute("SELECT reviewer FROM decisions").fetchall() == [(first,)], late)


class InAnotherProcess(str):
    """Python hashes a string differently in each process."""

    def __hash__(self) -> int:
        return super().__hash__() ^ 1


@exercise(
    "7.3",
    N_("The key must be the same when the node runs again, and different for another ticket."),
    N_("Build the key from the ticket's id, and from nothing else."),
    why=N_("The ticket's id is the same in every attempt, so the provider recognizes a repeat."),
)
def refund_key(answer: Any) -> None:
    state = {"ticket_id": "T-41", "order": "A-7", "amount": kit.money(60), "reviewer": "day"}
    key = kit.require_function(answer)(dict(state))
    require(key == answer(state | {"ticket_id": InAnotherProcess("T-41")}), _(CHANGING_KEY))
    require(isinstance(key, str), _("A provider takes the key as text, so return a string."))
    for name, value, message in (
        ("ticket_id", "T-42", _(SHARED_KEY)),
        ("ticket_id", "U-41", _(SHARED_KEY)),
        ("reviewer", "night", _("Another reviewer gets another key, so the ticket is paid twice.")),
        ("amount", kit.money(61), _("Another amount gets another key, so it is paid twice.")),
    ):
        given([state, changed := state | {name: value}])
        require_equal(answer(changed) == key, name != "ticket_id", message, _("same key"))


class Crash(Exception):
    pass


class Provider:
    """Records each payment. If `crashes`, the run fails just after the first."""

    def __init__(self, crashes: bool = False) -> None:
        self.keys, self.amounts, self.crashes = list[str](), list[int](), crashes

    def send_money(self, key: Any, amount: int) -> None:
        require(isinstance(key, str), _("Call `send_money(key, amount)` with a string as the key."))
        self.keys.append(key)
        self.amounts.append(amount)
        if self.crashes and len(self.keys) == 1:
            raise Crash


def new_orders(total: int = 900, refunded: int = 0) -> dict[str, Any]:
    own = {"customer": "customer-7", "total": kit.money(total), "refunded": kit.money(refunded)}
    return {"B-7": own, "B-8": {"customer": "customer-8", "total": kit.money(900), "refunded": 0}}


def submit(build: Any, orders: Any, provider: Provider, amount: int = 20, **more: str) -> kit.Run:
    ticket = {"ticket_id": "T-41", "customer": "customer-7", "order": "B-7"} | more
    request = {**ticket, "amount": kit.money(amount)}
    given({_("the ticket"): request, _("its order"): orders.get(ticket["order"])})
    graph = kit.require_built_graph(build, orders, provider.send_money)
    return kit.Run(kit.require_checkpointer(graph), request)


@exercise(
    "7.4",
    N_("Use three nodes: one chooses the route, one only interrupts, and one pays."),
    N_(
        "Define the nodes inside `build_desk`, so that they can use its arguments. "
        "`orders.get(...)` returns `None` for an unknown order. Use the key from exercise 7.3."
    ),
    why=N_(
        "The order limits the amount, a person agrees, and the idempotency key prevents a second "
        "payment. A resume or a crash repeats only one node."
    ),
)
def build_desk(answer: Any) -> None:
    judge_routes(answer)
    judge_resume_values(answer)
    judge_keys(answer)


def judge_routes(build: Any) -> None:
    def judge(orders: Any, amount: int, expected: str, rule: str, order: str = "B-7") -> None:
        """`expected` is "escalated", or the payload of the interrupt."""
        run = submit(build, orders, provider := Provider(), amount, order=order)
        kit.require_unpaid(provider.amounts)
        fail_if(len(run.interrupts) > 1, _(ASKS_TWICE))
        got = run.payloads[0] if run.interrupts else run.state.get("status")
        if bool(run.interrupts) != (got in ("customer", "reviewer")):
            fail(_('The payload must be the string `"customer"` or `"reviewer"`.'), yours=got)
        fail_if(got is None, _(NO_STATUS))
        require_equal(got, expected, rule)

    small = _("Under 50 dollars, ask the customer. From exactly 50, ask a reviewer.")
    large = _("A reviewer can approve up to exactly 200 dollars. Escalate anything more.")
    running = _("The limits apply to the running total: the order's `refunded` plus this amount.")
    left = _("An order's refunds can add up to exactly its `total`, but not more.")
    not_theirs = _("This order belongs to another customer, so escalate the ticket.")
    unknown = _("This order is not in `orders`, so escalate the ticket.")
    judge(new_orders(), 49, "customer", small)
    judge(new_orders(), 50, "reviewer", small)
    judge(new_orders(), 200, "reviewer", large)
    judge(new_orders(), 201, "escalated", large)
    judge(new_orders(refunded=30), 19, "customer", running)
    judge(new_orders(refunded=30), 20, "reviewer", running)
    judge(new_orders(refunded=190), 10, "reviewer", running)
    judge(new_orders(refunded=190), 11, "escalated", running)
    judge(new_orders(total=40), 41, "escalated", left)
    judge(new_orders(total=40, refunded=25), 15, "customer", left)
    judge(new_orders(total=40, refunded=25), 16, "escalated", left)
    judge(new_orders(total=120, refunded=60), 61, "escalated", left)
    judge(new_orders(), 20, "escalated", not_theirs, order="B-8")
    judge(new_orders(), 90, "escalated", not_theirs, order="B-8")
    with kit.fail_on((KeyError, TypeError), unknown):
        judge(new_orders(), 20, "escalated", unknown, order="B-9")


def judge_resume_values(build: Any) -> None:
    status = _('End as `"refunded"` after `True`, and as `"rejected"` after any other value.')
    for amount, value in product((20, 90), (True, False, "no")):
        orders, provider, due = new_orders(refunded=5), Provider(), kit.money(amount)
        run = submit(build, orders, provider, amount)
        given({"amount": due, _("the resume value"): value})
        fail_if(run.resume(value).interrupted, _(ASKS_TWICE))
        require("status" in run.state or provider.amounts, _(NO_STATUS))
        kit.require_paid_if_approved(provider.amounts, due, value)
        require_equal(run.state.get("status"), "refunded" if value is True else "rejected", status)
        if orders != new_orders(refunded=5):
            fail(_("Do not change `orders`. A node that runs twice would change it twice."))


def judge_keys(build: Any) -> None:
    run = submit(build, new_orders(), provider := Provider(crashes=True))
    kit.outcome(Crash, run.resume, True)
    run.restart(build(new_orders(), provider.send_money)).send(None)
    if run.state.get("status") != "refunded" or len(provider.keys) < 2:
        fail(_("Do not catch an error from `send_money`. The node must run again after it."))
    if len(set(provider.keys)) > 1:
        fail(_("After the crash, your graph sent another key. So the ticket was paid twice."))
    fail_if(str(abs(hash("T-41"))) in provider.keys[0], _(CHANGING_KEY))
    submit(build, new_orders(), provider, ticket_id="T-42").resume(True)
    fail_if(provider.keys[-1] == provider.keys[0], _(SHARED_KEY))
