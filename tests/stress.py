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
        ["helpers.desk", "helpers.views.inbox", "nbclient", "helpers.approvals.postgres"]
    )
else:
    CONTEXT = multiprocessing.get_context("spawn")
CUSTOMER = "customer-1"


def _answer(desk, ticket_id, yes, name):
    if (ticket := desk.ticket(ticket_id)).interrupt_id:
        return desk.decide(ticket_id, approved=yes, reviewer=name)
    return desk.confirm(ticket_id, customer=ticket.customer, agreed=yes)


def _review(db, ids, yes, name, line, results):
    won, errors = [], []
    try:
        with Desk(db) as desk:
            for ticket_id in ids:
                line.wait(120)
                with suppress(AlreadyDecided):
                    won.append((ticket_id, _answer(desk, ticket_id, yes, name).status))
    except Exception as error:
        errors.append(repr(error))
        line.abort()
    results.put((won, errors))


def _together(db, jobs):
    """One process for each (ticket ids, answer), all released together for each ticket."""
    line, results = CONTEXT.Barrier(len(jobs)), CONTEXT.Queue()
    workers = [
        CONTEXT.Process(target=_review, args=(db, ids, yes, f"r{n}", line, results))
        for n, (ids, yes) in enumerate(jobs)
    ]
    for worker in workers:
        worker.start()
    outcomes = [results.get(timeout=900) for _ in workers]
    for worker in workers:
        worker.join()
    won = [win for wins, _ in outcomes for win in wins]
    faults = [error for _, errors in outcomes for error in errors]
    if sorted(ticket_id for ticket_id, _ in won) != sorted({id for ids, _ in jobs for id in ids}):
        faults.append("not exactly one winner for each ticket")
    return dict(won), faults


def _submit(desk, ticket_id, amount, order, customer=CUSTOMER):
    return desk.submit(ticket_id, f"Please refund ${amount}.", customer=customer, order=order)


def race(db, tickets, verdicts=(True, True, False), same_ticket=True):
    """Reviewers race for each ticket. Three tickets share an order that has room for two."""
    with Desk(db) as desk:
        ids = [f"race-{n}" for n in range(tickets)]
        for n, ticket_id in enumerate(ids):
            order = desk.add_order(f"A-{n // 3}", customer=CUSTOMER, total=150)
            _submit(desk, ticket_id, 60, order.order_id)
        shifts = [0 if same_ticket else n % tickets for n in range(len(verdicts))]
        jobs = [(ids[n:] + ids[:n], yes) for n, yes in zip(shifts, verdicts, strict=True)]
        won, faults = _together(db, jobs)
        return faults + _record_faults(desk, won)


def race_for_money(db, customers):
    """Three tickets of one customer get their yes at once, where there is room for just one.

    By turns the bound is the order's total, the first limit, the second, and what the customer
    paid in all, with one, two or three of the tickets naming no order.
    """
    rounds = [(100, 60, 0), (100, 30, 0), (500, 120, 0), (100, 60, 1), (100, 60, 2), (100, 60, 3)]
    with Desk(db) as desk:
        for n in range(customers):
            total, amount, unlinked = rounds[n % len(rounds)]
            desk.add_order(f"A-{n}", customer=f"c{n}", total=total)
            for worker in range(3):
                order = None if worker < unlinked else f"A-{n}"
                _submit(desk, f"{worker}-{n}", amount, order, f"c{n}")
        jobs = [([f"{worker}-{n}" for n in range(customers)], True) for worker in range(3)]
        won, faults = _together(db, jobs)
        paid = Counter(desk.ticket(refund.ticket_id).customer for refund in desk.refunds())
        faults += [f"c{n}: not one refund" for n in range(customers) if paid[f"c{n}"] != 1]
        return faults + _record_faults(desk, won)


def _work(db, name, seed, log):
    rng = random.Random(seed)
    with Desk(db) as desk:
        log.send("ready")
        for n in range(10_000):
            who = f"{name}-{n // 4}"
            order = desk.add_order(who, customer=who, total=100).order_id
            ticket_id, amount = f"{name}-{n}", rng.choice([20, 20, 60])
            if rng.random() < 0.3:
                ticket = desk.request_refund(ticket_id, customer=who, order=order, amount=amount)
            else:
                ticket = _submit(desk, ticket_id, amount, rng.choice([order, None]), who)
            log.send((ticket_id, ticket.status))
            if ticket.status in ("waiting", "confirming"):
                log.send((ticket_id, _answer(desk, ticket_id, rng.random() < 0.7, name).status))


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
            time.sleep(rng.uniform(0, 0.2))
            if stolen := desk.recover():
                return [f"recover() took {stolen} from a live worker"], cut_short
            worker.kill()
            worker.join()
            with suppress(EOFError, OSError), reader:
                while True:
                    promised.update([reader.recv()])
            for _ in range(500):  # PostgreSQL frees a lock a moment after its holder has died
                cut_short += len(desk.recover())
                if not desk.unfinished():
                    break
                time.sleep(0.01)
        faults = [f"{ticket.ticket_id} is unfinished" for ticket in desk.unfinished()]
        # A ticket that was last heard of as paused may have been answered just before the kill.
        for ticket_id in [id for id, was in promised.items() if was in ("waiting", "confirming")]:
            promised[ticket_id] = desk.ticket(ticket_id).status
        return faults + _record_faults(desk, promised), cut_short


def _record_faults(desk, promised):
    paid = Counter(refund.ticket_id for refund in desk.refunds())
    actions = Counter((entry.ticket_id, entry.action) for entry in desk.audit())
    faults = []
    for ticket_id in promised.keys() | {ticket_id for ticket_id, _ in actions}:
        status = desk.ticket(ticket_id).status
        approved, rejected = actions[ticket_id, "approved"], actions[ticket_id, "rejected"]
        is_correct = (
            status == promised.get(ticket_id, status)
            and paid[ticket_id] == actions[ticket_id, "refunded"] == (status == "refunded")
            and rejected == (status == "rejected")
            and actions[ticket_id, "declined"] == (status == "closed")
            and approved <= (status in ("refunded", "escalated"))
        )
        if not is_correct:
            faults.append(f"{ticket_id}: {status}, paid {paid[ticket_id]} times")
    for order in desk.orders():
        unreviewed = sum(r.amount for r in order.refunds if not actions[r.ticket_id, "approved"])
        if order.refunded > min(order.total, 200) or unreviewed >= 50:
            faults.append(f"{order} is overpaid")
    return faults + overpaid_customers(desk)


def overpaid_customers(desk):
    """Worked out from the ledger, and not from the desk's own balances."""
    left, owners = Counter(), {}
    for order in desk.orders():
        left[order.customer] += order.total
        owners[order.order_id] = order.customer
    for refund in desk.refunds():
        left[desk.ticket(refund.ticket_id).customer or owners.get(refund.order)] -= refund.amount
    return [f"{customer} is overpaid" for customer, amount in left.items() if amount < 0]
