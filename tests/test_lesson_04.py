import re

from tests.lessons import LESSONS, read, text_of


def test_lesson_04_shows_what_its_prose_claims():
    # The lesson cannot assert these itself: they hold for the local embedder, not for every one.
    english = LESSONS[4]
    for path in (english, english.parent / "ko" / english.name):
        cells = [cell for cell in read(path).cells if cell.cell_type == "code"]

        def cell(code, cells=cells):
            return next(cell for cell in cells if code in cell.source)

        assert text_of(cell("count_calls(exact, PARAPHRASES)")) == "2"
        assert text_of(cell("count_calls(recipe, PARAPHRASES)")) == "1"
        assert "$5." in cell("watch(insurer").outputs[-1].data["text/html"]
        assert text_of(cell("VOUCHER = ")) in ("'hit'", "'히트'")
        questions, exact, semantic = map(int, re.findall(r"\d+", text_of(cell("len(SHOP_DAY)"))))
        assert questions > exact > semantic
        shares = [int(share) for share in re.findall(r"(\d+)%", text_of(cell("learner, cached")))]
        hits, wrong = shares[::2], shares[1::2]
        assert hits[0] == 0
        assert 75 < hits[-1] < 100
        assert max(wrong) <= 2
