"""Reading and answering the interrupts of `HumanInTheLoopMiddleware`, in both of its modes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from langgraph.types import Interrupt

Decision = dict[str, Any]
APPROVE: Decision = {"type": "approve"}
REJECT: Decision = {"type": "reject"}


def edit(name: str, /, **args: Any) -> Decision:
    return {"type": "edit", "edited_action": {"name": name, "args": args}}


@dataclass
class ApprovalRequest:
    name: str
    args: dict[str, Any]
    allowed: list[str]  # the types of decision, sorted


def approval_requests(interrupt: Interrupt) -> list[ApprovalRequest]:
    """The tool calls that the interrupt asks about. There are none if it is not the middleware's."""
    match interrupt.value:
        case {"action_requests": calls, "review_configs": configs}:
            return [
                ApprovalRequest(call["name"], call["args"], sorted(config["allowed_decisions"]))
                for call, config in zip(calls, configs, strict=True)
            ]
        case {"type": "tool_approval", "name": name, "args": args}:
            schema: Any = interrupt.response_schema
            if "discriminator" in schema:
                return [ApprovalRequest(name, args, sorted(schema["discriminator"]["mapping"]))]
            return [ApprovalRequest(name, args, [schema["properties"]["type"]["const"]])]
    return []


def resume_value(interrupt: Interrupt, decide: Callable[[ApprovalRequest], Decision]) -> Any:
    """The decisions on the interrupt's requests, in the form that its mode needs."""
    decisions = [decide(request) for request in approval_requests(interrupt)]
    return {"decisions": decisions} if "action_requests" in interrupt.value else decisions[0]
