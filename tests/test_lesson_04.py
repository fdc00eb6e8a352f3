from tests.lessons import LESSONS, read, text_of


def test_lesson_04_shows_what_its_prose_claims():
    # The lesson cannot assert these itself: they hold for the local embedder, not for every one.
    notebook = read(LESSONS[4])

    def cell(code):
        return next(c for c in notebook.cells if c.cell_type == "code" and code in c.source)

    assert "'calls': 2" in text_of(cell("cost(exact, PARAPHRASES)"))
    assert "'calls': 1" in text_of(cell("cost(recipe, PARAPHRASES)"))
    assert "Insuring $50 costs" in cell("watch(insurer").outputs[-1].data["text/html"]
    assert text_of(cell("SemanticIndex().compare(COUPON")) == "True"
