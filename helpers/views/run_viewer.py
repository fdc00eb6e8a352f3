"""watch(graph, input): step through one real run."""

from typing import Any

import ipywidgets as widgets
from langgraph.graph import START
from markupsafe import Markup

from helpers.graphs.recording import Badge, NodeRun, Recording, Step
from helpers.language import N_, _
from helpers.views.drawing import Drawing, draw
from helpers.views.markup import COLOURS, Tone, badge, code, html, join, table, without_math
from helpers.views.panel import Panel, button

STILL_ROWS = 40
TRAIL = 5
_BADGES: dict[Badge, tuple[str, Tone]] = {
    "cached": (N_("cache hit"), "good"),
    "paused": (N_("paused"), "warn"),
    "again": (N_("run again"), "warn"),
    "kept": (N_("finished earlier"), "quiet"),
    "error": (N_("error"), "bad"),
}


def watch(graph: Any, input: Any, config: Any = None, **options: Any) -> "RunViewer":
    """Run the graph once and show the run step by step.

    `input` may be a `Command(resume=...)`; `options` such as `context=` go to `graph.stream`.
    An error in the run is shown, not raised. The result has `.values`, `.error` and `.steps`.
    """
    if not hasattr(graph, "stream"):
        raise TypeError(_("This is the builder. Call .compile() on it to get the graph."))
    # A functional-API entrypoint has no edges to draw.
    drawing = draw(graph) if hasattr(graph, "builder") else Drawing("", "", {})
    return RunViewer(drawing, Recording(graph, input, config, **options))


def _title(run: NodeRun) -> Markup:
    badges = (badge(_(_BADGES[name][0]), _BADGES[name][1]) for name in run.badges)
    return html("<b>{}</b>{}", " / ".join(run.path) or _("(the graph)"), join(badges))


def _rows(step: Step) -> list[tuple[Markup, Markup]]:
    runs = sorted(step.runs.values(), key=lambda run: run.path)
    if not runs:
        state = ", ".join(f"{key!r}: {text}" for key, text in step.state.items())
        return [(html("<b>START</b>"), code(f"{{{state}}}"))]
    return [
        (_title(r), code(_("did not finish") if r.outcome is None else r.outcome)) for r in runs
    ]


class RunViewer(Panel):
    def __init__(self, drawing: Drawing, recording: Recording) -> None:
        self.steps = recording.steps or [Step({}, {}, {})]
        self.values, self.error = recording.values, recording.error
        self._classes = drawing.classes
        last = len(self.steps) - 1
        # Opens on the first step that has a badge, which is usually the point of the run.
        notable = (
            n for n, step in enumerate(self.steps) if any(r.badges for r in step.runs.values())
        )
        self.slider = widgets.IntSlider(next(notable, last), 0, last, description=_("Step"))
        self.slider.observe(self._show, "value")
        buttons = (
            button(_("Back"), lambda: self._move(-1)),
            button(_("Next"), lambda: self._move(1)),
        )
        # The picture is sent once. A move sends only the CSS that lights its nodes.
        picture = widgets.HTML(f'<div style="overflow:auto;max-height:420px">{drawing.svg}</div>')
        self._lights, self._details = widgets.HTML(layout={"display": "none"}), widgets.HTML()
        controls = widgets.HBox([*buttons, self.slider])
        super().__init__([controls, picture, self._lights, self._details])
        self._scope = f"run-{self.model_id}"
        self.add_class(self._scope)
        self._show()

    def _move(self, by: int) -> None:
        self.slider.value += by

    def _show(self, _change: object = None) -> None:
        step = self.steps[self.slider.value]
        paths = [run.path for run in step.runs.values()] or [(START,)]
        lit = [f".{self._scope} .{self._classes[p]} path" for p in paths if p in self._classes]
        rule = "{fill:#ffd54f;stroke:#e65100;stroke-width:3px}"
        self._lights.value = f"<style>{','.join(lit)}{rule}</style>" if lit else ""
        state = []
        for key, text in step.state.items():
            is_changed = step.before.get(key) != text
            edge = COLOURS["warn"] if is_changed else "transparent"
            name = html(
                '<span style="border-left:4px solid {};padding-left:6px">{}</span>', edge, key
            )
            state.append((name, code(text), badge(_("changed"), "warn") if is_changed else ""))
        self._details.value = html(
            '<div aria-live="polite">{}{}<div style="height:8px"></div>{}</div>',
            self._trail(),
            table([_("Node"), _("Result")], _rows(step)[:STILL_ROWS]),
            table([_("State"), _("Value after this step"), ""], state),
        )

    def _trail(self) -> Markup:
        """The steps around this one, so that the whole route shows without stepping."""
        now = self.slider.value
        names: list[str] = []
        window = range(max(0, now - TRAIL), min(len(self.steps), now + TRAIL + 1))
        for number in window:
            paths = sorted({"/".join(run.path) for run in self.steps[number].runs.values()})
            name = " + ".join(paths) or (_("(the graph)") if paths else "START")
            names.append(html("<b><u>{}</u></b>", name) if number == now else name)
        names = ["…"] * (window.start > 0) + names + ["…"] * (window.stop < len(self.steps))
        return without_math(Markup(" → ").join(names))

    def still(self) -> str:
        numbered = list(enumerate(self.steps))
        if len(numbered) > STILL_ROWS:
            numbered = numbered[: STILL_ROWS - 5] + numbered[-5:]
        rows = [(number, *row) for number, step in numbered for row in _rows(step)[:STILL_ROWS]]
        return table([_("Step"), _("Node"), _("Result")], rows)
