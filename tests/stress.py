"""Races, kills and crowds in real processes. The tests run them short, benchmarks/ at full size.

Each returns what went wrong, so an empty list is a pass.
"""

import multiprocessing
import random
import time
from collections import Counter
from contextlib import suppress

from helpers import AlreadyDecided, Desk

if "forkserver" in multiprocessing.get_all_start_methods():
    CONTEXT = multiprocessing.get_context("forkserver")
    # What a worker and its main module import, paid once and not for each of 200 workers.
    CONTEXT.set_forkserver_preload(
        ["helpers.desk", "helpers.views.inbox", "nbclient", "helpers.models.offline", "psycopg"]
    )
else:
    CONTEXT = multiprocessing.get_context("spawn")
FINAL = {True: "refunded", False: "rejected"}


def _review(db, ids, approved, name, line, results):
    won, errors = [], []
    try:
        with Desk(db) as desk:
            for ticket_id in ids:
                line.wait(120)
                with suppress(AlreadyDecided):
                    desk.decide(ticket_id, approved=approved, reviewer=name)
                    won.append((ticket_id, approved))
    except Exception as error:
        errors.append(repr(error))
        line.abort()
    results.put((won, errors))


def race(db, tickets, verdicts=(True, True, False), same_ticket=True):
    """One process a verdict, all released together for each ticket."""
    with Desk(db) as desk:
        ids = [desk.submit(f"race-{n}", "Please refund $120.").ticket_id for n in range(tickets)]
        line, results, size = CONTEXT.Barrier(len(verdicts)), CONTEXT.Queue(), len(verdicts)
        workers = []
        for n, approved in enumerate(verdicts):
            order = ids if same_ticket else ids[n % tickets :] + ids[: n % tickets]
            workers.append(
                CONTEXT.Process(target=_review, args=(db, order, approved, f"r{n}", line, results))
            )
            workers[-1].start()
        outcomes = [results.get(timeout=900) for _ in range(size)]
        for worker in workers:
            worker.join()
        won = [win for wins, _ in outcomes for win in wins]
        faults = [error for _, errors in outcomes for error in errors]
        if sorted(ticket_id for ticket_id, _ in won) != sorted(ids):
            faults.append("not exactly one winner for each ticket")
        return faults + _books_disagree(desk, {id: FINAL[approved] for id, approved in won})


def _work(db, name, seed, log):
    rng = random.Random(seed)
    with Desk(db) as desk:
        log.send("ready")
        for n in range(10_000):
            ticket = desk.submit(f"{name}-{n}", f"Please refund ${rng.choice([20, 120, 120])}.")
            log.send((ticket.ticket_id, ticket.status))
            if ticket.status == "waiting":
                approved = rng.random() < 0.7
                desk.decide(ticket.ticket_id, approved=approved, reviewer=name)
                log.send((ticket.ticket_id, FINAL[approved]))


def kills(db, rounds, seed=0):
    """Kill a busy worker at a random moment, with recover() running beside it and after it."""
    rng, promised, cut_short = random.Random(seed), {}, 0
    with Desk(db) as desk:
        for n in range(rounds):
            reader, writer = CONTEXT.Pipe(duplex=False)
            worker = CONTEXT.Process(target=_work, args=(db, f"w{n}", rng.random(), writer))
            worker.start()
            writer.close()
            reader.recv()
            if stolen := desk.recover():
                return [f"recover() took {stolen} from a live worker"], cut_short
            time.sleep(rng.uniform(0, 0.08))
            worker.kill()
            worker.join()
            with suppress(EOFError, OSError), reader:
                while True:
                    promised.update([reader.recv()])
            cut_short += len(desk.recover())
        faults = [f"{ticket.ticket_id} is unfinished" for ticket in desk.unfinished()]
        # A ticket that was last heard of as waiting may have been decided just before the kill.
        for ticket_id in [id for id, status in promised.items() if status == "waiting"]:
            promised[ticket_id] = desk.ticket(ticket_id).status
        return faults + _books_disagree(desk, promised), cut_short


def _books_disagree(desk, promised):
    paid = Counter(refund.ticket_id for refund in desk.refunds())
    actions = Counter((entry.ticket_id, entry.action) for entry in desk.audit())
    faults = []
    for ticket_id in promised.keys() | {ticket_id for ticket_id, _ in actions}:
        status = desk.ticket(ticket_id).status
        approved, rejected = actions[ticket_id, "approved"], actions[ticket_id, "rejected"]
        is_sound = (
            status == promised.get(ticket_id, status)
            and paid[ticket_id] == actions[ticket_id, "refunded"] == (status == "refunded")
            and rejected == (status == "rejected")
            and approved <= (status == "refunded")
        )
        if not is_sound:
            faults.append(f"{ticket_id}: {status}, paid {paid[ticket_id]} times")
    return faults
