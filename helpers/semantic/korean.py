"""Read a Korean or mixed question from its morphemes."""

import re
import threading
import unicodedata
from collections.abc import Iterator

import mecab_ko

from helpers.language.numbers import korean_number
from helpers.semantic import korean_words as words
from helpers.semantic.gist import Gist, plain_number

_TAGGER, _TAGGER_LOCK = mecab_ko.Tagger(), threading.Lock()
_PHRASES = [(re.compile(old), new) for old, new in words.PHRASES]
_AMOUNT = re.compile(r"(?:\d[\d,]*(?:\.\d+)?[십백천만억]+ ?)+(?:\d[\d,]*(?= ?원))?")
_COUNT = re.compile(rf"\b({'|'.join(words.NUMBERS)}) (?={words.COUNTERS})")
_FACT = re.compile(
    r"[a-z\d._+-]+@[a-z\d.-]*[a-z]|-?[a-z]*\d(?:[a-z\d.,:/_-]*[a-z\d])?|[^\w\s\"'()?!.,~-]"
)
# Tags of nouns, verbs, adjectives, roots, adverbs, determiners, affixes and foreign words.
_CONTENT = ("NN", "NR", "VV", "VA", "XR", "MAG", "MM", "XPN", "XSN", "SL", "UN", "IC")

_OPEN_STEM = {"쓸": "쓰", "갈": "가", "끌": "끄", "지울": "지우", "비울": "비우"}


def _morphemes(text: str) -> Iterator[tuple[str, str]]:
    """Each morpheme and its part-of-speech tag. 왔어요 gives 오/VV, 았/EP and 어요/EF."""
    with _TAGGER_LOCK:
        lines = _TAGGER.parse(text).splitlines()[:-1]
    for line in lines:
        surface, features = line.split("\t")
        tag, *_, kind, _first, _last, parts = features.split(",")
        if kind == "Inflect":
            yield from ((part.split("/")[0], part.split("/")[1]) for part in parts.split("+"))
        else:
            yield surface, tag


def read_korean(text: str) -> Gist:
    text = _AMOUNT.sub(lambda match: f"{korean_number(match[0]).normalize():f}", text)
    text = _COUNT.sub(lambda match: str(words.NUMBERS[match[1]]), text)
    reading = Gist(korean=True, facts=[plain_number(fact) for fact in _FACT.findall(text)])
    text = _FACT.sub("0", text)
    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    reading.letters = unicodedata.normalize("NFD", text.replace(" ", ""))
    last = previous = previous_tag = ""
    negate = False
    for word, tag in _morphemes(text):
        if tag == "VV":  # 쓸 may be read as a form of 쓰다 or of 쓸다
            word = _OPEN_STEM.get(word, word)
        stem = words.SYNONYMS.get(word, word)
        if tag.startswith("J") and word in words.ROLES:
            reading.roles[last] = words.ROLES[word]
            if words.ROLES[word] in ("from", "to", "than"):
                reading.narrowing.add(last)
        elif (word, tag) == ("만", "JX"):
            reading.words["only"] = word
            reading.roles["only"] = ""
            reading.narrowing.add("only")
        elif word in words.NEGATE_NEXT and tag == "MAG":
            negate = True
        elif word in words.NEGATE_LAST and (word != "말" or tag[0] == "V"):
            reading.negated.add(last)
        elif word in words.QUESTION_WORDS:
            reading.asks.add(words.QUESTION_WORDS[word])
        elif tag[0] == "E" and word.endswith(("나요", "까", "까요", "ᆫ가", "은가", "는가")):
            reading.asks.add("whether")
        elif tag == "EP" and word in ("았", "었", "였"):
            reading.times.add("past")
        elif word in words.LIGHT and previous_tag != "SN":
            if word in ("수", "싶", "가능"):
                reading.times.add("future")
            if negate and tag[0] in "VX":
                reading.negated.add(last)
                negate = False
        elif tag.startswith(_CONTENT):
            reading.words.setdefault(stem, word + "다" * (tag[0] == "V"))
            reading.roles.setdefault(stem, "")
            reading.order.append(stem)
            if negate:
                reading.negated.add(stem)
            if tag[0] in "NSX" and previous_tag[:1] in "NSXM" and previous in reading.words:
                reading.narrowing.add(previous)
            if (
                tag[0] in "SX"
                or tag in ("NNP", "NR")
                or previous_tag == "SN"
                or stem in words.NARROWING
            ):
                reading.narrowing.add(stem)
            last, negate = stem, False
        previous, previous_tag = stem, tag
    if negate:
        reading.negated.add(last)
    if reading.asks == {"whether"} and re.search(
        "야 ?[하되돼합됩]", text
    ):  # 해야 하나요, 해도 되나요
        reading.asks.add("must")
    if "whether" in reading.asks and not reading.times:  # 되나요 against 됐나요
        reading.times.add("future")
    return reading
