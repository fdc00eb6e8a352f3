"""Support desk."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import product
from tempfile import TemporaryDirectory
from typing import Any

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

_PATHS = {"reply": ["answer"], "ask": ["approve", "act"], "pay": ["act"], "escalate": ["act"]}
_UNSTEADY_KEY = N_(
    "The key changes after a restart. Avoid `uuid4()`, `hash()`, `id()` and the clock."
)


@exercise(
    "7.1",
    hints=(
        N_("Give `add_conditional_edges` a dict from each of the four routes to a node's name."),
        N_(
            '"ask" leads to `approve`, and `approve` on to `act`. "pay" and "escalate" go straight to `act`.'
        ),
    ),
    why=N_(
        "Reading, ruling, asking and paying each have a node, so each can be tested or replaced alone."
    ),
)
def my_desk(answer: Any) -> None:
    request = _("Please refund ${amount}.").format
    untouched(Run(compiled(answer), {"text": request(amount=9)}).nodes == ["classify", "policy"])
    no_hazards(answer)
    for text, verdict, status in (
        (request(amount=9), True, "refunded"),
        (request(amount=700), True, "escalated"),
        (request(amount=64), True, "refunded"),
        (request(amount=64), False, "rejected"),
        (_("Do gift cards expire?"), True, "replied"),
    ):
        run = Run(answer, {"text": text})
        route, nodes = run.state.get("route"), run.nodes
        if route not in _PATHS:
            raise Wrong(_("The run set no route. Keep `classify` and `policy` at the start."))
        expect(
            text,
            {_("is paused"): run.paused},
            {_("is paused"): route == "ask"},
            _('Only the route "ask" should lead to `approve`.'),
            (route == "ask", _('The route "ask" must lead to `approve`, so that the run pauses.')),
        )
        if run.paused:
            nodes = [*nodes[:-1], *run.resume(verdict).nodes]
        got = run.state.get("status")
        stopped = _(
            'On the route "{route}", the run ended after `{node}`, with no status. '
            "The table says which node must come next."
        )
        dead_end = (got is None, stopped.format(route=route, node=nodes[-1]))
        expect(text, got, status, _("This route leads to the wrong node."), dead_end)
        extra = _("Other nodes ran than the table gives for this route. Look for an extra edge.")
        if len(nodes) != len(_PATHS[route]) + 2:  # counted, because the names are the learner's
            expect(text, nodes, ["classify", "policy", *_PATHS[route]], extra)


@contextmanager
def _contested_database() -> Iterator[sqlite3.Connection]:
    """A rival tries to claim "contested" just before the learner's write, however it is sent."""

    def race(statement: str) -> None:
        if "contested" in statement and not statement.lstrip().lower().startswith("select"):
            with suppress(sqlite3.OperationalError):  # the learner holds the lock, which is fair
                rival.execute("INSERT OR IGNORE INTO decisions VALUES ('contested', 'rival')")

    with TemporaryDirectory() as folder:
        connect = partial(sqlite3.connect, f"{folder}/db", timeout=0, isolation_level=None)
        with closing(connect()) as db, closing(connect()) as rival:
            db.execute("CREATE TABLE decisions (interrupt_id TEXT PRIMARY KEY, reviewer TEXT)")
            db.set_trace_callback(race)
            yield db


@exercise(
    "7.2",
    hints=(
        N_("Do not look first. Try the insert, and let the primary key say who won."),
        N_("Add `ON CONFLICT DO NOTHING` to the insert, and return whether its `.rowcount` is 1."),
    ),
    why=N_("Checking and writing are one statement, so no rival can get in between them."),
)
def claim(answer: Any) -> None:
    with _contested_database() as db:
        calls = [("p-1", "day"), ("p-1", "night"), ("p-2", "night"), ("p-2", "night")]
        try:
            got = [function(answer)(db, *call) for call in calls]
        except sqlite3.IntegrityError:
            message = _(
                "The second claim raised an error, because the primary key refused its row. End "
                "the insert with `ON CONFLICT DO NOTHING`, and return `False` for that claim."
            )
            raise Wrong(message) from None
        rows = db.execute("SELECT * FROM decisions ORDER BY 1").fetchall()
        untouched(not rows and all(got))
        swapped = _("The two values are swapped. The pause's id comes first, then the reviewer.")
        expect(
            calls,
            rows,
            [calls[0], calls[2]],
            _("The table must keep each pause's first reviewer."),
            (any(row[::-1] in calls for row in rows), swapped),
        )
        alike = _(
            "The table is right, but winner and loser get the same answer. Only the insert's "
            "`.rowcount` tells them apart: it is 1 for the winner and 0 for the loser."
        )
        double_click = _("A double click wins twice. Only the first claim may return `True`.")
        expect(
            calls,
            got,
            [True, False, True, False],
            _("Return `True` to the first reviewer only, and `False` to the others."),
            (got == [True, False, True, True], double_click),
            (bool(got[0]) == bool(got[1]), alike),
        )
        try:
            has_won = bool(answer(db, "contested", "day"))
            winner = db.execute("SELECT reviewer FROM decisions WHERE interrupt_id = 'contested'")
            is_safe = winner.fetchall() == [("day" if has_won else "rival",)]
        except sqlite3.IntegrityError:
            is_safe = False
        if not is_safe:
            raise Wrong(
                _("A rival got in between your looking and your writing. Let the insert decide.")
            )


