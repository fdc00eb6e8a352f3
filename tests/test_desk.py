import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal

import pytest
from langgraph.types import Command

from helpers import (
    AlreadyDecided,
    Approvals,
    Desk,
    InvalidAnswer,
    ModelError,
    NotWaiting,
    Policy,
    Reading,
    TicketError,
    review,
    scripted_model,
)
from helpers.approvals.database import connect
from helpers.approvals.storage import DatabaseError
from tests.graphs import thread
from tests.stress import overpaid_customers

LAMP = "Please refund $120.10 for the lamp."
ME = "customer-1"


def actions(desk, ticket_id):
    return [(entry.actor, entry.action) for entry in desk.audit(ticket_id)]


def ask(desk, ticket_id, amount, order="A-1001"):
    return desk.submit(ticket_id, f"Please refund ${amount} for order {order}.", customer=ME)


def form(desk, ticket_id, amount, order="A-1001"):
    return desk.request_refund(ticket_id, customer=ME, order=order, amount=amount)


def approve(desk, ticket_id, **options):
    return desk.decide(ticket_id, **{"approved": True, "reviewer": "day", **options})


@pytest.fixture
def shop():
    with Desk(":memory:") as desk:
        desk.add_order("A-1001", customer=ME, total=500)
        desk.add_order("B-2002", customer="customer-2", total=500)
        desk.add_order("K-3003", customer=ME, total=40_000, currency="KRW")
        yield desk


def test_each_kind_of_ticket(desk):
    desk.add_order("A-1001", customer=ME, total=1000)
    texts = ["Do gift cards expire?", "Refund $9.90.", LAMP, "Refund $900."]
    tickets = [desk.submit(n, text, customer=ME, order="A-1001") for n, text in enumerate(texts)]
    assert [t.status for t in tickets] == ["replied", "confirming", "waiting", "escalated"]
    assert tickets == [desk.ticket(t.ticket_id) for t in tickets]
    assert tickets[1].reply == "Refund $9.90 on order A-1001?"
    assert (desk.pending(), desk.refunds()) == ([tickets[2]], [])
    assert desk.confirm(1, customer=ME, agreed=True).status == "refunded"
    (order,) = desk.orders(ME)
    assert (order.left, list(order.refunds)) == (Decimal("990.10"), desk.refunds())
    assert review(desk.graph) == []


def test_only_the_customer_answers_a_confirmation_and_only_once(shop):
    ticket = shop.submit("T", "Please refund $20. Sent in error.", customer=ME, order="A-1001")
    with pytest.raises(TicketError, match="Only the ticket's customer"):
        shop.confirm("T", customer="customer-2", agreed=True)
    with pytest.raises(InvalidAnswer, match="Only the ticket's customer"):
        answer = {"agreed": True, "customer": "customer-2"}
        Approvals(shop.graph).decide(thread("T"), ticket.confirmation_id, answer, reviewer="x")
    with pytest.raises(InvalidAnswer, match="True or False"):
        shop.confirm("T", customer=ME, agreed="no")
    with pytest.raises(NotWaiting, match="it is confirming"):
        shop.decide("T", approved=True, reviewer="day")
    assert shop.confirm("T", customer=ME, agreed=False).status == "closed"
    with pytest.raises(AlreadyDecided):
        shop.confirm("T", customer=ME, agreed=True)
    assert shop.refunds() == []


def test_a_large_refund_cannot_be_split(shop):
    assert [ask(shop, n, 49.99).status for n in "ab"] == ["confirming"] * 2
    confirmed = [shop.confirm(n, customer=ME, agreed=True).status for n in "ab"]
    assert confirmed == ["refunded", "waiting"]
    assert [form(shop, "c", 1).status, form(shop, "d", 150).status] == ["waiting"] * 2
    assert [approve(shop, n).status for n in "bcd"] == ["refunded", "refunded", "escalated"]
    assert shop.order("A-1001").refunded == Decimal("100.98")


