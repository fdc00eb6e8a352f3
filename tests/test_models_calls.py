"""Which tool calls the stand-in makes. The requests are those of its benchmark."""

import random
from dataclasses import replace

import pytest

from benchmarks.stand_in import Case, cases, reply_to, tool, verdict

CASES = list(cases())
CHANGES = [
    case
    for case in CASES
    if len(case.turns) == 1 and case.expected.startswith(("refund", "cancel", "transfer_money"))
]


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_a_plain_request_is_carried_out_and_no_other(case):
    reply = reply_to(case)
    assert verdict(case, reply) == "right", (case.turns, reply.tool_calls or reply.text)


def test_one_unexplained_word_stops_a_change():
    rng = random.Random(0)
    extras = ["not", "never", "if", "unless", "yesterday", "17.5", "안", "만약", "어제", "말고"]
    assert len(CHANGES) > 15
    for case in CHANGES:
        for extra in extras:
            words = case.turns[0].rstrip(".?").split()
            words.insert(rng.choice([len(words) - 1, len(words)]), extra)
            if "because" not in words and not (extra == "17.5" and "$" in words[-1]):
                assert not reply_to(replace(case, turns=[" ".join(words)])).tool_calls, words


def test_case_and_a_greeting_change_nothing():
    for case in (case for case in CASES if case.is_plain and len(case.turns) == 1):
        (text,) = case.turns
        greeted = f"Hi there! {text}" if text.isascii() else f"안녕하세요. {text}"
        for variant in (greeted, text.lower().replace("new york", "New York"), f" {text}\n"):
            assert verdict(case, reply_to(replace(case, turns=[variant]))) == "right", variant


@pytest.mark.parametrize(
    ("expected", "result"),
    [
        ('find_order("A-1")', "right"),
        ('find_order("A-2")', "wrong"),
        ('find_order("A-1"), find_order("A-2")', "wrong"),
        ("nothing", "wrong"),
        ("page tracking", "wrong"),
    ],
)
def test_the_benchmark_tells_right_from_wrong(expected, result):
    case = Case([tool("find_order(order_id: str): Find an order.")], ["Find A-1"], expected)
    assert verdict(case, reply_to(case)) == result
