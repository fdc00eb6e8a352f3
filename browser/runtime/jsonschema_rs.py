"""The calls of jsonschema-rs that check a reviewer's answer, over jsonschema."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import jsonschema
from referencing import Registry
from referencing.jsonschema import DRAFT202012


class ValidationError(ValueError):
    def __init__(self, error: jsonschema.ValidationError) -> None:
        self.message, self.instance_path = error.message, list(error.absolute_path)
        name, value = error.validator, error.validator_value
        details = {"limit": value}
        if name == "type":
            details = {"types": [value] if isinstance(value, str) else value}
        elif name == "required":
            details = {
                "property": next(key for key in value if error.message.startswith(repr(key)))
            }
        elif name in ("anyOf", "oneOf"):
            members = [
                [e for e in error.context if e.schema_path[0] == n] for n in range(len(value))
            ]
            details = {"context": [list(map(ValidationError, errors)) for errors in members]}
        self.kind = SimpleNamespace(name=name, as_dict=lambda: details)


def validator_for(schema: Any, validate_formats: bool, retriever: Any) -> SimpleNamespace:
    kind = jsonschema.validators.validator_for(schema)
    try:
        kind.check_schema(schema, format_checker=None)
    except jsonschema.SchemaError as error:
        raise ValueError(error.message) from None
    registry = Registry(retrieve=lambda uri: DRAFT202012.create_resource(retriever(uri)))  # type: ignore[call-arg]
    formats = kind.FORMAT_CHECKER if validate_formats else None
    validator = kind(schema, registry=registry, format_checker=formats)

    def iter_errors(answer: Any) -> Iterator[ValidationError]:
        return map(ValidationError, validator.iter_errors(answer))

    return SimpleNamespace(iter_errors=iter_errors)
