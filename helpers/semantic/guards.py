"""Reasons why two similar questions still need different answers. One function a kind."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations, pairwise

from helpers.language import _
from helpers.semantic.gist import Gist

# Characters. Shorter than an embedder's window, so that no difference falls outside it.
LONGEST_JUDGED = 250
_ENGLISH = re.compile(
    r"\b(the|i|my|you|your|is|are|it|to|of|for|can|do|does|will|how|whats?|why|when|wheres?|which|not|please)\b"
)
_JOINS = {",", ".", "and", "but", "or", "if", "because"}
_CURRENCIES = {"dollars", "euros", "pounds", "yen", "won", "원", "달러"}
_OPPOSITE_ROLES = (
    {"from", "to"},
    {"for", "with"},
    {"and", "or"},
    {"subject", "to"},
    {"object", "to"},
)


@lru_cache(maxsize=10_000)
def read(text: str) -> Gist | None:
    """Read a normalised question, or return None if the guards cannot judge it."""
    if len(text) > LONGEST_JUDGED or not text.isprintable() or re.search(r"[^\W\d_a-z가-힣]", text):
        return None
    if re.search("[가-힣]", text):
        from helpers.semantic.korean import read_korean

        return read_korean(text)
    from helpers.semantic.english import read_english

    return read_english(text) if _ENGLISH.search(text) else None


def difference(a: Gist, b: Gist, *, extra_words: int) -> str | None:
    """The first difference that matters. One question may have `extra_words` the other lacks."""
    return (
        _facts(a, b)
        or _negation(a, b)
        or _question_word(a, b)
        or _words(a, b, extra_words)
        or _direction(a, b)
        or _owner(a, b)
        or _time(a, b)
    )


def _listed(items: Iterable[str]) -> str:
    return " ".join(items) or _("none")


def _facts(a: Gist, b: Gist) -> str | None:
    if a.facts == b.facts:
        return None
    only_a, only_b = ([f for f in x.facts if f not in y.facts] for x, y in ((a, b), (b, a)))
    if not only_a and not only_b:
        only_a, only_b = a.facts, b.facts
    message = (
        _("the amounts differ: {a} and {b}")
        if _CURRENCIES.intersection([*a.facts, *a.words])
        else _("the numbers or identifiers differ: {a} and {b}")
    )
    return message.format(a=_listed(only_a), b=_listed(only_b))


def _negation(a: Gist, b: Gist) -> str | None:
    # Where there are several clauses, it matters which one is negated.
    has_clauses = a.korean or (_JOINS.intersection(a.order) and _JOINS.intersection(b.order))
    moved = has_clauses and a.negated != b.negated
    if len(a.negated) != len(b.negated) or moved:
        return _("one says 'not' where the other does not")
    return None


def _question_word(a: Gist, b: Gist) -> str | None:
    # "What is the reason" asks why, and "can you tell me when" asks when.
    asks_a, asks_b = (
        x.asks - {"whether", "what"} or x.asks - {"whether"} or x.asks for x in (a, b)
    )
    # A plain request ("I want to cancel") may stand for any of these questions.
    is_request = not (asks_a and asks_b) and asks_a | asks_b <= {"what", "how", "whether"}
    if asks_a == asks_b or is_request:
        return None
    message = _("they ask different things: '{a}' and '{b}'")
    return message.format(a=_listed(sorted(asks_a)), b=_listed(sorted(asks_b))).replace("_", " ")


def _unshared(a: Gist, b: Gist) -> list[str]:
    """The stems of `a` that `b` lacks, however a Korean `b` was spaced and cut into morphemes."""
    found = set(b.words)
    for parts in (*zip(a.words), *pairwise(a.order)) if a.korean else ():
        joined = "".join(parts)
        if len(joined) > 1 and unicodedata.normalize("NFD", joined) in b.letters:
            found.update(parts)
    return [stem for stem in a.words if stem not in found]


def _words(a: Gist, b: Gist, extra_words: int) -> str | None:
    only_a, only_b = _unshared(a, b), _unshared(b, a)
    shown_a, shown_b = _listed(a.words[s] for s in only_a), _listed(b.words[s] for s in only_b)
    if only_a and only_b:
        return _("the words differ: '{a}' and '{b}'").format(a=shown_a, b=shown_b)
    longer, added = (a, set(only_a)) if only_a else (b, set(only_b))
    added -= longer.weak
    shorter = b if only_a else a
    has_affix = a.korean and any(len(s) > 1 and s in new for new in added for s in shorter.words)
    if len(added) > extra_words or added & longer.narrowing or has_affix:  # 회원, 비회원
        return _("only one of them says '{words}'").format(words=shown_a if only_a else shown_b)
    return None


def _swapped(a: Gist, b: Gist, x: str, y: str) -> bool:
    """Whether `x` and `y`, in that order in `a`, have changed places in `b`."""
    roles = (a.roles.get(x), a.roles.get(y))
    if a.korean and roles[0] != roles[1]:  # particles, not order, say who does what
        return roles == (b.roles[y], b.roles[x]) and "and" not in roles
    (ax, ay), (bx, by) = ((r.order.index(x), r.order.index(y)) for r in (a, b))
    if bx < by:
        return False
    between_a, between_b = set(a.order[ax + 1 : ay]), set(b.order[by + 1 : bx])
    if a.korean or not (between_a or "i" in (x, y)):
        return (ax, ay) == (by, bx) and (not a.korean or sorted(a.letters) == sorted(b.letters))
    if "i" in (x, y):  # "I" is in most clauses, so only a verb between the two counts
        return (
            bool(between_a & between_b & a.words.keys())
            and a.order.count("i") == b.order.count("i") == 1
        )
    # Moving a clause never reverses three words; "A pays B" against "B pays A" does.
    return bool((between_a & between_b) - {"and", "or", "the", "a", "my", ",", ".", "i"})


def _direction(a: Gist, b: Gist) -> str | None:
    for stem in a.roles:
        if {a.roles[stem], b.roles.get(stem)} in _OPPOSITE_ROLES:
            return _("the direction or role of '{word}' differs").format(
                word=a.words.get(stem, stem)
            )
    for role in ("to", "than") if a.korean else ():
        x, y = ([s for s in r.words if r.roles[s] == role] for r in (a, b))
        if len(x) == len(y) == 1 and x != y and x[0] in b.words and y[0] in a.words:
            return _("the direction or role of '{word}' differs").format(word=a.words[x[0]])
    shared = [
        s for s in dict.fromkeys(a.order) if s in b.order and (s in a.words or s in ("i", "you"))
    ]
    for first, second in combinations(shared, 2):
        if _swapped(a, b, first, second):
            message = _("the direction is swapped: '{a}' and '{b}' change places")
            return message.format(a=a.words.get(first, first), b=a.words.get(second, second))
    return None


def _owner(a: Gist, b: Gist) -> str | None:
    if any(b.owners.get(stem, owner) != owner for stem, owner in a.owners.items()):
        return _("one says 'my' where the other says 'your'")
    return None


def _time(a: Gist, b: Gist) -> str | None:
    if a.times and b.times and not a.times & b.times:
        return _("one is about the past and the other is not")
    return None
