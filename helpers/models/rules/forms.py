"""Filling in a schema that must be answered, as `with_structured_output` demands."""

import math
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any
from uuid import UUID

import jsonschema_rs
from langchain_core.messages import BaseMessage

from helpers.language import _
from helpers.models.errors import MALFORMED, ModelError
from helpers.models.in_process import Schema
from helpers.models.rules.answers import last_asked, passage_for, question_and_context
from helpers.models.rules.tools import Argument, alternatives, arguments_of, listed_values
from helpers.models.rules.words import Words, clean, read

# Values that say nothing, for each type and each format of a string. The first that fits is used.
_BLANKS = [0, False, "1970-01-01", "1970-01-01T00:00:00Z", "00:00:00Z"]
_BLANKS += ["unknown@example.com", "https://example.com/", str(UUID(int=0))]


def fits(value: Any, schema: Schema) -> bool:
    validator = jsonschema_rs.validator_for(
        schema, validate_formats=True, retriever=lambda _uri: {}
    )
    return not any(validator.iter_errors(value))


class Form:
    """What the last question, and the tools' results since, say about each field."""

    def __init__(self, messages: list[BaseMessage], reply: str) -> None:
        self.question, self.context = question_and_context(messages)
        self.reply, self.since = reply, messages[last_asked(messages) + 1 :]
        self.guide = "\n".join(message.text for message in messages if message.type == "system")
        results = "\n".join(m.text for m in self.since if m.type == "tool").replace('"', "")
        clauses = read(clean(f"{self.question}\n{results}")).clauses
        self.words = Words(word for c in clauses if not c.has_role("negation") for word in c)

    def filled(self, schema: Schema) -> dict[str, Any]:
        """For each field, the first value that fits it: one that was said, or else a blank."""
        values = {}
        for field in arguments_of(schema):
            blanks = self._blanks(field.schema) if field.is_required else ()
            for value in chain(self._said(field), blanks):
                if fits(value, field.schema):
                    values[field.name] = value
                    break
            if field.is_required and field.name not in values:  # such as an unmatched pattern
                raise ModelError(_(MALFORMED))
        return values

    def _said(self, field: Argument) -> list[Any]:
        answers = {str(option).lower(): option for option in field.options}
        if field.forms[0].get("type") == "boolean":
            values: list[Any] = [self._is_true(field)]
        elif answers.keys() == {"yes", "no"}:
            values = [answers["yes" if self._is_true(field) else "no"]]
        elif field.kind == "choice":
            values = self._choices(field)
        elif field.kind == "text" and field.is_required:
            is_reply = self.since or re.search("answer|reply|response|message", field.name)
            values = [self.reply if is_reply else self.question]
        else:
            values = self._values(field)
        if field.is_list:
            return [values[: field.schema.get("maxItems")]] if values else []
        return values if len(values) == 1 else []

    def _values(self, field: Argument) -> list[Any]:
        """The values of the field's kind. A number or a name needs a word of the field beside it."""
        values = []
        for place, word in enumerate(self.words):
            near = Words(w for w in self.words[max(place - 2, 0) : place + 2] if w is not word)
            is_cued = near.shared(field.named - {"identifier"})
            is_name = field.kind == "name" and word.text.istitle() and not word.is_function_word
            value = word.text if is_name and place else field.value_of(word, is_labelled=False)
            if value is not None and (is_cued or field.kind not in ("number", "name")):
                values.append(value)
        return list(dict.fromkeys(values))

    def _is_true(self, field: Argument) -> bool:
        """Whether the context answers the question, or else whether the text names the field."""
        if self.context is not None:
            passages = [*self.context, " ".join(self.context)]
            return passage_for(self.question, passages) is not None
        return bool(self.words.topics.meanings & field.named)

    def _about(self, field: Argument, option: Any) -> set[str]:
        """The option's meanings, and those that describe it, as in "billing: refunds, invoices"."""
        line = rf"(?<!\w){re.escape(str(option))}\W?(?::| -| for) ([^\n;.]*)"
        texts = re.findall(line, f"{field.description}\n{self.guide}")
        texts += [f.get("description", "") for f in field.forms if f.get("const") == option]
        named = field.options[option].meanings
        implied = {"status"} if "ship" in named else set()
        return (named | implied | read(" ".join(texts)).meanings) - {"product", "identifier"}

    def _choices(self, field: Argument) -> list[Any]:
        """The options that share most words with the text."""
        is_answered = any(message.type == "ai" and message.text for message in self.since)
        for meaning, applies in (("finish", is_answered), ("question", self.words.is_question)):
            chosen = [
                option for option, words in field.options.items() if meaning in words.meanings
            ]
            if applies and chosen:
                return chosen
        said = Words(word for word in self.words if not word.is_function_word)
        shared = {option: said.shared(self._about(field, option)) for option in field.options}
        best = [o for o in sorted(shared, key=lambda option: -shared[option]) if shared[o]]
        return best if field.is_list else [o for o in best if shared[o] == shared[best[0]]]

    def _blanks(self, schema: Schema) -> Iterator[Any]:
        """Values that say as little as the schema allows, the emptiest first."""
        yield None
        forms = alternatives(schema)
        yield from sorted(listed_values(forms), key=lambda o: "other" not in read(str(o)).meanings)
        yield from ("?" * form.get("minLength", 0) for form in forms)
        yield from _BLANKS
        for form in forms:
            items = form.get("prefixItems") or [form.get("items", {})] * form.get("minItems", 0)
            yield [next((v for v in self._blanks(i) if fits(v, i)), None) for i in items]
            yield from (*_numbers(form), self.filled(form))


def _numbers(schema: Schema) -> list[float]:
    """The numbers that are nearest to the schema's limits."""
    names = ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")
    limits, step = [schema[name] for name in names if name in schema], schema.get("multipleOf", 1)
    near = [(math.floor(limit / step) + shift) * step for limit in limits for shift in (0, 1, -1)]
    return [*near, sum(limits) / 2]
