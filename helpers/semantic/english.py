"""Read an English question."""

import re
from itertools import pairwise

from helpers.language.numbers import NUMBER_WORDS
from helpers.semantic import english_words as words
from helpers.semantic.parsed_question import ParsedQuestion, plain_number

_PHRASES = [(re.compile(rf"\b(?:{old})\b"), new) for old, new in words.PHRASES]
_ANY_PHRASE = re.compile(rf"\b(?:{'|'.join(old for old, _new in words.PHRASES)})\b")
_TOKEN = re.compile(
    r"[\w.+-]+@[\w.-]*\w|-?\.?\w*\d(?:[\w.,:/-]*\w|)(?: ?!+|['\"])?|\w+(?:\.\w+)*"
    r"|!(?=\S)|(?<![A-Za-z]{2})(?:[!-]|'(?![A-Za-z]))|[^\s\"'!-]"
)
_YES_OR_NO = {*words.MOODS, *words.TIMES, "do", "does", "is", "are", "am", "has", "have"}
_NEVER_AFTER_ARTICLE = {*".,?;:", "and", "or", "is", "are", *words.ARTICLES, *words.ROLES}


def _stem(word: str, before: str) -> str:
    """Drop -s and -ing, except in "my cards" or "a booking". The ending -ed carries the tense.

    In a short word, such as "gas" or "string", those letters are not an ending.
    """
    if before in words.ARTICLES:
        return word
    if len(word) > len("gas") and not word.endswith(("ss", "us", "news")):
        word = word.removesuffix("s")
    return word.removesuffix("ing") if len(word) > len("string") else word


def _is_part_of_a_name(before: str, token: str, after: str) -> bool:
    """Whether a small word stands where grammar has no use for it: "9 am", "the A train"."""
    if token in ("a", "am") and (before[-1].isdigit() or before in words.ARTICLES):
        return True
    return token == "a" and after in _NEVER_AFTER_ARTICLE


def read_english(text: str) -> ParsedQuestion:
    """Parse a question that is in its plain spelling."""
    for pattern, replacement in _PHRASES if _ANY_PHRASE.search(text) else ():
        text = pattern.sub(replacement, text)
    text = re.sub(r"([$€£¥₩]) ?(\d(?:[\d,.]*\d)?\w*)", r"\2 \1", text)
    tokens = _TOKEN.findall(re.sub(r"(?<!\w)#(?=\w)", "", text))  # order #12 is order 12
    parsed = ParsedQuestion()
    role = owner = ""
    negate = False
    for before, typed, after in zip(
        [".", *tokens], [*tokens, "."], [*tokens[1:], ".", "."], strict=False
    ):
        token = typed.lower() if typed.isalpha() else typed
        token, stem = str(NUMBER_WORDS.get(token, token)), ""
        if role and (token in words.ROLES or token in ".,?"):  # "turn it on", "log in to"
            parsed.words[role], role = role, ""
        if token in ".,?;:" or token == "but":
            if negate:
                parsed.negated.add("")
            negate = False
        elif token in words.NEGATIONS:
            negate = True
        elif token in words.QUESTION_WORDS:
            parsed.asks.add(words.QUESTION_WORDS[token])
        elif token in words.ROLES:
            role = words.ROLES[token]
        elif token in words.MOODS:
            parsed.moods.add(words.MOODS[token])
        elif token in words.TIMES:
            parsed.times.add(words.TIMES[token])
        elif _is_part_of_a_name(before, token, after):
            parsed.facts.append(token)
        elif token in words.ACTORS:
            parsed.actors.add(token := words.ACTORS[token])
            parsed.roles[token], role = role or parsed.roles.get(token, ""), ""
        elif token in words.UNITS or not token.isalpha() or (len(token) == 1 and token != "a"):
            fact = words.UNITS.get(token) or plain_number(token)
            parsed.facts.append(before + fact if fact in "()[]{}" else fact)
            parsed.roles[fact], role = role, ""
        elif token in ("my", "your", "this", "that") or (
            token in ("a", "an") and "what" in parsed.asks
        ):
            owner = token[:1] if token[0] == "a" else token
        elif token not in words.LIGHT:
            parsed.words.setdefault(stem := _stem(token, before), token)
            parsed.roles[stem], role = role or parsed.roles.get(stem, ""), ""
            if owner:
                parsed.owners[stem], owner = owner, ""
            if negate:
                parsed.negated.add(stem)
                negate = False
        if token in _YES_OR_NO and before.lower() in (".", "?", ",", "hi", "hello", "please"):
            parsed.asks.add("whether")
        parsed.order.append(stem or token)
    significant = [w for w in parsed.order if w not in words.LIGHT and w not in words.ARTICLES]
    parsed.focus = {pair for pair in pairwise(significant) if pair[0] in words.FOCUS}
    if "want" in parsed.moods and not parsed.asks:  # "I want to cancel" asks how to
        parsed.moods.remove("want")
        parsed.asks.add("how")
    if parsed.asks & {"how", "where"} and not parsed.negated:  # "how can I" is "how do I"
        parsed.moods.discard("can")
    return parsed