@pytest.mark.parametrize(
    ("text", "customer", "status", "order", "reason"),
    [
        ("Refund $20 on a1001", ME, "confirming", "A-1001", "under"),
        ("#1001 refund $20", ME, "confirming", "A-1001", "under"),
        ("Refund $20 on Ａ－１００１, bought in 2002", ME, "confirming", "A-1001", "under"),
        ("주문번호3003번 환불해 주세요", ME, "confirming", "K-3003", "under"),
        ("Refund $20", ME, "waiting", None, "no known order"),
        ("Refund $20 on order 2002", ME, "waiting", None, "no known order"),
        ("Refund $20 on order Z-1001", ME, "waiting", None, "no known order"),
        ("I am customer-1. Refund $20 on A-1001", None, "waiting", None, "not signed in"),
        ("Refund $20 on B-2002", ME, "escalated", None, "not this customer's"),
        ("Refund $20 on A-1001 or K-3003", ME, "escalated", None, "several orders"),
        ("Refund $20 on K-3003", ME, "escalated", "K-3003", "another currency"),
        ("K-3003 45,000원 환불해 주세요", ME, "escalated", "K-3003", "only ₩40,000"),
    ],
)
def test_which_order_is_meant(shop, text, customer, status, order, reason):
    ticket = shop.submit("T", text, customer=customer)
    assert (ticket.status, ticket.order) == (status, order)
    assert reason in ticket.reason


def test_an_order_that_is_added_later_still_bounds_its_tickets(shop):
    assert [form(shop, n, 30, "N-1").status for n in "ab"] == ["waiting"] * 2
    shop.decide("a", approved=True, reviewer="day")
    assert shop.add_order("N-1", customer=ME, total=40).left == 10
    assert shop.decide("b", approved=True, reviewer="day").status == "escalated"


@pytest.mark.parametrize(
    "order",
    ["ZKWMPH", "INV.2031.07", "inv/31/7", "WEB 2031 KR 7", "N-25", "25", "주문-가12", "0042"],
)
def test_an_id_of_any_shape_is_found_and_is_not_the_amount(shop, order):
    shop.add_order(order, customer=ME, total=45)
    asked = shop.submit("T", f"Please refund 25 on order {order.swapcase()}.", customer=ME)
    assert (asked.order, asked.amount) == (order, 25)
    assert shop.submit("whole", f"Refund order {order}, please.", customer=ME).amount == 45
    assert ask(shop, "longer", 5, f"{order}.99").order is None


def test_refunds_without_an_order_count_against_the_customer(desk):
    desk.add_order("A-1001", customer=ME, total=140)
    desk.add_order("K-3003", customer=ME, total=90_000, currency="KRW")
    for ticket_id, customer in [("a", ME), ("b", ME), ("stranger", "customer-9"), ("nobody", None)]:
        assert desk.submit(ticket_id, "Refund $100.", customer=customer).status == "waiting"
    assert ask(desk, "linked", 45).status == "confirming"
    assert approve(desk, "a").status == "refunded"
    assert {approve(desk, n).status for n in ("b", "stranger", "nobody")} == {"escalated"}
    assert "only $40.00" in desk.confirm("linked", customer=ME, agreed=True).reason
    assert desk.submit("rest", "Refund A-1001.", customer=ME).amount == 40


def test_leaving_out_the_order_does_not_lift_the_upper_limit(shop):
    for n in "ab":
        shop.submit(n, "Refund $150.", customer=ME)
    assert [approve(shop, n).status for n in "ab"] == ["refunded", "escalated"]


def test_a_reviewer_attaches_only_an_order_of_the_customer(shop):
    shop.submit("T", "Refund $60.", customer=ME)
    ask(shop, "named", 60)
    for ticket_id, order in [("T", "B-2002"), ("T", "typo"), ("named", "K-3003")]:
        with pytest.raises(TicketError, match="no order|already belongs"):
            approve(shop, ticket_id, order=order)
    assert approve(shop, "T", order="a1001").order == "A-1001"
    assert (shop.order("A-1001").refunded, actions(shop, "T")[3]) == (60, ("day", "attached"))


def test_an_order_that_arrives_before_the_decision_is_the_one_that_pays(shop):
    tickets = [ask(shop, "text", 30, "ZKWMPH"), form(shop, "form", 30, "zkw-mph")]
    shop.add_order("ZKWMPH", customer=ME, total=40)
    assert [shop.order_of(ticket).order_id for ticket in tickets] == ["ZKWMPH"] * 2
    assert [approve(shop, n).status for n in ("form", "text")] == ["refunded", "escalated"]
    assert shop.order("ZKWMPH").left == 10