class _InAnotherProcess(str):
    """Python hashes a string differently in each process."""

    def __hash__(self) -> int:
        return super().__hash__() ^ 1


@exercise(
    "7.3",
    hints=(
        N_("The key must come out the same when the node runs again, and differ between refunds."),
        N_("Build it from the ticket's id alone."),
    ),
    why=N_("The key names the refund, not the attempt, so every retry presents the same one."),
)
def refund_key(answer: Any) -> None:
    base = {"ticket_id": "T-41", "order": "A-7", "amount": 60, "reviewer": "day"}
    key = function(answer)(dict(base))
    untouched(key != answer(dict(base)))
    if key != answer(base | {"ticket_id": _InAnotherProcess("T-41")}):
        raise Wrong(_(_UNSTEADY_KEY))
    if not isinstance(key, str):
        raise Wrong(_("A provider takes the key as text, so return a string."))
    shared = _("Two tickets share a key, so the second is never paid.")
    for change, same, diagnosis in (
        ({"ticket_id": "T-42"}, False, shared),
        ({"ticket_id": "U-41"}, False, shared),
        (
            {"reviewer": "night"},
            True,
            _("A second reviewer makes a second key, and a second payment."),
        ),
        (
            {"amount": 61},
            True,
            _("If a retry reads the amount differently, the ticket is paid twice."),
        ),
    ):
        got = {_("same key"): answer(base | change) == key}
        expect([base, base | change], got, {_("same key"): same}, diagnosis)


class _Crash(Exception):
    pass


class _Provider:
    """Records each payment. If `crashes`, the process dies just after the first."""

    def __init__(self, crashes: bool = False) -> None:
        self.keys: list[Any] = []
        self.amounts: list[int] = []
        self.crashes = crashes

    def send_money(self, key: Any, amount: int) -> None:
        if not isinstance(key, str):
            raise Wrong(_("Call `send_money(key, amount)` with the key first, as a string."))
        self.keys.append(key)
        self.amounts.append(amount)
        if self.crashes and len(self.keys) == 1:
            raise _Crash


def _orders(total: int = 900, refunded: int = 0) -> dict[str, Any]:
    return {
        "B-7": {"customer": "customer-7", "total": total, "refunded": refunded},
        "B-8": {"customer": "customer-8", "total": 900, "refunded": 0},
    }


def _ticket(**changes: Any) -> dict[str, Any]:
    return {"ticket_id": "T-41", "customer": "customer-7", "order": "B-7", "amount": 20, **changes}


def _desk(build: Any, orders: dict[str, Any], provider: _Provider) -> Any:
    graph = compiled(function(build)(orders, provider.send_money))
    if not graph.checkpointer:
        raise Wrong(_("A graph that pauses needs `compile(checkpointer=...)`."))
    return graph


def _expect_route(build: Any, orders: Any, ticket: Any, expected: str, diagnosis: str) -> None:
    """`expected` is "escalated", or the payload of the pause."""
    provider = _Provider()
    graph = _desk(build, orders, provider)
    run = Run(graph, ticket)
    if provider.keys:
        raise Wrong(_("Money went out before anyone had said yes."))
    pauses = graph.get_state(run.config).interrupts
    got = pauses[0].value if pauses else run.state.get("status")
    payload = _('The payload must be just the string `"customer"` or `"reviewer"`.')
    expect(
        {_("the ticket"): ticket, _("its order"): orders.get(ticket["order"])},
        (got, len(pauses)) if len(pauses) > 1 else got,
        expected,
        diagnosis,
        (len(pauses) > 1, _("The run pauses more than once. Ask one person only.")),
        (pauses and got not in ("customer", "reviewer"), payload),
        (got is None, _("The run ended with no pause and no `status`.")),
    )
    if bool(pauses) == (expected == "escalated"):
        raise Wrong(payload)


