"""Input fields for an interrupt's JSON Schema."""

import json
import re
import unicodedata
from typing import Any

import ipywidgets as widgets

from helpers.approvals import InvalidAnswer
from helpers.approvals.answers import Schema, properties, resolved
from helpers.language import _
from helpers.views.fields import Field, FieldValues

_VERDICT = re.compile("approve|approved|accept|accepted|agreed|confirm|confirmed|ok")
TEXT_OR_JSON = "text or JSON"  # the type of an argument that is None and has no schema
_MOST_LINES, _LINE_LENGTH = 8, 45  # the size of the largest text box
_WHOLE = ""  # the one field of a schema that is not an object


class AnswerForm(widgets.VBox):
    """`verdict` is the yes-or-no field that Approve and Reject set, if there is one.

    A field starts with its entry in `filled`, or else with its default.
    """

    def __init__(self, schema: Schema, filled: dict[str, Any], *, has_verdict: bool = True) -> None:
        whole = resolved(schema, schema)
        specs = properties(schema) if "properties" in whole else {_WHOLE: whole}
        self._specs = {
            name: spec | ({"default": filled[name]} if name in filled else {})
            for name, spec in specs.items()
        }
        self._required = whole.get("required", []) if "properties" in whole else [_WHOLE]
        booleans = [name for name, spec in specs.items() if spec.get("type") == "boolean"]
        verdicts = (name for name in booleans if len(specs) == 1 or _VERDICT.fullmatch(name))
        self.verdict = next(verdicts, None) if has_verdict else None
        self.fields = {n: _field(n, spec) for n, spec in self._specs.items() if n != self.verdict}
        super().__init__(list(self.fields.values()))

    def answer(self, shown: FieldValues, approved: bool | None = None) -> Any:
        """What was filled in. A field that was cleared never falls back on an unseen default."""
        values: dict[str, Any] = {} if self.verdict is None else {self.verdict: approved}
        blank = []
        for name, field in self.fields.items():
            spec, value = self._specs[name], shown[field]
            default = spec.get("default")
            if field.labels and value is not None:
                values[name] = value
            elif default is not None and value == _as_typed(default):
                values[name] = default
            elif value and value.strip():
                is_edited_text = isinstance(default, str) and spec.get("type") == "string"
                values[name] = value if is_edited_text else parsed(value.strip(), spec)
            elif name not in self._required and default is None:
                continue
            elif name and {"type": "null"} in spec.get("anyOf", ()):
                values[name] = None
            elif name not in self._required and spec.get("type") == "string":
                values[name] = ""
            else:
                blank.append(field.label)
        if blank:
            raise InvalidAnswer(_("Fill in: {fields}").format(fields=", ".join(blank)))
        return values.get(_WHOLE) if _WHOLE in self._specs else values


def _field(name: str, spec: Schema) -> Field:
    label, default = spec.get("title") or name or _("Answer"), spec.get("default")
    if choices := _choices(spec):
        # "Nothing" must stay a choice, or an optional drop-down could never be cleared.
        is_optional = {"type": "null"} in spec.get("anyOf", ())
        return Field(label, default, choices=[("", None), *choices] if is_optional else choices)
    # Numbers too are text: a number widget cannot be blank, and would send a 0 that nobody typed.
    text = "" if default is None else _as_typed(default)
    lines = min(_MOST_LINES, text.count("\n") + len(text) // _LINE_LENGTH + 1)
    return Field(label, text, placeholder=spec.get("description", ""), lines=lines)


def _choices(spec: Schema) -> list[tuple[str, Any]]:
    if spec.get("type") == "boolean":
        return [(_("yes"), True), (_("no"), False)]
    if "enum" in spec:
        return [(str(choice), choice) for choice in spec["enum"]]
    options = [spec] if "const" in spec else spec.get("oneOf") or spec.get("anyOf", ())
    options = [option for option in options if option != {"type": "null"}]
    if not all(isinstance(option, dict) and "const" in option for option in options):
        return []
    return [
        (str(o["const"] if o is spec else o.get("title", o["const"])), o["const"]) for o in options
    ]


def _as_typed(value: Any) -> str:
    if isinstance(value, str):
        return re.sub(r"\r\n?", "\n", value)  # as a browser's text box gives it back
    return json.dumps(value, ensure_ascii=False, default=str)


def parsed(text: str, spec: Schema) -> Any:
    """A number or JSON where the schema wants one. What is neither goes on as text, to be judged."""
    if spec.get("type") == "string" or (spec.get("type") == TEXT_OR_JSON and text[0] not in "[{"):
        return text
    number = unicodedata.normalize("NFKC", text)  # an input method may type full-width digits
    try:
        if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)", number):
            return float(number) if "." in number else int(number)
        return json.loads(text, parse_constant=str)
    except ValueError:
        return text