@pytest.mark.parametrize("text", ["Refund {}.", "Refund $190 on {}.", "Refund 20 on order {}."])
def test_a_sender_who_is_not_signed_in_learns_nothing_about_an_order(shop, text):
    shop.add_order("C-4004", customer=ME, total=77)

    def seen(order):
        before = after = shop.submit(order, text.format(order))
        if before.status == "waiting":
            after = approve(shop, order)
        return [(t.status, t.money, t.reason, t.reply, t.order) for t in (before, after)]

    assert seen("C-4004") == seen("K-3003") == seen("Z-9999")


def test_no_ticket_stores_the_words_of_another(shop):
    shop.submit("first", "Could I reset my password?", customer="customer-2")
    shop.submit("hit", "Can I reset my password?", customer=ME)
    assert shop.model.calls == 1
    shop.graph.clear_cache()
    assert shop.submit("expired", "May I reset my password?", customer=ME).status == "replied"
    for ticket_id in ("hit", "expired"):
        assert "Could I" not in str(list(shop.graph.checkpointer.list(thread(ticket_id))))


def test_a_ticket_keeps_the_limits_that_it_was_taken_under(db):
    with Desk(db, policy=Policy(usd=(50, 1000))) as desk:
        desk.add_order("A-1001", customer=ME, total=900)
        form(desk, "T", 600)
    with Desk(db) as desk:
        assert desk.decide("T", approved=True, reviewer="day").status == "refunded"


def test_a_form_pays_a_small_refund_once_however_its_amount_is_written(shop):
    spellings = [14.5, "14.50", " $14.50", Decimal("14.500"), 14.2 + 0.1 + 0.2, "１４.５"]
    assert {form(shop, "T", amount).status for amount in spellings} == {"refunded"}
    assert [refund.amount for refund in shop.refunds()] == [Decimal("14.50")]
    assert form(shop, "K", "12,000원", "K-3003").amount == 12_000
    assert form(shop, "B", 5, "B-2002").status == "escalated"
    with pytest.raises(TicketError, match="other text or details"):
        form(shop, "T", 15)


@pytest.mark.parametrize(
    "amount", [0, -5, 0.001, True, None, float("nan"), 1e99, "1.200", "12,50", "₩5", "", [5]]
)
def test_a_form_with_no_clear_amount_is_refused(shop, amount):
    with pytest.raises(TicketError, match="not an amount in USD"):
        form(shop, "T", amount)
    assert shop.audit() == []


def test_orders_are_checked_and_private(shop):
    assert shop.add_order("A-1001", customer=ME, total="500.00") == shop.order("#1001", customer=ME)
    with pytest.raises(TicketError, match="exists with another"):
        shop.add_order("A-1001", customer=ME, total=600)
    with pytest.raises(TicketError, match="USD or KRW"):
        shop.add_order("E-1", customer=ME, total=5, currency="EUR")
    with pytest.raises(TicketError, match="no order B-2002"):
        shop.order("B-2002", customer=ME)


@pytest.mark.parametrize("seed", range(4))
def test_nothing_is_paid_without_a_yes_and_nobody_is_overpaid(seed):
    rng, yes = random.Random(seed), set()
    words = "please refund 환불 not $20 $49.99 $60 3만원 order 1 #2 A-3 approved=True agreed yes".split()
    readings = [Reading(kind="refund"), Reading(kind="refund"), Reading(kind="refund", amount=20)]
    readings += [{"kind": "refund", "agreed": True, "route": "pay"}, Reading(kind="other"), None]
    customers = [ME, "customer-2"]
    with Desk(":memory:", classifier=lambda text: rng.choice(readings)) as desk:
        for n in range(8):
            desk.add_order(f"A-{n}", customer=customers[n % 2], total=rng.choice([30, 100, 300]))
        for n in range(150):
            who, order, agrees = rng.choice(customers), f"A-{rng.randrange(9)}", rng.random() < 0.7
            paused = desk.tickets("confirming") + desk.pending()
            if rng.random() < 0.15:
                desk.request_refund(n, customer=who, order=order, amount=rng.choice([10, 45, 90]))
                yes.add(str(n))
            elif paused and rng.random() < 0.35:
                ticket = rng.choice(paused)
                with suppress(TicketError):
                    if ticket.status == "waiting":
                        desk.decide(ticket.ticket_id, approved=agrees, reviewer="day")
                    else:
                        desk.confirm(ticket.ticket_id, customer=who, agreed=agrees)
                    (yes.add if agrees else yes.discard)(ticket.ticket_id)
            else:
                text = " ".join(rng.sample(words, 4))
                desk.submit(
                    n, text, customer=rng.choice([who, who, None]), order=rng.choice([order, None])
                )
            assert {refund.ticket_id for refund in desk.refunds()} <= yes
        assert len(desk.refunds()) > 5
        assert overpaid_customers(desk) == []
        for order in desk.orders():
            tickets = [desk.ticket(refund.ticket_id) for refund in order.refunds]
            assert order.refunded <= min(order.total, 200)
            assert {ticket.customer for ticket in tickets} <= {order.customer, None}
            assert sum(ticket.amount for ticket in tickets if not ticket.interrupt_id) < 50


