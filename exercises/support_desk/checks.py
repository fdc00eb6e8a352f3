"""Support desk."""

import sqlite3
from contextlib import suppress
from itertools import product
from typing import Any

from helpers.language import N_, _

from .. import kit
from ..kit import differs, exercise, fail, fail_if, given, not_started_if, require, require_equal

PATHS = {"reply": ["answer"], "ask": ["approve", "act"], "pay": ["act"], "escalate": ["act"]}
UNSTEADY_KEY = N_(
    "The key changes after a restart. Avoid `uuid4()`, `hash()`, `id()` and the clock."
)


@exercise(
    "7.1",
    N_("Give `add_conditional_edges` a dict from each of the four routes to a node's name."),
    N_(
        '"ask" leads to `approve`, and `approve` on to `act`. "pay" and "escalate" go straight to `act`.'
    ),
    why=N_(
        "Reading, ruling, asking and paying each have a node, so each can be tested or replaced alone."
    ),
)
def my_desk(answer: Any) -> None:
    request = _("Please refund ${amount}.").format
    first = kit.Run(kit.require_graph(answer), {"text": request(amount=9)})
    not_started_if(first.nodes == ["classify", "policy"])
    kit.require_no_findings(kit.require_checkpointer(answer))
    for text, verdict, status in (
        (request(amount=9), True, "refunded"),
        (request(amount=700), True, "escalated"),
        (request(amount=64), True, "refunded"),
        (request(amount=64), False, "rejected"),
        (_("Do gift cards expire?"), True, "replied"),
    ):
        given(text)
        run = kit.Run(answer, {"text": text})
        route, nodes = run.state.get("route"), run.nodes
        if route not in PATHS:
            fail(_("The run set no route. Keep `classify` and `policy` at the start."))
        if differs(run.interrupted, route == "ask", _("is paused")):
            if route == "ask":
                fail(_('The route "ask" must lead to `approve`, so that the run pauses.'))
            fail(_('Only the route "ask" should lead to `approve`.'))
        if run.interrupted:
            nodes = [*nodes[:-1], *run.resume(verdict).nodes]
        if differs(run.state.get("status"), status):
            fail_if(run.state.get("status"), _("This route leads to the wrong node."))
            message = _(
                'On the route "{route}", the run ended after `{node}`, with no status. The table '
                "says which node must come next."
            )
            fail(message, route=route, node=nodes[-1])
        due = ["classify", "policy", *PATHS[route]]  # only counted: the names are the learner's
        if len(nodes) != len(due) and differs(nodes, due):
            fail(_("Other nodes ran than the table gives for this route. Look for an extra edge."))


@exercise(
    "7.2",
    N_("Do not look first. Try the insert, and let the primary key say who won."),
    N_("Add `ON CONFLICT DO NOTHING` to the insert, and return whether its `.rowcount` is 1."),
    why=N_("Checking and writing are one statement, so no rival can get in between them."),
    errors={
        "^IntegrityError": N_(
            "The second claim raised an error, because the primary key refused its row. End the "
            "insert with `ON CONFLICT DO NOTHING`, and return `False` for that claim."
        )
    },
)
def claim(answer: Any) -> None:
    def race(statement: str) -> None:
        """A rival tries to claim "contested" just before the learner's write."""
        if "contested" in statement and not statement.lstrip().lower().startswith("select"):
            with suppress(sqlite3.OperationalError):  # the learner holds the lock, which is fair
                rival.execute("INSERT OR IGNORE INTO decisions VALUES ('contested', 'rival')")

    table = "CREATE TABLE decisions (interrupt_id TEXT PRIMARY KEY, reviewer TEXT)"
    with kit.two_connections(table) as (db, rival):
        given(calls := [("p-1", "day"), ("p-1", "night"), ("p-2", "night"), ("p-2", "night")])
        got = [kit.require_function(answer)(db, *call) for call in calls]
        rows = db.execute("SELECT * FROM decisions ORDER BY 1").fetchall()
        not_started_if(not rows and all(got))
        if differs(rows, [calls[0], calls[2]]):
            if any(row[::-1] in calls for row in rows):
                fail(
                    _("The two values are swapped. The pause's id comes first, then the reviewer.")
                )
            fail(_("The table must keep each pause's first reviewer."))
        if differs(got, [True, False, True, False]):
            if got == [True, False, True, True]:
                fail(_("A double click wins twice. Only the first claim may return `True`."))
            if bool(got[0]) == bool(got[1]):
                fail(
                    _(
                        "The table is right, but winner and loser get the same answer. Only the "
                        "insert's `.rowcount` tells them apart: it is 1 for the winner and 0 for "
                        "the loser."
                    )
                )
            fail(_("Return `True` to the first reviewer only, and `False` to the others."))
        given()
        db.set_trace_callback(race)
        lost = _("A rival got in between your looking and your writing. Let the insert decide.")
        with kit.fail_on(sqlite3.IntegrityError, lost):
            winner = "day" if answer(db, "contested", "day") else "rival"
        recorded = db.execute("SELECT reviewer FROM decisions WHERE interrupt_id = 'contested'")
        require(recorded.fetchall() == [(winner,)], lost)


