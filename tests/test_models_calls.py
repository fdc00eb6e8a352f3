"""The stand-in's choice of tools and arguments. The rules were developed on these requests."""

from typing import Literal

import pytest

from benchmarks.stand_in import is_right
from benchmarks.stand_in_cases import call, cases, tool
from helpers import chat_model


def look(order):
    return call("lookup_order", order_id=order)


def refund(order, amount):
    return call("refund_order", order_id=order, amount=amount)


def cancel(order):
    return call("cancel_order", order_id=order)


def weather(city, **more):
    return call("get_weather", city=city, **more)


def shop(*descriptions):
    return [
        tool("lookup_order", descriptions[0], order_id=str),
        tool("refund_order", descriptions[1], order_id=str, amount=float),
        tool("cancel_order", descriptions[2], order_id=str),
        tool("check_stock", descriptions[3], product=str),
        tool("list_my_orders", descriptions[4]),
    ]


SHOP = shop(
    "Look up an order's status, items and total.",
    "Refund an amount on an order.",
    "Cancel an order that has not shipped.",
    "Say how many of a product are in stock.",
    "List the customer's orders.",
)
SHOP_KO = shop(
    "주문의 상태와 금액을 조회합니다.",
    "주문 금액을 환불합니다.",
    "출고 전인 주문을 취소합니다.",
    "상품의 재고를 확인합니다.",
    "고객의 주문 목록을 보여 줍니다.",
)
ENGLISH = [
    ("Where is my order A-1042?", look("A-1042")),
    ("has A-1042 shipped yet", look("A-1042")),
    ("What's the status of order #1042?", look("1042")),
    ("Where are A-1 and A-2?", look("A-1"), look("A-2")),
    ("Refund $20 on order A-7.", refund("A-7", 20)),
    ("My order A-7 arrived broken. Please refund $12.50.", refund("A-7", 12.5)),
    ("I paid $50 for A-7, but only refund $20", refund("A-7", 20)),
    ("I want my money back for A-7, 30 dollars", refund("A-7", 30)),
    ("Refund $5 on A-1 and $7 on A-2", refund("A-1", 5), refund("A-2", 7)),
    ("Refund $5 on A-1 and refund $700 on A-2.", refund("A-1", 5), refund("A-2", 700)),
    ("Cancel A-1 and tell me where A-2 is", cancel("A-1"), look("A-2")),
    ("Look up A-3 and cancel it", look("A-3"), cancel("A-3")),
    ("Don't cancel A-1, just check its status", look("A-1")),
    ("Is the desk lamp in stock?", call("check_stock", product="desk lamp")),
    ("Show my orders", call("list_my_orders")),
    ("Where is my order?",),
    ("I want a refund",),
    ("Refund order A-7",),
    ("How long does a refund take?",),
    ("How long does shipping take?",),
    ("What is your refund policy?",),
    ("How do I cancel an order?",),
    ("Do not refund $20 on A-7.",),
    ("What is the capital of France?",),
    ("Hello!",),
    ("Where is my order?", "Which order?", "A-9", look("A-9")),
    ("Cancel my order", "Which order?", "The order is A-9.", cancel("A-9")),
    ("Cancel my order", "Which order?", "Never mind."),
    ("Cancel my order", "Which order?", "Where is A-9?", look("A-9")),
    ("Refund me", "Which order?", "A-9", "How much?", "$15", refund("A-9", 15)),
    ("Where is A-5?", "It has shipped.", "Refund $9 of it.", refund("A-5", 9)),
    ("Where is A-5?", "It has shipped.", "And A-6?", look("A-6")),
    ("Refund $9 on A-5", "Done.", "Refund A-6 as well, please."),
    ("Refund $9 on A-5", "Done. Anything else?", "No, thanks."),
    ("I am customer C-3.", "Hello.", "Cancel my order"),
    ("Cancel A-5", "Are you sure?", "Yes", cancel("A-5")),
]
KOREAN = [
    ("주문 A-1042 어디쯤 왔나요?", look("A-1042")),
    ("A-1042 배송 상태 알려 주세요", look("A-1042")),
    ("A-1이랑 A-2 조회해 줘", look("A-1"), look("A-2")),
    ("A-7 주문 2만 원 환불해 주세요", refund("A-7", 20000)),
    ("주문 A-7이 파손돼서 왔어요. 12,000원 환불해 주세요.", refund("A-7", 12000)),
    ("A-1은 취소하고 A-2는 20달러 환불해 주세요", cancel("A-1"), refund("A-2", 20)),
    ("머그컵 재고 있나요?", call("check_stock", product="머그컵")),
    ("제 주문 목록 보여 주세요", call("list_my_orders")),
    ("제 주문 어디 있어요?",),
    ("환불은 얼마나 걸려요?",),
    ("영업시간이 어떻게 되나요?",),
    ("A-1은 취소하지 말아 주세요",),
    ("안녕하세요",),
    ("환불해 주세요", "어느 주문인가요?", "A-9요", "금액은요?", "5000원이요", refund("A-9", 5000)),
    ("A-5 어디 있어요?", "배송 중입니다.", "그거 취소해 주세요", cancel("A-5")),
    ("A-5 어디 있어요?", "배송 중입니다.", "A-6은요?", look("A-6")),
]
UNIT = (Literal["celsius", "fahrenheit"], "celsius")
ASSISTANT = cases(
    [
        tool("get_weather", "Get the current weather in a city.", city=str, unit=UNIT),
        tool("multiply", "Multiply two numbers.", a=int, b=int),
        tool("add", "Add two numbers.", a=int, b=int),
        tool("calculator", "Evaluate an arithmetic expression.", expression=str),
        tool("convert", "Convert money.", amount=float, from_currency=str, to_currency=str),
        tool("send_email", "Send an email.", to=str, body=str),
        tool("translate", "Translate a text.", text=str, target_language=str),
        tool("create_reminder", "Set a reminder.", text=str, time=str),
        tool("save_memory", "Remember a fact about the user.", fact=str),
        tool("search_flights", "Find flights.", origin=str, destination=str, date=(str, "")),
        tool("average", "The mean of some numbers.", numbers=list[float]),
    ],
    ("What's the weather in New York?", weather("New York")),
    ("will it rain in paris tomorrow", weather("paris")),
    ("Weather in Paris, Rome and Oslo", weather("Paris"), weather("Rome"), weather("Oslo")),
    ("How hot is Cairo, in Fahrenheit?", weather("Cairo", unit="fahrenheit")),
    ("I live in Busan.", "Noted.", "What's the weather like?", weather("Busan")),
    ("Weather in Oslo?", "Cold.", "What about Lima?", weather("Lima")),
    ("What's the weather like?",),
    ("What is 6 times 7?", call("multiply", a=6, b=7)),
    ("Add 3 and 4", call("add", a=3, b=4)),
    ("Add 3 and 4, then multiply 2 by 5", call("add", a=3, b=4), call("multiply", a=2, b=5)),
    ("What is (2 + 3) * 4?", call("calculator", expression="(2 + 3) * 4")),
    (
        "Convert 100 dollars to euros",
        call("convert", amount=100, from_currency="USD", to_currency="EUR"),
    ),
    (
        "Email a@example.com saying I am late and will add 2 and 3",
        call("send_email", to="a@example.com", body="I am late and will add 2 and 3"),
    ),
    (
        "Translate 'good morning' into French",
        call("translate", text="good morning", target_language="French"),
    ),
    ("Remind me to buy milk at 5pm", call("create_reminder", text="buy milk", time="5pm")),
    ("Remember that I prefer email", call("save_memory", fact="I prefer email")),
    (
        "Flights to Rome from Oslo on March 3",
        call("search_flights", origin="Oslo", destination="Rome", date="March 3"),
    ),
    ("The average of 1, 2.5 and 9", call("average", numbers=[1, 2.5, 9])),
    ("Tell me a joke",),
    ("서울 날씨 어때?", weather("서울")),
    ("서울과 부산의 날씨를 알려 주세요", weather("서울"), weather("부산")),
    ("3과 4를 곱해 줘", call("multiply", a=3, b=4)),
    (
        "100달러를 원화로 환전하면 얼마야?",
        call("convert", amount=100, from_currency="USD", to_currency="KRW"),
    ),
    (
        "인천에서 도쿄로 가는 항공편 찾아줘",
        call("search_flights", origin="인천", destination="도쿄"),
    ),
)
TEAM = cases(
    [
        tool("transfer_to_billing", "Hand over for refunds, invoices and payments."),
        tool("transfer_to_shipping", "Hand over for deliveries and tracking."),
        tool("search_help", "Search the help pages.", query=str),
    ],
    ("I want a refund", call("transfer_to_billing")),
    ("Where is my parcel?", call("transfer_to_shipping")),
    ("환불받고 싶어요", call("transfer_to_billing")),
    ("Do gift cards expire?", call("search_help", query="gift cards expire")),
    ("Thanks!",),
)
CASES = [*cases(SHOP, *ENGLISH, *KOREAN), *cases(SHOP_KO, *KOREAN), *ASSISTANT, *TEAM]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["messages"][-1][1])
def test_the_right_calls_are_made(case):
    reply = chat_model(delay=0).bind_tools(case["tools"]).invoke(case["messages"])
    assert is_right(case, reply.tool_calls), reply