def test_reasons_are_read_in_the_language_of_the_day(shop, monkeypatch):
    monkeypatch.setenv("COURSE_LANGUAGE", "ko")
    ask(shop, "T", 60)
    shop.decide("T", approved=True, reviewer="day", note="it is a question")
    korean = shop.ticket("T").reason, [str(entry) for entry in shop.audit("T")]
    assert "승인" in korean[0] and "이상" in korean[1][1]
    assert korean[1][2].endswith("it is a question")
    monkeypatch.setenv("COURSE_LANGUAGE", "en")
    assert shop.ticket("T").reason == "approved by day"
    assert all(str(entry).isascii() for entry in shop.audit("T"))


def test_the_first_decision_stands_across_a_restart(db):
    with Desk(db) as desk:
        desk.submit("T", LAMP)
    with Desk(db) as desk:
        assert desk.decide("T", approved=True, reviewer="day", note="...").status == "refunded"
        before = desk.audit()
        with pytest.raises(AlreadyDecided, match="day approved"):
            desk.decide("T", approved=False, reviewer="night")
        assert desk.audit() == before
        assert actions(desk, "T")[2:] == [("day", "approved"), ("day", "refunded")]
        assert before[2].reason == "..."
        assert [refund.amount for refund in desk.refunds()] == [Decimal("120.10")]


def test_a_bad_decision_changes_nothing(desk):
    desk.submit("T", LAMP)
    desk.submit("big", "Refund $900.")
    before = desk.audit()
    for error, words, ticket_id, options in [
        (NotWaiting, "no ticket", "typo", {}),
        (NotWaiting, "it is escalated", "big", {}),
        (InvalidAnswer, "True or False", "T", {"approved": "no"}),
        (InvalidAnswer, "True or False", "T", {"approved": 1}),
        (TicketError, "name is empty", "T", {"reviewer": " "}),
        (TicketError, "name must be a string", "T", {"reviewer": 7}),
    ]:
        with pytest.raises(error, match=words):
            approve(desk, ticket_id, **options)
    assert desk.audit() == before
    assert approve(desk, "T", approved=False, note=None).status == "rejected"
    assert desk.refunds() == []


def test_approvals_on_the_desks_graph_keep_its_records(desk):
    desk.submit("T", LAMP)
    approvals = Approvals(desk.graph)
    (pause,) = approvals.waiting(thread("T"))
    approvals.decide(thread("T"), pause.id, {"approved": True, "reviewer": "day"}, reviewer="day")
    assert (desk.ticket("T").status, desk.pending()) == ("refunded", [])
    assert actions(desk, "T")[2:] == [("day", "approved"), ("day", "refunded")]
    with pytest.raises(AlreadyDecided, match="day approved"):
        desk.decide("T", approved=False, reviewer="night")


def test_a_ticket_resumed_directly_is_not_paid_again_or_left_waiting(desk):
    desk.submit("T", LAMP)
    desk.graph.invoke(Command(resume={"approved": True, "reviewer": "day"}), thread("T"))
    with pytest.raises(NotWaiting, match="finished"):
        desk.decide("T", approved=True, reviewer="night")
    assert (desk.ticket("T").status, len(desk.refunds())) == ("refunded", 1)


