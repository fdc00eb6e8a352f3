"""The controls for one pause: a form, a typed answer, or a verdict on each tool call."""

import contextlib
import json
import re
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import Any

import ipywidgets as widgets
from langchain_core.messages import BaseMessage
from langgraph.types import Interrupt
from markupsafe import Markup

from helpers.approvals import InvalidAnswer
from helpers.approvals.answers import Schema, is_batch, is_signed, resolved, schema_of
from helpers.graphs.pauses import BREAKPOINT
from helpers.language import _
from helpers.views.answer_form import AnswerForm
from helpers.views.fields import Field, Shown, SubmitButton
from helpers.views.markup import Tone, badge, code, html, join, note, table, without_math
from helpers.views.panel import error_note
from helpers.views.transcript import message_html

_NO = re.compile(r"(no|n|nope|not|false|reject(ed)?|deny|denied|아니\w*|거절\w*|안 ?돼\w*)\b", re.I)
_TYPES = {str: "string", bool: "boolean", int: "number", float: "number"}


def value_table(value: Any, whole: bool = True) -> Markup:
    """A value, key by key. Of a conversation it shows the last message, unless `whole`."""

    def cell(item: Any) -> str:
        if not whole and isinstance(item, list) and item and isinstance(item[-1], BaseMessage):
            return message_html(item[-1])
        return code(item if isinstance(item, str) else repr(item), 600)

    items = value.items() if isinstance(value, dict) else [("", value)]
    return table([], ((key, cell(item)) for key, item in items))


def show(widget: widgets.DOMWidget, is_shown: bool) -> None:
    """Show or hide a widget. A hidden button also ignores a click that was on its way."""
    widget.layout.display = None if is_shown else "none"
    if isinstance(widget, widgets.Button):
        widget.disabled = not is_shown


