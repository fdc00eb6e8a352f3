"""The one amount that a ticket states. When there is any doubt, there is no amount."""

import re
from dataclasses import dataclass
from decimal import Decimal

from helpers.language import _
from helpers.language.numbers import NUMBER_WORDS, english_number, korean_number
from helpers.language.spelling import normalise

# As wide as possible, so that "1 200", "2k" and "20-30" are seen whole, and refused whole.
_NUMBER = r"[.,]?\d(?:\d|[.,'/⁄^~_-](?=\d)| (?=\d{3}\b)|(?<=[\d.,]), (?=\d{3}\b))*+"
_KOREAN_PART = r"(?:\d[\d,.]*+ ?|[일이삼사오육칠팔구])?[십백천만억]"
_DOLLARS = r"(?:us ?)?\$|usd|(?:us )?dollars?|bucks?|달러|불"
_MONEY = re.compile(
    rf"(?<![a-z])(?:(?:us ?d? ?)?\$|usd ?\$?|₩|krw) ?(?P<a>{_NUMBER}[십백천만억]*)"
    rf"(?: ?(?:usd|dollars?|bucks|원|won|krw)(?![a-z]))?"
    rf"|(?<![\d.,])(?P<b>{_NUMBER}) ?(?:{_DOLLARS}|원|won|krw|₩)(?![a-z])(?!(?<=[$₩])\d)"
    rf"|(?<![\d.,가-힣])(?P<c>(?:{_KOREAN_PART} ?){{1,8}}(?:\d[\d,]*+)?) ?(?:원|달러)"
)
_FOREIGN = re.compile(
    r"[€£¥₹₽₺₫฿₱¢]|(?<!us)(?<=[a-z])\$(?<![a-z]{4}\$)|\b(?:euros?|pounds?|quid|yen|yuan|pesos?|rupees?|"
    r"francs?|cents?|canadian|australian|singapore|hong kong|zealand|taiwan)\b|\d ?(?:유로|엔|위안|파운드|센트)"
    r"|(?<![a-z])(?:eur|gbp|jpy|cny|rmb|cad|aud|nzd|sgd|hkd|twd|mxn|chf|inr|brl|sek|btc)(?![a-z])"
    r"|(?:캐나다|호주|홍콩|대만|싱가포르) ?달러"
)
_WORD = "|".join([*NUMBER_WORDS, "hundred", "thousand", "million"])
_SPELT_OUT = re.compile(
    rf"\b(?:a (?=hundred|thousand))?(?:(?:{_WORD})(?: and | |-)){{1,12}}(?=dollar|buck)"
)
_IN_WORDS = re.compile(
    r"[a-z] (?:dollars?|bucks|grand)\b|[가-힣] ?[십백천만억] ?원(?![하해합피래])"
)
_VAGUE_BEFORE = re.compile(
    r"(?:-|[\d~<>+*x×] ?|\d (?:to|or|and) |minus |negative |\b(?:about|around|roughly|approx\w*\.?|"
    r"over|under|than|up to|at least|except|all but|less|of the remaining) (?:the )?|약 ?|대략 )$"
)
_VAGUE_AFTER = re.compile(
    r"[a-z\d%+*×~]|-\S| ?(?:[kmb]\b|[x×*+~-] ?\d|(?:to|or|and) \d|thousand|million|billion|hundred|"
    rf"(?:{_WORD})\b(?! (?:days?|weeks?))|"
    r"grand|mil\b|or (?:so|more)|[십백천만억](?!큼| 환불)|정도|쯤|가량|이상|이하|넘|빼|제외|씩)"
)
# Something that makes the refund a multiple or a part of the amount, or adds to it.
_COUNT = r"(?:two|three|four|five|six|seven|eight|nine|ten|both|several|\d{1,2})"
_ARITHMETIC = re.compile(
    r"\b(?:each|apiece|per|(?<!in )half(?! the (?!price|amount|cost|money|total)\w+s )|"
    r"(?:double|triple)(?![ -]?(?:charg|bill|click))|twice the|times the|"
    r"percent|plus|the rest|(?<!§  )difference|monthly|weekly)\b|%|§ +a (?:month|week)"
    rf"|\banother +(?:§|\d|for\b|(?:{_WORD})\b)|\b{_COUNT} +§|\b{_COUNT} [a-z ]{{1,30}} at +§"
    r"|\b(?:and|or|was|cost|paid|refund|me) \d[\d.,]*+(?! ?(?:days?|weeks?|months?|items?|was|of))"
    r"|(?<![\d.])\d+[.,]\d\d\b(?![.\d])|\band (?:ten|\w+teen|twenty|thirty|forty|fifty)\b"
    r"|§[^.!?]{0,80}(?:\bhalf\b|절반)"
    r"|절반(?!이나|이 )|개당|각각|두 ?배|나머지|차액(?!은? +§)|달 ?치|개월 ?[치분]|\b매?월 +§"
    r"|§ +짜리 .{0,20}(?:\b(?:두|세|네|다섯)|\d) ?[개벌장권병잔켤]"
)


