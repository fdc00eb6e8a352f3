"""The lesson cannot assert these itself: they hold for the local embedder, not for every one."""

import re

import pytest

from tests.lessons import LESSONS, read, text_of

ENGLISH = LESSONS[4]
each_edition = pytest.mark.parametrize(
    "path", [ENGLISH, ENGLISH.parent / "ko" / ENGLISH.name], ids=["en", "ko"]
)


def cell(path, code):
    return next(c for c in read(path).cells if c.cell_type == "code" and code in c.source)


def numbers(path, code, pattern=r"\d\.\d\d"):
    return [float(number) for number in re.findall(pattern, text_of(cell(path, code)))]


@each_edition
def test_the_picture_shows_the_questions_and_scores_of_the_cell(path):
    picture = (path.parent / "images" / "04_embedding.svg").read_text("utf-8")
    questions = re.findall(r'= "(.+\?)"', cell(path, "def cosine").source)
    assert len(questions) == 3 and all(f">{question}<" in picture for question in questions)
    drawn = sorted(map(float, re.findall(r"(\d\.\d\d)</text>", picture)), reverse=True)
    assert drawn == pytest.approx(numbers(path, "def cosine"), abs=0.02)


@each_edition
def test_the_saved_outputs_show_what_the_prose_claims(path):
    unrelated_korean, korean_paraphrases = numbers(path, "unrelated = ")
    assert unrelated_korean > korean_paraphrases
    assert numbers(path, "model.calls", r"\d+") == [1]
    watched = cell(path, "watch(insurer").outputs[-1].data["text/html"]
    assert re.search(r"\$5\.| 5,000원", watched)
    assert not re.search(r"paid (\$50|50000) ", watched), "the first customer's words leaked"
    assert text_of(cell(path, "COUPON = ")) in ("'hit'", "'히트'")
    no_cache, exact, semantic = numbers(path, "len(SHOP_DAY)", r"\d+")
    assert no_cache > exact > semantic
    shares = numbers(path, "learner, cache", r"(\d+)%")
    hits, wrong = shares[::2], shares[1::2]
    assert hits[0] == 0 and 75 < hits[-1] < 100 and max(wrong) == 0


@each_edition
def test_only_the_guards_separate_the_explorers_pairs(path):
    page = cell(path, "ThresholdExplorer(").outputs[-1].data["text/html"]
    rows = re.findall(r'(?s)data-same="(\w+)".*?(\d\.\d\d)</span>.*?<small>(.*?)</small>', page)
    near_misses = [(float(score), refusal) for same, score, refusal in rows if same == "False"]
    assert len(rows) == 20 and len(near_misses) == 10
    assert max(near_misses)[0] == max(float(score) for _same, score, _refusal in rows)
    assert all(refusal for _score, refusal in near_misses)
