"""watch(graph, input): step through one real run.

The viewer is HTML and CSS alone, so it steps with no kernel, and reads as a list where styles are
stripped. It has no ids: a form keeps its radio buttons apart from those of other viewers.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START
from langgraph.pregel import Pregel
from markupsafe import Markup

from helpers.graphs.recording import Badge, NodeRun, Recording, Step
from helpers.graphs.running import require_compiled
from helpers.graphs.state_changes import MessageRows
from helpers.graphs.value_text import error_text, shortened
from helpers.language import N_, _
from helpers.views.drawing import Drawing, draw
from helpers.views.markup import FOLD_AT, Tone, badge, code, html, join, note, without_math
from helpers.views.transcript import message_html

MOST_ROWS = 40  # steps, nodes or messages in one list, which keeps the saved notebook small
EDGE_STEPS = 5  # the first and the last steps, which are always shown
_CSS = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
_STYLE = re.sub(r"/\*.*?\*/|\n|(?<=[{:;,]) | (?=[{}])", "", _CSS)
_LABELS: dict[str, tuple[str, Tone]] = {
    "cached": (N_("cache hit"), "good"),
    "miss": (N_("cache miss"), "quiet"),
    "paused": (N_("interrupted"), "warn"),
    "again": (N_("run again"), "warn"),
    "kept": (N_("finished earlier"), "quiet"),
    "handoff": (N_("handoff"), "quiet"),
    "task": ("@task", "quiet"),
    "handler": (N_("error handler"), "quiet"),
    "error": (N_("error"), "bad"),
    "changed": (N_("changed"), "warn"),
    "new": (N_("new"), "warn"),
    "edited": (N_("edited"), "warn"),
    "removed": (N_("removed"), "bad"),
}
_NOTABLE: tuple[Badge, ...] = ("error", "paused", "again", "kept", "cached")


def watch(
    graph: Pregel, input: Any, config: RunnableConfig | None = None, **options: Any
) -> "RunViewer":
    """Run the graph once and show the run step by step.

    `input` may be a `Command(resume=...)`; `options` such as `context=` go to `graph.stream`.
    An error in the run is shown, not raised. The result has `.values`, `.error` and `.steps`.
    """
    require_compiled(graph)
    for name in sorted(options.keys() & {"stream_mode", "subgraphs", "version"}):
        message = _("watch() sets {name} itself. Leave it out, or call graph.stream() instead.")
        raise TypeError(message.format(name=f"{name}="))
    # A functional-API entrypoint has no edges to draw.
    drawing = draw(graph) if hasattr(graph, "builder") else Drawing("", "", {})
    run = Recording(graph, input, config, **options)
    return RunViewer(run.steps, run.values, run.error, run.is_resumed, drawing, _step_to_open(run))


@dataclass(repr=False)
class RunViewer:
    """A recorded run. As a cell's last value, it is shown."""

    steps: list[Step]
    values: Any
    error: Exception | None
    is_resumed: bool
    drawing: Drawing
    opens_at: int

    def at(self, step: int) -> "RunViewer":
        """The same run, opened at that step. Of a long run, it shows the steps around it."""
        if not -len(self.steps) <= step < len(self.steps):
            raise IndexError(
                _("This run has super-steps 0 to {last}.").format(last=len(self.steps) - 1)
            )
        return replace(self, opens_at=step % len(self.steps))

    def __repr__(self) -> str:
        return "<RunViewer>"

    def still(self) -> str:
        """The viewer as HTML, which needs no kernel."""
        error = ""
        if self.error:
            style = "white-space:pre-wrap;overflow-wrap:anywhere"
            error = note(html('<b style="{}">{}</b>', style, error_text(self.error)), "bad")
        return str(join([error, without_math(self._stepper())]))

    _repr_html_ = still

    def _stepper(self) -> Markup:
        count, reach = len(self.steps), MOST_ROWS // 2 - EDGE_STEPS
        first = max(0, min(self.opens_at - reach, count - 2 * reach))
        edges = *range(EDGE_STEPS), *range(count - EDGE_STEPS, count)
        shown = {*edges, *range(first, first + 2 * reach)}
        numbers = sorted(shown.intersection(range(count)))
        lit = {number: self._highlighted(self.steps[number]) for number in numbers}
        nodes = sorted(set().union(*lit.values()))
        lights = ",".join(f".run:has(.{node}:checked) .{node} path" for node in nodes)
        gap = ""
        if len(numbers) < count:
            message = _("{shown} of {count} super-steps are shown. To see others, add .at(number).")
            gap = html("<p>{}</p>", message.format(shown=len(numbers), count=f"{count:,}"))
        # JupyterLab would take the arrow keys for its own shortcuts.
        template = (
            '<form class="run" method="dialog" style="--back:\'{}\';--next:\'{}\'"'
            " onkeydown=\"if(event.key.startsWith('Arrow'))event.stopPropagation()\">"
            "<style>{}{}{{fill:#ffd54f;stroke:#e65100;stroke-width:3px}}</style>"
            '\n{}{}<div hidden="hidden">{}</div></form>'
        )
        steps = join(self._step(number, lit[number]) for number in numbers)
        pieces = Markup(_STYLE), lights or ".run .lit", steps, gap, Markup(self.drawing.svg)
        return html(template, _("Back"), _("Next"), *pieces) if numbers else Markup()

    def _highlighted(self, step: Step) -> set[str]:
        """The classes of the step's nodes in the drawing, or else of the nodes around them."""
        classes, lit = self.drawing.classes, set[str]()
        start = [] if self.is_resumed else [(START,)]
        for path in [run.path for run in step.runs.values()] or start:
            while path and path not in classes:
                path = path[:-1]
            lit.update([classes[path]] if path else ())
        return lit

    def _step(self, number: int, lit: set[str]) -> Markup:
        step = self.steps[number]
        state = step.state or {"": "{}"}
        names = _counted(Counter(_name(run) for run in step.runs.values()), " + ")
        template = (
            '<label><input type="radio" name="step" class="{}" hidden="hidden"{}><b>{}</b> {}</label>'
            '<section style="margin-bottom:1em">{}{}</section>\n'
        )
        return html(
            template,
            " ".join(sorted(lit)),
            " checked" if number == self.opens_at else "",
            number,
            names or (_("resume") if self.is_resumed else "START"),
            join(_runs(list(step.runs.values()))),
            join(_value(key, value, key in step.changed) for key, value in state.items()),
        )


