"""Beyond one machine. No check needs a server."""

import re
import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from helpers.course.judging import Run, Wrong, compiled, exercise, expect, function, untouched
from helpers.language import N_, _

_REFUNDED = 30
_ORDER = {"order_id": "B-7", "total": 100, "refunded": _REFUNDED}
_LONGEST_TTL = 600


class _RivalShutOut(Exception):
    pass


def _reserved(reserve: Any, order_id: str, amount: int, rival_takes: int = 0) -> tuple[Any, int]:
    """What `reserve` returns, and what it adds. A rival goes just before its first write."""
    rival_took: list[int] = []
    statements: list[str] = []  # as SQLite ran them, with each `?` filled in

    def race(statement: str) -> None:
        statements.append(statement)
        if not rival_took and not statement.lstrip().lower().startswith(("select", "begin")):
            rival_took.append(0)
            with suppress(sqlite3.OperationalError):  # the learner holds the lock, which is fair
                rival.execute(
                    "UPDATE orders SET refunded = refunded + ? WHERE order_id = 'B-7'",
                    [rival_takes],
                )
                rival_took.append(rival_takes)

    with TemporaryDirectory() as folder:
        connect = partial(sqlite3.connect, f"{folder}/db", timeout=0, isolation_level=None)
        with closing(connect()) as db, closing(connect()) as rival:
            rival.executescript(
                """PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;
                CREATE TABLE orders (order_id TEXT PRIMARY KEY, total INTEGER, refunded INTEGER);
                INSERT INTO orders VALUES ('B-7', 100, 30), ('B-8', 900, 0);"""
            )
            db.execute("PRAGMA synchronous = OFF")
            db.set_trace_callback(race)
            try:
                said = function(reserve)(db, order_id, amount)
            except sqlite3.ProgrammingError as error:
                if "number of bindings" not in str(error):
                    raise
                message = _("Pass one value for each `?`, even if that repeats a value.")
                raise Wrong(message, [(_("Error"), str(error))]) from None
            db.set_trace_callback(None)
            refunded = dict(db.execute("SELECT order_id, refunded FROM orders"))
    for statement in statements:
        if re.search(rf"order_id\s*=+\s*{amount}\b", statement):
            message = _("The amount stands where the order's id should. Values fill `?` in order.")
            raise Wrong(message, [("SQL", statement)])
    if refunded["B-8"]:
        raise Wrong(_("Another order changed too. Keep `order_id` in the `WHERE`."))
    if rival_takes and not sum(rival_took):  # shut out, so the rival's turn comes afterwards
        raise _RivalShutOut
    return said, refunded["B-7"] - _REFUNDED - sum(rival_took)


@exercise(
    "8.1",
    hints=(
        N_("Drop the `SELECT`. One `UPDATE` can both test the limit and add the amount."),
        N_(
            "Let the database do the sum, with `SET refunded = refunded + ?`. Put the same sum in "
            "the `WHERE`, compared with `total`, and return whether `.rowcount` is 1."
        ),
    ),
    why=N_("The test and the sum both use the row as it is at the moment of writing."),
)
def reserve(answer: Any) -> None:
    limit = _("The refunds may add up to exactly the `total`, and no more.")
    for order_id, amount, fits, diagnosis in (
        ("B-7", 20, True, _("This amount fits, so add it to `refunded`.")),
        ("B-7", 70, True, limit),
        ("B-7", 71, False, limit),
        ("B-9", 20, False, _("For an unknown order, change nothing and return `False`.")),
    ):
        said, added = _reserved(answer, order_id, amount)
        expect(
            {_("the row"): _ORDER, "order_id": order_id, "amount": amount},
            {_("return value"): said, _("amount added"): added},
            {_("return value"): fits, _("amount added"): amount * fits},
            diagnosis,
            (added == amount * fits, _("The table is right. Return whether a row was changed.")),
            (
                added == amount - _REFUNDED,
                _("`refunded` was replaced by the amount. Add to it: `refunded = refunded + ?`."),
            ),
        )
    overpaid = _(
        "A rival got in after you looked, and the amount no longer fits. Test as you write."
    )
    lost = _("A rival got in after you looked. Both amounts fit, so both must count in `refunded`.")
    for rival_takes, fits, diagnosis in ((60, False, overpaid), (10, True, lost)):
        try:
            said, added = _reserved(answer, "B-7", 50, rival_takes)
        except _RivalShutOut:
            continue
        except sqlite3.OperationalError:  # its transaction had read what the rival then changed
            raise Wrong(overpaid) from None
        untouched(said and not fits)
        expect(
            {_("the row"): _ORDER, "amount": 50, _("a rival adds"): rival_takes},
            {_("return value"): said, _("amount added"): added},
            {_("return value"): fits, _("amount added"): 50 * fits},
            diagnosis,
        )


