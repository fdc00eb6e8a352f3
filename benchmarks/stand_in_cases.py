"""Tools and requests for benchmarks/stand_in.py. Model-written and model-labelled.

A case is the turns of a conversation, the user's first, and then the calls that should follow.
"""

from typing import Any, Literal

from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import create_model

Case = dict[str, Any]


def tool(name: str, description: str, /, **fields: Any) -> dict[str, Any]:
    return convert_to_openai_tool(create_model(name, __doc__=description, **fields))


def call(name: str, /, **args: Any) -> dict[str, Any]:
    return {"name": name, "args": args}


def cases(tools: list[dict[str, Any]], *rows: tuple[Any, ...]) -> list[Case]:
    def case(row: tuple[Any, ...]) -> Case:
        turns = [part for part in row if isinstance(part, str)]
        messages = [(("user", "assistant")[n % 2], text) for n, text in enumerate(turns)]
        return {"tools": tools, "messages": messages, "calls": list(row[len(turns) :])}

    return [case(row) for row in rows]


LIBRARY = cases(
    [
        tool("find_books", "Search the catalogue for books by an author.", author=str),
        tool("renew_loan", "Extend a loan by some weeks.", loan_id=str, weeks=(int, 2)),
        tool("list_fines", "Show the unpaid fines of a member.", member_id=str),
        tool("reserve_room", "Reserve a study room.", date=str, people=int),
    ],
    ("Do you have anything by Jane Austen?", call("find_books", author="Jane Austen")),
    ("Please renew loan L-881 for three weeks", call("renew_loan", loan_id="L-881", weeks=3)),
    ("can i keep L-12 a bit longer", call("renew_loan", loan_id="L-12")),
    ("How much do I owe? My member number is M-4.", call("list_fines", member_id="M-4")),
    ("A study room for 5 on 2027-03-04", call("reserve_room", date="2027-03-04", people=5)),
    ("Renew L-1 and L-2.", call("renew_loan", loan_id="L-1"), call("renew_loan", loan_id="L-2")),
    ("I'd like to renew my loan.",),
    ("Renew my loan.", "Which loan?", "It's L-77", call("renew_loan", loan_id="L-77")),
    ("Is there a cafe in the building?",),
    ("I am member M-9.", "Hello.", "Any fines?", call("list_fines", member_id="M-9")),
    ("L-5 대출 연장해 주세요", call("renew_loan", loan_id="L-5")),
)
HOME = cases(
    [
        tool("switch_light", "Turn a room's light on or off.", room=str, on=bool),
        tool("set_thermostat", "Set the target temperature.", degrees=float),
        tool("play_music", "Play songs by an artist.", artist=str),
        tool("lock_door", "Lock a door.", door=Literal["front", "back", "garage"]),
        tool("battery_level", "How full the house battery is."),
    ],
    ("Turn on the kitchen light", call("switch_light", room="kitchen", on=True)),
    ("switch the bedroom lights off", call("switch_light", room="bedroom", on=False)),
    ("Set the temperature to 21.5", call("set_thermostat", degrees=21.5)),
    ("Make it 19 degrees in here", call("set_thermostat", degrees=19)),
    ("Put on some Miles Davis", call("play_music", artist="Miles Davis")),
    (
        "Lock the back door and play Queen",
        call("lock_door", door="back"),
        call("play_music", artist="Queen"),
    ),
    ("How's the battery doing?", call("battery_level")),
    ("Don't lock the garage.",),
    ("Who invented the light bulb?",),
    ("Good night!",),
    ("온도를 23도로 설정해 줘", call("set_thermostat", degrees=23)),
)
BANK = cases(
    [
        tool("get_balance", "The balance of an account.", account=Literal["checking", "savings"]),
        tool("send_money", "Pay a person.", recipient=str, amount=float),
        tool("freeze_card", "Block a lost or stolen card.", last_digits=str),
        tool("recent_transactions", "List the latest transactions.", limit=(int, 10)),
        tool("exchange_rate", "The rate between two currencies.", base=str, target=str),
    ],
    ("What's in my savings?", call("get_balance", account="savings")),
    ("Send $1,250.50 to Morgan", call("send_money", recipient="Morgan", amount=1250.5)),
    ("pay Alex twenty dollars", call("send_money", recipient="Alex", amount=20)),
    ("I lost my card ending in 4421!", call("freeze_card", last_digits="4421")),
    ("Show my last 3 transactions", call("recent_transactions", limit=3)),
    ("What is the rate from EUR to JPY?", call("exchange_rate", base="EUR", target="JPY")),
    (
        "Balances of checking and savings, please",
        call("get_balance", account="checking"),
        call("get_balance", account="savings"),
    ),
    ("Send some money to Robin",),
    ("Pay Robin", "How much?", "45", call("send_money", recipient="Robin", amount=45)),
    ("Should I buy a house?",),
    ("최근 거래 내역 5건 보여줘", call("recent_transactions", limit=5)),
)
OFFICE = cases(
    [
        tool("open_issue", "File a bug.", title=str, priority=(Literal["low", "high"], "low")),
        tool("assign_issue", "Give an issue to a colleague.", issue_id=int, assignee=str),
        tool("restart_service", "Restart a service.", service=str),
        tool("invite_user", "Invite someone by email.", email=str, admin=(bool, False)),
        tool("search_wiki", "Search the company's internal documentation.", query=str),
    ],
    (
        'File a high priority bug "Login page is blank"',
        call("open_issue", title="Login page is blank", priority="high"),
    ),
    ("Assign #482 to Dana", call("assign_issue", issue_id=482, assignee="Dana")),
    ("restart nginx", call("restart_service", service="nginx")),
    ("Could you reboot the billing service?", call("restart_service", service="billing")),
    ("Invite a@example.com as an admin", call("invite_user", email="a@example.com", admin=True)),
    ("Search the wiki for parental leave", call("search_wiki", query="parental leave")),
    ("What is our VPN policy?", call("search_wiki", query="VPN policy")),
    (
        "Assign issue 7 to Dana.",
        "Done.",
        "And issue 9 too",
        call("assign_issue", issue_id=9, assignee="Dana"),
    ),
    ("Thanks, that is all.",),
    ("Invite the new colleague",),
    ("b@example.com 초대해 주세요", call("invite_user", email="b@example.com")),
)
CLINIC_KO = cases(
    [
        tool("book_visit", "진료를 예약합니다.", department=Literal["내과", "치과"], date=str),
        tool("cancel_visit", "진료 예약을 취소합니다.", booking_id=str),
        tool("find_pharmacy", "지역에서 가까운 약국을 찾습니다.", area=str),
        tool("waiting_count", "지금 대기 중인 환자 수를 알려 줍니다."),
        tool("bmi", "키와 몸무게로 체질량 지수를 계산합니다.", height_cm=float, weight_kg=float),
    ],
    ("2027-02-03에 치과 예약해 주세요", call("book_visit", department="치과", date="2027-02-03")),
    ("예약 R-31 취소할게요", call("cancel_visit", booking_id="R-31")),
    ("강남역 근처 약국 알려줘", call("find_pharmacy", area="강남역")),
    ("지금 몇 명이나 대기하고 있나요?", call("waiting_count")),
    ("몸무게 70kg, 키 175cm인데 BMI가 얼마죠?", call("bmi", height_cm=175, weight_kg=70)),
    (
        "R-1이랑 R-2 둘 다 취소해 주세요",
        call("cancel_visit", booking_id="R-1"),
        call("cancel_visit", booking_id="R-2"),
    ),
    ("예약을 취소하고 싶어요",),
    ("예약 취소요", "예약 번호가요?", "R-8입니다", call("cancel_visit", booking_id="R-8")),
    ("주차장이 있나요?",),
    ("R-3은 취소하지 마세요",),
    (
        "R-4 취소하고 판교 약국도 찾아 주세요",
        call("cancel_visit", booking_id="R-4"),
        call("find_pharmacy", area="판교"),
    ),
)
TRAVEL_KO = cases(
    [
        tool("find_trains", "두 역 사이의 기차를 검색합니다.", origin=str, destination=str),
        tool("book_hotel", "도시의 호텔을 예약합니다.", city=str, nights=int),
        tool("mileage", "회원의 마일리지 잔액을 조회합니다.", member_id=str),
        tool("charge_card", "교통카드를 충전합니다.", amount=int),
    ],
    ("대전에서 목포까지 기차 있어요?", call("find_trains", origin="대전", destination="목포")),
    ("부산 가는 열차요, 수원에서 출발해요", call("find_trains", origin="수원", destination="부산")),
    ("제주에 호텔 2박 잡아줘", call("book_hotel", city="제주", nights=2)),
    ("교통카드에 3만 원 충전해 줘", call("charge_card", amount=30000)),
    ("회원 번호는 K-20이에요", "네.", "마일리지 얼마 남았어요?", call("mileage", member_id="K-20")),
    ("경주 호텔 예약해 줘", "몇 박이요?", "3박이요", call("book_hotel", city="경주", nights=3)),
    ("호텔 예약하고 싶어요",),
    ("오늘 기분이 좋네요",),
    ("여권은 어디서 만들어요?",),
)
CASES = [*LIBRARY, *HOME, *BANK, *OFFICE, *CLINIC_KO, *TRAVEL_KO]
