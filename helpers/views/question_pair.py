"""QuestionPair(): type two questions and see what a SemanticIndex makes of them."""

import ipywidgets as widgets

from helpers.language import _
from helpers.semantic import SemanticIndex
from helpers.views.markup import html, note
from helpers.views.panel import Panel, button, error_note


class QuestionPair(Panel):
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
            return
        label = _("Hit") if match.hit else _("Miss")
        body = html("<b>{}</b> ({} {:.2f}): {}", label, _("cosine"), match.similarity, match.reason)
        self.verdict.value = note(body, "good" if match.hit else "warn")

    def still(self) -> str:
        return str(note(html("{}<br>{}", self.first.value, self.second.value))) + str(
            self.verdict.value
        )
