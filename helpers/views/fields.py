"""Fields whose text travels with the click that sends them.

An ipywidgets `Text` reports its keys one message at a time, so on a busy kernel a click overtakes
them. It is also mirrored into every tab. What is typed in a `Field` stays in its own tab until a
`SubmitButton` is pressed, and then the press and the values are one message.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any
from weakref import WeakValueDictionary

import anywidget
import ipywidgets as widgets
import traitlets

from helpers.views.markup import control, html

_SCRIPT = """
const outermost = (el) => {
  const parent = el.parentElement?.closest(".jupyter-widgets");
  return parent ? outermost(parent) : el;
};
export default () => {
  let draft;  // this tab's own, and kept when the field is drawn again
  return {render({model, el}) {
    const choices = model.get("labels");
    const tag = choices.length ? "select" : model.get("lines") > 1 ? "textarea" : "input";
    const [label, title, input] = ["label", "span", tag].map((t) => document.createElement(t));
    if (choices.length && !model.get("text")) input.add(new Option("", ""));
    choices.forEach((text, index) => input.add(new Option(text, index)));
    title.textContent = input.ariaLabel = model.get("label");
    Object.assign(input, {placeholder: model.get("placeholder"), rows: model.get("lines")});
    Object.assign(input.dataset, {field: model.get("key"), lmSuppressShortcuts: "true"});
    input.value = draft ?? model.get("text");
    input.disabled = model.get("disabled");
    input.oninput = () => { draft = input.value; };
    model.on("change:text", () => { input.value = draft = model.get("text"); });
    model.on("change:disabled", () => { input.disabled = model.get("disabled"); });
    model.on("msg:custom", (message) => { if (message.do === "focus") input.focus(); });
    label.className = "course-field";
    label.append(title, input);
    el.append(label);
    const send = (event) => {
      const button = event.target.closest?.("button[class*=course-submit-]");
      if (!button || !outermost(button).contains(el)) return;
      event.stopImmediatePropagation();  // this message stands for the button's own
      const fields = [...outermost(button).querySelectorAll("[data-field]")];
      const texts = Object.fromEntries(fields.map((f) => [f.dataset.field, f.value]));
      model.send({button: button.className.match(/course-submit-(\\w+)/)[1], texts});
    };
    document.addEventListener("click", send, true);
    return () => document.removeEventListener("click", send, true);
  }};
};
"""
_STYLE = """
.course-field {display: flex; gap: 8px; margin: 2px; align-items: baseline;
  color: var(--jp-ui-font-color1); font-size: var(--jp-widgets-font-size)}
.course-field span {flex: 0 0 8em; overflow-wrap: anywhere}
.course-field [data-field] {flex: 0 1 24em; min-width: 0; box-sizing: border-box; font: inherit;
  padding: 4px 8px; color: inherit; background: var(--jp-layout-color1);
  border: 1px solid var(--jp-border-color1)}
.course-field :disabled {opacity: 0.6}
"""
_BUTTONS: WeakValueDictionary[str, "SubmitButton"] = WeakValueDictionary()


class Field(anywidget.AnyWidget):
    """A text box, or with `choices` a drop-down of (label, value) that may start blank.

    `value` is what the field starts with. Setting it fills the field in every tab, and typing
    never changes it: only a `SubmitButton` learns what was typed.
    """

    _esm, _css = _SCRIPT, _STYLE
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


Shown = dict[Field, Any]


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
        action: Callable[[Shown], object],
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
