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
STORE = cases(
    [
        tool("track_package", "Get the delivery status of a shipment.", tracking_number=str),
        tool(
            "update_address",
            "Change the shipping address for an order.",
            order_id=str,
            new_address=str,
        ),
        tool("add_to_cart", "Add a product to the shopping cart.", product=str, quantity=(int, 1)),
        tool("apply_coupon", "Apply a discount code to the cart.", code=str),
        tool(
            "search_products",
            "Search the product catalog.",
            query=str,
            max_price=(float | None, None),
        ),
        tool(
            "create_ticket",
            "Open a support ticket.",
            subject=str,
            priority=(Literal["low", "medium", "high"], "medium"),
        ),
        tool("escalate_to_human", "Hand the conversation to a human agent.", reason=str),
        tool("get_customer", "Fetch a customer's profile.", email=str),
        tool("reset_password", "Send a password reset link.", email=str),
    ],
    (
        "Where's my parcel? Tracking no. 1Z999AA10123456784",
        call("track_package", tracking_number="1Z999AA10123456784"),
    ),
    ("track TRK-55 pls", call("track_package", tracking_number="TRK-55")),
    (
        "Change the address on ORD-12 to 5 Elm Street, Leeds",
        call("update_address", order_id="ORD-12", new_address="5 Elm Street, Leeds"),
    ),
    ("Add 3 blue mugs to my cart", call("add_to_cart", product="blue mugs", quantity=3)),
    ("put two notebooks in the basket", call("add_to_cart", product="notebooks", quantity=2)),
    ("Use code SAVE20", call("apply_coupon", code="SAVE20")),
    ("Apply the coupon WELCOME", call("apply_coupon", code="WELCOME")),
    (
        "I'm looking for wireless headphones under $100",
        call("search_products", query="wireless headphones", max_price=100),
    ),
    ("Do you sell yoga mats?", call("search_products", query="yoga mats")),
    (
        "Open an urgent ticket about the checkout crashing",
        call("create_ticket", subject="the checkout crashing", priority="high"),
    ),
    (
        "I forgot my password, my email is a@example.com",
        call("reset_password", email="a@example.com"),
    ),
    ("Who is a@example.com?", call("get_customer", email="a@example.com")),
    ("I love your products!",),
    ("I already added it to the cart, thanks",),
    ("What does a tracking number look like?",),
    ("What can you do?",),
    ("How do coupons work?",),
    ("I reset my password yesterday and it works now",),
    ("머그컵 3개 장바구니에 담아줘", call("add_to_cart", product="머그컵", quantity=3)),
    ("쿠폰 SAVE20 적용해 주세요", call("apply_coupon", code="SAVE20")),
    ("무선 이어폰 검색해 줘", call("search_products", query="무선 이어폰")),
    ("운송장 123456789 배송 조회 부탁드려요", call("track_package", tracking_number="123456789")),
    ("a@example.com 비밀번호 재설정해 주세요", call("reset_password", email="a@example.com")),
    ("배송이 빨라서 좋았어요",),
)
PHONE = cases(
    [
        tool("get_time", "Get the current time in a timezone or city.", city=str),
        tool("set_timer", "Start a countdown timer.", minutes=int),
        tool("set_alarm", "Set an alarm.", time=str),
        tool("add_todo", "Add an item to the to-do list.", task=str),
        tool("list_todos", "Show the to-do list."),
        tool("complete_todo", "Mark a to-do as done.", todo_id=int),
        tool("get_stock_price", "Get the latest share price.", ticker=str),
        tool("roll_dice", "Roll dice.", count=int, sides=(int, 6)),
        tool("book_table", "Reserve a restaurant table.", restaurant=str, party_size=int, time=str),
        tool("send_message", "Send a text message to a contact.", contact=str, message=str),
        tool("define_word", "Give the dictionary definition of a word.", word=str),
        tool(
            "convert_units",
            "Convert a value between units.",
            value=float,
            from_unit=str,
            to_unit=str,
        ),
        tool("set_volume", "Set the speaker volume.", level=int),
        tool("calculate_tip", "Work out the tip on a bill.", bill=float, percent=(float, 15)),
        tool("create_event", "Add an event to the calendar.", title=str, date=str),
    ],
    ("What time is it in Tokyo?", call("get_time", city="Tokyo")),
    ("timer for 10 minutes", call("set_timer", minutes=10)),
    ("Wake me up at 6:30", call("set_alarm", time="6:30")),
    ("Add 'call the dentist' to my list", call("add_todo", task="call the dentist")),
    ("Add water the plants to my todo list", call("add_todo", task="water the plants")),
    ("What's on my to-do list?", call("list_todos")),
    ("Mark task 4 as done", call("complete_todo", todo_id=4)),
    (
        "How are AAPL and MSFT trading? I need the stock price",
        call("get_stock_price", ticker="AAPL"),
        call("get_stock_price", ticker="MSFT"),
    ),
    ("price of TSLA", call("get_stock_price", ticker="TSLA")),
    ("Roll 3 dice with 20 sides", call("roll_dice", count=3, sides=20)),
    (
        "Book a table for 4 at Luigi's at 7pm",
        call("book_table", restaurant="Luigi's", party_size=4, time="7pm"),
    ),
    (
        "Book a table at Nobu",
        "For how many, and when?",
        "2 people at 8pm",
        call("book_table", restaurant="Nobu", party_size=2, time="8pm"),
    ),
    ("Text Sam that I'll be late", call("send_message", contact="Sam", message="I'll be late")),
    ("Send a message to Sam",),
    (
        "Send a message to Sam",
        "What should it say?",
        "See you at 5",
        call("send_message", contact="Sam", message="See you at 5"),
    ),
    ("What does ephemeral mean?", call("define_word", word="ephemeral")),
    ("define serendipity", call("define_word", word="serendipity")),
    ("Convert 5 miles to km", call("convert_units", value=5, from_unit="miles", to_unit="km")),
    ("Turn the volume up to 70", call("set_volume", level=70)),
    ("What's a 20% tip on $85?", call("calculate_tip", bill=85, percent=20)),
    (
        "Set a timer for 5 minutes and tell me the time in Paris",
        call("set_timer", minutes=5),
        call("get_time", city="Paris"),
    ),
    ("I had a great time yesterday",),
    ("Write me a poem about the sea",),
    ("Explain how the stock market works",),
    ("Set an alarm",),
    ("Cancel my alarm",),
    ("10분 타이머 맞춰줘", call("set_timer", minutes=10)),
    ("런던은 지금 몇 시야?", call("get_time", city="런던")),
    ("할 일 목록 보여줘", call("list_todos")),
    ("할 일에 우유 사기 추가해 줘", call("add_todo", task="우유 사기")),
    ("민수에게 늦는다고 문자 보내줘", call("send_message", contact="민수", message="늦는다")),
    ("AAPL 주가 알려줘", call("get_stock_price", ticker="AAPL")),
    ("볼륨 30으로 해줘", call("set_volume", level=30)),
    ("오전 7시에 알람 맞춰 줘", call("set_alarm", time="오전 7시")),
    ("시간이 참 빠르네요",),
    ("심심한데 농담 하나 해줘",),
)
TOLD = ("My order is A-1 and my name is Ada.", "Noted.")
LOANS = cases(
    [
        tool("search_catalog", "Search the library catalogue for books.", query=str),
        tool("reserve_room", "Reserve a study room.", hours=(int, 1)),
        tool("extend_loan", "대여 기간을 연장한다.", loan_id=str, days=int),
    ],
    ("Search for books about old maps", call("search_catalog", query="old maps")),
    ("Find books about old maps", call("search_catalog", query="old maps")),
    ("Book a room for 2 hours", call("reserve_room", hours=2)),
    ("L-7 이틀만 더 연장해 주세요", call("extend_loan", loan_id="L-7", days=2)),
    ("L-7 열흘 연장해 줘", call("extend_loan", loan_id="L-7", days=10)),
)
CASES = [
    *cases(
        SHOP,
        (*TOLD, "What are my orders?", call("list_my_orders")),
        ("제 주문은 A-1입니다.", "네.", "제 주문이 뭐가 있죠?", call("list_my_orders")),
        (*TOLD, "What is my order id?"),
        (*TOLD, "What is my order number?"),
        (*TOLD, "Which order did I mention?"),
        (*TOLD, "What is my name?"),
    ),
    *LOANS,
    *cases(SHOP, *ENGLISH, *KOREAN),
    *cases(SHOP_KO, *KOREAN),
    *ASSISTANT,
    *TEAM,
    *STORE,
    *PHONE,
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["messages"][-1][1])
def test_the_right_calls_are_made(case):
    reply = chat_model(delay=0).bind_tools(case["tools"]).invoke(case["messages"])
    assert is_right(case, reply.tool_calls), reply
