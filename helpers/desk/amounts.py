"""The amount that a ticket asks for. A plain amount is taken, and anything else is escalated."""

import re
from decimal import Decimal
from difflib import get_close_matches

from helpers.desk.reasons import Unclear, Why
from helpers.desk.records import Money
from helpers.language.numbers import NUMBER_WORDS, korean_number
from helpers.language.spelling import normalise

_TYPO_SIMILARITY = 0.8  # difflib's score for one wrong letter in five
ORDER_LABEL = re.compile(
    r"(?:\border|주문 ?(?:번호)?)(?: ?(?:number|no|id|is)\b|[은는이 .:#-])*+|# ?"
)
# As wide as possible, so that "1 200" and "20-30" are seen whole, and refused whole.
_NUMBER = r"[.,]?\d(?:\d|[.,'/⁄^~_-](?=\d)|(?<!\d{4}),? (?=\d{3}\b))*+"
_KOREAN_NUMBER = (
    r"(?:(?:\d{1,3} |\d[\d,.]*+|[일이삼사오육칠팔구])?[십백천만억] ?){1,8}(?:\d[\d,]*+)?"
)
_DOLLARS = r"(?:us ?)?\$|usd|(?:us )?dollars?|bucks?|달러|불(?![량편만가필일안])"
_WON = "₩|krw|won|(?<! )원|원(?![래하해합피두단본])"  # not the first syllable of another word
MONEY = re.compile(
    rf"(?<![a-z])(?:(?:us ?d? ?)?\$|usd ?|₩|krw) ?(?P<a>{_NUMBER}[십백천만억]*)"
    r"(?: ?(?:usd|dollars?|bucks|원|won|krw)(?![a-z]))?"
    rf"|(?<![\d.,#a-z])(?<![a-z]-)(?P<b>(?<![가-힣]){_KOREAN_NUMBER}|{_NUMBER})"
    rf" ?(?:{_DOLLARS}|{_WON})(?![a-z'])(?!(?<=[$₩d]) ?\d)"
)
# A number without a unit is an amount too, unless it counts something: "20 back", not "2 mugs".
_AMOUNT = re.compile(
    rf"{MONEY.pattern}|(?<![\w$₩.,/-])(?=\d)(?P<c>{_NUMBER}[십백천만]*)"
    r"(?= (?:for|on|from|to|please|pls|plz|back|refund)\b| ?환불| @|[,.!?]|$)"
)
_FOREIGN = re.compile(
    r"[€£¥₹₽₺₫฿₱¢]|(?<!us)(?<=[a-z])\$(?<![a-z]{4}\$)|\b(?:euros?|pounds?(?! of)|quid|yen|yuan|pesos?|rupees?|"
    r"francs?|cents?|canadian|australian|singapore|hong kong|zealand|taiwan)\b|\d ?(?:유로|엔|위안|파운드|센트)"
    r"|(?<![a-z])(?:eur|gbp|jpy|cny|rmb|cad|aud|nzd|sgd|hkd|twd|mxn|chf|inr|brl|sek|btc)(?![a-z])"
    r"|(?:캐나다|호주|홍콩|대만|싱가포르) ?달러"
)
_WORD = "|".join(NUMBER_WORDS)
_SPELT_OUT = re.compile(rf"\b(?:(\w+ty)[ -](?=\w{{3,5}} ))?({_WORD})(?= dollar| buck)")
# Numbers that are clearly not amounts: ids, dates, telephone numbers and lengths of time.
_NOT_MONEY = re.compile(
    rf"(?:{ORDER_LABEL.pattern}|\b(?:on|in) (?=\d{{4}}))\d++(?![.,]\d|\$| ?[십백천만원달]| dollar| buck)"
    r"|\b(?!usd|krw|refund|x\d)[a-z]+(?:-?\d|[./]\d{3})\w*(?:[-./]\d\w*)*"
    r"|\b\d++[-/]\d++[-/]\d+|\b\d{3}-\d{4}\b"
    rf"|\b(?:\d++|{_WORD}) (?:hour|day|week|month|year)s?\b|\b\d++(?:[월일주번]|시간)"
)

# The patterns below read a text that has § in place of each amount, and @ in place of each id.
_CLAUSE_END = re.compile(r"(?<!back)(?<!refund)[,.!?;] (?!and|or |plus|minus|each)| but |데 | 중 ")
_IS_REQUESTED = re.compile(
    r"(?:refund\w*|reimburs\w*|back|환불(?: ?금액은?)?)"
    r"(?:[,:]| (?:me|my|the|of|just|only|extra|other|remaining|amount))* §"
    r"|§[을를만은]? ?(?:부분 ?|차액 ?)?(?:refund|back\b|환불|환급|돌려)"
)
_OTHER_NUMBER = re.compile(
    rf"\d|[$₩]|\b(?:{_WORD}|hundred|thousand|million|grand|dollars?|bucks|both)\b"
    r"|[십백천만억] ?원|(?<![\w§])[이삼사오육칠팔구]?[십백천만]\b|\b[한두세네] ?[개벌장권]|하나만"
)
_NOT_EXACT = re.compile(
    r"[-~<>+*×]§|§[a-z\d~-]|§ [kmb]\b|[%+*×]|\b(?:each|apiece|(?<!in )half|third|quarter|percent|per|plus|minus|"
    r"twice|double|except|all but|less|or so|or more|coupon|voucher)\b"
    r"|\b반만|절반|반값|개당|각각|두 ?배|빼|제외"
    r"|\b(?:about|around|roughly|approx\S*|over|under|than|up to|at least|약|대략) ?§"
    r"|§ ?(?:정도|쯤|가량|이상(?![한해])|이하|넘|씩)"
)
_A_PART = re.compile(
    r"\b(?:part|partial\w*|some of|keep|difference|shipping|postage|fee|tax)\b|부분|일부|차액|배송비"
)
# "Refund a tenner" or "a bit back": what comes after "a" or "some" is not the whole order.
_INDEFINITE = r"\b(?:an?|some) (?!order|refund|full|day|week|month|@)"
_UNREAD_AMOUNT = re.compile(
    rf"(?:refund|reimburse|back)(?: me| us| of)? {_INDEFINITE}|{_INDEFINITE}\w+ back\b"
)
_THE_WHOLE = re.compile(
    r"full refund|in full|refund (?:it all|the (?:whole|full|rest|remainder))|전액|전부|나머지"
)


