"""The amount that a ticket asks for. One that can be read two ways is never offered."""

import re
from decimal import Decimal
from difflib import get_close_matches

from helpers.desk.reasons import Why
from helpers.desk.records import Money
from helpers.language.numbers import NUMBER_WORDS, english_number, korean_number
from helpers.language.spelling import normalise

# As wide as possible, so that "1 200", "2k" and "20-30" are seen whole, and refused whole.
_NUMBER = r"[.,]?\d(?:\d|[.,'/⁄^~_-](?=\d)|(?<!\d{4}) (?=\d{3}\b)|(?<=[\d.,]), (?=\d{3}\b))*+"
_KOREAN_PART = r"(?:\d{1,3} |\d[\d,.]*+|[일이삼사오육칠팔구])?[십백천만억]"
_DOLLARS = r"(?:us ?)?\$|usd|(?:us )?dollars?|bucks?|달러|불(?![량편만가필일안])"
_WON = "(?:(?<! )원|원(?![래하해합피두단본]))"  # not the first syllable of another word
_NOT_IN_AN_ID = r"(?<![\d.,#])(?<![a-z]-)"
_UNITS = {"USD": _DOLLARS, "KRW": "₩|krw|won|원"}
MONEY = re.compile(
    rf"(?<![a-z])(?:(?:us ?d? ?)?\$|usd ?\$?|₩|krw) ?(?P<a>{_NUMBER}[십백천만억]*)"
    rf"(?: ?(?:usd|dollars?|bucks|원|won|krw)(?![a-z]))?"
    rf"|{_NOT_IN_AN_ID}(?P<b>{_NUMBER}) ?(?:{_DOLLARS}|{_WON}|won|krw|₩)(?![a-z'])(?!(?<=[$₩d]) ?\d)"
    rf"|{_NOT_IN_AN_ID}(?<![가-힣])(?P<c>(?:{_KOREAN_PART} ?){{1,8}}(?:\d[\d,]*+)?) ?(?:{_WON}|달러)"
)
_FOREIGN = re.compile(
    r"[€£¥₹₽₺₫฿₱¢]|(?<!us)(?<=[a-z])\$(?<![a-z]{4}\$)|\b(?:euros?|pounds?(?! of)|quid|yen|yuan|pesos?|rupees?|"
    r"francs?|cents?|canadian|australian|singapore|hong kong|zealand|taiwan)\b|\d ?(?:유로|엔|위안|파운드|센트)"
    r"|(?<![a-z])(?:eur|gbp|jpy|cny|rmb|cad|aud|nzd|sgd|hkd|twd|mxn|chf|inr|brl|sek|btc)(?![a-z])"
    r"|(?:캐나다|호주|홍콩|대만|싱가포르) ?달러"
)
_WORD = "|".join([*NUMBER_WORDS, "hundred", "thousand", "million"])
_SPELT_OUT = re.compile(
    rf"\b(?:a (?=hundred|thousand))?(?:(?:{_WORD})(?: and | |-)){{1,12}}(?=dollar|buck|cent)"
)
_IN_WORDS = re.compile(
    r"[a-z] (?:dollars?|bucks|grand)\b|[가-힣] ?[십백천만억] ?원(?![하해합피래])"
)
_VAGUE_BEFORE = re.compile(
    r"(?:-|[\d~<>+*x×] ?|\d (?:to|or|and) |minus |negative |\b(?:about|around|roughly|approx\w*\.?|"
    r"over|under|than|up to|at least|except|all but|less) (?:the )?|\b약 ?|대략 )$"
)
_VAGUE_AFTER = re.compile(
    r"[a-z\d%+*×~]|-\S| ?(?:[kmb]\b|[x×*+~] ?\d|- ?\d|(?:to|or|and) [\d$₩]|thousand|[mb]illion|"
    rf"hundred|(?!one |two |three )(?:{_WORD})\b(?! days| weeks)|grand|mil\b|or (?:so|more)|coupon|voucher|"
    r"(?<![원러불])[십백천만억](?!큼| ?환불)|정도|쯤|가량|이상(?![한해])|이하|넘|빼|제외|씩)"
)
# The refund is a multiple or a part of something. § stands for an amount.
_ARITHMETIC = re.compile(
    r"\b(?:each|apiece|(?<!in )half(?! (?:empty|full))|percent|plus)\b|%|절반|반값|개당|각각|두 ?배"
    rf"|\b(?:{_WORD}|both|\d\d?) +(?:[a-z ]{{1,30}} at +)?§|§ +짜리 .{{0,20}}(?:\b[두세네]|\d) ?[개벌장권]"
    r"|(?:refund\w*|back)\b[^.!?]{0,40}§[^.!?]{0,40} and (?:the |another )? *§"
)
_A_PART = re.compile(
    r"\b(?:partial\w*|part of|half|percent|difference|(?:refund|back)(?: me| for| of)?(?: the| my)? "
    r"(?:shipping|delivery|postage))\b|% ?(?:of|refund|back|만|환불)|부분|일부|절반|반값|차액|배송비"
)
_THE_WHOLE = re.compile(
    r"full refund|in full|refund (?:it all|everything|the (?:whole|full))|전액|전부"
)
# Among several amounts, the one that stands beside the word for a refund.
_ASKS = re.compile(
    r"(?:refund\w*|reimburs\w*|back|환불(?: ?금액은?)?)"
    r"(?:[,:]| (?:me|my|the|of|just|only|extra|other|remaining|amount))* $"
)
_IS_ASKED = re.compile(
    r"[을를만은]? ?(?:부분 ?|차액 ?|of (?:it|that) )?(?:refund|back\b|difference|환불|환급|돌려)"
)
_ASKING_CLAUSE = re.compile(r"refund|reimburs|back|환불|환급|돌려")
# A number with no unit. It counts only where it is asked for: "refund 20", but not "refund 2 mugs".
_BARE = re.compile(
    rf"(?<![\w$₩.,/#-])(?=\d)(?P<a>{_NUMBER}[십백천만]*)"
    r"(?= (?:for|on|from|to|please|pls|plz|back|refund)\b| ?환불|[,.!?]|$)"
)