class InAnotherProcess(str):
    """Python hashes a string differently in each process."""

    def __hash__(self) -> int:
        return super().__hash__() ^ 1


@exercise(
    "7.3",
    N_("The key must come out the same when the node runs again, and differ between refunds."),
    N_("Build it from the ticket's id alone."),
    why=N_("The key names the refund, not the attempt, so every retry presents the same one."),
)
def refund_key(answer: Any) -> None:
    base = {"ticket_id": "T-41", "order": "A-7", "amount": 60, "reviewer": "day"}
    key = kit.require_function(answer)(dict(base))

    def judge(change: dict[str, Any], same: bool, diagnosis: str) -> None:
        given([base, base | change])
        require_equal(answer(base | change) == key, same, diagnosis, _("same key"))

    not_started_if(key != answer(dict(base)))
    require(key == answer(base | {"ticket_id": InAnotherProcess("T-41")}), _(UNSTEADY_KEY))
    require(isinstance(key, str), _("A provider takes the key as text, so return a string."))
    for other in ("T-42", "U-41"):
        judge(
            {"ticket_id": other}, False, _("Two tickets share a key, so the second is never paid.")
        )
    judge(
        {"reviewer": "night"},
        True,
        _("A second reviewer makes a second key, and a second payment."),
    )
    judge(
        {"amount": 61},
        True,
        _("If a retry reads the amount differently, the ticket is paid twice."),
    )


class Crash(Exception):
    pass


class Provider:
    """Records each payment. If `crashes`, the process dies just after the first."""

    def __init__(self, crashes: bool = False) -> None:
        self.keys, self.amounts, self.crashes = list[str](), list[int](), crashes

    def send_money(self, key: Any, amount: int) -> None:
        if not isinstance(key, str):
            fail(_("Call `send_money(key, amount)` with the key first, as a string."))
        self.keys.append(key)
        self.amounts.append(amount)
        if self.crashes and len(self.keys) == 1:
            raise Crash


def new_orders(total: int = 900, refunded: int = 0) -> dict[str, Any]:
    own = {"customer": "customer-7", "total": total, "refunded": refunded}
    return {"B-7": own, "B-8": {"customer": "customer-8", "total": 900, "refunded": 0}}


def submit(build: Any, orders: dict[str, Any], provider: Provider, **changes: Any) -> kit.Run:
    ticket = {"ticket_id": "T-41", "customer": "customer-7", "order": "B-7", "amount": 20} | changes
    given({_("the ticket"): ticket, _("its order"): orders.get(str(ticket["order"]))})
    graph = kit.require_built_graph(build, orders, provider.send_money)
    return kit.Run(kit.require_checkpointer(graph), ticket)


