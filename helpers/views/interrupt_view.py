"""The controls for one interrupt: a form, a typed answer, or a verdict on each tool call."""

from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import Any

import ipywidgets as widgets
from langchain_core.messages import BaseMessage, ToolMessage
from langgraph.types import Interrupt
from markupsafe import Markup

from helpers.approvals import InvalidAnswer
from helpers.approvals.answers import (
    NO,
    YES,
    ToolRequest,
    answer_from,
    schema_of,
    tool_calls_in,
    verdicts_in,
)
from helpers.approvals.records import VERDICT_LABELS
from helpers.approvals.validation import is_signed
from helpers.graphs.thread_status import BREAKPOINT
from helpers.language import _
from helpers.views.answer_form import TEXT_OR_JSON, AnswerForm, parsed
from helpers.views.fields import Field, FieldValues, SubmitButton
from helpers.views.markup import (
    REVIEWED_FOLD_AT,
    Tone,
    badge,
    code,
    html,
    join,
    note,
    table,
    without_math,
)
from helpers.views.panel import error_note
from helpers.views.transcript import message_html

_TYPES = {str: "string", bool: "boolean", int: "number", float: "number", type(None): TEXT_OR_JSON}
_TONES: dict[str, Tone] = {"approve": "good", "reject": "bad"}


def value_table(value: Any, whole: bool = True) -> Markup:
    """A value, key by key. Of a conversation it shows the last message, unless `whole`."""

    def cell(item: Any) -> str:
        if not whole and isinstance(item, list) and item and isinstance(item[-1], BaseMessage):
            return message_html(item[-1])
        return code(item if isinstance(item, str) else repr(item), REVIEWED_FOLD_AT)

    items = value.items() if isinstance(value, dict) else [("", value)]
    return table([], ((key, cell(item)) for key, item in items))


def show(widget: widgets.DOMWidget, is_shown: bool) -> None:
    """Show or hide a widget. A hidden button also ignores a click that was on its way."""
    widget.layout.display = None if is_shown else "none"
    if isinstance(widget, widgets.Button):
        widget.disabled = not is_shown


