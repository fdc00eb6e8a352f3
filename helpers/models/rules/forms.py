"""Filling in a schema that must be answered, as `with_structured_output` demands."""

import re
from typing import Any

from langchain_core.messages import BaseMessage

from helpers.models.in_process import Schema
from helpers.models.rules.arguments import NEGATION, Argument, arguments_of, fill
from helpers.models.rules.talk import question_and_context
from helpers.models.rules.words import (
    best_passage,
    ideas,
    is_question,
    last_asked,
    meanings,
    sentences,
    terms,
)

_BLANKS = {"string": "", "integer": 0, "number": 0, "array": [], "object": {}}


def _glosses(options: list[str], guide: str) -> dict[str, frozenset[str]]:
    """What the guide says of each option, as in "billing: refunds and invoices"."""
    names = "|".join(re.escape(option) for option in sorted(options, key=len, reverse=True))
    glosses: dict[str, frozenset[str]] = dict.fromkeys(options, frozenset())
    for line in re.split(r"[.;\n]", guide):
        lead, *parts = re.split(rf"(?<![A-Za-z])({names})(?![A-Za-z])", line)
        texts = parts[1::2]
        if texts and not terms(texts[-1]):  # each gloss stands before its option
            texts = [lead, *texts]
        for option, text in zip(parts[::2], texts, strict=False):
            glosses[option] |= terms(text)
    return glosses


def _choice(field: Argument, text: str, guide: str, is_answered: bool) -> Any:
    options = {str(option): option for option in field.options}
    glosses = _glosses(list(options), f"{field.description}\n{guide}")

    def fit(option: str) -> float:
        own = terms(option) | meanings(option)
        hits = sum(2 * bool(idea & own) or bool(idea & glosses[option]) for idea in ideas(text))
        asks = "question" in own | glosses[option] and is_question(text)
        is_inquiry = asks and not re.search(
            r"\b(can|could|would) (you|I get)\b|주[실시]", text, re.I
        )
        is_over = "finish" in own and is_answered
        return hits + 2.5 * is_inquiry + 99 * is_over + 0.5 * bool(own & {"other", "finish"})

    return options[max(options, key=fit)]


def _verdict(field: Argument, about: str, messages: list[BaseMessage]) -> bool:
    """Whether the context answers the question, or else whether the text mentions the field."""
    question, given, is_marked = question_and_context(messages)
    if is_marked or "relevant" in terms(f"{field.name} {about}"):
        return best_passage(question, [*given, " ".join(given)]) is not None
    cues = terms(field.name) or terms(field.description)
    if "question" in cues:
        return is_question(question)
    return any(terms(part) & cues and not NEGATION.search(part) for part in sentences(question))


def filled(schema: Schema, messages: list[BaseMessage], reply: str) -> dict[str, Any]:
    """Every required field, from the last question and the tools' results since."""
    fields = arguments_of(schema.get("parameters", schema))
    question = question_and_context(messages)[0]
    place = last_asked(messages)
    since = messages[place + 1 :]
    results = re.sub(r"""["'{}]""", "", " ".join(m.text for m in since if m.type == "tool"))
    text = f"{question}\n{results}".strip()
    guide = "\n".join(message.text for message in messages if message.type == "system")
    about = f"{schema.get('name', '')} {schema.get('description', '')}"
    known = terms(" ".join(field.name for field in fields))
    form = fill([f for f in fields if f.kind not in ("text", "boolean")], text, known)[0]
    for field in fields:
        options = {str(option).lower(): option for option in field.options}
        if field.kind == "boolean":
            form[field.name] = _verdict(field, f"{about} {field.description}", messages)
        elif options.keys() == {"yes", "no"}:
            is_yes = _verdict(field, f"{about} {field.description}", messages)
            form[field.name] = options["yes" if is_yes else "no"]
        elif options and field.required and not field.is_list and not field.is_nullable:
            form[field.name] = _choice(
                field, text, guide, any(m.type == "ai" and m.text for m in since)
            )
        elif field.kind == "text" and field.required:
            is_reply = since or re.search("answer|reply|response|message", field.name)
            words = reply if is_reply else question
            form[field.name] = [words] if field.is_list else words
        elif field.required and field.name not in form:
            blank = field.schema.get("minimum", _BLANKS.get(field.schema.get("type", "")))
            is_form = field.kind == "object" and not field.is_list
            blank = filled(field.item, messages, reply) if is_form else blank
            form[field.name] = None if field.is_nullable else blank
    return form
