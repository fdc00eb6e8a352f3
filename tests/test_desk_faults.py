"""The desk under races, kills, slow tickets and a database that fails."""

import os
import shlex
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from helpers import DatabaseError, Desk, classify_by_rules
from helpers.approvals.database import connect
from helpers.course.servers import ServersMissing, fresh_schema, practice_servers, redis_client
from helpers.desk.store import DeskStore
from tests import stress

POSTGRES_BIN = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)


def form(desk, ticket_id, amount=5):
    desk.add_order("A-1", customer="c", total=500)
    return desk.request_refund(ticket_id, customer="c", order="A-1", amount=amount)


def test_races_for_a_ticket(db):
    assert stress.race(db, tickets=15) == []


def test_races_for_a_customers_money(db):
    assert stress.race_for_money(db, customers=12) == []


@pytest.mark.skipif(os.name == "nt", reason="so many interpreters are too slow to spawn")
def test_a_crowd_of_reviewers(db):
    assert stress.race(db, tickets=6, verdicts=[True, False] * 6, same_ticket=False) == []


def test_kills(db):
    faults, cut_short = stress.kills(db, rounds=8)
    assert faults == []
    assert cut_short > 0


def interrupt_at(patch, step):
    original = getattr(DeskStore, step)

    def cut_short(*args):
        if step != "settle":
            original(*args)
        raise KeyboardInterrupt

    patch.setattr(DeskStore, step, cut_short)


@pytest.mark.parametrize("step", ["accept", "pay", "settle"])
def test_an_interruption_after_any_step_is_recovered(desk, monkeypatch, step):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_at(patch, step)
        form(desk, "T")
    assert [ticket.status for ticket in desk.recover()] == ["refunded"]
    assert (desk.recover(), len(desk.refunds())) == ([], 1)


@pytest.mark.parametrize("late_orders", [["X-1"], ["X-1", "Y-2"]])
def test_recovery_follows_the_ledger_whatever_orders_came_since(desk, monkeypatch, late_orders):
    desk.submit("T", "Refund $20 on X-1 or Y-2.", customer="c")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_at(patch, "pay")
        desk.decide("T", approved=True, reviewer="day")
    for order in late_orders:
        desk.add_order(order, customer="c", total=50)
    assert [(ticket.status, ticket.order) for ticket in desk.recover()] == [("refunded", None)]


@contextmanager
def slow_ticket(db):
    """A desk with the ticket "slow" in its classifier, and a function that lets it go on."""
    entered, released = threading.Event(), threading.Event()

    def classifier(text):
        entered.set()
        released.wait(60)
        return classify_by_rules(text)

    def release():
        released.set()
        return running.result()

    with Desk(db, classifier=classifier) as desk, ThreadPoolExecutor(1) as pool:
        running = pool.submit(desk.submit, "slow", "Please refund $60.")
        entered.wait(60)
        try:
            yield desk, release
        finally:
            released.set()


def test_a_slow_ticket_blocks_no_other_and_is_passed_over(db):
    with slow_ticket(db) as (desk, release), Desk(db) as other, closing(connect(db)) as locks:
        for n in range(600):
            with locks.lock(f"T-{n}", wait=False) as is_ours:
                assert is_ours
        assert (desk.recover(), other.recover(), other.count("unfinished")) == ([], [], 1)
        assert form(desk, "quick").status == "refunded"
        assert release().status == "waiting"
    assert list(Path(f"{db}-locks").glob("*")) == []


@pytest.mark.servers
def test_each_schema_has_its_own_locks():
    urls = [fresh_schema(os.environ["COURSE_POSTGRES_URL"]) for _ in range(2)]
    with closing(connect(urls[0])) as one, closing(connect(urls[1])) as two:
        with one.lock("T"), two.lock("T", wait=False) as is_ours:
            assert is_ours
        names = ("tcp_keepalives_idle", "tcp_keepalives_interval", "tcp_keepalives_count")
        idle, interval, count = (int(one.run(f"SHOW {name}")[0][0]) for name in names)
        assert 0 < idle + interval * count <= 60


