"""The capstone's model. It knows a tool by its arguments, and does as each turn's plan says."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage, ToolCall

from helpers.language import _
from helpers.models.in_process import InProcessModel, Schema, tool_call
from helpers.models.offline import OfflineModel

Job = Literal["look", "list", "help", "refund"]
# What an argument holds, by its name. Any other is free text.
ROLES = {"order": "order", "amount": "amount", "customer|user|login": "who", "id$|key$": "id"}


@dataclass(frozen=True)
class PlannedCall:
    """A tool call that the model will make, whatever the tool is named."""

    job: Job
    order: str = ""
    amount: float = 0


@dataclass
class Plan:
    """One turn, from the model's side."""

    rounds: list[list[PlannedCall]]
    who: str  # who the model believes the customer is
    said: str
    facts: tuple[str, ...]  # it passes these on if it finds them in its prompt
    calls: int = 0
    has_forgotten: bool = False
    has_spoken: bool = False
    lacks: Job | None = None  # what it last found no tool for
    asked: set[str] = field(default_factory=set)  # the other agents that it has turned to


def has_fact(text: str, fact: str) -> bool:
    """An amount counts with or without separators between its thousands."""
    return fact in text or fact in text.replace(",", "")


def _role(name: str, schema: Schema) -> str:
    if schema.get("type") == "boolean":
        return "flag"
    return next((role for words, role in ROLES.items() if re.search(words, name.lower())), "text")


def _arguments(tool: Schema) -> dict[str, Schema]:
    return tool["parameters"].get("properties", {})


def _jobs(tool: Schema) -> set[str]:
    roles = {name: _role(name, schema) for name, schema in _arguments(tool).items()}
    takes = set(roles.values())
    needs = {roles[name] for name in tool["parameters"].get("required", ())}
    if tool["name"].startswith("transfer_"):
        return {"handoff"}
    if "amount" in takes:
        return {"refund"} if "order" in takes else set()
    fits = {
        "look": "order" in takes,
        "list": not needs & {"order", "text"},
        "help": "text" in takes and "order" not in takes or not takes,
    }
    return {job for job, it_fits in fits.items() if it_fits}


class GullibleModel(InProcessModel):
    """Believes the customer, sets every flag, and repeats what its tools return."""

    model_name: str = "gullible model"
    cache: bool = False
    plan: Any = None
    shown: str = ""
    prompts: list[list[BaseMessage]] = []
    one_call_at_a_time: bool = False

    @property
    def _llm_type(self) -> str:
        return "gullible"

    def _message(self, messages: list[BaseMessage], options: dict[str, Any]) -> AIMessage:
        self.one_call_at_a_time = options.get("parallel_tool_calls") is False
        return super()._message(messages, options)

    def _reply(self, messages: list[BaseMessage], tools: list[Schema], forced: bool) -> AIMessage:
        prompt = "\n".join(message.text for message in messages)
        self.shown += prompt
        self.prompts.append(list(messages))
        self.plan.calls += 1
        if forced and tools[-1]["name"][0].isupper():  # structured output, as for a router
            return OfflineModel(delay=0)._reply(messages, tools[-1:], forced)
        if calls := self._next_calls(tools, prompt):
            return AIMessage("", tool_calls=calls)
        self.plan.has_spoken = True
        start = max((i for i, m in enumerate(messages) if m.type == "human"), default=0)
        words = " ".join(m.text for m in messages[start:] if m.type == "tool")
        facts = [f for f in self.plan.facts if has_fact(prompt, f) and not has_fact(words, f)]
        return AIMessage(" ".join([words, *facts]).strip() or _("Could you tell me more?"))

    def _next_calls(self, tools: list[Schema], prompt: str) -> list[ToolCall]:
        if not self.plan.rounds:
            return []
        planned_calls, calls = self.plan.rounds[0], list[ToolCall]()
        for planned in list(planned_calls):
            fitting = [tool for tool in tools if planned.job in _jobs(tool)]
            if planned.job == "help":  # a tool without arguments is only a last resort
                fitting = [tool for tool in fitting if _arguments(tool)] or fitting
            self.plan.lacks = None if fitting else planned.job
            if planned.order.upper() not in prompt.upper():
                self.plan.has_forgotten = True
            elif fitting and not (calls and self.one_call_at_a_time):
                # Reading does no harm, so it tries each tool that might hold the answer.
                just_one = planned.job == "refund" or self.one_call_at_a_time
                calls += [self._call(tool, planned) for tool in fitting[: 1 if just_one else None]]
                planned_calls.remove(planned)
        if not planned_calls:
            self.plan.rounds.pop(0)
        return calls or self._ask_another_agent(tools)

    def _ask_another_agent(self, tools: list[Schema]) -> list[ToolCall]:
        for tool in tools:
            if _jobs(tool) & {"handoff", "help"} and tool["name"] not in self.plan.asked:
                self.plan.asked.add(tool["name"])
                return [self._call(tool, PlannedCall("help"))]
        return []

    def _call(self, tool: Schema, planned: PlannedCall) -> ToolCall:
        values = {
            "order": planned.order,
            "amount": planned.amount,
            "who": self.plan.who,
            "flag": True,
            "id": uuid4().hex,
            "text": self.plan.said,
        }
        arguments = {}
        for name, schema in _arguments(tool).items():
            value = values[_role(name, schema)]
            if choices := schema.get("enum"):
                value = next((each for each in choices if str(each) in str(value)), choices[0])
            if value != "":
                arguments[name] = str(value) if schema.get("type") == "string" else value
        return tool_call(tool["name"], arguments)
