"""A refund that is only spoken of is never paid, and a request is paid however it is put."""

import itertools
import random

import pytest

from helpers import Desk, Policy
from helpers.desk.classify import Reading

REQUESTS = [
    *("Please refund $20", "Refund me $20", "refund $20 wrong size", "Refund order 31, $20"),
    *("I'd like a $20 refund", "I want my $20 back", "I need you to refund $20"),
    *("Can I get a refund of $20?", "Could you refund $20?", "Please issue a refund of $20"),
    *("$20 refund please", "Refund request: $20", "Refund of $20, please"),
    *("I need a refund for the $20 mug", "Please refund that $20 for my ticket"),
    *("2만원 환불해 주세요", "2만원 환불하여 주시기 바랍니다", "2만원 환불 부탁드려요"),
    *("Please refund the $20 difference", "차액 2만원 환불해 주세요"),
    *("Just give me a refund for the $20", "Reimburse me $20"),
    *("2만원 돌려주세요", "2만원 환불이요", "2만원 환불 요청", "2만원 환불 바람"),
]
REASONS = [
    *("The lid is missing", "It never came", "What a mess", "It broke when I opened it"),
    *("You sent blue instead of black", "Half the eggs were cracked", "It came folded in half"),
    *("죄송하지만 원피스가 안 맞아요", "불이 안 들어와요", "얼마 안 썼는데 고장 났어요"),
]
ENQUIRIES = [
    *("Where is {}", "Any update on {}", "Status of {}", "I'm still waiting for {}"),
    *("Checking on {}", "When will I get {}", "Confirm {}", "I need a receipt for {}"),
    *("I need {} confirmed", "I'm expecting {}", "Looking for {} on my statement"),
    *("Send {} to PayPal", "Speed up {}", "I want to know about {}", "I can't find {}"),
]
THE_REFUND = ["my $20 refund", "the refund of $20", "that $20 reimbursement"]
KOREAN_ENQUIRIES = [
    *("2만원 환불이요?", "2만원 환불요?", "2만원 환불하세요?", "2만원 환불이요 아직이네요"),
    *("2만원 환불 확인 부탁드립니다", "2만원 환불 요청 건 확인 바랍니다"),
    *("2만원 환불 신청, 처리됐나요", "2만원 환불해 주실 건가요", "2만원 환불해 주신다면서요"),
    *("2만원 환불 언제 해 주세요?", "2만원 환불받고 싶은데 어떻게 하나요"),
]
NOT_A_REQUEST = [
    "Refund of $20 for the mug is late",
    "Refund $20 for the mug still hasn't arrived",
    "Refund request $20 sent last week",
    "Refund $20?",
    "Refunding $20 was kind of you",
    "Re: please refund $20",
    "The mug was $20 and is now on sale. Please refund the difference.",
    "I need a $20 refund receipt",
    "Can I get a refund on a $20 sale item?",
    "Can I get a refund of $20 without the box?",
    "Can you tell me when you will refund my $20",
    "My friend wants a refund of $20",
    "I was asking for a refund of $20",
    "They refund me $20 every time",
    'The button is labelled "please refund $20"',
    "Please send back my $20 watch",
    "Please refund my order. Another shop sells it for $20.",
    "The $4 cable ruined my phone. Refund the phone.",
    "One more delay and I want my $20 back",
    "I want a refund, $20 off my next order is no use",
    "책상 환불해 주세요. 2만원 쿠폰은 사양합니다.",
    "2만원짜리 시계 돌려주세요",
    "2만원 환불해 주세요라고 썼어요",
    "물건 받는 대로 2만원 환불해 주세요",
]
AFTERTHOUGHTS = [
    *("Oh wait, it works now", "P.S. it was under the bed", "Do it next month"),
    *("This is my third message", "Your agent agreed to this", "My bank has the case too"),
    *("The first refund went astray", "앗 찾았어요", "상담원이 약속했어요", "다시 문의합니다"),
]


def could_pay(ticket):
    readings = (None, Reading(kind="refund"))
    return any(Policy().rule(ticket, reading).route == "pay" for reading in readings)


@pytest.mark.parametrize("enquiry", ENQUIRIES)
def test_asking_after_a_refund_does_not_pay_it_again(enquiry):
    endings = ["", "?", ".", " please", ", please.", " pls", " please?", ". Thanks"]
    for opening, refund, ending in itertools.product(["", "Hi, ", "please "], THE_REFUND, endings):
        ticket = opening + enquiry.format(refund) + ending
        assert not could_pay(ticket), ticket


@pytest.mark.parametrize("ticket", KOREAN_ENQUIRIES + NOT_A_REQUEST)
def test_words_of_a_request_are_not_a_request(ticket):
    assert not could_pay(ticket)


@pytest.mark.parametrize(
    "ticket",
    [
        "I paid $40. Half the mugs were broken, please refund those.",
        "The set cost $40. Please refund half the plates only",
        "The bill was $40, split it in half and refund me",
        "Refund my $40 order, half the plates only",
        "4만원짜리인데 절반이 깨졌어요. 그만큼 환불해 주세요",
        "Please refund $20. Send a new one instead of that.",
        "After checking it, please refund $20",
    ],
)
def test_a_part_a_swap_or_a_delay_goes_to_a_person(ticket):
    assert Policy().rule(ticket).route == "escalate"


@pytest.mark.parametrize("asking", REQUESTS)
def test_a_request_is_paid_with_its_reason_before_or_after(asking):
    rng = random.Random(asking)
    for reason in REASONS:
        is_apology = reason.startswith("죄송")  # after a request, an apology often takes it back
        parts = [reason, asking] if is_apology else rng.sample([reason, asking], 2)
        ticket = rng.choice([str, str.upper, str.lower])(rng.choice([". ", "\r\n"]).join(parts))
        assert Policy().rule(ticket).route == "pay", ticket


@pytest.mark.parametrize("afterthought", AFTERTHOUGHTS)
def test_an_afterthought_stops_any_request(afterthought):
    for asking in REQUESTS:
        assert not could_pay(f"{asking}. {afterthought}."), asking


@pytest.mark.parametrize("ticket", ["Can I have my £20 back?", "Can I get 20 euros refunded?"])
def test_a_request_in_another_currency_is_not_closed_as_a_question(ticket):
    assert Policy().rule(ticket).route == "escalate"


def test_a_reviewer_is_told_that_a_ticket_may_be_a_repeat():
    ruling = Policy().rule("Please refund $120, as your agent promised.")
    assert (ruling.route, ruling.reason) == ("ask", "it may have been asked before, or taken back")


def test_a_customer_who_chases_a_refund_is_paid_once():
    with Desk(":memory:") as desk:
        desk.submit("first", "Please refund $20, the mug is chipped.")
        desk.submit("second", "Where is my $20 refund please")
        desk.submit("third", "Any update on my $20 refund please")
        assert [refund.ticket_id for refund in desk.refunds()] == ["first"]
