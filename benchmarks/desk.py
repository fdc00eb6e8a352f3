"""The desk's reading of requests, its safety under races and kills, and its speed.

    python -m benchmarks.desk reading [FILE]    a TSV of requests; by default refund_requests.tsv
    python -m benchmarks.desk safety [--long]   100 races and 20 kills, or 1,000 and 200
    python -m benchmarks.desk speed [--long]    on an empty desk, and with --long at 10,000 tickets

The last two run on SQLite, and on PostgreSQL too when COURSE_POSTGRES_URL is set.
"""

import argparse
import csv
import os
import re
import tempfile
import uuid
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path

from benchmarks.timing import medians, report
from helpers import Desk
from helpers.course.servers import fresh_schema
from helpers.views.inbox_page import InboxPage
from scripts.execution import isolated
from tests import stress
from tests.graphs import thread

REQUESTS = Path(__file__).with_name("refund_requests.tsv")
TEXTS = [f"Please refund ${amount} on order A-1001." for amount in (20, 120, 900)]


def reading(path: Path) -> None:
    """Columns: text, order, order_total, currency, expected_amount.

    The order is passed as `order=` only if the text does not hold its digits. A proposal is right
    when the ticket has that order and amount, and the status that the limits give that amount.
    """
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    right, misoffered = 0, 0
    for row in rows:
        text, order, expected = row["text"], row["order"], Decimal(row["expected_amount"])
        is_named = re.sub(r"\D", "", order) in re.sub(r"\D", "", text)
        with Desk(":memory:") as desk:
            desk.add_order(order, customer="c", total=row["order_total"], currency=row["currency"])
            ticket = desk.submit("T", text, customer="c", order=None if is_named else order)
        size = expected / (1000 if row["currency"] == "KRW" else 1)
        status = "confirming" if size < 50 else "waiting" if size <= 200 else "escalated"
        if (ticket.status, ticket.order, ticket.amount) == (status, order, expected):
            right += 1
        else:
            misoffered += ticket.status in ("confirming", "waiting") and ticket.amount != expected
            print(f"{text}\n    expected {expected}, got {ticket}")
    print(f"right: {right} of {len(rows)} ({right / len(rows):.1%}); another amount: {misoffered}")


def safety(new_db: Callable[[], str], is_long: bool) -> None:
    races, kills = (1000, 200) if is_long else (100, 20)
    print(f"{races} races for one ticket, faults:", stress.race(new_db(), races), flush=True)
    faults = stress.race_for_money(new_db(), races)
    print(f"{races} races for one customer's money, faults:", faults, flush=True)
    print(f"{kills} kills, faults and runs cut short:", *stress.kills(new_db(), kills), flush=True)
    crowd = stress.race(new_db(), 60, verdicts=[True, False] * 15, same_ticket=False)
    print("30 reviewers, faults:", crowd, flush=True)


def speed(new_db: Callable[[], str], is_long: bool) -> None:
    def bare(text: str) -> None:
        name = uuid.uuid4().hex
        desk.graph.invoke({"ticket_id": name, "text": text, "customer": "c"}, thread(name))

    def submit(text: str) -> None:
        ids.append(desk.submit(uuid.uuid4().hex, text, customer="c").ticket_id)

    ids: list[str] = []
    with Desk(new_db()) as desk:
        desk.add_order("A-1001", customer="c", total=1000)
        for size in (0, 10_000) if is_long else (0,):
            while len(ids) < size:
                desk.add_order(f"B-{len(ids)}", customer=f"c{len(ids) % 1000}", total=1000)
                submit(TEXTS[len(ids) % 3])
            report(
                f"submit at {size:,}", medians({"bare graph": bare, "submit": submit}, TEXTS * 100)
            )
            page, waiting = InboxPage(desk, "day"), desk.pending(9)
            presses: dict[str, Callable[..., object]] = {
                "Reject": lambda n, p=page, w=waiting: p.handle("reject", w[n].ticket_id),
                "Next": lambda _n, p=page: p.handle("next"),
            }
            report(f"inbox at {len(ids):,}", medians(presses, range(9)))
        listings = {
            "pending": lambda _n: desk.pending(),
            "get_state": lambda _n: [desk.graph.get_state(thread(name)).next for name in ids],
        }
        report(f"waiting tickets of {len(ids):,}", medians(listings, range(1)))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("part", choices=["reading", "safety", "speed"])
    parser.add_argument("file", nargs="?", type=Path, default=REQUESTS)
    parser.add_argument("--long", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(isolated(Path(folder)))
        if arguments.part == "reading":
            reading(arguments.file)
            return
        databases = {"SQLite": lambda: f"{folder}/{uuid.uuid4()}.sqlite"}
        if url := os.environ.get("COURSE_POSTGRES_URL"):
            databases["PostgreSQL"] = lambda: fresh_schema(url)
        for name, new_db in databases.items():
            print(name)
            (safety if arguments.part == "safety" else speed)(new_db, arguments.long)


if __name__ == "__main__":
    main()
