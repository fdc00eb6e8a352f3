"""What an interrupt asks for, and what an answer to it means."""

import re
from typing import Any, NamedTuple

from langgraph.types import Interrupt

Schema = dict[str, Any]
YES = re.compile(
    r"(y|yes|yep|yeah|ok(ay)?|sure|true|(approve|accept|confirm|agree)(e?d)?|네|예|응|(승인|좋아)\w*)\b",
    re.I,
)
NO = re.compile(r"(no|n|nope|not|false|reject(ed)?|deny|denied|아니\w*|거절\w*|안 ?돼\w*)\b", re.I)
_INBOX = {  # each verdict's flag in an Agent Inbox request, and its type in the response
    "approve": ("allow_accept", "accept"),
    "edit": ("allow_edit", "edit"),
    "reject": ("allow_ignore", "ignore"),
    "respond": ("allow_respond", "response"),
}


def resolved(spec: Any, root: Schema) -> Schema:
    """Look through `$ref` and `Optional[...]`. The field's own title wins over its type's."""
    if not isinstance(spec, dict):  # `true` is a schema too
        return {}
    options = [option for option in spec.get("anyOf", ()) if option != {"type": "null"}]
    if len(options) == 1:
        spec = resolved(options[0], root) | spec
    definitions = root.get("$defs") or root.get("definitions", {})
    return dict(definitions.get(spec.get("$ref", "").split("/")[-1], {}) | spec)


def properties(schema: Schema) -> dict[str, Schema]:
    """The fields of an object's schema."""
    fields = resolved(schema, schema).get("properties", {})
    return {name: resolved(spec, schema) for name, spec in fields.items()}


class ToolRequest(NamedTuple):
    """A tool call that waits for a verdict."""

    action: dict[str, Any]  # name, args and perhaps description
    allowed: list[str]  # of approve, edit, reject and respond
    args_schema: Schema


def tool_calls_in(asked: Interrupt) -> list[ToolRequest]:
    """The calls in a request of HumanInTheLoopMiddleware, in either mode, or of Agent Inbox."""
    schema = asked.response_schema
    match asked.value:
        case {"action_requests": calls, "review_configs": reviews}:
            pairs = zip(calls, reviews, strict=True)
            return [
                ToolRequest(c, r["allowed_decisions"], r.get("args_schema", {})) for c, r in pairs
            ]
        case {"type": "tool_approval"} if isinstance(schema, dict):
            members = [resolved(member, schema) for member in schema.get("oneOf", [schema])]
            allowed = [member["properties"]["type"]["const"] for member in members]
            definitions = schema.get("$defs", {})
            edited = definitions.get("EditedAction", {}).get("properties", {}).get("args")
            args = {k: v for k, v in resolved(edited, schema).items() if k != "$ref"}
            return [ToolRequest(asked.value, allowed, {"$defs": definitions} | args)]
    return [
        ToolRequest(
            {"name": call["action"], "args": call["args"], "description": about.get("description")},
            [kind for kind, (flag, _type) in _INBOX.items() if about["config"].get(flag)],
            {},
        )
        for about in _inbox_requests(asked)
        for call in [about["action_request"]]
    ]


def _inbox_requests(asked: Interrupt) -> list[Any]:
    def is_request(item: Any) -> bool:
        match item:
            case {"action_request": {"action": _name, "args": {}}, "config": {}}:
                return True
        return False

    items = asked.value if isinstance(asked.value, list) else [asked.value]
    return items if all(map(is_request, items)) else []


def answer_from(verdicts: list[dict[str, Any]], asked: Interrupt) -> Any:
    """The resume value for one verdict on each call, in the form that the request expects."""
    if not _inbox_requests(asked):
        return {"decisions": verdicts} if "action_requests" in asked.value else verdicts[0]
    responses = []
    for verdict, call in zip(verdicts, tool_calls_in(asked), strict=True):
        action = verdict.get("edited_action", call.action)
        to_run = {"action": action["name"], "args": action["args"]}
        args = to_run if verdict["type"] in ("approve", "edit") else verdict.get("message")
        reason = {"message": verdict["message"]} if "message" in verdict else {}
        responses.append({"type": _INBOX[verdict["type"]][1], "args": args} | reason)
    return responses


def verdicts_in(answer: Any) -> list[dict[str, Any]]:
    """The reverse of `answer_from`. Any other answer gives none."""
    match answer:
        case {"decisions": [*verdicts]} | [*verdicts]:
            return [verdict for each in verdicts for verdict in verdicts_in(each)]
        case {"type": "edit", "args": {"action": name, "args": args}}:
            return [{"type": "edit", "edited_action": {"name": name, "args": args}}]
        case {"type": "accept"}:
            return [{"type": "approve"}]
        case {"type": "ignore" | "response" as kind}:
            kind = "reject" if kind == "ignore" else "respond"
            return [{"type": kind, "message": answer.get("args")}]
        case {"type": "approve" | "edit" | "reject" | "respond"}:
            return [answer]
    return []


def verdict_of(answer: Any) -> bool | None:
    """True for a plain approval, False for a plain rejection, and None for any other answer."""
    kinds = {verdict["type"] for verdict in verdicts_in(answer)}
    if kinds in ({"approve"}, {"reject"}):
        return kinds == {"approve"}
    verdict = answer.get("approved") if isinstance(answer, dict) else answer
    return verdict if isinstance(verdict, bool) else None


def may_approve(answer: Any) -> bool:
    """Whether code may act on this answer. Only a rejection, or text that is no yes, is safe."""
    if isinstance(answer, str):
        return bool(YES.match(answer.strip()))
    return verdict_of(answer) is not False


def schema_of(asked: Interrupt) -> Schema:
    """The answer's JSON Schema. A list of tool calls declares none, but fails on a wrong answer."""
    if isinstance(asked.response_schema, dict):
        return asked.response_schema
    text, args, is_inbox = {"type": "string"}, {"type": "object"}, bool(_inbox_requests(asked))
    needs = {
        "edit": {"args": _object(action=text, args=args)}
        if is_inbox
        else {"edited_action": _object(name=text, args=args)},
        "respond": {"args" if is_inbox else "message": text},
    }

    def verdict(kind: str) -> Schema:
        return _object(type={"const": _INBOX[kind][1] if is_inbox else kind}, **needs.get(kind, {}))

    each = [{"anyOf": [*map(verdict, call.allowed)]} for call in tool_calls_in(asked)]
    listed = {"type": "array", "prefixItems": each, "minItems": len(each), "maxItems": len(each)}
    return {} if not each else listed if is_inbox else _object(decisions=listed)


def _object(**fields: Any) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields)}
