"""The desk under races, kills and a crowd, and its speed: `python -m benchmarks.desk [safety|speed]`.

Runs on SQLite, and on PostgreSQL too when COURSE_POSTGRES_URL is set.
"""

import os
import sys
import tempfile
import uuid
from collections.abc import Callable
from pathlib import Path

from benchmarks.timing import medians, report
from helpers import Desk, Inbox
from helpers.course.servers import fresh_schema
from scripts.execution import isolated
from tests import stress
from tests.graphs import thread

TEXTS = ["Please refund $20.", "Please refund $120.", "Please refund $900."]


def safety(new_db: Callable[[], str]) -> None:
    print("1,000 races, faults:", stress.race(new_db(), tickets=1000), flush=True)
    print("200 kills, faults and runs cut short:", *stress.kills(new_db(), rounds=200), flush=True)
    crowd = stress.race(new_db(), tickets=60, verdicts=[True, False] * 15, same_ticket=False)
    print("30 reviewers, faults:", crowd, flush=True)


def speed(new_db: Callable[[], str]) -> None:
    def bare(text: str) -> None:
        name = uuid.uuid4().hex
        desk.graph.invoke({"ticket_id": name, "text": text}, thread(name))

    def submit(text: str) -> None:
        ids.append(desk.submit(uuid.uuid4().hex, text).ticket_id)

    ids: list[str] = []
    with Desk(new_db()) as desk:
        for size in (0, 10_000):
            while len(ids) < size:
                submit(TEXTS[len(ids) % 3])
            report(
                f"submit at {size:,}", medians({"bare graph": bare, "submit": submit}, TEXTS * 100)
            )
            inbox = Inbox(desk, "day")
            presses = {
                "Approve": lambda _n, inbox=inbox: inbox.rows[0].approve.click(),
                "Next": lambda _n, inbox=inbox: inbox.next.click(),
            }
            report(f"inbox at {len(ids):,}", medians(presses, range(9)))
        listings = {
            "pending": lambda _n: desk.pending(),
            "get_state": lambda _n: [desk.graph.get_state(thread(name)).next for name in ids],
        }
        report(f"waiting tickets of {len(ids):,}", medians(listings, range(1)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(isolated(Path(folder)))
        databases = {"SQLite": lambda: f"{folder}/{uuid.uuid4()}.sqlite"}
        if url := os.environ.get("COURSE_POSTGRES_URL"):
            databases["PostgreSQL"] = lambda: fresh_schema(url)
        for name, new_db in databases.items():
            print(name)
            for part in (safety, speed):
                if part.__name__ in sys.argv or len(sys.argv) == 1:
                    part(new_db)
