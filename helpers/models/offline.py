"""A stand-in chat model that follows rules: the same conversation always gets the same reply."""

import time

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from helpers.language import _
from helpers.models.errors import MALFORMED, ModelError
from helpers.models.in_process import InProcessModel, Schema, tool_call
from helpers.models.rules import answers
from helpers.models.rules.forms import Form, fits
from helpers.models.rules.requests import Request, requests
from helpers.models.rules.tools import HANDOFF, Tool
from helpers.models.rules.words import CHANGING


class _Turn:
    """The user's last message, and what has been done about it."""

    def __init__(self, messages: list[BaseMessage], tools: list[Tool]) -> None:
        place = answers.last_asked(messages)
        self.asked, since = messages[: place + 1], messages[place + 1 :]
        self.question, self.tools = messages[place].text, tools
        self.say = answers.Phrases(messages)
        names = {c["id"]: c["name"] for m in since for c in getattr(m, "tool_calls", [])}
        self.called = set(names.values())
        self.results = [
            message
            for message in since
            if message.type == "tool"
            and not HANDOFF.match(names.get(getattr(message, "tool_call_id", ""), ""))
        ]

    def pending(self) -> list[Request]:
        """A tool is called once in a turn, so a failure or a rejection is never tried again."""
        found = [r for r in requests(self.asked, self.tools) if r.tool.name not in self.called]
        page = answers.page_for(self.question)
        if page and any(m.type == "system" and page[1] in m.text for m in self.asked):
            found = [request for request in found if not request.tool.is_handoff]
        # A value that the schema refuses was not understood. A missing one is asked for.
        calls = ((call, r.tool.parameters | {"required": []}) for r in found for call in r.calls)
        return found if all(fits(call, schema) for call, schema in calls) else []

    def text(self, unfinished: list[Request]) -> str:
        say = self.say
        if self.results:
            return " ".join(answers.report(result, self.question, say) for result in self.results)
        if fact := answers.recalled(self.asked):
            return say("recalled", fact)
        if unfinished:
            names = (argument.name.replace("_", " ") for argument in unfinished[0].missing)
            return say("missing", f" {say('and')} ".join(names))
        abilities = [tool.description or tool.name for tool in self.tools]
        task = None if self.tools else answers.text_task(self.asked, say)
        return task or answers.answer(self.asked, abilities, say)


class OfflineModel(InProcessModel):
    """Calls the tools that a plain request names, and quotes results, context or help pages."""

    model_name: str = "offline stand-in"
    delay: float = 0.05

    @property
    def _llm_type(self) -> str:
        return "offline-stand-in"

    def _reply(self, messages: list[BaseMessage], tools: list[Schema], forced: bool) -> AIMessage:
        time.sleep(self.delay)
        messages = messages or [HumanMessage("")]
        # A schema is named like a class. create_agent lists its response_format after the tools.
        bound = [Tool(tool) for tool in tools]
        form = bound.pop() if forced and bound[-1].name[0].isupper() else None
        turn = _Turn(messages, bound)
        pending = turn.pending()
        ready = [request for request in pending if not request.missing]
        if ready:
            calls = [tool_call(r.tool.name, args) for r in ready for args in r.calls]
            return AIMessage("", tool_calls=calls)
        reply = f"{turn.say('label')} {turn.text(pending)}"
        if not forced:
            return AIMessage(reply)
        if form is None:  # tool_choice demands a call, but made-up arguments must change nothing
            form = pending[0].tool if pending else bound[-1]
            if form.verbs & CHANGING:
                raise ModelError(reply)
        if form.name in turn.called and messages[-1].text.startswith("Error"):
            raise ModelError(_(MALFORMED))  # it would fill the form in the same way for ever
        values = Form(messages, reply).filled(form.parameters)
        return AIMessage("", tool_calls=[tool_call(form.name, values)])