def test_a_full_disk_is_one_error_that_knows_whether_money_moved(tmp_path):
    """The disk fills at each commit in turn."""
    said = set()
    for spare in range(100):
        with Desk(tmp_path / f"{spare}.sqlite") as desk:
            desk.add_order("A-1", customer="c", total=500)
            connection = desk.graph.checkpointer.conn
            desk.graph.checkpointer.conn = Failing(connection, spare)
            try:
                desk.request_refund("T", customer="c", order="A-1", amount=5)
                break
            except DatabaseError as error:
                said.add(words := "was paid" if desk.refunds() else "No money moved")
                assert words in str(error) and "disk is full" in str(error)
            desk.graph.checkpointer.conn = connection
            assert form(desk, "T").status == "refunded"
            assert len(desk.refunds()) == 1
    assert len(said) == 2


class Failing:
    """A SQLite connection that writes `spare` times, and then has no room."""

    def __init__(self, connection, spare):
        self._connection, self._spare = connection, spare

    def __getattr__(self, name):
        return getattr(self._connection, name)

    def execute(self, statement, values=()):
        if statement == "COMMIT":
            return self.commit() or self._connection.cursor()
        return self._connection.execute(statement, values)

    def commit(self):
        self._spare -= self._connection.in_transaction
        if self._spare < 0 and self._connection.in_transaction:
            self._connection.rollback()
            raise sqlite3.OperationalError("database or disk is full")
        self._connection.commit()


@pytest.fixture(scope="module")
def own_server():
    """A PostgreSQL that may be stopped, set up with the role and the password of compose.yml."""
    if not POSTGRES_BIN:
        pytest.skip("needs PostgreSQL's programs")
    import yaml

    compose = yaml.safe_load((Path(__file__).parents[1] / "compose.yml").read_text("utf-8"))
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    folder = tempfile.mkdtemp()
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]

    def run(line, **options):
        program, *arguments = shlex.split(line)
        command = [POSTGRES_BIN / program, *arguments]
        subprocess.check_output(command, cwd=folder, user=user, **options)

    def control(action):
        run(f"pg_ctl -D data -l log -m fast -o '-p {port} -h 127.0.0.1 -k {folder} -F' {action}")

    shutil.chown(folder, user or os.geteuid())
    run("initdb data -NU postgres -E UTF8 --auth-local=trust --auth-host=scram-sha-256")
    control("start")
    try:
        script = compose["configs"]["course_role"]["content"].encode()
        env = {"POSTGRES_PASSWORD": "hunter2"}
        run(f"psql -h {folder} -p {port} -U postgres -v ON_ERROR_STOP=1", input=script, env=env)
        yield f"postgresql://course:hunter2@127.0.0.1:{port}/course", control
    finally:
        control("stop")
        shutil.rmtree(folder)


@pytest.mark.servers
def test_the_same_desk_carries_on_after_a_restart(own_server):
    url, control = own_server
    with slow_ticket(fresh_schema(url)) as (desk, release):
        control("restart")
        assert form(desk, "after").status == "refunded"
        with pytest.raises(DatabaseError, match="No money moved"):
            release()  # its lock went with the old connection
        assert [ticket.status for ticket in desk.recover()] == ["waiting"]
        control("stop")
        with pytest.raises(DatabaseError, match="PostgreSQL.*No money moved") as caught:
            desk.decide("slow", approved=True, reviewer="day")
        assert "hunter2" not in str(caught.value)
        control("start")
        assert desk.decide("slow", approved=True, reviewer="day", order="A-1").status == "refunded"


@pytest.mark.servers
@pytest.mark.parametrize("table", ["desk_tickets", "checkpoints", "desk_refunds"])
def test_a_missing_privilege_is_one_clear_error(own_server, table):
    with Desk(fresh_schema(own_server[0])) as desk:
        desk.graph.checkpointer.conn.execute(f"REVOKE INSERT ON {table} FROM course")
        with pytest.raises(DatabaseError, match="permission denied") as caught:
            form(desk, "T")
        assert ("was paid" if desk.refunds() else "No money moved") in str(caught.value)


@pytest.mark.servers
def test_the_server_that_fails_is_named(own_server, monkeypatch):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        with pytest.raises(ServersMissing, match="^Redis"):
            redis_client(f"redis://127.0.0.1:{unlistening.getsockname()[1]}")
    for login in ("course:mistyped", "postgres:hunter2"):
        monkeypatch.setenv("COURSE_POSTGRES_URL", own_server[0].replace("course:hunter2", login))
        with pytest.raises(ServersMissing, match="^PostgreSQL.*password authentication failed"):
            practice_servers()
