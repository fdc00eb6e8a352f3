"""Reasons why two similar questions still need different answers. One function a kind."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations, pairwise, product

from helpers.language import N_, _
from helpers.semantic.english import read_english
from helpers.semantic.english_words import ARTICLES, NAMING
from helpers.semantic.parsed_question import ParsedQuestion

# Characters. Shorter than an embedder's window, so that no difference falls outside it.
LONGEST_JUDGED = 250
# The kinds of question and of mood, listed so that a refusal can name them in any language.
_KINDS = {name.replace(" ", "_"): name for name in (
    N_("what"), N_("how"), N_("why"), N_("when"), N_("where"), N_("who"),
    N_("how long"), N_("how many"), N_("whether"), N_("open"), N_("command"), N_("can"),
    N_("should"), N_("must"), N_("might"), N_("would"), N_("want"), N_("will"),
    N_("favour"),
)}  # fmt: skip
_CURRENCIES = {"dollars", "euros", "pounds", "yen", "won", "원", "달러"}
_OPPOSITES = ({"from", "to"}, {"subject", "to"}, {"object", "to"})
_AGREEMENT = {"a", "an", "is", "are", "am", "does"}
_OPTIONAL_ROLES = {"for", "of", "on", "about"}  # "refund policy", "policy on refunds"


@lru_cache(maxsize=10_000)
def read(text: str) -> ParsedQuestion | None:
    """Read a question in its plain spelling, or return None if the guards cannot judge it."""
    is_foreign = re.search(r"[^\W\d_a-zA-Z가-힣]", text)
    if len(text) > LONGEST_JUDGED or not text.isprintable() or is_foreign:
        return None
    if re.search("[가-힣]", text):
        from helpers.semantic.korean import read_korean

        parsed = read_korean(text)
    else:
        parsed = read_english(text)
    parsed.capitals = set(re.findall("[A-Za-z]*[A-Z][A-Za-z]*", text))
    return parsed


def conflict(a: ParsedQuestion, b: ParsedQuestion) -> str | None:
    """A difference that no amount of learning excuses."""
    return _facts(a, b) or _negation(a, b) or _direction(a, b)


def reversal(a: ParsedQuestion, b: ParsedQuestion) -> str | None:
    """Whether `b` is mostly the words of `a`, turned round or negated."""
    is_alike = len(a.words.keys() & b.words) >= 2 * len(a.words.keys() ^ b.words)
    return (_negation(a, b) or _direction(a, b)) if is_alike else None


def difference(a: ParsedQuestion, b: ParsedQuestion) -> str | None:
    """The first difference that could change the answer."""
    guards = (_facts, _negation, _question_word, _words, _direction, _grammar, _word_use)
    return next(filter(None, (guard(a, b) for guard in guards)), None)


def _listed(items: Iterable[str]) -> str:
    return " ".join(items) or _("none")


def _named(kinds: set[str]) -> str:
    return _listed(_(_KINDS.get(kind, kind)) for kind in sorted(kinds))


def _facts(a: ParsedQuestion, b: ParsedQuestion) -> str | None:
    # In "aBc" and "AbC" the capitals are deliberate, so these are two identifiers.
    for x, y in product(a.capitals - b.capitals, b.capitals - a.capitals):
        if x.lower() == y.lower():
            return _("the numbers or identifiers differ: {a} and {b}").format(a=x, b=y)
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


def _negation(a: ParsedQuestion, b: ParsedQuestion) -> str | None:
    differs = len(a.negated) != len(b.negated)
    # Where both have the negated words, it matters which one is negated.
    moved = a.negated != b.negated and a.negated | b.negated <= a.words.keys() & b.words.keys()
    return _("one says 'not' where the other does not") if differs or moved else None


def _question_word(a: ParsedQuestion, b: ParsedQuestion) -> str | None:
    # "What is the reason" asks why, and "can you tell me when" asks when.
    asks_a, asks_b = (
        x.asks - {"whether", "what"} or x.asks - {"whether"} or x.asks for x in (a, b)
    )
    both = asks_a | asks_b
    # A Korean "강수량 알려 줘" stands for "강수량이 얼마야?", and so on.
    is_open = {"open"} in (asks_a, asks_b) and (
        a.is_naming or b.is_naming or both <= {"open", "what", "how", "how_many", "whether"}
    )
    # Only the voice tells "돼요" from "돼요?", or a plain "해요" from "하세요".
    is_plain = a.korean and both in ({"whether"}, {"command"})
    is_choice = a.is_choice and b.is_choice and not {"when", "where"} <= both
    if asks_a == asks_b or is_open or is_plain or is_choice:
        return None
    message = _("they ask different things: '{a}' and '{b}'")
    return message.format(a=_named(asks_a), b=_named(asks_b))


def _unshared(a: ParsedQuestion, b: ParsedQuestion) -> list[str]:
    """The stems of `a` that `b` lacks, however a Korean `b` was spaced and cut into morphemes."""
    found = set(b.words)
    for parts in (*zip(a.words), *pairwise(a.order)) if a.korean else ():
        joined = "".join(parts)
        if len(joined) > 1 and unicodedata.normalize("NFD", joined) in b.letters:
            found.update(parts)
    return [stem for stem in a.words if stem not in found]


def _words(a: ParsedQuestion, b: ParsedQuestion) -> str | None:
    only_a, only_b = _unshared(a, b), _unshared(b, a)
    shown_a, shown_b = _listed(a.words[s] for s in only_a), _listed(b.words[s] for s in only_b)
    if only_a and only_b:
        return _("the words differ: '{a}' and '{b}'").format(a=shown_a, b=shown_b)
    if only_a or only_b:
        return _("only one of them says '{words}'").format(words=shown_a if only_a else shown_b)
    return None


def _swapped(a: ParsedQuestion, b: ParsedQuestion, x: str, y: str) -> bool:
    """Whether `x` and `y`, in that order in `a`, have changed places in `b`."""
    roles = (a.roles.get(x), a.roles.get(y))
    if a.korean and roles[0] != roles[1]:  # particles, not order, say who does what
        is_moved = all(roles) or b.order.index(y) < b.order.index(x)
        return is_moved and roles == (b.roles[y], b.roles[x]) and "and" not in roles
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


def _role_differs(a: ParsedQuestion, stem: str) -> str:
    return _("the direction or role of '{word}' differs").format(word=a.words.get(stem, stem))


def _direction(a: ParsedQuestion, b: ParsedQuestion) -> str | None:
    for stem in a.roles:
        if {a.roles[stem], b.roles.get(stem)} in _OPPOSITES:
            return _role_differs(a, stem)
    for role in ("to", "than") if a.korean else ():
        x, y = ([s for s in r.words if r.roles[s] == role] for r in (a, b))
        if len(x) == len(y) == 1 and x != y and x[0] in b.words and y[0] in a.words:
            return _role_differs(a, x[0])
    shared = [
        s for s in dict.fromkeys(a.order) if s in b.order and (s in a.words or s in ("i", "you"))
    ]
    for first, second in combinations(shared, 2):
        if _swapped(a, b, first, second):
            message = _("the direction is swapped: '{a}' and '{b}' change places")
            return message.format(a=a.words.get(first, first), b=a.words.get(second, second))
    return None


def _word_use(a: ParsedQuestion, b: ParsedQuestion) -> str | None:
    """A word that both have, used in two ways."""
    word = next((word for word, _applies_to in sorted(a.focus ^ b.focus)), None)
    if not word and not a.korean:
        word = next((a.words[stem] for stem in a.words if _is_used_otherwise(a, b, stem)), None)
    return word and _("'{word}' is used in two different ways").format(word=a.words.get(word, word))


def _is_used_otherwise(a: ParsedQuestion, b: ParsedQuestion, stem: str) -> bool:
    before = [{x for x, y in pairwise(q.order) if y == stem} for q in (a, b)]
    after = [{y for x, y in pairwise(q.order) if x == stem} for q in (a, b)]
    for one, other in ((0, 1), (1, 0)):
        if before[one] & {"i", "you"} and before[other] & ARTICLES and before[0] != before[1]:
            return True  # a verb in "I need", and a noun in "the need"
        if ("a" in after[one] and not after[other] & ARTICLES) or "i" in after[one] - after[other]:
            return True  # "hepatitis A" and "phase I"
    # An ending may differ only where the grammar differs too: "a card", "cards"; "is working".
    has_same_grammar = _AGREEMENT.intersection(a.order) == _AGREEMENT.intersection(b.order)
    is_name = not NAMING.isdisjoint(before[0] | after[0])
    return a.words[stem] != b.words[stem] and (has_same_grammar or is_name)


def _grammar(a: ParsedQuestion, b: ParsedQuestion) -> str | None:
    """What the small words say, once the content words agree."""

    def is_free(stem: str) -> bool:  # "pay (for) shipping", but not "pay (for) the driver"
        is_reordered = [*a.roles] != [*b.roles]
        return is_reordered or not any((x, stem) in pairwise(a.order + b.order) for x in ARTICLES)

    for stem in () if a.korean else filter(b.roles.__contains__, a.roles):
        roles = {a.roles[stem], b.roles[stem]}
        if len(roles) > 1 and not ("" in roles and roles & _OPTIONAL_ROLES and is_free(stem)):
            return _role_differs(a, stem)
    if any(b.owners.get(stem, owner) != owner for stem, owner in a.owners.items()):
        return _("they differ in which item they mean, or whose item")
    if a.actors and b.actors and a.actors != b.actors:
        return _("they differ in who acts")
    if a.times != b.times:
        return _("they differ in tense")
    is_order = (
        a.korean and a.moods | b.moods <= {"must", "should"} and "whether" not in a.asks | b.asks
    )
    if a.moods != b.moods and not is_order and not (a.is_choice and b.is_choice):
        message = _("they ask different things: '{a}' and '{b}'")
        return message.format(a=_named(a.moods), b=_named(b.moods))
    if a.capitals != b.capitals:
        return _("only one of them says '{words}'").format(words=min(a.capitals ^ b.capitals))
    return None
