"""The base of every widget in the course."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from helpers.views.markup import note


def button(label: str, action: Callable[[], object], style: str = "") -> widgets.Button:
    made = widgets.Button(
        description=label,
        button_style=style,
        layout={"width": "auto", "min_width": "90px", "flex": "none"},
    )
    made.on_click(lambda _button: action())
    return made


def error_note(error: Exception) -> str:
    """An error raised in a widget's callback would otherwise land in a log that nobody reads."""
    is_ours = type(error).__module__.startswith("helpers.")
    return note(error if is_ours else f"{type(error).__name__}: {error}", "bad")


class Panel(widgets.VBox):
    """A widget that leaves a still of itself in the saved notebook, for readers with no kernel."""

    def still(self) -> str:
        """Static HTML of what the widget shows now."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        return {**super()._repr_mimebundle_(**kwargs), "text/html": str(self.still())}