def tidied(ticket: str) -> str:
    """Normalised, with each line a sentence, and each amount in digits and set apart."""
    text = normalise(re.sub(r"(?<=\w)[ \r]*+\n", ". ", ticket.strip())).replace("§", " ")
    text = re.sub(r"\b[rm][a-z]{4,8}\b", _respelt, text)
    text = _SPELT_OUT.sub(lambda n: str(NUMBER_WORDS.get(n[1], 0) + NUMBER_WORDS[n[2]]), text)
    return re.sub(r"(?<=[a-z]{4})(?=\$)|(?<=[가-힣])(?<![십백천만억])(?=\d)", " ", text)


def _respelt(word: re.Match[str]) -> str:
    """Corrects a typo such as `refnud`."""
    close = get_close_matches(
        word[0], ["refund", "reimburse", "money"], n=1, cutoff=_TYPO_SIMILARITY
    )
    return close[0] if close and not word[0].startswith(close[0]) else word[0]


def read_amount(ticket: str, currency: str | None = None) -> Money | None:
    """The amount that the ticket asks for, or None if it asks for the whole order.

    An amount is plain in two cases. It is the ticket's last amount, and is next to the word for
    a refund in a clause with no other number. Or it has a unit, and is the only number of all.
    Anything else raises `Unclear`. A number without a unit is in `currency`.
    """
    text = _NOT_MONEY.sub("@", tidied(ticket))
    if _FOREIGN.search(text):
        raise Unclear(Why.FOREIGN())
    amounts, masked = list(_AMOUNT.finditer(text)), _AMOUNT.sub("§", text)
    clauses = reversed(_CLAUSE_END.split(masked))
    clause = next((part for part in clauses if re.search(r"§|refund (?:me )?\d", part)), "")
    is_requested = _IS_REQUESTED.search(clause)
    judged = clause if is_requested else masked
    if judged.count("§") > 1:
        raise Unclear(Why.SEVERAL_AMOUNTS())
    # What a requested amount is for may be counted: "$24 for the 2 mugs".
    counted = judged.partition("§ for ")[0] if is_requested else judged
    if _NOT_EXACT.search(judged) or _OTHER_NUMBER.search(counted):
        raise Unclear(Why.AMBIGUOUS())
    asks_for_the_whole = _THE_WHOLE.search(masked.replace(clause, "") if is_requested else masked)
    may_be_a_part = _A_PART.search(masked) or any(found["c"] for found in amounts)
    if (amounts and asks_for_the_whole) or (may_be_a_part and not is_requested):
        raise Unclear(Why.NO_AMOUNT())
    if amounts:
        return _parsed(amounts[-1], currency)
    if _UNREAD_AMOUNT.search(masked):
        raise Unclear(Why.NO_AMOUNT())
    return None


def _parsed(match: re.Match[str], currency: str | None) -> Money:
    units = {"USD": _DOLLARS, "KRW": "₩|krw|won|원"}
    named = [code for code, unit in units.items() if re.search(unit, match[0])]
    currency = named[0] if named else currency
    number, amount = match[match.lastgroup or 0], Decimal(0)
    cents = "" if currency == "KRW" else r"(\.\d\d?)?"
    if re.fullmatch(rf"([1-9]\d{{0,14}}|0|[1-9]\d{{0,2}}(,\d{{3}}){{1,4}}){cents}", number):
        amount = Decimal(number.replace(",", ""))
    elif _is_regular_korean(number):
        amount = korean_number(number).to_integral()
    if not amount or not currency or len(named) > 1:
        raise Unclear(Why.AMBIGUOUS())
    return Money(amount, currency)


def _is_regular_korean(number: str) -> bool:
    """Units in falling order: "3만 5천" and "1.5만", but not "5천 3천" or "1만 20000"."""
    digit, plain = "[1-9일이삼사오육칠팔구]?", r"\d,?\d{3}|\d{1,3}"
    group = rf"(?:(?:{digit}천)?(?:{digit}백)?(?:{digit}십)?{digit}|{plain})"
    pattern = rf"\d{{1,4}}\.\d[만억]|(?:{group}억)?(?:{group}만)?{group}"
    return bool(
        re.search("[십백천만억]", number) and re.fullmatch(pattern, number.replace(" ", ""))
    )
