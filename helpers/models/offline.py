"""A stand-in chat model that follows rules: the same conversation always gets the same reply."""

import time

from langchain_core.messages import AIMessage, BaseMessage

from helpers.language import _
from helpers.models.errors import MALFORMED, ModelError
from helpers.models.in_process import InProcessModel, Schema, tool_call
from helpers.models.rules import talk
from helpers.models.rules.calls import HANDOFF, Intent, Tool, intents
from helpers.models.rules.forms import filled
from helpers.models.rules.words import LABEL, last_asked, say


class _Turn:
    """The user's last message, and what has been done about it."""

    def __init__(self, messages: list[BaseMessage]) -> None:
        place = last_asked(messages)
        self.asked, since = messages[: place + 1], messages[place + 1 :]
        self.question = messages[place].text
        names = {c["id"]: c["name"] for m in since for c in getattr(m, "tool_calls", [])}
        self.called = set(names.values())
        results = (
            (names.get(getattr(m, "tool_call_id", ""), ""), m) for m in since if m.type == "tool"
        )
        self.results = [result for name, result in results if not HANDOFF.match(name)]

    def words(self, unfinished: list[Intent]) -> str:
        parts = [talk.report(result, self.question) for result in self.results]
        if unfinished:
            names = ", ".join(argument.words for argument in unfinished[0].lacks)
            parts.append(say("missing", self.question, names))
        return " ".join(parts) or talk.answer(self.asked)


class OfflineModel(InProcessModel):
    """Calls the tools that a request names, and quotes results, context or the shop's FAQ."""

    model_name: str = "offline stand-in"
    delay: float = 0.05

    @property
    def _llm_type(self) -> str:
        return "offline-stand-in"

    def _reply(self, messages: list[BaseMessage], tools: list[Schema], forced: bool) -> AIMessage:
        time.sleep(self.delay)
        messages = messages or [AIMessage("")]
        turn = _Turn(messages)
        # A schema is named like a class. create_agent lists its response_format after the tools.
        form = tools[-1] if forced and tools[-1]["name"][0].isupper() else None
        usable = [Tool(tool) for tool in tools if tool is not form]
        asked_for = intents(messages, usable)
        is_looked_up = any(
            talk.is_all_about(turn.question, i.tool.name) for i in asked_for if not i.lacks
        )
        known = None if turn.results or is_looked_up else talk.recalled(turn.asked)
        if not tools:
            known = talk.chore(messages) or known
        # One call of a tool in a turn: a failure or a rejection is reported, never tried again.
        wanted = [i for i in asked_for if i.tool.name not in turn.called and not known]
        if ready := [tool_call(i.tool.name, i.args) for i in wanted if not i.lacks]:
            return AIMessage("", tool_calls=ready)
        reply = f"{LABEL} {known or turn.words(wanted)}"
        if not forced:
            return AIMessage(reply)
        form = form or next(
            (t for t in tools if wanted and t["name"] == wanted[0].tool.name), tools[-1]
        )
        if form["name"] in turn.called and messages[-1].text.startswith("Error"):
            raise ModelError(_(MALFORMED))  # it would fill the form in the same way for ever
        return AIMessage("", tool_calls=[tool_call(form["name"], filled(form, messages, reply))])
