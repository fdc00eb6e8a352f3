"""Beyond one machine. No check needs a server."""

import re
import sqlite3
from contextlib import suppress
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver

from helpers.language import N_, _

from .. import kit
from ..kit import differs, exercise, fail, fail_if, given, not_started_if, require, require_equal

REFUNDED = 30
ORDER = {"order_id": "B-7", "total": 100, "refunded": REFUNDED}
TABLE = """PRAGMA journal_mode = WAL;
    CREATE TABLE orders (order_id TEXT PRIMARY KEY, total INTEGER, refunded INTEGER);
    INSERT INTO orders VALUES ('B-7', 100, 30), ('B-8', 900, 0);"""
LONGEST_TTL = 600


def reserved(reserve: Any, order_id: str, amount: int, rival_takes: int = 0) -> Any:
    """What `reserve` returns, what it adds, and what a rival adds just before its first write."""
    rival_took: list[int] = []
    statements: list[str] = []  # as SQLite ran them, with each `?` filled in

    def race(statement: str) -> None:
        statements.append(statement)
        if not rival_took and not statement.lstrip().lower().startswith(("select", "begin")):
            rival_took.append(0)
            with suppress(sqlite3.OperationalError):  # the learner holds the lock, which is fair
                add = "UPDATE orders SET refunded = refunded + ? WHERE order_id = 'B-7'"
                rival.execute(add, [rival_takes])
                rival_took.append(rival_takes)

    with kit.two_connections(TABLE) as (db, rival):
        db.set_trace_callback(race)
        said = kit.require_function(reserve)(db, order_id, amount)
        db.set_trace_callback(None)
        refunded = dict(db.execute("SELECT order_id, refunded FROM orders"))
    for statement in statements:
        if re.search(rf"order_id\s*=+\s*{amount}\b", statement):
            fail(
                _("The amount stands where the order's id should. Values fill `?` in order."),
                yours=statement,
            )
    fail_if(refunded["B-8"], _("Another order changed too. Keep `order_id` in the `WHERE`."))
    return said, refunded["B-7"] - REFUNDED - sum(rival_took), sum(rival_took)


@exercise(
    "8.1",
    N_("Drop the `SELECT`. One `UPDATE` can both test the limit and add the amount."),
    N_(
        "Let the database do the sum, with `SET refunded = refunded + ?`. Put the same sum in the"
        " `WHERE`, compared with `total`, and return whether `.rowcount` is 1."
    ),
    why=N_("The test and the sum both use the row as it is at the moment of writing."),
    errors={"number of bindings": N_("Pass one value for each `?`, even if that repeats a value.")},
)
def reserve(answer: Any) -> None:
    limit = _("The refunds may add up to exactly the `total`, and no more.")
    label = ", ".join([_("return value"), _("amount added")])
    for order_id, amount, fits, rule in (
        ("B-7", 20, True, _("This amount fits, so add it to `refunded`.")),
        ("B-7", 70, True, limit),
        ("B-7", 71, False, limit),
        ("B-9", 20, False, _("For an unknown order, change nothing and return `False`.")),
    ):
        given({_("the row"): ORDER, "order_id": order_id, "amount": amount})
        said, added, _rival_took = reserved(answer, order_id, amount)
        if differs((said, added), (fits, amount * fits), label):
            if added == amount * fits:
                fail(_("The table is right. Return whether a row was changed."))
            if added == amount - REFUNDED:
                fail(
                    _(
                        "`refunded` was replaced by the amount. Add to it: `refunded = refunded + ?`."
                    )
                )
            fail(rule)
    too_much = _(
        "A rival got in after you looked, and the amount no longer fits. Test as you write."
    )
    lost = _("A rival got in after you looked. Both amounts fit, so both must count in `refunded`.")
    for rival_takes, fits, rule in ((60, False, too_much), (10, True, lost)):
        given({_("the row"): ORDER, "amount": 50, _("a rival adds"): rival_takes})
        with kit.fail_on(sqlite3.OperationalError, too_much):  # it had read what the rival changed
            said, added, rival_took = reserved(answer, "B-7", 50, rival_takes)
        if rival_took:  # else the rival was locked out, and its turn comes afterwards
            not_started_if(said and not fits)
            require_equal((said, added), (fits, 50 * fits), rule, label)


@exercise(
    "8.2",
    N_("Use two nodes: a cached one that gets the price, and an uncached one that pauses."),
    N_(
        "Give the first node a `CachePolicy` with a `ttl`, and with a `key_func` that returns "
        "only the item. Pass both `checkpointer=` and `cache=` to `compile`."
    ),
    why=N_(
        "The run is in the checkpointer and the prices are in the cache, so no worker is special."
        " The price that the reviewer saw is in the state too, so losing the cache costs only "
        "time."
    ),
)
def build_worker(answer: Any) -> None:
    prices, looked_up = {"kettle": 64, "rug": 131}, []
    saver, cache = InMemorySaver(), kit.WatchedCache()

    def price_of(item: str) -> int:
        looked_up.append(item)
        return prices[item]

    def submit(worker: Any, item: str, customer: str, otherwise: str) -> kit.Run:
        given(ticket := {"item": item, "customer": customer})
        run = kit.Run(worker, ticket)
        if run.hit and not run.interrupted:
            fail(_("This ticket got an earlier one's answer. Never cache a node that pauses."))
        require(run.interrupted, _("The run must pause after it has the price."))
        require_equal(run.payloads, [prices[item]], otherwise)
        if run.state.get("customer", customer) != customer:
            fail(_("The cache replayed another customer's name. Return only the price."))
        return run

    def resume(worker: Any, run: kit.Run, said: Any, price: int) -> None:
        given({_("the answer"): said})
        calls, lacks = (
            len(looked_up),
            _("The other worker lacks something. Keep all that a run needs in its state."),
        )
        with kit.fail_on(KeyError, lacks):
            state = run.restart(worker).resume(said).state
        if len(looked_up) > calls:
            fail(_("Resuming looked the price up again. Give the pause a node of its own."))
        if differs(state.get("price"), price):
            fail(_("The state must end with the price, as `price`."))
        if differs(state.get("approved"), said is True):
            fail(
                _("`approved` must be `True` for the answer `True`, and `False` for anything else.")
            )

    a, b = (kit.require_built_graph(answer, saver, cache, price_of) for _worker in range(2))
    kit.require_cache(kit.require_checkpointer(a, saver), cache)
    payload = _("Pause once, with just the price as the payload.")
    resume(b, submit(a, "kettle", "customer-7", payload), True, 64)
    given()
    require(cache.ttls, _("Nothing was put in the cache. Give the price's node a `cache_policy`."))
    if not all(ttl and 0 < ttl <= LONGEST_TTL for ttl in cache.ttls):
        fail(_("Give the policy a `ttl` of 600 seconds at most."))
    if not all(isinstance(ttl, int) for ttl in cache.ttls):
        fail(_("With a `ttl` that is not an `int`, `RedisCache` would never hit."))
    second = submit(b, "kettle", "customer-8", payload)
    if differs(looked_up, ["kettle"], _("looked up")):
        fail(_("A second customer's item was looked up again. Make the key from the item alone."))
    mixed_up = _("This item got another item's price. The key must hold the item.")
    third = submit(b, "rug", "customer-7", mixed_up)
    cache.clear()
    prices["kettle"] = 70
    resume(a, second, False, 64)
    resume(a, third, "no", 131)
    private = _("The cache was wiped, and an old price came back. Keep no prices of your own.")
    submit(a, "kettle", "customer-7", private)
