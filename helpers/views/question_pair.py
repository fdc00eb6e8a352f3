"""QuestionPair(first, second): type two questions and see what a SemanticIndex makes of them."""

from math import isnan

import ipywidgets as widgets

from helpers.language import _
from helpers.semantic import Match, SemanticIndex
from helpers.views.fields import SubmitButton
from helpers.views.markup import html, note
from helpers.views.panel import Panel, error_note
from helpers.views.threshold_explorer import HOW_IT_IS_SCORED, cosine_as_typed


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
            box.observe(self._compare, "value")
        controls = widgets.HBox([SubmitButton(_("Compare"), self._compare), self.verdict])
        super().__init__([self.first, self.second, controls])
        self._compare()

    def _compare(self, _event: object = None) -> None:
        try:
            match = self._index.compare(self.first.value, self.second.value)
            verdict = _("Hit") if match.hit else _("Miss")
            body = html("<b>{}</b>: {}<div>{}</div>", verdict, match.reason, self._scores(match))
            self.verdict.value = note(body, "good" if match.hit else "warn")
        except Exception as error:
            self.verdict.value = error_note(error)
        self.save_still()

    def _scores(self, match: Match) -> str:
        if isnan(match.similarity):
            return ""
        as_typed = cosine_as_typed(self._index.embeddings, self.first.value, self.second.value)
        message = _(
            "The index measures cosine {used:.2f}. The texts as typed have cosine {typed:.2f}."
        )
        return f"{message.format(used=match.similarity, typed=as_typed)} {_(HOW_IT_IS_SCORED)}"
