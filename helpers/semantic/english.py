"""Read an English question."""

import re

from helpers.language.numbers import NUMBER_WORDS
from helpers.semantic import english_words as words
from helpers.semantic.gist import Gist, plain_number

_PHRASES = [(re.compile(rf"\b(?:{old})\b"), new) for old, new in words.PHRASES]
_ANY_PHRASE = re.compile(rf"\b(?:{'|'.join(old for old, _new in words.PHRASES)})\b")
_TOKEN = re.compile(
    r"[\w.+-]+@[\w.-]*\w|-?\.?\w*\d(?:[\w.,:/-]*\w|)(?: ?!+|['\"])?|\w+(?:\.\w+)*"
    r"|!(?=\S)|(?<![A-Za-z]{2})(?:[!-]|'(?![A-Za-z]))|[^\s\"'!-]"
)
_YES_OR_NO = {*words.MOODS, *words.TIMES, "do", "does", "is", "are", "am", "has", "have"}


def _stem(word: str, before: str) -> str:
    """Drop -s and -ing, except in "my cards" or "a booking". The ending -ed carries the tense."""
    if before in words.ARTICLES:
        return word
    if len(word) > 3 and not word.endswith(("ss", "us", "news")):
        word = word.removesuffix("s")
    return word.removesuffix("ing") if len(word) > 6 else word


def read_english(text: str) -> Gist:
    """The gist of a question in its plain spelling."""
    for pattern, replacement in _PHRASES if _ANY_PHRASE.search(text) else ():
        text = pattern.sub(replacement, text)
    text = re.sub(r"([$€£¥₩]) ?(\d(?:[\d,.]*\d)?\w*)", r"\2 \1", text)
    tokens = _TOKEN.findall(re.sub(r"(?<!\w)#(?=\w)", "", text))  # order #12 is order 12
    gist = Gist()
    role = owner = ""
    negate = False
    for before, typed in zip([".", *tokens], [*tokens, "."], strict=True):
        token = typed.lower() if typed.isalpha() else typed
        token, stem = str(NUMBER_WORDS.get(token, token)), ""
        if role and (token in words.ROLES or token in ".,?"):  # "turn it on", "log in to"
            gist.words[role], role = role, ""
        if token in ".,?;:" or token == "but":
            if negate:
                gist.negated.add("")
            negate = False
        elif token in words.NEGATIONS:
            negate = True
        elif token in words.QUESTION_WORDS:
            gist.asks.add(words.QUESTION_WORDS[token])
        elif token in words.ROLES:
            role = words.ROLES[token]
        elif token in words.MOODS:
            gist.moods.add(words.MOODS[token])
        elif token in words.TIMES:
            gist.times.add(words.TIMES[token])
        elif token in words.ACTORS:
            gist.actors.add(token := words.ACTORS[token])
            gist.roles[token], role = role or gist.roles.get(token, ""), ""
        elif token in words.UNITS or not token.isalpha() or (len(token) == 1 and token != "a"):
            fact = words.UNITS.get(token) or plain_number(token)
            gist.facts.append(before + fact if fact in "()[]{}" else fact)
            gist.roles[fact], role = role, ""
        elif token in ("my", "your", "this", "that") or (
            token in ("a", "an") and "what" in gist.asks
        ):
            owner = token[:1] if token[0] == "a" else token
        elif token not in words.LIGHT:
            gist.words.setdefault(stem := _stem(token, before), token)
            gist.roles[stem], role = role or gist.roles.get(stem, ""), ""
            if owner:
                gist.owners[stem], owner = owner, ""
            if negate:
                gist.negated.add(stem)
                negate = False
        if token in _YES_OR_NO and before.lower() in (".", "?", ",", "hi", "hello", "please"):
            gist.asks.add("whether")
        gist.order.append(stem or token)
    if "want" in gist.moods and not gist.asks:  # "I want to cancel" asks how to
        gist.moods.remove("want")
        gist.asks.add("how")
    if gist.asks & {"how", "where"} and not gist.negated:  # "how can I" is "how do I"
        gist.moods.discard("can")
    return gist
