"""What docs/contributing.md asks of every lesson."""

import re

import pytest

from helpers.course.lessons import lessons
from helpers.shipped import NOTEBOOKS
from scripts.catalogues import pictures
from scripts.minutes import core_exercises, minutes, parts

each_lesson = pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.path.stem)
each_korean = pytest.mark.parametrize("lesson", lessons("ko"), ids=lambda lesson: lesson.path.stem)


def prose(cells):
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def whole(lesson):
    return [cell for part in parts(lesson) for cell in part]


@each_lesson
def test_it_opens_with_its_length_objectives_and_needs(lesson):
    assert lesson.title.startswith(f"{lesson.number:02} · ")
    assert f"**In this lesson** ({minutes(lesson).core} minutes)" in lesson.opening
    assert len(re.findall(r"(?m)^- ", lesson.opening)) >= 3
    assert lesson.number == 0 or "**Builds on:**" in lesson.opening
    assert all(number < lesson.number for number in lesson.builds_on)
    imports = next(cell.source for cell in whole(lesson) if cell.cell_type == "code")
    assert {"check", "hint", "solution", "progress"} <= set(re.findall(r"\w+", imports))


@each_lesson
def test_the_core_fits_one_sitting_and_ends_with_key_points_and_three_questions(lesson):
    core, further = parts(lesson)
    assert minutes(lesson).core <= 45 and core_exercises(lesson) and further
    _, ending = prose(core).split("\n## Key points\n")
    _, questions = ending.split("\n## Quick questions\n")
    assert questions.count("<details>") == 3


@each_lesson
def test_pictures_have_text_and_docs_are_linked(lesson):
    text = prose(whole(lesson))
    assert "![](" not in text
    assert not re.findall(r"(?<!\]\(\.\./)docs/[\w-]+\.md", text), "name a page of docs by a link"
    for picture in pictures(lesson):
        assert "<title>" in (NOTEBOOKS / picture).read_text("utf-8")


@each_lesson
def test_a_chat_suggests_what_to_type(lesson):
    code = [cell.source for cell in whole(lesson) if cell.cell_type == "code"]
    assert not [
        cell for cell in code if re.search(r"\bChat\(", cell) and "suggestions=" not in cell
    ]


@each_korean
def test_the_korean_shop_uses_won(lesson):
    assert re.findall(r".{0,20}(?:달러|\$\d).{0,20}", lesson.path.read_text("utf-8")) == []
