"""The base of every widget in the course, and the still that each leaves in a saved notebook."""

import os
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets
from IPython.core.getipython import get_ipython
from IPython.display import display, update_display
from markupsafe import Markup

from helpers.graphs.value_text import error_text, shortened
from helpers.language import _
from helpers.views.markup import control, html, join, note

_LAB_STYLE = Markup(Path(__file__).with_name("panel.css").read_text("utf-8"))


def error_note(error: BaseException) -> Markup:
    """An error raised in a widget's callback would otherwise land in a log that nobody reads."""
    if isinstance(error, KeyboardInterrupt):
        return note(_("Stopped."), "warn")
    is_ours = type(error).__module__.startswith("helpers.")
    return note(error if is_ours else shortened(error_text(error)), "bad")


class Panel(widgets.VBox):
    """A widget that leaves a still of itself in the saved notebook, for readers with no kernel."""

    _is_in_lab = False

    def still(self) -> str:
        """Static HTML of what the widget shows now."""
        return _still_of_box(self)

    def save_still(self) -> None:
        """Bring the notebook's still up to date, after the widget has changed."""
        if self._is_in_lab:
            update_display(_lab_still(self), raw=True, display_id=self.model_id)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        return {**super()._repr_mimebundle_(**kwargs), "text/html": _captioned(self)}


def still_of(widget: widgets.DOMWidget) -> Markup:
    """Static HTML of any widget. One that has a method `still` draws itself."""
    if widget.layout and widget.layout.display == "none":
        return Markup()
    if hasattr(widget, "still"):
        return Markup(widget.still())
    if isinstance(widget, widgets.Box):
        return _still_of_box(widget)
    if isinstance(widget, widgets.Button):
        return control(widget.description, is_button=True)
    if isinstance(widget, widgets.HTML | widgets.Label):
        return Markup(widget.value) if isinstance(widget, widgets.HTML) else join([widget.value])
    if isinstance(widget, widgets.ValueWidget):
        shown = getattr(widget, "label", widget.value)
        return html("{} {}", getattr(widget, "description", ""), control(shown))
    return Markup()


def _still_of_box(box: widgets.Box) -> Markup:
    parts = filter(None, map(still_of, box.children))
    if isinstance(box, widgets.VBox):
        return join(html("<div>{}</div>", part) for part in parts)
    return Markup(" ").join(parts)


class _ClickNotice(anywidget.AnyWidget):
    """Says that a click was taken, until the kernel has handled it. Messages keep their order."""

    _esm = """export default {render({model, el}) {
      let unanswered = 0;
      const draw = (change) => {
        unanswered = Math.max(0, unanswered + change);
        el.textContent = unanswered ? model.get("text") : "";
        el.classList.toggle("course-click-notice", unanswered > 0);
      };
      const onClick = ({target}) => {
        const button = target.closest?.("button.jupyter-button");
        if (!button?.closest(".jp-OutputArea-output")?.contains(el)) return;
        draw(1);
        setTimeout(() => model.send({}));  // after the click's own message
      };
      el.role = "status";
      model.on("msg:custom", () => draw(-1));
      window.addEventListener("click", onClick, true);
      return () => window.removeEventListener("click", onClick, true);
    }};"""
    text = traitlets.Unicode().tag(sync=True)

    def __init__(self) -> None:
        super().__init__(text=_("Your click was received. Waiting for the kernel."))
        self.on_msg(lambda *_message: self.send({}))


def _captioned(widget: widgets.DOMWidget) -> str:
    if still := still_of(widget):
        caption = _("A saved view. Run the cell for the live widget.")
        still += html('<div style="opacity:0.75"><small><i>{}</i></small></div>', caption)
    return str(still)


def _lab_still(widget: widgets.DOMWidget) -> dict[str, str]:
    advice = note(
        _("This is a saved view, and it is not connected to a kernel. Run the cell again."), "warn"
    )
    still = still_of(widget)
    template = '<div class="course-still"><style>{}</style>{}<div>{}</div></div>'
    return {"text/html": str(html(template, _LAB_STYLE, advice if still else "", still))}


def _show_in_lab(widget: widgets.DOMWidget) -> None:
    """JupyterLab prefers a dead widget to the HTML next to it, so the still is a second output."""
    live = widgets.VBox([widget, _ClickNotice()])
    view = {"version_major": 2, "version_minor": 0, "model_id": live.model_id}
    display({"application/vnd.jupyter.widget-view+json": view}, raw=True)
    display(_lab_still(widget), raw=True, display_id=widget.model_id)
    widget._is_in_lab = True


if (_shell := get_ipython()) and (_formatter := _shell.display_formatter):  # plain ipywidgets too
    _formatter.formatters["text/html"].for_type(widgets.DOMWidget, _captioned)
    if os.environ.get("JPY_SESSION_NAME"):  # set by Jupyter's server
        _formatter.ipython_display_formatter.for_type(widgets.DOMWidget, _show_in_lab)