def _step_to_open(recording: Recording) -> int:
    """Where the run failed, or else its first notable step, which is usually the point of it."""
    failure = recording.error and shortened(error_text(recording.error))
    for number, step in enumerate(recording.steps):
        for run in step.runs.values():
            if run.outcome == failure if failure else _is_notable(run):
                return number
    return len(recording.steps) - 1


def _is_notable(run: NodeRun) -> bool:
    return bool(run.retried or set(run.badges) & set(_NOTABLE))


def _label(name: str) -> Markup:
    text, tone = _LABELS[name]
    return badge(_(text), tone)


def _name(run: NodeRun) -> str:
    return " / ".join(run.path) or _("breakpoint")


def _counted(names: Counter[str], between: str) -> str:
    shown = (("END" if name == END else name, count) for name, count in names.items())
    return between.join(name if count == 1 else f"{name} ×{count}" for name, count in shown)


def _left_out(count: int) -> Markup:
    return html("<div><i>{}</i></div>", _("… {count} not shown").format(count=f"{count:,}"))


def _runs(runs: list[NodeRun]) -> Iterator[Markup]:
    """Of very many, those that failed or paused are shown first."""
    nodes = sum({"task", "handler"}.isdisjoint(run.badges) for run in runs)
    if nodes > 1:
        yield html("<div><i>{}</i></div>", _("{count} in parallel").format(count=nodes))
    if len(runs) > MOST_ROWS:
        runs = sorted(runs, key=lambda run: [name not in run.badges for name in _NOTABLE])
    for run in runs[:MOST_ROWS]:
        labels = [_label(name) for name in run.badges]
        if run.agent is not None:
            labels.append(badge(" ".join([_("subagent"), run.agent]).strip(), "quiet"))
        if run.retried:
            labels.append(badge(_("try {number}").format(number=len(run.retried) + 1), "warn"))
        goto = " " + code(f"goto {_counted(run.goto, ', ')}") if run.goto else ""
        outcome = _("did not finish") if run.outcome is None else code(run.outcome)
        yield html("<div><b>{}</b>{}{} {}</div>", _name(run), join(labels), goto, outcome)
        for number, error in enumerate(run.retried, 1):
            failed = _("try {number} failed:").format(number=number)
            yield html("<div>{} {}</div>", failed, code(error))
    if len(runs) > MOST_ROWS:
        yield _left_out(len(runs) - MOST_ROWS)


def _value(key: str, value: str | MessageRows, is_changed: bool) -> Markup:
    if not isinstance(value, str):
        body = join(_conversation(value, is_changed))
    elif is_changed:
        body = code(value) + _label("changed")
    else:  # a long one stands whole at the step that set it
        body = code(value[:FOLD_AT]) + (" …" if value[FOLD_AT:] else "")
    template = '<div class="state{}">{}: {}</div>'
    return html(template, " changed" if is_changed else "", key or _("State"), body)


def _conversation(rows: MessageRows, is_changed: bool) -> Iterable[Markup]:
    """A step that left the state alone shares its rows with the step before, marks and all."""
    if len(rows) > MOST_ROWS:
        yield _left_out(sum(row if isinstance(row, int) else 1 for row in rows[:-MOST_ROWS]))
    for row in rows[-MOST_ROWS:]:
        if isinstance(row, int):
            yield _left_out(row)
        elif is_changed or row[0] != "removed":
            mark, message = _label(row[0]) if row[0] and is_changed else "", row[1]
            if isinstance(message, str):
                yield html("<div>{} {}</div>", mark, code(message))
            else:
                yield message_html(message, mark, whole=False)
