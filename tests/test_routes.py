"""Each route and workshop plan holds every lesson that its lessons build on, and fits its time."""

import re

import pytest

from helpers.course.lessons import lessons
from helpers.shipped import NOTEBOOKS
from scripts import workshops
from scripts.minutes import minutes
from tests.lessons import read

LESSONS = {lesson.number: lesson for lesson in lessons()}
PLANS = workshops.PLAN.findall(workshops.PAGE.read_text("utf-8"))


def routes(text):
    found = re.findall(r"(?m)^\| [^|]+ \| (00(?:, | to )[\d, to]+) \|$", text)
    spans = ([part.split(" to ") for part in route.split(", ")] for route in found)
    return [[n for s in route for n in range(int(s[0]), int(s[-1]) + 1)] for route in spans]


def numbers(plan):
    return [int(item) for item in plan.split() if item.isdigit()]


ROUTES = routes((NOTEBOOKS.parent / "README.md").read_text("utf-8"))
DAY_ONE, DAY_TWO = map(numbers, PLANS[2:])


@pytest.mark.parametrize("route", [*ROUTES, *map(numbers, PLANS[:2]), DAY_ONE + DAY_TWO], ids=str)
def test_a_lesson_comes_after_all_that_it_builds_on(route):
    for place, number in enumerate(route):
        assert set(LESSONS[number].builds_on) <= set(route[:place]), number


def test_lesson_00_offers_the_same_routes_and_the_first_takes_three_hours():
    assert routes("\n".join(cell.source for cell in read(LESSONS[0].path).cells)) == ROUTES
    assert 12 in ROUTES[0] and sum(minutes(LESSONS[n]).core for n in ROUTES[0]) <= 180


def test_the_timetables_are_current_and_the_short_workshops_take_three_hours():
    assert workshops.page() == workshops.PAGE.read_text("utf-8")
    for plan in PLANS[:2]:
        assert re.search(r"\| (2:\d\d|3:00) \| End", workshops.timetable(plan))
