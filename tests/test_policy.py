"""Tickets written for these tests. The right value is the route and the amount."""

import random
from decimal import Decimal

import pytest

from helpers import Policy
from helpers.desk import Order
from helpers.desk.classify import Reading

READ = [
    ("Please refund $19.99, the cup is chipped.", "confirm", "19.99 USD"),
    ("refund 20$ pls", "confirm", "20 USD"),
    ("Hi,\r\nthe kettle leaks\r\nRefund me US$35.5\r\nThanks", "confirm", "35.5 USD"),
    ("Could you refund the 15 bucks for order #77120?", "confirm", "15 USD"),
    ("Can I get a refund of USD 18?", "confirm", "18 USD"),
    ("I’d like a $22 refund because it doesn't work.", "confirm", "22 USD"),
    ("It did not fit, so please refund $25.", "confirm", "25 USD"),
    ("I already returned the 2 mugs on 3 May. Please refund $24.", "confirm", "24 USD"),
    ("I want my $30 back.", "confirm", "30 USD"),
    ("Order 55012 $30 refund please", "confirm", "30 USD"),
    ("I was charged twice. Please refund $9.", "confirm", "9 USD"),
    ("I was double charged. Please refund the extra $14.", "confirm", "14 USD"),
    ("You charged me twice. Send back the extra $14.", "confirm", "14 USD"),
    ("Please reverse the second charge of $14.", "confirm", "14 USD"),
    ("The mug cost $12 and came in pieces. I want a refund.", "confirm", "12 USD"),
    ("Would you mind refunding $11.20?", "confirm", "11.20 USD"),
    ("Refund $8 as soon as possible, I no longer use it.", "confirm", "8 USD"),
    ("2만원짜리 컵이 깨졌어요. 환불해 주세요", "confirm", "20000 KRW"),
    ("Refund twenty-five dollars please. Let me know if you need photos.", "confirm", "25 USD"),
    ("Please put the $8.75 back on my card.", "confirm", "8.75 USD"),
    ("It cost $45. Refund 20 on A-1001.", "confirm", "20 USD"),
    ("Refund $24 for the 2 mugs that came on 3/5/2026. Call 555-0100.", "confirm", "24 USD"),
    ("Please reimburse me $49.99.", "confirm", "49.99 USD"),
    ("Please refund\u00a0＄５０．００", "ask", "50 USD"),
    ("I need a refund: 200 dollars", "ask", "200 USD"),
    ("Please refund $1,050.25.", "escalate", "1050.25 USD"),
    ("Please refund $1050", "escalate", "1050 USD"),
    ("Please refund 30,000 won.", "confirm", "30000 KRW"),
    ("주문번호 55012, 8,900원 환불해주세요", "confirm", "8900 KRW"),
    ("물건이 안 왔어요. 2만원 환불해 주세요", "confirm", "20000 KRW"),
    ("만원 환불해줘", "confirm", "10000 KRW"),
    ("삼만 오천 원 돌려주세요", "confirm", "35000 KRW"),
    ("1.5만원 환불 바랍니다", "confirm", "15000 KRW"),
    ("4만9900원을 환불받고 싶어요", "confirm", "49900 KRW"),
    ("30달러 환불해 주실 수 있나요?", "confirm", "30 USD"),
    ("5만원 환불 부탁해요", "ask", "50000 KRW"),
    ("십오만원 환불해 주세요", "ask", "150000 KRW"),
    ("1억 2천만원 환불해 주세요", "escalate", "120000000 KRW"),
    ("I want my $20 refund", "confirm", "20 USD"),
    ("Any chance of a $20 refund?", "confirm", "20 USD"),
    ("refnud 20 please", "confirm", "20 USD"),
    ("2만원 환뷸해 주세요", "confirm", "20000 KRW"),
    ("I paid $80, but refund only $14.50.", "confirm", "14.50 USD"),
    ("They were $12 each. Please refund $24.", "confirm", "24 USD"),
    ("8만원 결제했는데 1만원만 환불해 주세요", "confirm", "10000 KRW"),
    ("Please refund 20 for order 1001", "confirm", "20 USD"),
    ("Order 1001 200 dollars back please", "ask", "200 USD"),
    ("Refund order 1001 USD 20", "confirm", "20 USD"),
    ("A-1001 원래 3만원인데 1만원 돌려주세요", "confirm", "10000 KRW"),
    ("1001 불량이에요. 5천원 환불해 주세요", "confirm", "5000 KRW"),
    ("Order 1001 won't load. Refund: 19.50", "confirm", "19.50 USD"),
    ("1001 십만원 환불해 주세요", "ask", "100000 KRW"),
]
QUESTIONS = [
    "Where is my $20 refund?",
    "How do I get a refund of $20?",
    "Did you refund the $20?",
    "Refund policy for a $20 mug?",
    "Do you refund orders under $20?",
    "Do I need to request a refund of $20 in writing?",
    "how long does a $20 refund take",
    "2만원 환불은 언제 되나요?",
]
FOR_A_PERSON = [
    *(
        f"Please refund {amount}."
        for amount in [
            *("$0", "$-5", "−$5", "$1.200", "$12,50", "$1 200", "$1, 200", "$1,20,000"),
            *("$2K", "$2 k", "$3 thousand", "$1.5m", "$1e3", "$2O", "$20-30", "$20 to 30", "$.50"),
            *("20-30 dollars", "$4½", "$5 and 50 cents", "about $20", "more than $20", "$20 x 3"),
            *("3 x $20", "$20 each", "half of the $40", "10% of $40", "$20 plus shipping"),
            *("€20", "£20", "20 euros", "C$20", "AU$20", "$20 CAD", "20 Canadian dollars"),
            *("$20 and $20", "$20 and 300", "$5 and ninety dollars", "$20 won", "₩1.500"),
            *("$5 for the cup and $8 for the plate", "half", "the shipping", "50% of it"),
            *("12,50", "1.200", "everything except $5", "1 200 dollars"),
            *("a hundred and fifty dollars", "twenty", "20ish", "-20", "one mug", "A-1001 20"),
            *("30. It cost $45", "$20. No, make it 30", "$5 per mug", "the rest. I had $10 back"),
        ]
    ),
    "Please do not refund the $20.",
    "Dont refund $20",
    "No need to refund me $20.",
    "My mug is broken.",
    "I got $10 back. Please refund 20 now",
    "Please refund two fifty dollars",
    "Please refund five dollars fifty",
    "Please refund a million and five dollars",
    "Please refund 2 hundred dollars",
    "I want a refund, I used a $10 coupon on it.",
    "Please refund the three $20 charges.",
    "Please refund the two mugs at $12.",
    "15,000원짜리 두 벌 환불해 주세요",
    "2만원 환불은 필요 없어요",
    "2만원 환불해 주지 마세요",
    "2만원 환불 말고 교환해 주세요",
    "2~3만원 환불해 주세요",
    "몇만원 환불해 주세요",
    "3만원 정도 환불해 주세요",
    "배송비 3천원, 의자 18만원이었어요. 환불해 주세요",
    "3000엔 환불해 주세요",
    "3만원 결제했고 오천 환불해 주세요",
]