class Question(widgets.VBox):
    """One pause. `decide(question, answer, reviewer)` is called with what a click showed."""

    def __init__(
        self,
        pause: Interrupt,
        reviewer: str,
        login: str,
        decide: Callable[["Question", Any, str], None],
    ) -> None:
        self.pause, self._decide, schema = pause, decide, schema_of(pause)
        self.request, self.message = widgets.HTML(), widgets.HTML()
        self.calls = [_Call(*asked) for asked in _tool_calls(pause)]
        asks_for = {"type": "string"} if self.calls or not schema else schema
        self.form = AnswerForm(
            {"properties": {}} if self.calls else asks_for,
            {"reviewer": reviewer} if reviewer and is_signed(schema) else {},
        )
        self.name = (
            self.form.fields["reviewer"]
            if is_signed(schema)
            else Field(_("Your name"), reviewer or login)
        )
        self.buttons: list[SubmitButton] = []
        self._fields = [self.name, *self.form.fields.values()]
        if not self.calls and (not schema or self.form.verdict is not None):
            answer = self.form.answer if schema else self._plain
            self._button(_("Approve"), lambda shown: answer(shown, True), "success")
            self._button(_("Reject"), lambda shown: answer(shown, False), "danger")
        if not self.calls and self.form.verdict is None:
            self._button(_("Send"), self.form.answer if schema else self._plain, "primary")
        if not schema:
            self.form.fields[""].placeholder = _("or type an answer, and press Send")
        row = widgets.HBox(self.buttons[:])
        for call in self.calls:
            self._fields += call.fields
            self.buttons += call.add_buttons(self.name, self._choose)
        self.controls = widgets.VBox(
            [*self.calls, self.form, *([] if is_signed(schema) else [self.name]), row]
        )
        super().__init__(
            [self.request, self.controls, self.message], layout={"margin": "0 0 8px 0"}
        )

    def _button(self, label: str, answer: Callable[[Shown], Any], style: str) -> None:
        def send(shown: Shown) -> None:
            try:
                self._decide(self, answer(shown), shown[self.name])
            except InvalidAnswer as error:
                self.message.value = error_note(error)

        self.buttons.append(SubmitButton(label, send, self._fields, style))

    def _plain(self, shown: Shown, approved: bool | None = None) -> Any:
        """With no schema: True, False, the typed text, or JSON that starts with a bracket or quote."""
        text = shown[self.form.fields[""]].strip()
        if approved is not None and text:
            raise InvalidAnswer(_("Press Send to answer with the text, or clear it first."))
        if approved is not None:
            return approved
        if _NO.match(text):
            message = _(
                'Code may take any text for a yes. Press Reject, or put the text in "quotes".'
            )
            raise InvalidAnswer(message)
        with contextlib.suppress(ValueError):
            if text.startswith(("{", "[", '"')):
                return json.loads(text)
        return self.form.answer(shown)

    def _choose(self, call: "_Call", verdict: Callable[[Shown], Any], shown: Shown) -> None:
        """Hold each call's verdict until all have one, from one reviewer: they are one answer."""
        try:
            chosen, name = verdict(shown), shown[self.name].strip()
        except InvalidAnswer as error:
            self.message.value = error_note(error)
            return
        self.message.value = ""
        call.hold(chosen, name)
        for other in self.calls:
            if other.verdict and other.reviewer != name:
                message = _(
                    "One reviewer decides all these calls, so {name}'s verdict was cleared."
                )
                self.message.value = note(message.format(name=other.reviewer), "warn")
                other.hold(None, "")
        if all(verdicts := [other.verdict for other in self.calls]):
            call.hold(None, "")  # in case the answer is refused
            self._decide(
                self, {"decisions": verdicts} if is_batch(self.pause) else verdicts[0], name
            )
        else:  # close the editor, whose later changes would not be sent
            call.edit(False)
            call.hold(chosen, name)

    def set_open(self, is_open: bool, heading: str, tone: Tone, answer: Any = None) -> None:
        """Show the request under `heading`, with the controls or else with the answer given."""
        value, body = self.pause.value, html("")
        if self.calls and not is_open:
            given = answer.get("decisions", [answer]) if isinstance(answer, dict) else []
            body = join(call.summary(verdict) for call, verdict in zip_longest(self.calls, given))
        elif self.pause.id.startswith(BREAKPOINT):
            next_up = _("Next to run: {nodes}. Reject ends the run here.")
            body = html(
                "<br>{}{}",
                next_up.format(nodes=", ".join(value["next"])),
                value_table(value["state"], whole=False),
            )
        elif not self.calls:
            body = value_table(value) + (value_table(answer) if isinstance(answer, dict) else "")
        self.request.value = note(html("<b>{}</b>{}", heading, body), tone)
        if is_open != (self.controls.layout.display is None):
            show(self.controls, is_open)
            self.message.value = ""
            for button in self.buttons:
                button.disabled = not is_open or button.layout.display == "none"
            for call in self.calls:
                call.hold(None, "")