class InterruptView(widgets.VBox):
    """`decide(view, answer, reviewer)` is called with what the fields showed at a click.

    The reviewer is the card's `name`, unless the form has a field for that, which `reviewer` fills.
    """

    def __init__(
        self,
        asked: Interrupt,
        name: Field,
        reviewer: str,
        decide: Callable[["InterruptView", Any, str], None],
    ) -> None:
        self.asked, self._decide, schema = asked, decide, schema_of(asked)
        self.request, self.message = widgets.HTML(), widgets.HTML()
        self.calls = [_ToolCallView(call) for call in tool_calls_in(asked)]
        self.form = AnswerForm(
            {"properties": {}} if self.calls else schema or {"type": "string"},
            {"reviewer": reviewer} if reviewer else {},
        )
        self.name = self.form.fields["reviewer"] if is_signed(schema) else name
        self._fields = [self.name, *self.form.fields.values()]
        self._fields += [field for call in self.calls for field in call.fields]
        self.buttons: list[SubmitButton] = []
        self._earlier: set[str] | None = None
        answer = self.form.answer if schema else self._typed
        if not self.calls and (not schema or self.form.verdict is not None):
            self._add_button(_("Approve"), lambda shown: answer(shown, True), "success")
            self._add_button(_("Reject"), lambda shown: answer(shown, False), "danger")
        if not self.calls and self.form.verdict is None:
            self._add_button(_("Send"), answer, "primary")
        if not schema:
            self.form.fields[""].placeholder = _("or type an answer, and press Send")
        self.controls = widgets.VBox([*self.calls, self.form, widgets.HBox(self.buttons[:])])
        for call in self.calls:
            self.buttons += call.add_buttons(self._fields, self._choose)
        super().__init__(
            [self.request, self.controls, self.message], layout={"margin": "0 0 8px 0"}
        )

    def _add_button(self, label: str, answer: Callable[[FieldValues], Any], style: str) -> None:
        def send(shown: FieldValues) -> None:
            try:
                self._decide(self, answer(shown), shown[self.name])
            except InvalidAnswer as error:
                self.message.value = error_note(error)

        self.buttons.append(SubmitButton(label, send, self._fields, style))

    def _typed(self, shown: FieldValues, approved: bool | None = None) -> Any:
        """With no schema: True, False, the typed text, or JSON that starts with a bracket or quote."""
        text = shown[self.form.fields[""]].strip()
        meant = True if YES.fullmatch(text) else False if NO.fullmatch(text) else None
        if approved is not None and text and meant is not approved:
            raise InvalidAnswer(_("Press Send to answer with the text, or clear it first."))
        if approved is not None:
            return approved
        if YES.match(text) or NO.match(text):
            message = _(
                "Nothing was sent, because the graph might misread this text. Press Approve "
                'or Reject. To send it as text, put it in "quotes".'
            )
            raise InvalidAnswer(message)
        return parsed(text, {}) if text.startswith(("{", "[", '"')) else self.form.answer(shown)

    def _choose(self, call: "_ToolCallView", kind: str, shown: FieldValues) -> None:
        """Hold each call's verdict until all have one, from one reviewer: they are one answer."""
        name, self.message.value = shown[self.name].strip(), ""
        try:
            verdict = call.verdict_for(kind, shown)
            for other in self.calls:
                if other is not call and other.verdict and other.reviewer != name:
                    message = _(
                        "One reviewer must decide all these calls, so {name}'s decision was "
                        "cleared."
                    )
                    self.message.value = note(message.format(name=other.reviewer), "warn")
                    other.hold(None, "")
            if all(other.verdict for other in self.calls if other is not call):
                # A reason may have been typed after its call's button was pressed.
                verdicts = [
                    verdict if other is call else other.with_reason(other.verdict or {}, shown)
                    for other in self.calls
                ]
                self._decide(self, answer_from(verdicts, self.asked), name)
            else:
                call.hold(verdict, name)
        except InvalidAnswer as error:
            self.message.value = error_note(error)

    def follow(self, messages: list[Any]) -> None:
        """Find each call's result among the thread's messages."""
        results = {m.tool_call_id: m for m in messages if isinstance(m, ToolMessage)}
        made = [call for message in messages for call in getattr(message, "tool_calls", ())]
        if self._earlier is None:  # the question has just appeared, so no result is its own
            self._earlier = set(results)
        made = [call for call in made if call["id"] not in self._earlier]
        for view in self.calls:
            if call := next(filter(view.is_about, made), None):
                made.remove(call)
                view.result = results.get(call["id"])

    def set_open(self, is_open: bool, heading: str, tone: Tone, answer: Any = None) -> None:
        """Show the request under `heading`, with the controls or else with the answer given."""
        value, body = self.asked.value, html("")
        if self.calls and not is_open:
            body = join(c.summary(v) for c, v in zip_longest(self.calls, verdicts_in(answer)))
        elif self.asked.id.startswith(BREAKPOINT):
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