class UnclearAmount(ValueError):
    """Its text is the reason."""


def tidied(ticket: str) -> str:
    """Normalised, with each line a sentence, and each amount in digits and set apart."""
    text = normalise(re.sub(r"(?<=\w)[ \r]*+\n", ". ", ticket.strip())).replace("§", " ")
    text = re.sub(r"\b[rm][a-z]{4,8}\b", _respelt, text)
    text = _SPELT_OUT.sub(lambda words: f"{english_number(words[0]) or 'some'} ", text)
    text = re.sub(r"\b(\d+) dollars?(?: and)? (\d\d) cents", r"$\1.\2", text)
    return re.sub(r"(?<=[a-z]{4})(?=\$)|(?<=[가-힣])(?<![십백천만억])(?=\d)", " ", text)


def _respelt(word: re.Match[str]) -> str:
    """Forgives a slip such as `refnud`."""
    close = get_close_matches(word[0], ["refund", "reimburse", "money"], 1, 0.8)
    return close[0] if close and not word[0].startswith(close[0]) else word[0]


def read_amount(ticket: str, currency: str | None = None) -> Money | None:
    """The amount that the ticket asks for, if it states one. A bare number is in `currency`."""
    text = tidied(ticket)
    if _FOREIGN.search(text):
        raise UnclearAmount(Why.FOREIGN())
    pattern = MONEY if MONEY.search(text) else _BARE
    found, rest = list(pattern.finditer(text)), pattern.sub(" § ", text)
    if _IN_WORDS.search(rest) or re.search("[$₩]", rest):
        raise UnclearAmount(Why.NO_AMOUNT())
    asked = [m for m in found if _ASKS.search(_before(m)) or _IS_ASKED.match(text, m.end())]
    if not asked and currency and _THE_WHOLE.search(text) and not re.search("except|빼|제외", text):
        return None
    if not asked and pattern is _BARE:
        found = []
    if not found and _A_PART.search(text):
        raise UnclearAmount(Why.NO_AMOUNT())
    amounts = {_parsed(match, currency) for match in asked or found}
    if len(amounts) > 1:
        raise UnclearAmount(Why.SEVERAL_AMOUNTS())
    if asked:  # then the other clauses only tell the story
        rest = " ".join(filter(_ASKING_CLAUSE.search, re.split(r"[,.!?] (?!plus|and)", rest)))
    if (
        None in amounts
        or (found and _ARITHMETIC.search(rest))
        or any(map(_is_vague, asked or found))
    ):
        raise UnclearAmount(Why.AMBIGUOUS())
    return next(iter(amounts), None)


def _before(match: re.Match[str]) -> str:
    near = match.string[max(0, match.start() - 60) : match.start()]
    return re.sub(r"\d{4,} $", "", near)  # an order number just ahead of the amount


def _is_vague(match: re.Match[str]) -> bool:
    return bool(
        _VAGUE_BEFORE.search(_before(match)) or _VAGUE_AFTER.match(match.string, match.end())
    )


def _parsed(match: re.Match[str], currency: str | None) -> Money | None:
    named = [code for code, unit in _UNITS.items() if re.search(unit, match[0])]
    currency = named[0] if named else currency
    number = match[match.lastgroup or 0]
    cents = "" if currency == "KRW" else r"(\.\d\d?)?"
    if re.fullmatch(rf"([1-9]\d{{0,14}}|0|[1-9]\d{{0,2}}(,\d{{3}}){{1,4}}){cents}", number):
        amount = Decimal(number.replace(",", ""))
    elif _is_regular_korean(number):
        amount = korean_number(number).to_integral()
    else:
        return None
    return Money(amount, currency) if amount > 0 and currency and len(named) < 2 else None


def _is_regular_korean(number: str) -> bool:
    """Units in falling order: "3만 5천" and "1.5만", but not "5천 3천" or "1만 20000"."""
    digit, plain = "[1-9일이삼사오육칠팔구]?", r"\d,?\d{3}|\d{1,3}"
    group = rf"(?:(?:{digit}천)?(?:{digit}백)?(?:{digit}십)?{digit}|{plain})"
    pattern = rf"\d{{1,4}}\.\d[만억]|(?:{group}억)?(?:{group}만)?{group}"
    return bool(
        re.search("[십백천만억]", number) and re.fullmatch(pattern, number.replace(" ", ""))
    )
