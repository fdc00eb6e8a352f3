"""Input fields for a pause's JSON Schema."""

import json
import re
from typing import Any

import ipywidgets as widgets

from helpers.language import _
from helpers.views.markup import html

_VERDICT = re.compile("approve|approved|accept|accepted|confirm|confirmed|ok")
_WHOLE = ""  # the one field of a schema that is not an object


class AnswerForm(widgets.VBox):
    """`verdict` is the yes-or-no field that Approve and Reject set, if there is one."""

    def __init__(self, schema: dict[str, Any] | None) -> None:
        self._root = schema or {"type": "boolean"}
        whole = self._resolved(self._root)
        properties = whole.get("properties", {_WHOLE: whole})
        self._specs = {name: self._resolved(spec) for name, spec in properties.items()}
        booleans = [name for name, spec in self._specs.items() if spec.get("type") == "boolean"]
        verdicts = (name for name in booleans if len(properties) == 1 or _VERDICT.fullmatch(name))
        self.verdict = next(verdicts, None)
        self.fields = {n: _field(spec) for n, spec in self._specs.items() if n != self.verdict}
        self._required = whole.get("required", []) if "properties" in whole else []
        rows = []
        for name, field in self.fields.items():
            label = html("{}", properties[name].get("title") or name or _("Answer"))
            rows.append(widgets.HBox([widgets.HTML(label, layout={"min_width": "110px"}), field]))
        super().__init__(rows)

    def _resolved(self, spec: dict[str, Any]) -> dict[str, Any]:
        """Look through `$ref` and `Optional[...]`."""
        options = [option for option in spec.get("anyOf", ()) if option.get("type") != "null"]
        spec = spec | options[0] if len(options) == 1 else spec
        return spec | self._root.get("$defs", {}).get(spec.get("$ref", "").split("/")[-1], {})

    def blank(self) -> list[str]:
        """The required fields that are still empty."""
        return [name for name in self._required if name not in self.answer(True)]

    def answer(self, approved: bool | None) -> Any:
        """What has been filled in. A blank field is left out, for the schema to judge."""
        values = {} if self.verdict is None else {self.verdict: approved}
        for name, field in self.fields.items():
            if isinstance(field, widgets.Dropdown):
                if field.index is not None:
                    values[name] = field.value
            elif text := field.value.strip():
                values[name] = text if self._specs[name].get("type") == "string" else _parsed(text)
        return values.get(_WHOLE) if _WHOLE in self._specs else values


def _field(spec: dict[str, Any]) -> widgets.Dropdown | widgets.Text:
    default = spec.get("default")
    if spec.get("type") == "boolean":
        return widgets.Dropdown(options=[(_("yes"), True), (_("no"), False)], value=default)
    if choices := spec.get("enum") or ([spec["const"]] if "const" in spec else None):
        return widgets.Dropdown(options=[(str(c), c) for c in choices], value=default)
    # Numbers too: a number widget cannot be blank, and would send a 0 that nobody typed.
    text = default if isinstance(default, str) else "" if default is None else json.dumps(default)
    return widgets.Text(text, placeholder=spec.get("description", ""))


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)
    except ValueError:
        return text