class _ToolCallView(widgets.VBox):
    """A tool call, with a button for each verdict that its request allows."""

    def __init__(self, request: ToolRequest) -> None:
        self._action, self._allowed, schema = request
        self.verdict: dict[str, Any] | None = None
        self.result: ToolMessage | None = None
        self.reviewer, args = "", self._action["args"]
        guessed = {k: {"type": _TYPES.get(type(value))} for k, value in args.items()}
        schema = schema | {"properties": guessed | schema.get("properties", {})}
        self.form = AnswerForm(schema, args, has_verdict=False)
        self.reason = Field(_("Reason"), placeholder=_("told to the model if the call is not run"))
        self.fields = [self.reason, *self.form.fields.values()]
        self._request, self._row = widgets.HTML(self.summary(None)), widgets.HBox()
        super().__init__(
            [self._request, self.form, self.reason, self._row], layout={"margin": "0 0 8px 16px"}
        )

    def add_buttons(self, fields: list[Field], choose: Callable[..., None]) -> list[SubmitButton]:
        def button(kind: str, style: str) -> SubmitButton:
            return SubmitButton(_(VERDICT_LABELS[kind]), partial(choose, self, kind), fields, style)

        self._edit = SubmitButton(_("Edit"), lambda _shown: self._set_editing(True))
        every = {
            "approve": button("approve", "success"),
            "edit": self._edit,
            "reject": button("reject", "danger"),
            "respond": button("respond", ""),
        }
        self._verdicts = [made for kind, made in every.items() if kind in self._allowed]
        # A row of its own: Approve next to edited fields would run what they do not show.
        cancel = SubmitButton(_("Cancel"), lambda _shown: self._set_editing(False))
        self._editing = [button("edit", "success"), cancel]
        self._row.children = [*self._verdicts, *self._editing]
        self._show_editor(False)
        return list(self._row.children)

    def _set_editing(self, is_editing: bool) -> None:
        """The button that was pressed is hidden, so the keyboard's focus needs a new place."""
        self.hold(None, "")
        self._show_editor(is_editing)
        first_field = next(iter(self.form.fields.values()), self.reason)
        (first_field if is_editing else self._edit).focus()

    def _show_editor(self, is_shown: bool) -> None:
        for widget in (*self._verdicts, *self._editing, self.form):
            show(widget, is_shown != (widget in self._verdicts))

    def verdict_for(self, kind: str, shown: FieldValues) -> dict[str, Any]:
        verdict: dict[str, Any] = {"type": kind}
        if kind == "edit":
            asked_for = self._action["args"]
            args = {k: None for k in asked_for if asked_for[k] is None} | self.form.answer(shown)
            if args == asked_for:
                raise InvalidAnswer(_("Nothing was changed. Change a value, or press Cancel."))
            verdict["edited_action"] = {"name": self._action["name"], "args": args}
        return self.with_reason(verdict, shown)

    def with_reason(self, verdict: dict[str, Any], shown: FieldValues) -> dict[str, Any]:
        if not (text := shown[self.reason].strip()) and verdict["type"] == "respond":
            raise InvalidAnswer(_("Fill in: {fields}").format(fields=self.reason.label))
        kept = {key: value for key, value in verdict.items() if key != "message"}
        return kept | ({"message": text} if text else {})

    def hold(self, verdict: dict[str, Any] | None, reviewer: str) -> None:
        self.verdict, self.reviewer = verdict, reviewer
        waits = note(_("Nothing is sent until each call has a decision.")) if verdict else ""
        self._request.value = self.summary(verdict) + waits
        if verdict and verdict["type"] == "edit":  # later changes in the editor would not be sent
            self._show_editor(False)
            self._edit.focus()

    def is_about(self, call: dict[str, Any]) -> bool:
        if "tool_call_id" in self._action:
            return bool(call["id"] == self._action["tool_call_id"])
        return (call["name"], call["args"]) == (self._action["name"], self._action["args"])

    def summary(self, verdict: dict[str, Any] | None) -> Markup:
        """The call as it was asked for, or as the verdict leaves it, and then its result."""
        verdict = verdict or {}
        action, kind = verdict.get("edited_action", self._action), verdict.get("type")
        mark = badge(_(VERDICT_LABELS[kind]), _TONES.get(kind, "quiet")) if kind else ""
        # The middleware's own description ends by repeating the name and the arguments.
        about = (self._action.get("description") or "").split("\n\nTool: ")[0]
        about = verdict.get("message") or about.removeprefix("Tool execution requires approval")
        rows = value_table(action["args"])
        if self.result and kind:
            text = str(self.result.text)
            if kind == "edit":  # the middleware starts with a notice that is meant for the model
                text = text.split("Tool response:\n", 1)[-1]
            result = html("<b>{}</b> {}", _("Result"), code(text, REVIEWED_FOLD_AT))
            rows += note(result, "bad" if self.result.status == "error" else "quiet")
        template = "<div><b>{}</b>{} {}</div>{}"
        return without_math(html(template, code(action["name"]), mark, about, rows))