class _Call(widgets.VBox):
    """A tool call, with a button for each verdict that the middleware allows."""

    def __init__(self, action: dict[str, Any], allowed: list[str], schema: Schema) -> None:
        self._action, self._allowed, self.reviewer = action, allowed, ""
        self.verdict: dict[str, Any] | None = None
        args = action["args"]
        guessed = {
            k: {"type": _TYPES[type(v)]} if type(v) in _TYPES else {} for k, v in args.items()
        }
        schema = schema | {"properties": guessed | schema.get("properties", {})}
        self.form = AnswerForm(schema, args, has_verdict=False)
        self.reason = Field(_("Reason"), placeholder=_("told to the model if the call is not run"))
        self.fields = [self.reason, *self.form.fields.values()]
        self._request, self._row = widgets.HTML(self.summary(None)), widgets.HBox()
        super().__init__(
            [self._request, self.form, self.reason, self._row], layout={"margin": "0 0 8px 16px"}
        )
        show(self.reason, not {"reject", "respond"}.isdisjoint(allowed))

    def add_buttons(self, name: Field, choose: Callable[..., None]) -> list[SubmitButton]:
        def button(label: str, verdict: Callable[[Shown], Any], style: str) -> SubmitButton:
            return SubmitButton(label, partial(choose, self, verdict), [name, *self.fields], style)

        every = {
            "approve": button(_("Approve"), lambda _shown: {"type": "approve"}, "success"),
            "edit": SubmitButton(_("Edit"), lambda _shown: self.edit(True), []),
            "reject": button(_("Reject"), partial(self._told, "reject"), "danger"),
            "respond": button(_("Respond"), partial(self._told, "respond"), ""),
        }
        self._verdicts = [made for kind, made in every.items() if kind in self._allowed]
        # A row of its own: Approve beside edited fields would run what they do not show.
        self._editing = [
            button(_("Run as edited"), self._edited, "success"),
            SubmitButton(_("Cancel"), lambda _shown: self.edit(False), []),
        ]
        self._row.children = [*self._verdicts, *self._editing]
        self.edit(False)
        return list(self._row.children)

    def edit(self, is_editing: bool) -> None:
        self.hold(None, "")
        for widget in (*self._verdicts, *self._editing, self.form):
            show(widget, is_editing != (widget in self._verdicts))

    def _edited(self, shown: Shown) -> dict[str, Any]:
        action = {"name": self._action["name"], "args": self.form.answer(shown)}
        return {"type": "edit", "edited_action": action}

    def _told(self, kind: str, shown: Shown) -> dict[str, Any]:
        if not (text := shown[self.reason].strip()) and kind == "respond":
            raise InvalidAnswer(_("Fill in: {fields}").format(fields=self.reason.label))
        return {"type": kind} | ({"message": text} if text else {})

    def hold(self, verdict: dict[str, Any] | None, reviewer: str) -> None:
        self.verdict, self.reviewer = verdict, reviewer
        waits = note(_("Nothing is sent until each call has a verdict.")) if verdict else ""
        self._request.value = self.summary(verdict) + waits

    def summary(self, verdict: dict[str, Any] | None) -> Markup:
        """The call as it was asked for, or as the verdict leaves it."""
        verdict = verdict or {}
        action = verdict.get("edited_action", self._action)
        kinds: dict[Any, tuple[str, Tone]] = {
            "approve": (_("Approve"), "good"),
            "edit": (_("Run as edited"), "good"),
            "reject": (_("Reject"), "bad"),
            "respond": (_("Respond"), "quiet"),
        }
        mark = badge(*kinds[verdict["type"]]) if verdict else ""
        # The middleware's own description ends by repeating the name and the arguments.
        about = verdict.get("message") or self._action.get("description", "").split("\n\nTool: ")[0]
        about = about.removeprefix("Tool execution requires approval")
        return without_math(
            html(
                "<div><b>{}</b>{} {}</div>{}",
                code(action["name"]),
                mark,
                about,
                value_table(action["args"]),
            )
        )


def _tool_calls(pause: Interrupt) -> list[tuple[dict[str, Any], list[str], Schema]]:
    """Each call of HumanInTheLoopMiddleware's request, its verdicts, and its arguments' schema."""
    value, schema = pause.value, schema_of(pause)
    if is_batch(pause):
        asked = zip(value["action_requests"], value["review_configs"], strict=True)
        return [(call, r["allowed_decisions"], r.get("args_schema", {})) for call, r in asked]
    if not (isinstance(value, dict) and value.get("type") == "tool_approval" and schema):
        return []
    members = [resolved(member, schema) for member in schema.get("oneOf", [schema])]
    allowed = [member["properties"]["type"]["const"] for member in members]
    definitions = schema.get("$defs", {})
    args = resolved(definitions.get("EditedAction", {}).get("properties", {}).get("args"), schema)
    return [
        (value, allowed, {"$defs": definitions} | {k: v for k, v in args.items() if k != "$ref"})
    ]