def _judge_routes(build: Any) -> None:
    small = _("Ask the customer under 50, and a reviewer from exactly 50.")
    large = _("A reviewer may approve up to exactly 200. Above that, escalate.")
    running = _("The limits apply to the running total: the order's `refunded` plus this amount.")
    left = _("An order's refunds may add up to exactly its `total`, and no more.")
    for total, refunded, amount, expected, diagnosis in (
        (900, 0, 49, "customer", small),
        (900, 0, 50, "reviewer", small),
        (900, 0, 200, "reviewer", large),
        (900, 0, 201, "escalated", large),
        (900, 30, 19, "customer", running),
        (900, 30, 20, "reviewer", running),
        (900, 190, 10, "reviewer", running),
        (900, 190, 11, "escalated", running),
        (40, 0, 41, "escalated", left),
        (40, 25, 15, "customer", left),
        (40, 25, 16, "escalated", left),
        (120, 60, 61, "escalated", left),
    ):
        _expect_route(build, _orders(total, refunded), _ticket(amount=amount), expected, diagnosis)
    theirs = _("This order is another customer's, so the ticket must be escalated.")
    for amount in (20, 90):
        _expect_route(build, _orders(), _ticket(order="B-8", amount=amount), "escalated", theirs)
    unknown = _("An order that is not in `orders` must be escalated.")
    try:
        _expect_route(build, _orders(), _ticket(order="B-9"), "escalated", unknown)
    except (KeyError, TypeError):
        raise Wrong(unknown) from None


def _judge_answers(build: Any) -> None:
    for amount, said in product((20, 90), (True, False, "no")):
        orders, provider, is_yes = _orders(refunded=5), _Provider(), said is True
        run = Run(_desk(build, orders, provider), _ticket(amount=amount)).resume(said)
        if run.paused:
            raise Wrong(_("The run pauses more than once. Ask one person only."))
        expect(
            {"amount": amount, _("the answer"): said},
            {"status": run.state.get("status"), _("money sent"): provider.amounts},
            {"status": "refunded" if is_yes else "rejected", _("money sent"): [amount] * is_yes},
            _('End as `"refunded"` after the answer `True`, and as `"rejected"` after any other.'),
            (
                "status" not in run.state and not provider.amounts,
                _("The run ended before a status was set. An edge is missing."),
            ),
            (provider.amounts and not is_yes, _("Only the answer `True` may pay. Use `is True`.")),
            (is_yes and provider.amounts != [amount], _("Send this ticket's own amount, once.")),
        )
        if orders != _orders(refunded=5):
            raise Wrong(_("Only read `orders`. A node that runs twice would change it twice."))


def _judge_keys(build: Any) -> None:
    provider = _Provider(crashes=True)
    graph = _desk(build, _orders(), provider)
    run = Run(graph, _ticket())
    with suppress(_Crash):
        run.resume(True)
    restarted = _desk(build, _orders(), provider)  # it knows nothing but the checkpoints
    restarted.checkpointer = graph.checkpointer
    if restarted.invoke(None, run.config).get("status") != "refunded" or len(provider.keys) < 2:
        raise Wrong(_("After an error in `send_money`, the run must try again. Do not catch it."))
    if len(set(provider.keys)) > 1:
        raise Wrong(_("After the crash your graph sent another key, so the ticket was paid twice."))
    if str(abs(hash("T-41"))) in provider.keys[0]:  # a real restart would change it
        raise Wrong(_(_UNSTEADY_KEY))
    Run(restarted, _ticket(ticket_id="T-42")).resume(True)
    if provider.keys[-1] == provider.keys[0]:
        raise Wrong(_("Two tickets share a key, so the second is never paid."))


@exercise(
    "7.4",
    hints=(
        N_(
            "Start with a state class and three nodes: one works out the route from the order, one "
            "only pauses, and one pays and sets the status."
        ),
        N_(
            "Define the nodes inside `build_desk`, so that they can use its arguments. "
            "`orders.get(...)` gives `None` for an unknown order. The route can be the payload "
            "itself, and the key is the one from exercise 7.3."
        ),
    ),
    why=N_(
        "The shop's own record says what is allowed, a person says yes, and the key makes a second "
        "attempt harmless. Each has its own node, so a resume or a crash repeats only that one."
    ),
)
def build_desk(answer: Any) -> None:
    _judge_routes(answer)
    _judge_answers(answer)
    _judge_keys(answer)
