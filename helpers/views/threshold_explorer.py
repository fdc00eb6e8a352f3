"""ThresholdExplorer(pairs): what a threshold serves, rightly and wrongly."""

from collections.abc import Iterable
from functools import cache

import ipywidgets as widgets
import numpy as np
from langchain_core.embeddings import Embeddings
from markupsafe import Markup

from helpers import models
from helpers.language import _
from helpers.semantic.index import Guard, SemanticIndex
from helpers.views.markup import COLOURS, html, join, note, table
from helpers.views.panel import Panel

Pair = tuple[str, str, bool]
MOST_PAIRS = 500
LISTED = 12
_THRESHOLDS = [percent / 100 for percent in range(50, 101, 2)]


class _Remembered(Embeddings):
    """Embeds each text once, however often the slider moves."""

    def __init__(self, source: Embeddings) -> None:
        self._embed = cache(lambda text: np.asarray(source.embed_query(text)))

    def embed_query(self, text: str) -> list[float]:
        return self._embed(text)  # type: ignore[return-value]

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]

    def cosine(self, first: str, second: str) -> float:
        a, b = self._embed(first), self._embed(second)
        return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b)))


class ThresholdExplorer(Panel):
    """`pairs` are (first question, second question, whether one answer serves both)."""

    def __init__(
        self,
        pairs: Iterable[Pair],
        embeddings: Embeddings | None = None,
        guards: Iterable[Guard] = (),
    ) -> None:
        self._pairs = list(pairs)
        is_well_formed = all(len(pair) == 3 and pair[2] in (True, False) for pair in self._pairs)
        if not 0 < len(self._pairs) <= MOST_PAIRS or not is_well_formed:
            message = _("Give 1 to {most} pairs, each as (question, question, True or False).")
            raise ValueError(message.format(most=MOST_PAIRS))
        vectors = _Remembered(embeddings or models.embeddings())
        self._index = SemanticIndex(vectors, guards=guards)
        self._cosines = [vectors.cosine(first, second) for first, second, _same in self._pairs]
        self._served = cache(self._serve)
        self._right = sum(same for *_texts, same in self._pairs)
        self._curves = {on: [self._counts(t, on) for t in _THRESHOLDS] for on in (False, True)}
        self.threshold = widgets.FloatSlider(
            0.8, min=0.5, max=1, step=0.01, description=_("Threshold")
        )
        self.guards = widgets.Checkbox(description=_("Guards on"), indent=False)
        self._plot, self._verdict = widgets.HTML(), widgets.HTML(layout={"flex": "1 1 300px"})
        for control in (self.threshold, self.guards):
            control.observe(self._show, "value")
        body = widgets.HBox([self._plot, self._verdict], layout={"flex_flow": "row wrap"})
        super().__init__([widgets.HBox([self.threshold, self.guards]), body])
        self._show()

    def _serve(self, threshold: float, guarded: bool) -> list[Pair]:
        if not guarded:
            return [p for p, c in zip(self._pairs, self._cosines, strict=True) if c >= threshold]
        self._index.threshold = threshold
        return [pair for pair in self._pairs if self._index.compare(*pair[:2]).hit]

    def _counts(self, threshold: float, guarded: bool) -> tuple[int, int]:
        labels = [same for *_texts, same in self._served(threshold, guarded)]
        return len(labels) - sum(labels), sum(labels)

    def _show(self, _change: object = None) -> None:
        setting = round(self.threshold.value, 2), self.guards.value
        wrong, right = self._counts(*setting)
        summary = _(
            "Right hits: {right} of {paraphrases}. Wrong answers: {wrong} of {others}."
        ).format(
            right=right, paraphrases=self._right, wrong=wrong, others=len(self._pairs) - self._right
        )
        offenders = [(b, a) for a, b, same in self._served(*setting) if not same][:LISTED]
        listing = table([_("This question"), _("got the answer to")], offenders) if wrong else ""
        self._verdict.value = note(summary, "bad" if wrong else "good") + listing
        self._plot.value = self._chart((wrong, right))

    def _chart(self, current: tuple[int, int]) -> Markup:
        """Plain SVG: it follows the theme, and the browser's own fonts draw any script."""
        most_wrong, most_right = len(self._pairs) - self._right, self._right

        def place(wrong: int, right: int) -> tuple[float, float]:
            return 55 + 230 * wrong / max(most_wrong, 1), 195 - 175 * right / max(most_right, 1)

        def text(x: int, y: int, label: object, extra: str = "") -> Markup:
            return html('<text x="{}" y="{}" {}>{}</text>', x, y, Markup(extra), label)

        parts = [html('<path d="M45 15V205H295" fill="none" stroke="currentColor"/>')]
        for guarded, label in ((False, _("guards off")), (True, _("guards on"))):
            colour = COLOURS["good" if guarded else "bad"]
            points = " ".join("{:.0f},{:.0f}".format(*place(*c)) for c in self._curves[guarded])
            line = '<polyline points="{}" style="fill:none;stroke:{};stroke-width:{}"/>'
            parts.append(html(line, points, colour, 2 if guarded else 5))
            parts.append(
                text(80 + 150 * (not guarded), 255, f"━ {label}", f'style="fill:{colour}"')
            )
        parts += [
            text(55, 220, 0),
            text(285, 220, most_wrong),
            text(34, 199, 0),
            text(34, 24, most_right),
        ]
        parts.append(text(170, 234, _("wrong answers")))
        parts.append(text(-110, 16, _("right hits"), 'transform="rotate(-90)"'))
        parts.append(html('<circle cx="{}" cy="{}" r="6"/>', *place(*current)))
        frame = '<svg width="320" height="265" fill="currentColor" text-anchor="middle">{}</svg>'
        return html(frame, join(parts))

    def still(self) -> str:
        return self._verdict.value
