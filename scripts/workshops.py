"""The timetables of docs/instructors.md, computed from each lesson's minutes."""

import re

from helpers.course.lessons import lessons
from helpers.shipped import DOCS
from scripts.minutes import core_exercises, minutes

PAGE = DOCS / "instructors.md"
PLAN = re.compile(r"(?<=<!-- plan: )(.*?) -->\n.*?(?=<!-- end of plan -->)", re.S)
RESTS = {"break": 10, "lunch": 60}  # in minutes


def timetable(plan: str) -> str:
    """For a plan such as "00 01 break 06": the core of each lesson, with all of its exercises."""
    by_number = {f"{lesson.number:02}": lesson for lesson in lessons()}
    rows, elapsed = ["| Start | What | Exercises |", "|---|---|---|"], 0
    for item in [*plan.split(), "end"]:
        lesson = by_number.get(item)
        title = lesson.title if lesson else item.capitalize()
        exercises = ", ".join(core_exercises(lesson)) if lesson else ""
        rows.append(f"| {elapsed // 60}:{elapsed % 60:02} | {title} | {exercises} |")
        elapsed += minutes(lesson).core if lesson else RESTS.get(item, 0)
    return "\n".join(rows)


def page() -> str:
    """The page's text with today's timetables."""
    return PLAN.sub(lambda plan: f"{plan[1]} -->\n{timetable(plan[1])}\n", PAGE.read_text("utf-8"))
