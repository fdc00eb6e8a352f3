"""ThresholdExplorer(pairs): what a threshold serves, rightly and wrongly."""

from collections.abc import Iterable
from math import isnan
from typing import NamedTuple

import ipywidgets as widgets
import numpy as np
from langchain_core.embeddings import Embeddings
from markupsafe import Markup

from helpers.language import _
from helpers.semantic.index import Guard, SemanticIndex
from helpers.views.markup import COLOURS, html, join, note, table
from helpers.views.panel import Panel

MOST_PAIRS, LISTED, LOWEST = 500, 12, 0.5
# The still holds nothing that depends on a threshold: a score's last digit varies with the CPU.
_STILL = """<div class="course-explorer"><div style="display:none">
<label>{threshold} <input type="range" min="0.5" max="1" step="0.01" value="{start}"></label>
<output></output> <label><input type="checkbox"> {guards}</label>{plot}
<p role="status" data-text="{summary}"></p></div>
<div style="max-height:22em;overflow:auto">{table}</div><script>
document.querySelectorAll(".course-explorer").forEach(box => (box.oninput = () => {{
  const [slider, guards] = box.querySelectorAll("input"), status = box.querySelector("p");
  const count = {{right: 0, wrong: 0}}, scores = box.querySelectorAll("td span");
  box.querySelectorAll("[data-kind]").forEach((dot, n) => {{
    const served = +scores[n].textContent.split(" ").pop() >= +slider.value
      && !(guards.checked && dot.dataset.refused == "True");
    count[dot.dataset.kind] += served;
    dot.textContent = served ? "●" : "○";
    scores[n].closest("tr").style.fontWeight = served ? "bold" : "";
  }});
  box.querySelector("rect").setAttribute("x", 4 + 184 * (slider.value - 0.5) + "%");
  box.querySelector("output").value = (+slider.value).toFixed(2);
  status.textContent = status.dataset.text.replace(/@(right|wrong)/g, (_, kind) => count[kind]);
  box.firstElementChild.style.display = "";
}})());</script></div>"""


class _Pair(NamedTuple):
    first: str
    second: str
    same: bool
    score: float
    refusal: str


def _judge(index: SemanticIndex, first: str, second: str, same: bool) -> _Pair:
    """One score a pair, with the guards on or off, so that the switch changes only the guards."""
    match = index.compare(first, second)
    if isnan(score := match.similarity):
        a, b = np.array(index.embeddings.embed_documents([first, second]))
        score = a @ b / (np.linalg.norm(a) * np.linalg.norm(b) or 1)
    return _Pair(first, second, bool(same), round(score, 2), "" if match.hit else match.reason)


def _x(score: float) -> str:
    return f"{4 + 92 * max(score - LOWEST, 0) / (1 - LOWEST):.1f}%"


class ThresholdExplorer(Panel):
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
        index = SemanticIndex(embeddings, threshold=-1, guards=guards)
        self._pairs = [_judge(index, *pair) for pair in pairs]
        self.threshold = widgets.FloatSlider(
            0.8, min=LOWEST, max=1, step=0.01, description=_("Threshold")
        )
        self.guards = widgets.Checkbox(description=_("Guards on"), indent=False)
        self.verdict = widgets.HTML()
        for control in (self.threshold, self.guards):
            control.style.description_width = "initial"
            control.observe(self._show, "value")
        controls = widgets.HBox([self.threshold, self.guards], layout={"flex_flow": "row wrap"})
        super().__init__([controls, self.verdict])
        self._show()

    def _show(self, _change: object = None) -> None:
        bar, guarded = round(self.threshold.value, 2), self.guards.value
        served = {p for p in self._pairs if p.score >= bar and not (guarded and p.refusal)}
        wrong = [(p.second, p.first) for p in self._pairs if p in served and not p.same]
        right = sum(p in served and p.same for p in self._pairs)
        summary = note(self._summary(right, len(wrong)), "bad" if wrong else "good")
        if len(wrong) > LISTED:
            wrong[LISTED:] = [(_("and {count} more").format(count=len(wrong) - LISTED), "")]
        listing = table([_("This question"), _("got the answer to")], wrong) if wrong else ""
        self.verdict.value = self._plot(served) + summary + listing

    def _summary(self, right: object, wrong: object) -> str:
        same = sum(pair.same for pair in self._pairs)
        message = _("Right hits: {right} of {paraphrases}. Wrong answers: {wrong} of {others}.")
        others = len(self._pairs) - same
        return message.format(right=right, paraphrases=same, wrong=wrong, others=others)

    def _plot(self, served: set[_Pair]) -> Markup:
        """A dot a pair, filled if it is served. Sizes are in em, to follow the page's font."""
        text = '<text x="{}" y="{}em" text-anchor="{}">{}</text>'
        dot = '<text x="{}" y="{:.2f}em" text-anchor="middle" data-kind="{}" data-refused="{}" '
        dot += 'style="fill:{}">{}</text>'
        parts = [
            html(text, 0, 1, "start", _("paraphrases (● served, ○ not served)")),
            html(text, 0, 5, "start", _("near misses")),
            *(html(text, _x(n / 10), 9.5, "middle", n / 10) for n in range(5, 11)),
            html('<rect x="{}" y="1.3em" width="2" height="7em"/>', _x(self.threshold.value)),
        ]
        for n, pair in enumerate(self._pairs):
            y, kind = (2.2, "right") if pair.same else (6.2, "wrong")
            look = COLOURS["good" if pair.same else "bad"], "●" if pair in served else "○"
            place = _x(pair.score), y + n * 3 % 10 * 0.2
            parts.append(html(dot, *place, kind, bool(pair.refusal), *look))
        frame = '<svg style="width:100%;max-width:44em;height:10em;fill:currentColor">{}</svg>'
        return html(frame, join(parts))

    def still(self) -> str:
        """Every pair as a table, and where scripts run, a slider that needs no kernel."""
        rows = [
            (
                html("{}<br>{}", pair.first, pair.second),
                _("paraphrase") if pair.same else _("near miss"),
                html("<span>{} {:.2f}</span>", _("cosine"), pair.score),
                pair.refusal,
            )
            for pair in self._pairs
        ]
        return html(
            _STILL,
            threshold=_("Threshold"),
            start=round(self.threshold.value, 2),
            guards=_("Guards on"),
            plot=self._plot(set()),
            summary=self._summary("@right", "@wrong"),
            table=table([_("Pair"), _("Label"), _("Score"), _("The guards object")], rows),
        )
