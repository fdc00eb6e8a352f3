"""Fields whose text travels with the click that sends them.

An ipywidgets `Text` reports its keys one message at a time, so on a busy kernel a click overtakes
them. It is also mirrored into every tab. What is typed in a `Field` stays in its own tab until a
`SubmitButton` is pressed, and then the press and the values are one message.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import anywidget
import ipywidgets as widgets
import traitlets

from helpers.views.markup import control, html

_BUTTONS: WeakValueDictionary[str, "SubmitButton"] = WeakValueDictionary()


class Field(anywidget.AnyWidget):
    """A text box, or with `choices` a drop-down of (label, value) that may start blank.

    `value` is what the field starts with. Setting it fills the field in every tab, and typing
    never changes it: only a `SubmitButton` learns what was typed.
    """

    _esm, _css = (Path(__file__).with_suffix(kind).read_text("utf-8") for kind in (".js", ".css"))
    key, label, placeholder, text = (traitlets.Unicode().tag(sync=True) for _trait in range(4))
    labels = traitlets.List(traitlets.Unicode()).tag(sync=True)
    lines = traitlets.Int(1).tag(sync=True)
    disabled = traitlets.Bool(False).tag(sync=True)

    def __init__(
        self,
        label: str,
        value: Any = None,
        *,
        choices: Sequence[tuple[str, Any]] = (),
        placeholder: str = "",
        lines: int = 1,
    ) -> None:
        self._values = [choice for _label, choice in choices]
        super().__init__(
            key=str(id(self)),
            label=label,
            labels=[text for text, _choice in choices],
            placeholder=placeholder,
            lines=lines,
            text=self._text(value),
        )
        self.on_msg(_pressed)

    @property
    def value(self) -> Any:
        return self.read(self.text)

    @value.setter
    def value(self, value: Any) -> None:
        self.text = self._text(value)

    def read(self, text: str) -> Any:
        """The value that the browser's `text` stands for. A blank drop-down is None."""
        if not self._values:
            return text
        return self._values[int(text)] if text else None

    def still(self) -> str:
        """Static HTML, for a page that has no kernel."""
        chosen = self.labels[int(self.text)] if self.labels and self.text else ""
        return html("{} {}", self.label, control(chosen or " / ".join(self.labels) or self.text))

    def _text(self, value: Any) -> str:
        if not self._values:
            return value or ""
        return str(self._values.index(value)) if value in self._values else ""


FieldValues = dict[Field, Any]


class SubmitButton(widgets.Button):
    """Calls `action` with what `fields` showed, in the tab where it was pressed, at that moment.

    The fields may be anywhere in the same output. `click()` sends their `value`.

        >>> name = Field("Your name", "day shift")
        >>> SubmitButton("Sign", lambda shown: print(shown[name]), [name]).click()
        day shift
    """

    def __init__(
        self,
        label: str,
        action: Callable[[FieldValues], object],
        fields: Iterable[Field] = (),
        style: str = "",
    ) -> None:
        layout = {"width": "auto", "min_width": "90px", "flex": "none"}
        super().__init__(description=label, button_style=style, layout=layout)
        self._action, self._fields = action, list(fields)
        _BUTTONS[str(id(self))] = self
        self.add_class(f"course-submit-{id(self)}")
        self.on_click(lambda _button: self.submit({}))

    def submit(self, texts: dict[str, str]) -> None:
        """Act on the browser's text for each field's key."""
        if not self.disabled:  # a second click may have been on its way
            self._action({f: f.read(texts.get(f.key, f.text)) for f in self._fields})


def _pressed(_field: Field, message: dict[str, Any], _buffers: object) -> None:
    if button := _BUTTONS.get(message["button"]):
        button.submit(message["texts"])
