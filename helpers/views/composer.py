"""The box in which a chat message is typed, with the suggestions above it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from markupsafe import Markup

from helpers.language import _
from helpers.views.markup import control, html


class Composer(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("composer.js").read_text("utf-8")
    _css = Path(__file__).with_name("chat.css").read_text("utf-8")
    label = traitlets.Unicode().tag(sync=True)
    action = traitlets.Unicode().tag(sync=True)
    suggestions = traitlets.List(traitlets.Unicode()).tag(sync=True)
    stops = traitlets.Int().tag(sync=True)  # a message typed before the latest Stop is not sent

    def __init__(
        self, turn: Callable[[str, Callable[[], None]], None], suggestions: Iterable[str]
    ) -> None:
        texts = [suggestions] if isinstance(suggestions, str) else list(suggestions)
        super().__init__(label=_("Type a message"), action=_("Send"), suggestions=texts)
        self._turn = turn
        self.on_msg(self._on_typed)

    def _on_typed(self, _widget: object, typed: dict[str, Any], _buffers: object) -> None:
        if typed["stops"] == self.stops:
            self._turn(typed["text"], lambda: self.send({"id": typed["id"], "accepted": True}))
        self.send({"id": typed["id"], "accepted": False})  # ignored if it was accepted above

    def still(self) -> Markup:
        offers = Markup(" ").join(control(text, is_button=True) for text in self.suggestions)
        box = html("{} {}", control(self.label), control(self.action, is_button=True))
        return html("<div>{}</div>{}", offers, box) if offers else box
