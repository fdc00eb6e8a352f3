import pytest

from helpers import SHOP_PAIRS, QuestionPair, ThresholdExplorer
from tests.lab import CHROMIUM, chromium

KOREAN = [
    ("배송비가 얼마인가요?", "배송비는 얼마예요?", True),
    ("재고 있나요?", "재고 없나요?", False),
]


def test_the_guards_only_ever_take_hits_away():
    explorer = ThresholdExplorer([*SHOP_PAIRS, *KOREAN, ("返品", "返品は", True)])
    for percent in range(50, 101, 5):
        explorer.threshold.value, dots = percent / 100, []
        for explorer.guards.value in (False, True):
            dots.append([mark == "●" for mark in explorer.verdict.value if mark in "●○"])
        assert all(off or not on for off, on in zip(*dots, strict=True))
        assert "Wrong answers: 0 of 11" in explorer.verdict.value


def test_rows_left_out_are_counted_and_text_stays_text():
    explorer = ThresholdExplorer([("<b>Is it 1?", "<b>Is it 2?", False)] * 15)
    explorer.threshold.value = 0.5
    assert "and 3 more" in explorer.verdict.value
    assert "<b>" not in explorer.verdict.value + explorer.still()


def test_badly_labelled_pairs_are_refused():
    with pytest.raises(ValueError, match="True or False"):
        ThresholdExplorer([("a", "b", "no")])


def test_typing_a_question_updates_the_verdict():
    box = QuestionPair("Can I pay by card?", "Could I pay by card?")
    assert "Hit</b> (cosine 0.9" in box.verdict.value
    box.second.value = "返品できますか"
    assert "Miss</b>: only an exact match" in box.verdict.value
    box.second.value = " "
    assert "empty" in box.verdict.value


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_still_agrees_with_the_widget_and_needs_no_kernel():
    explorer = ThresholdExplorer(SHOP_PAIRS)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.set_content(explorer.still())
        seen = set()
        for threshold, guarded in [(0.5, False), (0.93, False), (0.6, True), (1, True)]:
            page.get_by_role("slider").fill(str(threshold))
            page.get_by_role("checkbox").set_checked(guarded)
            explorer.threshold.value, explorer.guards.value = threshold, guarded
            seen.add(summary := page.locator("p[role=status]").inner_text())
            assert summary in explorer.verdict.value
        assert len(seen) == 4
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page = browser.new_page(java_script_enabled=False)
        page.set_content(explorer.still())
        assert not page.get_by_role("slider").is_visible()
        assert "Has order 7712 shipped?" in page.inner_text("body")