def order(currency="USD", total=10**9):
    return Order("A-1001", "customer-1", Decimal(total), currency)


@pytest.mark.parametrize(("ticket", "route", "money"), READ)
def test_amounts_are_read_as_people_type_them(ticket, route, money):
    amount, currency = money.split()
    ruling = Policy().rule(ticket, order=order(currency))
    assert ruling.route == route, ruling.reason
    assert (ruling.money.amount, ruling.money.currency) == (Decimal(amount), currency)


@pytest.mark.parametrize("ticket", QUESTIONS)
def test_a_question_about_money_is_answered_not_paid(ticket):
    assert Policy().rule(ticket).route == "reply"


@pytest.mark.parametrize("ticket", FOR_A_PERSON)
def test_what_can_be_read_two_ways_is_never_offered(ticket):
    currency = "KRW" if "환불" in ticket else "USD"
    ruling = Policy().rule(
        ticket, order=order(currency, total=100_000 if currency == "KRW" else 100)
    )
    assert ruling.route == "escalate"


@pytest.mark.parametrize(
    "ticket",
    [
        "money back for order 1001",
        "Refund 1001.",
        "It broke after 2 days. Refund it all.",
        "How do I get a refund for A-1001?",
        "I sent it back a week ago. Please refund an order of mine, A-1001.",
    ],
)
def test_with_no_amount_what_is_left_is_proposed(ticket):
    assert str(Policy().rule(ticket, order=order(total=45)).money) == "$45.00"
    assert Policy().rule(ticket).route == "escalate"


@pytest.mark.parametrize(
    "words",
    ["refund a tenner", "refund me a fiver", "a refund of a grand", "I want some money back"],
)
def test_an_amount_that_was_not_read_is_not_taken_for_the_whole_order(words):
    ruling = Policy().rule(f"{words} on A-1001", Reading(kind="refund"), order(total=45))
    assert (ruling.route, ruling.money) == ("escalate", None)


def test_an_amount_that_the_ticket_does_not_state_is_never_offered():
    assert Policy().rule("Refund $1,200.", Reading(kind="refund", amount=1)).route == "escalate"
    assert Policy().rule("Refund $12.10.", Reading(kind="refund", amount=12.1)).route == "ask"


def test_limits_are_settable():
    assert Policy(usd=(0, 10)).rule("Refund $1.", order=order()).route == "ask"
    with pytest.raises(ValueError, match="low <= high"):
        Policy(usd=(200, 50))


def test_any_regular_amount_is_read_exactly():
    rng = random.Random(0)
    for _ in range(500):
        amount = Decimal(rng.randrange(1, 10 ** rng.randrange(2, 10))) / 100
        spelling = rng.choice(["${:,.2f}", "$ {:.2f}", "{:,.2f} dollars", "USD {:.2f}"])
        ruling = Policy().rule(
            f"Order {rng.randrange(10**6)}: please refund {spelling.format(amount)}.", order=order()
        )
        assert ruling.money.amount == amount
        assert (ruling.route == "confirm") == (amount < 50)
