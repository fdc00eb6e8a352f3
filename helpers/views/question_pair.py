"""QuestionPair(first, second): type two questions and see what a SemanticIndex makes of them."""

from math import isnan

import ipywidgets as widgets

from helpers.language import _
from helpers.semantic import SemanticIndex
from helpers.views.markup import html, note
from helpers.views.panel import Panel, button, error_note


class QuestionPair(Panel):
    """Two boxes, and the verdict on the second question if the first were stored."""

    def __init__(self, first: str, second: str, index: SemanticIndex | None = None) -> None:
        self._index = SemanticIndex() if index is None else index
        self.first, self.second = (
            # Compared on Enter, not on each key: a hosted embedder charges for every call.
            widgets.Text(text, description=label, continuous_update=False, layout={"width": "90%"})
            for text, label in ((first, _("Stored")), (second, _("Asked")))
        )
        self.verdict = widgets.HTML()
        for box in (self.first, self.second):
            box.observe(lambda _change: self._compare(), "value")
        controls = widgets.HBox([button(_("Compare"), self._compare), self.verdict])
        super().__init__([self.first, self.second, controls])
        self._compare()

    def _compare(self) -> None:
        try:
            match = self._index.compare(self.first.value, self.second.value)
        except Exception as error:
            self.verdict.value = error_note(error)
        else:
            score = "" if isnan(match.similarity) else f" ({_('cosine')} {match.similarity:.2f})"
            body = html(
                "<b>{}</b>{}: {}", _("Hit") if match.hit else _("Miss"), score, match.reason
            )
            self.verdict.value = note(body, "good" if match.hit else "warn")
        self.save_still()
