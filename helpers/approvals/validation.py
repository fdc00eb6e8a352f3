"""Why an answer does not fit its interrupt, in the learner's language."""

import json
from typing import Any

import jsonschema_rs  # unlike Python's re, it reads patterns as Pydantic does
from langgraph.types import Interrupt
from pydantic_core import to_jsonable_python

from helpers.approvals.answers import Schema, properties, schema_of
from helpers.approvals.errors import InvalidAnswer
from helpers.language import N_, _

_MOST_COMPLAINTS = 5  # more would not be read
_COMPLAINTS = {
    "required": N_("{field} is missing"),
    "minimum": N_("{field} must be at least {limit}"),
    "maximum": N_("{field} must be at most {limit}"),
    "exclusiveMinimum": N_("{field} must be bigger than {limit}"),
    "exclusiveMaximum": N_("{field} must be smaller than {limit}"),
    "minLength": N_("{field} needs at least {limit} characters"),
    "maxLength": N_("{field} takes at most {limit} characters"),
    "minItems": N_("{field} needs at least {limit} items"),
    "maxItems": N_("{field} takes at most {limit} items"),
    "enum": N_("{field} must be one of {limit}"),
    "pattern": N_("{field} must match the pattern {limit}"),
    "integer": N_("{field} must be a whole number"),
    "number": N_("{field} must be a number, such as 1200.5"),
    "string": N_("{field} must be text"),
    "boolean": N_("{field} must be a boolean: True or False"),
    "array": N_("{field} must be a JSON list"),
    "object": N_("{field} must be a JSON object"),
}


def checked(answer: Any, asked: Interrupt, reviewer: str) -> Any:
    """The answer as plain data, signed if its form has a place for that."""
    schema = schema_of(asked)
    try:
        answer = to_jsonable_python(answer)
        json.dumps(answer, allow_nan=False, ensure_ascii=False).encode()
    except ValueError as error:
        raise invalid_answer(str(error)) from None
    if answer is None:
        raise invalid_answer(_("it is empty"))
    if isinstance(answer, dict) and is_signed(schema):
        answer = {"reviewer": reviewer} | answer
    try:  # a reference to another document is never fetched
        validator = jsonschema_rs.validator_for(
            schema, validate_formats=False, retriever=lambda _uri: {}
        )
    except ValueError:  # not a schema that can judge anything, so the node must
        return answer
    if errors := list(validator.iter_errors(answer)):
        raise invalid_answer(
            "; ".join(_complaint(error, schema) for error in errors[:_MOST_COMPLAINTS])
        )
    return answer


def is_signed(schema: Schema) -> bool:
    """Whether the answer has a text field `reviewer`."""
    return properties(schema).get("reviewer", {}).get("type") == "string"


def invalid_answer(why: str) -> InvalidAnswer:
    """The error for an answer that does not fit, for this reason."""
    return InvalidAnswer(_("The answer is not valid: {why}").format(why=why))


def _complaint(error: jsonschema_rs.ValidationError, schema: Schema) -> str:
    keyword, details = error.kind.name, error.kind.as_dict()
    # Of a union's members, the one that was meant is not `null`, and has the answer's tag.
    for errors in details.get("context", ()):
        if errors and not any(
            e.kind.name == "const" or e.kind.as_dict() == {"types": ["null"]} for e in errors
        ):
            return _complaint(errors[0], schema)
    limit: Any = next(iter(details.values()), "")
    path = [*error.instance_path, *([limit] if keyword == "required" else [])]
    name = next((part for part in reversed(path) if isinstance(part, str)), "")
    field = properties(schema).get(name, {}).get("title") or name or _("Answer")
    if keyword == "type":
        keyword = next((kind for kind in limit if kind != "null"), "")
    if keyword not in _COMPLAINTS:
        return f"{field}: {error.message}"
    return _(_COMPLAINTS[keyword]).format(field=field, limit=limit)
