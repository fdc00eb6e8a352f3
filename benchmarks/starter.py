"""The starter project under races and kills, with two server processes on one PostgreSQL.

python -m benchmarks.starter [--races 200] [--kills 50]    needs COURSE_POSTGRES_URL
"""

import argparse
import os
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psycopg

from helpers.course.new_project import new_project
from helpers.course.servers import fresh_schema
from tests.starter_server import StarterServer

APPROVERS = ["approver-1", "approver-2"]
BUDGET_CENTS = 50_000  # of user-1; each request is for one dollar
SECONDS_TO_RECOVER = 120
# A server is killed as soon as the database shows one of these stages of a request.
STAGES = {
    "asked": "SELECT 1 FROM approvals WHERE thread_id = 'user-1/' || %s",
    "decided": "SELECT 1 FROM approvals WHERE thread_id = 'user-1/' || %s AND status <> 'waiting'",
    "paid": "SELECT 1 FROM expenses WHERE purpose = %s",
    "result stored": "SELECT 1 FROM approvals WHERE thread_id = 'user-1/' || %s AND result <> ''",
    "finished": "SELECT 1 FROM approvals WHERE thread_id = 'user-1/' || %s AND resumed",
}


class Trial:
    def __init__(self, servers: list[StarterServer], db: psycopg.Connection[Any]) -> None:
        self.servers, self.db, self.pool = servers, db, ThreadPoolExecutor(2)
        self.decisions: dict[str, bool] = {}
        self.random = random.Random(0)

    def has_reached(self, stage: str, name: str) -> bool:
        return bool(self.db.execute(STAGES[stage], [name]).fetchall())

    def wait_for(self, stage: str, name: str, pause: float = 0) -> None:
        deadline = time.monotonic() + SECONDS_TO_RECOVER
        while not self.has_reached(stage, name):
            assert time.monotonic() < deadline, f"{name} never reached {stage!r}"
            time.sleep(pause)

    def ask(self, server: StarterServer, name: str) -> None:
        body = {"text": f"Claim $1 for {name}"}
        server.call("user-1", f"conversations/{name}", body).raise_for_status()

    def decide(self, server: StarterServer, approver: str, approved: bool, id: str) -> Any:
        return server.call(approver, f"approvals/{id}", {"approved": approved})

    def waiting(self, server: StarterServer) -> str:
        (request,) = server.call(APPROVERS[0], "approvals").json()
        return str(request["id"])

    def race(self, name: str) -> str:
        self.ask(self.random.choice(self.servers), name)
        answers = self.random.choice([[True, True], [True, False], [False, True]])
        ids = [self.waiting(self.servers[0])] * 2
        replies = list(self.pool.map(self.decide, self.servers, APPROVERS, answers, ids))
        statuses = [reply.status_code for reply in replies]
        assert sorted(statuses) == [200, 409], statuses
        winner = statuses.index(200)
        assert APPROVERS[winner] in replies[1 - winner].text
        self.decisions[name] = answers[winner]
        return f"{APPROVERS[winner]} won"

    def kill(self, name: str) -> str:
        """Approve a request, kill its server on the way, and return the last stage it reached."""
        victim, survivor = self.random.sample(self.servers, 2)
        stage = self.random.choice(list(STAGES)[:-1])
        if stage == "asked":
            self.pool.submit(self.ask, victim, name)
        else:
            self.ask(victim, name)
            self.pool.submit(self.decide, victim, APPROVERS[0], True, self.waiting(victim))
        self.wait_for(stage, name)
        victim.process.kill()
        victim.process.wait()
        reached = [stage for stage in STAGES if self.has_reached(stage, name)][-1]
        if stage == "asked":
            self.decide(survivor, APPROVERS[0], True, self.waiting(survivor)).raise_for_status()
        self.decisions[name] = True
        victim.start()
        return f"killed after: {reached}"

    def verify(self) -> None:
        """Each decision was carried out once, and its conversation says so."""
        for name, approved in self.decisions.items():
            self.wait_for("finished", name, pause=0.1)
            chat = self.servers[0].call("user-1", f"conversations/{name}").json()
            assert [message["role"] for message in chat["messages"]] == "human ai tool ai".split()
            assert chat["messages"][-1]["text"].startswith("Paid" if approved else "Rejected")
        paid = sorted(row[0] for row in self.db.execute("SELECT purpose FROM expenses"))
        assert paid == sorted(name for name, approved in self.decisions.items() if approved)
        left = self.db.execute("SELECT cents FROM budgets WHERE employee = 'user-1'").fetchall()
        assert left == [(BUDGET_CENTS - 100 * len(paid),)]


def run(url: str, project: Path, races: int, kills: int) -> Counter[str]:
    new_project(project)
    with (
        StarterServer(project, ASSISTANT_POSTGRES_URL=url) as first,
        StarterServer(project, ASSISTANT_POSTGRES_URL=url) as second,
        psycopg.connect(url, autocommit=True) as db,
    ):
        trial = Trial([first, second], db)
        outcomes = Counter(trial.race(f"race-{number}") for number in range(races))
        outcomes.update(trial.kill(f"kill-{number}") for number in range(kills))
        trial.verify()
    return outcomes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--races", type=int, default=200)
    parser.add_argument("--kills", type=int, default=50)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        schema_url = fresh_schema(os.environ["COURSE_POSTGRES_URL"])
        for outcome, count in run(schema_url, Path(folder), options.races, options.kills).items():
            print(f"{count:4} {outcome}")
    print("No action ran twice, and no decision was lost.")