@exercise(
    "7.4",
    N_(
        "Start with a state class and three nodes: one works out the route from the order, one "
        "only pauses, and one pays and sets the status."
    ),
    N_(
        "Define the nodes inside `build_desk`, so that they can use its arguments. "
        "`orders.get(...)` gives `None` for an unknown order. The route can be the payload "
        "itself, and the key is the one from exercise 7.3."
    ),
    why=N_(
        "The shop's own record says what is allowed, a person says yes, and the key makes a "
        "second attempt harmless. Each has its own node, so a resume or a crash repeats only that"
        " one."
    ),
)
def build_desk(answer: Any) -> None:
    judge_routes(answer)
    judge_answers(answer)
    judge_keys(answer)


def judge_routes(build: Any) -> None:
    def judge(orders: Any, amount: int, expected: str, rule: str, order: str = "B-7") -> None:
        """`expected` is "escalated", or the payload of the interrupt."""
        run = submit(build, orders, provider := Provider(), amount=amount, order=order)
        kit.require_unpaid(provider.amounts)
        fail_if(len(run.interrupts) > 1, _("The run pauses more than once. Ask one person only."))
        got = run.payloads[0] if run.interrupts else run.state.get("status")
        if bool(run.interrupts) != (got in ("customer", "reviewer")):
            fail(_('The payload must be just the string `"customer"` or `"reviewer"`.'), yours=got)
        fail_if(got is None, _("The run ended with no pause and no `status`."))
        require_equal(got, expected, rule)

    small = _("Ask the customer under 50, and a reviewer from exactly 50.")
    large = _("A reviewer may approve up to exactly 200. Above that, escalate.")
    running = _("The limits apply to the running total: the order's `refunded` plus this amount.")
    left = _("An order's refunds may add up to exactly its `total`, and no more.")
    foreign = _("This order is another customer's, so the ticket must be escalated.")
    unknown = _("An order that is not in `orders` must be escalated.")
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
    judge(new_orders(), 20, "escalated", foreign, order="B-8")
    judge(new_orders(), 90, "escalated", foreign, order="B-8")
    with kit.fail_on((KeyError, TypeError), unknown):
        judge(new_orders(), 20, "escalated", unknown, order="B-9")


def judge_answers(build: Any) -> None:
    for amount, said in product((20, 90), (True, False, "no")):
        orders, provider = new_orders(refunded=5), Provider()
        run = submit(build, orders, provider, amount=amount)
        given({"amount": amount, _("the answer"): said})
        if run.resume(said).interrupted:
            fail(_("The run pauses more than once. Ask one person only."))
        if not ("status" in run.state or provider.amounts):
            fail(_("The run ended before a status was set. An edge is missing."))
        if differs(provider.amounts, [amount] if said is True else [], _("money sent")):
            require(said is True, _("Only the answer `True` may pay. Use `is True`."))
            fail(_("Send this ticket's own amount, once."))
        if differs(run.state.get("status"), "refunded" if said is True else "rejected"):
            fail(
                _(
                    'End as `"refunded"` after the answer `True`, and as `"rejected"` after any other.'
                )
            )
        if orders != new_orders(refunded=5):
            fail(_("Only read `orders`. A node that runs twice would change it twice."))


def judge_keys(build: Any) -> None:
    run = submit(build, new_orders(), provider := Provider(crashes=True))
    kit.outcome(Crash, run.resume, True)
    run.restart(build(new_orders(), provider.send_money)).send(None)
    if run.state.get("status") != "refunded" or len(provider.keys) < 2:
        fail(_("After an error in `send_money`, the run must try again. Do not catch it."))
    if len(set(provider.keys)) > 1:
        fail(_("After the crash your graph sent another key, so the ticket was paid twice."))
    fail_if(str(abs(hash("T-41"))) in provider.keys[0], _(UNSTEADY_KEY))
    submit(build, new_orders(), provider, ticket_id="T-42").resume(True)
    if provider.keys[-1] == provider.keys[0]:
        fail(_("Two tickets share a key, so the second is never paid."))
