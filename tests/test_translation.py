import re
from string import Formatter

import pytest

from helpers import check, review
from helpers.locale import TRANSLATED
from scripts.translate import edition, english_texts, load, untranslated
from tests.graphs import chain
from tests.lessons import LESSONS, read

CATALOGUES = {path: texts for code in TRANSLATED for path, texts in english_texts(code).items()}
each_catalogue = pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.name)


@each_catalogue
def test_nothing_is_missing_or_stale(path):
    catalogue = load(path)
    assert untranslated(catalogue, CATALOGUES[path]) == []
    assert {message.id for message in catalogue if message.id} == set(CATALOGUES[path])


@each_catalogue
def test_a_translation_keeps_placeholders_code_and_links(path):
    def fixed_parts(text):
        if path.name != "messages.po":
            return set(re.findall(r"```.*?```|`[^`]+`|\]\([^)]+\)", text, re.S))
        return {field for _, field, *_ in Formatter().parse(text) if (field or "").isidentifier()}

    changed = [m.id for m in load(path) if m.id and fixed_parts(m.id) != fixed_parts(m.string)]
    assert changed == []


def test_an_edited_english_text_counts_as_untranslated():
    path = next(iter(CATALOGUES))
    edited = CATALOGUES[path][0] + " More."
    assert untranslated(load(path), [edited]) == [edited]


@pytest.mark.parametrize("code", TRANSLATED)
@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_the_edition_is_the_english_code_with_the_catalogues_prose(path, code):
    saved = read(path.parent / code / path.name)
    assert [c.source for c in saved.cells] == [c.source for c in edition(path, code).cells]


def test_diagnoses_and_findings_follow_the_language(monkeypatch):
    monkeypatch.setenv("COURSE_LANGUAGE", "ko")
    assert "반환" in check("1.1", lambda state: "text").paragraphs[0]
    (finding,) = review(chain(("a", lambda state: {})).add_node("b", lambda state: {}).compile())
    assert "엣지" in finding.message
