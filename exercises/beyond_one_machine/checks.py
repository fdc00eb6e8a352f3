"""Several workers with PostgreSQL and Redis. No check needs a server."""

import re
import sqlite3
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, require, require_equal

TABLE = """PRAGMA journal_mode = WAL;
    CREATE TABLE orders (order_id TEXT PRIMARY KEY, total INTEGER, refunded INTEGER);
    INSERT INTO orders VALUES ('B-7', {total}, {refunded}), ('B-8', 9 * {total}, 0);"""
LONGEST_TTL = 600


def reserved(reserve: Any, order_id: str, amount: float, other_amount: float = 0) -> Any:
    """What `reserve` returns, what it adds, and what another worker adds just before it writes."""
    row = {"order_id": "B-7", "total": kit.money(100), "refunded": kit.money(30)}
    case = {_("the row"): row, "order_id": order_id, "amount": amount}
    given(case | {_("another worker adds"): other_amount} if other_amount else case)
    rivals_write = f"UPDATE orders SET refunded = refunded + {other_amount} WHERE order_id = 'B-7'"
    with kit.database_race(TABLE.format(**row), rivals_write) as race:
        returned = kit.require_function(reserve)(race.db, order_id, amount)
        refunded = dict(race.db.execute("SELECT order_id, refunded FROM orders"))
    for statement in race.writes:
        if re.search(rf"order_id\s*=+\s*{amount}\b", statement):
            fail(_("The amount is used as the order's id. Reorder the values."), yours=statement)
    fail_if(refunded["B-8"], _("Another order changed too. Keep `order_id` in the `WHERE`."))
    other_added = other_amount if race.has_rival_written else 0
    return returned, refunded["B-7"] - row["refunded"] - other_added, other_added


@exercise(
    "8.1",
    N_("Remove the `SELECT`. One `UPDATE` can both test the limit and add the amount."),
    N_(
        "Write `SET refunded = refunded + ?`. In the `WHERE`, compare the same sum with `total`. "
        "Return whether `.rowcount` is 1."
    ),
    why=N_("The `UPDATE` is atomic: its condition and its sum both use the row's current value."),
    errors={"number of bindings": N_("Pass one value for each `?`, even if that repeats a value.")},
)
def reserve(answer: Any) -> None:
    limit = _("The refunds can add up to exactly the `total`, but not more.")
    label = _("return value, amount added")
    for order_id, amount, fits, rule in (
        ("B-7", kit.money(20), True, _("This amount is allowed, so add it to `refunded`.")),
        ("B-7", kit.money(70), True, limit),
        ("B-7", kit.money(70) + 1, False, limit),
        ("B-9", kit.money(20), False, _("For an unknown order, only return `False`.")),
    ):
        returned, added, _other_added = reserved(answer, order_id, amount)
        due = amount if fits else 0
        if differs((returned, added), (fits, due), label):
            fail_if(added == due, _("The table is correct. Return whether it changed."))
            if added == amount - kit.money(30):
                fail(_("`refunded` was replaced. Write `refunded = refunded + ?`."))
            fail(rule)
    too_much = _("Another worker wrote first, so the sum is too large. Test it in the `WHERE`.")
    lost = _("Another worker wrote first. Both amounts are allowed, so both must be added.")
    amount = kit.money(50)
    for other_amount, fits, rule in ((kit.money(60), False, too_much), (kit.money(10), True, lost)):
        with kit.fail_on(sqlite3.OperationalError, too_much):  # it had read the row before
            returned, added, other_added = reserved(answer, "B-7", amount, other_amount)
        if other_added:  # otherwise the answer's lock made the other worker wait
            require_equal((returned, added), (fits, amount if fits else 0), rule, label)


@exercise(
    "8.2",
    N_("Use two nodes: a cached one that gets the price, and an uncached one that interrupts."),
    N_(
        "Give the first node a `CachePolicy` with a `ttl`, and with a `key_func` that returns "
        "only the item. Pass both `checkpointer=` and `cache=` to `compile`."
    ),
    why=N_(
        "The run is in the checkpointer and the prices are in the cache, so any worker can "
        "continue. The state also holds the price, so a waiting run does not need the cache."
    ),
)
def build_worker(answer: Any) -> None:
    kettle, rug = kit.money(64), kit.money(131)
    prices, looked_up = {"kettle": kettle, "rug": rug}, []
    saver, cache = InMemorySaver(), kit.WatchedCache()

    def price_of(item: str) -> float:
        looked_up.append(item)
        return prices[item]

    def submit(worker: Any, item: str, customer: str, if_wrong_price: str) -> kit.Run:
        run = kit.Run(worker, {"item": item, "customer": customer}).require_interrupted()
        require_equal(run.payloads, [prices[item]], if_wrong_price)
        if run.state.get("customer", customer) != customer:
            fail(_("The cache returned another customer's name. Return only the price."))
        return run

    def resume(worker: Any, run: kit.Run, value: Any, price: float) -> None:
        calls = len(looked_up)
        with kit.fail_on(KeyError, _("The other worker is missing a value. Keep it in the state.")):
            state = run.restart(worker).resume(value).state
        if len(looked_up) > calls:
            fail(_("`price_of` was called again on resume. Move `interrupt` to its own node."))
        require_equal(state.get("price"), price, _("The final state must have the `price`."))
        only_true = _("`approved` must be `True` after `True`, and `False` after any other value.")
        require_equal(state.get("approved"), value is True, only_true)

    a, b = (kit.require_built_graph(answer, saver, cache, price_of) for _worker in range(2))
    kit.require_cache(kit.require_checkpointer(a, saver), cache)
    payload = _("Interrupt once, with only the price as the payload.")
    resume(b, submit(a, "kettle", "customer-7", payload), True, kettle)
    given()
    require(cache.ttls, _("Nothing was cached. Give the price's node a `cache_policy`."))
    if not all(ttl and 0 < ttl <= LONGEST_TTL for ttl in cache.ttls):
        fail(_("Give the `CachePolicy` a `ttl` of at most 600 seconds."))
    if not all(isinstance(ttl, int) for ttl in cache.ttls):
        fail(_("Use an `int` as the `ttl`. Otherwise `RedisCache` never finds an entry."))
    second = submit(b, "kettle", "customer-8", payload)
    if differs(looked_up, ["kettle"], _("calls to price_of")):
        fail(_("A second customer caused a cache miss. Make the key from only the item."))
    other_item = _("This is another item's price. Put the item in the key.")
    third = submit(b, "rug", "customer-7", other_item)
    cache.clear()
    prices["kettle"] = kit.money(70)
    resume(a, second, False, kettle)
    resume(a, third, "no", rug)
    private = _("The cache was emptied, but an old price was used. Keep prices only in the cache.")
    submit(a, "kettle", "customer-7", private)