@dataclass(frozen=True)
class Money:
    amount: Decimal
    currency: str

    def __str__(self) -> str:
        return f"${self.amount:,.2f}" if self.currency == "USD" else f"₩{self.amount:,}"


class UnclearAmount(ValueError):
    pass


def _tidied(ticket: str) -> str:
    """Normalised, with each line a sentence and a space ahead of an amount that lacks one."""
    text = normalise(re.sub(r"(?<=\w)[ \r]*+\n", ". ", ticket.strip())).replace("§", " ")
    text = _SPELT_OUT.sub(lambda words: f"{english_number(words[0]) or 'some'} ", text)
    return re.sub(r"(?<=[a-z]{4})(?=\$)|(?<=[가-힣])(?<![십백천만억])(?=\d)", " ", text)


def with_amounts_marked(ticket: str) -> str:
    """The ticket with § in place of each amount."""
    return _MONEY.sub("§", _tidied(ticket))


def read_amount(ticket: str) -> Money:
    """The ticket's amount in dollars or won. `UnclearAmount` says why there is none."""
    text = _tidied(ticket)
    if _FOREIGN.search(text):
        raise UnclearAmount(_("the ticket names a currency other than dollars or won"))
    found = list(_MONEY.finditer(text))
    if not found:
        raise UnclearAmount(_("the ticket states no amount that can be read"))
    (match, *others), rest = found, _MONEY.sub(" § ", text)
    if others or _IN_WORDS.search(rest) or re.search("[$₩]", rest):
        raise UnclearAmount(_("the ticket states several amounts"))
    before, after = text[: match.start()], text[match.end() :]
    before = re.sub(r"\d{4,} $", "", before)  # an order number just ahead of the amount
    money = _parsed(match)
    if (
        not money
        or _VAGUE_BEFORE.search(before)
        or _VAGUE_AFTER.match(after)
        or _ARITHMETIC.search(rest)
    ):
        raise UnclearAmount(_("the amount can be read in more than one way"))
    return money


def _parsed(match: re.Match[str]) -> Money | None:
    is_won, is_dollars = (re.search(unit, match[0]) for unit in ("₩|krw|won|원", _DOLLARS))
    number = match["a"] or match["b"] or match["c"]
    cents = "" if is_won else r"(\.\d\d?)?"
    if re.fullmatch(rf"([1-9]\d{{0,14}}|0|[1-9]\d{{0,2}}(,\d{{3}}){{1,4}}){cents}", number):
        amount = Decimal(number.replace(",", ""))
    elif _is_regular_korean(number):
        amount = korean_number(number).to_integral()
    else:
        return None
    is_clear = amount > 0 and not (is_won and is_dollars)
    return Money(amount, "KRW" if is_won else "USD") if is_clear else None


def _is_regular_korean(number: str) -> bool:
    """Units in falling order: "3만 5천" and "1.5만", but not "5천 3천" or "1만 20000"."""
    digit, plain = "[1-9일이삼사오육칠팔구]?", r"\d,?\d{3}|\d{1,3}"
    group = rf"(?:(?:{digit}천)?(?:{digit}백)?(?:{digit}십)?{digit}|{plain})"
    pattern = rf"\d{{1,4}}\.\d[만억]|(?:{group}억)?(?:{group}만)?{group}"
    return bool(
        re.search("[십백천만억]", number) and re.fullmatch(pattern, number.replace(" ", ""))
    )
