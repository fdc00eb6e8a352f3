"""Random agents under random verdicts: python -m benchmarks.approvals [RUNS]

With COURSE_POSTGRES_URL set, a third of the runs use PostgreSQL.
"""

import asyncio
import os
import sys
from collections import Counter

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from benchmarks.timing import medians, report
from helpers.approvals import Approvals
from helpers.course.servers import fresh_schema
from tests.graphs import thread
from tests.random_agents import ASK, STYLES, agent, trial


def cost() -> None:
    """What the lock, the checks and the claim add to a resume."""
    ran: list[tuple[str, int]] = []
    graph = agent("send", [("A1", 5)], ran, InMemorySaver())
    approvals = Approvals(graph)
    ids = {n: graph.invoke(ASK, thread(n))["__interrupt__"][0].id for n in range(200)}
    rivals = {
        "Command(resume=)": lambda n: graph.invoke(
            Command(resume={ids[n]: True}), thread(n), durability="sync"
        ),
        "decide": lambda n: approvals.decide(thread(n + 100), ids[n + 100], True, reviewer="day"),
    }
    report("One decision", medians(rivals, range(100)))


def main(runs: int) -> None:
    server = os.environ.get("COURSE_POSTGRES_URL")
    url = server and fresh_schema(server)
    cost()
    outcomes = Counter(asyncio.run(trial(seed, url)) for seed in range(runs))
    for style in STYLES:
        print(style, {kind: outcomes[style, kind] for kind in ("right", "refused", "wrong")})


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
