import ast
import re
from string import Formatter

import pytest

from helpers import check, review
from helpers.course.lessons import lessons
from helpers.language import TRANSLATED
from helpers.language.code import texts_in, translate_code
from helpers.shipped import NOTEBOOKS
from scripts.catalogues import helpers_texts, lesson_texts, load, path_of, untranslated, update
from scripts.translate import edition, translated_pictures
from tests.graphs import chain
from tests.lessons import read

LESSONS = {lesson.path.stem: lesson for lesson in lessons()}
each_language = pytest.mark.parametrize("code", TRANSLATED)
each_catalogue = pytest.mark.parametrize("name", ["helpers", *LESSONS])


def texts_of(name):
    return lesson_texts(LESSONS[name]) if name in LESSONS else helpers_texts()


@each_language
@each_catalogue
def test_nothing_is_missing_or_stale(name, code):
    catalogue, texts = load(path_of(name, code)), texts_of(name)
    assert untranslated(catalogue, texts) == []
    assert [m.id for m in catalogue if m.id and (m.id not in texts or m.fuzzy)] == []


def fixed_parts(text, kind):
    if kind == "prose":
        # Code that holds a string or a comment follows the cells, and so may be translated.
        code = [span for span in re.findall(r"`([^`\n]+)`", text) if not re.search("[\"'#]", span)]
        return {*filter(str.isascii, code), *re.findall(r"\]\([^)]+\)", text)}
    try:
        return {field for _, field, *_ in Formatter().parse(text) if (field or "").isidentifier()}
    except ValueError:
        return set()


@each_language
@each_catalogue
def test_a_translation_keeps_placeholders_code_and_links(name, code):
    texts, lost = texts_of(name), []
    for message in load(path_of(name, code)):
        if kind := texts.get(message.id):
            english, translated = fixed_parts(message.id, kind), fixed_parts(message.string, kind)
            if differing := english - translated if kind == "prose" else english ^ translated:
                lost.append((message.id[:60], differing))
    assert lost == []


def test_an_edited_english_text_counts_as_untranslated(tmp_path):
    path = tmp_path / "ko" / "lesson.po"
    path.parent.mkdir()
    path.write_text('msgid "Pay once."\nmsgstr "한 번만 지급합니다."\n', "utf-8")
    texts = {"Pay once.": "prose", "Pay once!": "prose"}
    assert untranslated(update(path, texts), texts) == ["Pay once!"]


@each_language
@pytest.mark.parametrize("name", LESSONS)
def test_the_edition_is_generated_from_the_english_and_the_catalogue(name, code):
    saved, fresh = read(NOTEBOOKS / code / f"{name}.ipynb"), edition(LESSONS[name], code)
    assert [c.source for c in saved.cells] == [c.source for c in fresh.cells]
    for picture, svg in translated_pictures(LESSONS[name], code).items():
        assert (NOTEBOOKS / code / picture).read_text("utf-8") == svg


CELL = '''%env A=é
def ask(n):  # how many
    """Ask for é."""
    return "é", f"{n['x']!r:>4} of {{them}}", ("one "
        "text")  # at last
'''


def test_code_is_translated_in_place_and_still_means_the_same():
    english = ["how many", "at last", "Ask for é.", "é", "{n['x']!r:>4} of {{them}}", "one text"]
    assert [text.english for text in texts_in(CELL)] == english
    translated = translate_code(CELL, {text: f'"가\\{text}.' for text in english})
    tree, names = ast.parse(translated.partition("\n")[2]), {}
    exec(compile(tree, "cell", "exec"), names)
    assert names["ask"]({"x": 1}) == ('"가\\é.', '"가\\   1 of {them}.', '"가\\one text.')
    assert translated.startswith('%env A=é\ndef ask(n):  # "가\\how many.\n')
    assert translate_code(CELL, {}) == CELL


def test_an_amount_changes_only_where_it_is_a_whole_literal():
    source = 'pay(5_000, 50, 150, True, "A-50")[1]'
    words = {"5000": "5_000_000", "50": "50_000"}
    assert translate_code(source, words) == 'pay(5_000_000, 50_000, 150, True, "A-50")[1]'


def test_diagnoses_and_findings_follow_the_language(monkeypatch):
    monkeypatch.setenv("COURSE_LANGUAGE", "ko")
    assert "반환" in check("1.1", lambda state: "text").paragraphs[0]
    assert re.search("[가-힣]", check("1.1", lambda state: {"question": ""}).paragraphs[0])
    (finding,) = review(chain(("a", lambda state: {})).add_node("b", lambda state: {}).compile())
    assert "엣지" in finding.message