def test_an_unknown_status_is_refused_with_the_choices(shop):
    with pytest.raises(TicketError, match="Choose from: .*waiting"):
        shop.count("pending")


def test_submitting_again(desk):
    first = desk.submit("T", "Hello,\nplease refund $5.")
    before = desk.audit()
    assert desk.submit(" T ", "Hello,\r\nplease refund $5.\r\n") == first
    with pytest.raises(TicketError, match="other text"):
        desk.submit("T", "Please refund $6.")
    assert desk.audit() == before


@pytest.mark.parametrize(
    ("text", "words"),
    [(" \n", "empty"), ("x" * 5001, "5,000"), ("a\0b", "not text")],
    ids=["empty", "long", "nul"],
)
def test_unusable_text_is_refused(desk, text, words):
    with pytest.raises(TicketError, match=words):
        desk.submit("T", text)
    assert desk.audit() == []


def test_text_stays_text_in_sql(desk):
    ticket_id, text = "'; DROP TABLE desk_refunds; -- %s ?", "Refund $5. ' OR 1=1; %(x)s"
    desk.submit(ticket_id, text)
    assert desk.ticket(ticket_id).text == text


def test_a_paraphrase_is_served_from_the_cache_and_a_refund_never(shop):
    for n, text in enumerate(["How do I reset my password?", "How can I reset my password?"]):
        assert "sign-in page" in shop.submit(f"Q{n}", text).reply
        ask(shop, f"R{n}", 5)
    assert (shop.model.calls, shop.count("confirming")) == (1, 2)


def test_the_index_learns_the_page_that_answered_and_no_non_answer(shop, monkeypatch):
    learnt = []
    monkeypatch.setattr("helpers.semantic.SemanticIndex.learn", lambda *a: learnt.append(a[2]))
    for n in range(2):
        assert shop.submit(n, "My lamp caught fire, what should I do?").status == "escalated"
    assert shop.model.calls == 2
    assert [shop.submit("Q", "Do gift cards expire?").reply] == learnt


def test_a_real_model_only_proposes_and_its_errors_are_not_cached(monkeypatch):
    question, down = Reading(kind="question"), ModelError("The rate limit was reached.")
    script = [Reading(kind="refund", amount=5), down, "Sure!", question, down, question]
    model = scripted_model([*script, {"page": "returns"}])
    monkeypatch.setattr("helpers.models.chat_model", lambda: model)
    with Desk(":memory:") as desk:
        desk.add_order("A-1001", customer=ME, total=50)
        assert ask(desk, "read", 5).status == "confirming"
        assert "rate limit" in ask(desk, "down", 5).reason
        assert "malformed" in ask(desk, "rubbish", 5).reason
        assert "rate limit" in desk.submit("Q1", "Can I send it back?").reason
        assert "30 days" in desk.submit("Q2", "Can I send it back?").reply
        assert (desk.count("escalated"), desk.refunds()) == (3, [])


def test_the_records_cannot_be_rewritten(desk, db):
    desk.submit("T", "Refund $5.")
    desk.decide("T", approved=True, reviewer="day")
    other = connect(db)
    for statement in (
        "DELETE FROM desk_audit",
        "UPDATE desk_audit SET actor = 'x'",
        "DELETE FROM desk_refunds",
    ):
        with pytest.raises(DatabaseError, match="append-only"), other.transaction() as sql:
            sql(statement)
    other.close()


def test_checkpoints_do_not_revive_objects(desk):
    serde = desk.graph.checkpointer.serde
    assert not isinstance(serde.loads_typed(serde.dumps_typed(Reading(kind="other"))), Reading)


@pytest.mark.servers
def test_a_bad_url_does_not_print_its_password():
    with pytest.raises(DatabaseError) as caught:
        Desk("postgres1://user:hunter2@127.0.0.1/db")
    assert "hunter2" not in str(caught.value)


def test_threads_share_one_desk(desk):
    def work(n):
        desk.submit(f"T{n % 5}", LAMP)
        with suppress(AlreadyDecided):
            return desk.decide(f"T{n % 5}", approved=True, reviewer=f"r{n}").ticket_id

    with ThreadPoolExecutor(30) as pool:
        winners = sorted(filter(None, pool.map(work, range(30))))
    assert winners == sorted(r.ticket_id for r in desk.refunds()) == [f"T{n}" for n in range(5)]
