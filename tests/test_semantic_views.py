import numpy as np
import pytest

from helpers import SHOP_PAIRS, QuestionPair, SemanticIndex, ThresholdExplorer, embeddings
from tests.lab import CHROMIUM, chromium

KOREAN = [
    ("배송비가 얼마인가요?", "배송비는 얼마예요?", True),
    ("재고 있나요?", "재고 없나요?", False),
]


def test_badly_labelled_pairs_are_refused():
    with pytest.raises(ValueError, match="True or False"):
        ThresholdExplorer([("a", "b", "no")])


def test_a_pair_shows_the_verdict_and_both_cosines():
    box = QuestionPair("Can I pay by card?", "Could I pay by card?")
    assert "Hit</b>: it means the same" in box.verdict.value
    box.second.value = "Do you take cash?"
    a, b = map(embeddings().embed_query, [box.first.value, box.second.value])
    assert f"as typed have cosine {np.dot(a, b):.2f}" in box.verdict.value
    box.second.value = "返品できますか"
    assert "Miss</b>: only an exact match" in box.verdict.value
    box.second.value = " "
    assert "empty" in box.verdict.value


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_explorer_agrees_with_the_index_and_needs_no_kernel():
    pairs = [*SHOP_PAIRS, *KOREAN, ("<u>Is it 1?", "<u>Is it 2?", False)]
    explorer = ThresholdExplorer(pairs)._repr_html_()
    matches = [(SemanticIndex(threshold=-1).compare(a, b), same) for a, b, same in pairs]
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.set_content(explorer)
        for threshold, guarded in [(0.5, False), (0.93, False), (1, True), (0.6, True)]:
            page.get_by_role("slider").fill(str(threshold))
            page.get_by_role("checkbox").set_checked(guarded)
            close = [(m, same) for m, same in matches if round(m.similarity, 2) >= threshold]
            hits = [same for match, same in close if match.hit or not guarded]
            summary = f"Right hits: {sum(hits)} of 11. Wrong answers: {hits.count(False)} of 12."
            assert page.inner_text("p[role=status]") == summary
        assert "Guard: the amounts differ: 30 and 300" in page.inner_text("body")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page = browser.new_page(java_script_enabled=False)
        page.set_content(explorer)
        assert not page.get_by_role("slider").is_visible()
        assert "<u>Is it 1?" in page.inner_text("body")