class _SharedCache(InMemoryCache[Any]):
    """Stands in for Redis, and notes how long each entry may live."""

    def __init__(self) -> None:
        super().__init__()
        self.ttls: list[int | None] = []

    def set(self, keys: Mapping[Any, tuple[Any, int | None]]) -> None:
        self.ttls += [ttl for _value, ttl in keys.values()]
        super().set(keys)


class _Shop:
    """Two workers on one checkpointer and one cache."""

    def __init__(self, build: Any) -> None:
        self.prices = {"kettle": 64, "rug": 131}
        self.looked_up: list[str] = []
        self.cache, saver = _SharedCache(), InMemorySaver()
        self.a, self.b = (
            compiled(function(build)(saver, self.cache, self.price_of)) for _n in "ab"
        )
        if self.a.checkpointer is not saver:
            raise Wrong(_("Compile with the `checkpointer` that you are given: workers share it."))
        if self.a.cache is not self.cache:
            raise Wrong(_("Compile with the `cache` that you are given: workers share it."))

    def price_of(self, item: str) -> int:
        self.looked_up.append(item)
        return self.prices[item]

    def submit(self, worker: Any, item: str, customer: str, diagnosis: str) -> Run:
        run = Run(worker, {"item": item, "customer": customer})
        payloads = [pause.value for pause in worker.get_state(run.config).interrupts]
        if not payloads:
            cached = _("This ticket got an earlier one's answer. Never cache a node that pauses.")
            raise Wrong(cached if run.hit else _("The run must pause after it has the price."))
        expect(item, payloads, [self.prices[item]], diagnosis)
        if run.state.get("customer", customer) != customer:
            raise Wrong(_("The cache replayed another customer's name. Return only the price."))
        return run

    def resume(self, worker: Any, run: Run, said: Any, price: int) -> None:
        calls = len(self.looked_up)
        try:
            state = worker.invoke(Command(resume=said), run.config)
        except KeyError:
            message = _("The other worker lacks something. Keep all that a run needs in its state.")
            raise Wrong(message) from None
        if len(self.looked_up) > calls:
            raise Wrong(_("Resuming looked the price up again. Give the pause a node of its own."))
        expect(
            {_("the answer"): said},
            {key: state.get(key) for key in ("price", "approved")},
            {"price": price, "approved": said is True},
            _("`approved` must be `True` for the answer `True`, and `False` for anything else."),
            (state.get("price") != price, _("The state must end with the price, as `price`.")),
        )


@exercise(
    "8.2",
    hints=(
        N_("Use two nodes: a cached one that gets the price, and an uncached one that pauses."),
        N_(
            "Give the first node a `CachePolicy` with a `ttl`, and with a `key_func` that returns "
            "only the item. Pass both `checkpointer=` and `cache=` to `compile`."
        ),
    ),
    why=N_(
        "The run is in the checkpointer and the prices are in the cache, so no worker is special. "
        "The price that the reviewer saw is in the state too, so losing the cache costs only time."
    ),
)
def build_worker(answer: Any) -> None:
    shop, payload = _Shop(answer), _("Pause once, with just the price as the payload.")
    shop.resume(shop.b, shop.submit(shop.a, "kettle", "customer-7", payload), True, 64)
    if not shop.cache.ttls:
        raise Wrong(_("Nothing was put in the cache. Give the price's node a `cache_policy`."))
    if not all(ttl and 0 < ttl <= _LONGEST_TTL for ttl in shop.cache.ttls):
        raise Wrong(_("Give the policy a `ttl` of 600 seconds at most."))
    if not all(isinstance(ttl, int) for ttl in shop.cache.ttls):
        raise Wrong(_("With a `ttl` that is not an `int`, `RedisCache` would never hit."))

    second = shop.submit(shop.b, "kettle", "customer-8", payload)
    again = _("A second customer's item was looked up again. Make the key from the item alone.")
    expect(
        ["kettle", "kettle"], {_("looked up"): shop.looked_up}, {_("looked up"): ["kettle"]}, again
    )
    mixed_up = _("This item got another item's price. The key must hold the item.")
    third = shop.submit(shop.b, "rug", "customer-7", mixed_up)

    shop.cache.clear()
    shop.prices["kettle"] = 70
    shop.resume(shop.a, second, False, 64)
    shop.resume(shop.a, third, "no", 131)
    private = _("The cache was wiped, and an old price came back. Keep no prices of your own.")
    shop.submit(shop.a, "kettle", "customer-7", private)
