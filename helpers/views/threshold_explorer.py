"""ThresholdExplorer(pairs): which pairs a threshold serves, correctly and wrongly.

It is one piece of HTML, so its slider also works in a saved page with no kernel. The script draws
all that depends on a score, because a score's last digit varies with the CPU.
"""

from collections.abc import Iterable
from math import isnan
from pathlib import Path
from string import Template

import numpy as np
from langchain_core.embeddings import Embeddings
from markupsafe import Markup, escape

from helpers.language import N_, _
from helpers.semantic.index import Guard, SemanticIndex
from helpers.views.markup import html, join, without_math

MOST_PAIRS = 500
HOW_IT_IS_SCORED = N_(
    "The index removes the final punctuation before it embeds a question, "
    "and compares Korean by the syllables of its main words."
)
_PAGE = Path(__file__).with_suffix(".html").read_text("utf-8")
_ROW = """<div class="pair" data-same="{}"><div>{}<br>{}</div><div class="axis"><i></i></div>
<div><span>{} {:.2f}</span> <b></b> <small>{}</small></div></div>"""


def cosine_as_typed(embeddings: Embeddings, first: str, second: str) -> float:
    """The cosine similarity of two texts, with nothing removed from them."""
    a, b = (np.array(embeddings.embed_query(text)) for text in (first, second))
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) or 1))


class ThresholdExplorer:
    """`pairs` are (first question, second question, whether one answer serves both)."""

    def __init__(
        self,
        pairs: Iterable[tuple[str, str, bool]],
        embeddings: Embeddings | None = None,
        guards: Iterable[Guard] = (),
    ) -> None:
        pairs = list(pairs)
        is_well_formed = all(len(pair) == 3 and pair[2] in (True, False) for pair in pairs)
        if not 0 < len(pairs) <= MOST_PAIRS or not is_well_formed:
            message = _("Give 1 to {most} pairs, each as (question, question, True or False).")
            raise ValueError(message.format(most=MOST_PAIRS))
        index = SemanticIndex(embeddings, threshold=-1, guards=guards)  # only guards refuse
        self._near_misses = [_row(index, *pair) for pair in pairs if not pair[2]]
        self._paraphrases = [_row(index, *pair) for pair in pairs if pair[2]]

    def __repr__(self) -> str:
        return "<ThresholdExplorer>"

    def _repr_html_(self) -> str:
        summary = _("Right hits: {right} of {paraphrases}. Wrong answers: {wrong} of {others}.")
        counts = {"paraphrases": len(self._paraphrases), "others": len(self._near_misses)}
        texts = {
            "threshold": _("Threshold"),
            "guards": _("Guards on"),
            "summary": summary.format(right="@right", wrong="@wrong", **counts),
            "pair": _("Stored question, and new question"),
            "axis": _("Cosine similarity"),
            "result": _("Result"),
            "right": _("hit"),
            "wrong": _("hit: wrong answer"),
            "below": _("miss: too low"),
            "refused": _("miss: refused"),
            "near_miss_title": _("Near misses: these need different answers, so they should miss"),
            "paraphrase_title": _("Paraphrases: one answer serves both, so they should hit"),
            "near_misses": join(self._near_misses),
            "paraphrases": join(self._paraphrases),
            "footnote": _(HOW_IT_IS_SCORED),
        }
        page = Template(_PAGE).substitute({name: escape(text) for name, text in texts.items()})
        return str(without_math(Markup(page)))


def _row(index: SemanticIndex, first: str, second: str, same: bool) -> Markup:
    match = index.compare(first, second)
    if isnan(score := match.similarity):  # the index compared no vectors
        score = cosine_as_typed(index.embeddings, first, second)
    refusal = "" if match.hit else _("Guard: {reason}").format(reason=match.reason)
    return html(_ROW, bool(same), first, second, _("cosine"), score, refusal)
