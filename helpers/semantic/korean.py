"""Read a Korean or mixed question from its morphemes."""

import re
import threading
import unicodedata
from collections.abc import Iterator

import mecab_ko

from helpers.language.numbers import korean_number
from helpers.semantic import korean_words as words
from helpers.semantic.parsed_question import ParsedQuestion, plain_number

_TAGGER, _TAGGER_LOCK = mecab_ko.Tagger(), threading.Lock()
_PHRASES = [(re.compile(old), new) for old, new in words.PHRASES]
_AMOUNT = re.compile(r"(?:\d[\d,]*(?:\.\d+)?[십백천만억]+ ?)+(?:\d[\d,]*(?= ?원))?")
_COUNT = re.compile(rf"\b({'|'.join(words.NUMBERS)}) (?={words.COUNTERS})")
_FACT = re.compile(
    r"(?i)[a-z\d._+-]+@[a-z\d.-]*[a-z]|-?[a-z]*\d(?:[a-z\d.,:/_-]*[a-z\d])?!*"
    r"|[^\sa-z가-힣\"'?!.,~-]|(?<=\s)-"
)
# Tags of nouns, verbs, adjectives, roots, adverbs, determiners, affixes and foreign words.
_CONTENT = ("NN", "NR", "VV", "VA", "XR", "MAG", "MM", "XPN", "XSN", "SL", "UN")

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


def read_korean(text: str) -> ParsedQuestion:
    """Parse a question that is in its plain spelling."""
    text = _AMOUNT.sub(lambda match: f"{korean_number(match[0]).normalize():f}", text)
    text = _COUNT.sub(lambda match: str(words.NUMBERS[match[1]]), text)
    parsed = ParsedQuestion(korean=True, facts=[plain_number(fact) for fact in _FACT.findall(text)])
    text = _FACT.sub("0", text).lower()
    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    parsed.letters = unicodedata.normalize("NFD", text.replace(" ", ""))
    last = host = previous_tag = ""  # `host` is what a particle here would belong to
    negate = False
    for word, tag in _morphemes(text):
        if tag == "VV":  # 쓸 may be read as a form of 쓰다 or of 쓸다
            word = _OPEN_STEM.get(word, word)
        stem = words.SYNONYMS.get(word, word)
        if tag.startswith("J") and word in words.ROLES:
            parsed.roles[host] = words.ROLES[word]
        elif (word, tag) == ("만", "JX"):
            parsed.words["only"] = word
            parsed.roles["only"] = ""
            parsed.focus.add(("only", host))
        elif word in words.NEGATE_NEXT and tag == "MAG":
            negate = True
        elif word in words.NEGATE_LAST and (word != "말" or tag[0] == "V"):
            parsed.negated.add(last)
        elif word in words.QUESTION_WORDS:
            parsed.asks.add(words.QUESTION_WORDS[word])
        elif tag[0] == "E" and word.endswith(("나요", "까", "까요", "ᆫ가", "은가", "는가")):
            parsed.asks.add("whether")
        elif tag == "EP" and word in ("았", "었", "였"):
            parsed.times.add("past")
        elif word == "으면" and previous_tag == "EP":  # "했으면" is a wish or a condition
            parsed.times.clear()
        elif word in words.LIGHT and previous_tag != "SN":
            if word in ("때", "시"):  # a "not" after "비 올 때" is not about the rain
                last = ""
            if negate and tag[0] in "VX":
                parsed.negated.add(last)
                negate = False
        elif tag.startswith(_CONTENT):
            parsed.words.setdefault(stem, word + "다" * (tag[0] == "V"))
            parsed.roles.setdefault(stem, "")
            parsed.order.append(stem)
            if negate:
                parsed.negated.add(stem)
            last, negate = stem, False
        if tag[0] not in "JX" and word not in ("씨", "쪽"):
            host = stem if stem == last else ""
        previous_tag = tag
    if negate:
        parsed.negated.add(last)
    parsed.roles.pop("", None)
    _read_sentence_type(parsed, text)
    return parsed


def _read_sentence_type(parsed: ParsedQuestion, text: str) -> None:
    """Korean says with endings much of what English says with small words."""
    parsed.actors = {actor for actor, form in words.ACTORS.items() if re.search(form, text)}
    if parsed.asks <= {"whether"} and not re.search(words.OPEN, text):
        parsed.moods = {mood for mood, form in words.MOODS.items() if re.search(form, text)}
    if parsed.asks <= {"whether", "what"} and re.search(words.OPEN, text):
        parsed.asks = {"open"}
    elif not parsed.asks and "싶" in text:  # "취소하고 싶어요" asks how to
        parsed.asks = {"how"}
    elif not parsed.asks and re.search(words.COMMAND, text):
        parsed.asks = {"command"}
    for stem in parsed.words.keys() & words.IMPLIED.keys():
        if parsed.asks and parsed.asks <= {"open", "whether", "what", words.IMPLIED[stem]}:
            parsed.asks = {words.IMPLIED[stem]}
            del parsed.words[stem]
    parsed.is_naming = bool(
        re.search("(?:언제|어디|누구)(?:[인입야예였지죠니냐]|이[야에십])", text)
    )
    parsed.is_choice = bool(re.search(words.CHOICE, text)) and not parsed.asks & {"why", "how"}
    if parsed.is_choice:
        parsed.words.pop("더", None)
