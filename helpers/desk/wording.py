"""How people ask for money back, and how they do not. In the patterns, § is an amount."""

import re

from helpers.desk.amounts import with_amounts_marked

_REFUND = r"(?:refund\w*|reimburs\w*|(?:money|§) back|환불|환급|돌려 ?[주줘받])"
_VERB = (
    r"(?:refund|reimburse|(?:give|send|pay|put|credit)(?: me)?(?: my| the)? (?:money |§ |it )?back"
    r"|(?:return|reverse)(?= (?:my |the )?(?:money|§ (?:to my|charge|payment))))"
)
_A_REFUND = (
    r"(?:(?:an?|my|the|full|§|to|be|get|have|request|ask for|you) ){0,5}"
    r"(?:refund(?:ed)?|reimburse(?:d|ment)?|(?:money|§) back)"
    r"(?! (?:polic|status|rule|form|info|detail|receipt|confirm|update|time|process))"
)
_REQUEST = re.compile(
    rf"(?:^|[.!?,:;-] |\b(?:so|and|please|pls|plz|kindly|just),? ){_VERB}"
    rf"(?: (?:me|my|on my|to my|the|this|that|it|order|please|pls|for|request\b|of)|:? §|[:,.!]|$)"
    rf"|\b(?:can|could|would|will) (?:you|u) (?:please |kindly |mind )?{_VERB}(?:ing)? (?:me|my|the|§)"
    r"|\b(?:want|need|would like|'d like|demand|expect|request|requesting|asking for|issue|process|"
    rf"send me|give me|and get|hoping|looking for|(?:return|returning)(?: \w+){{1,3}} for|"
    rf"(?:can|could|may) i (?:please )?(?:get|have)) {_A_REFUND}"
    r"|(?:refund|money back),? (?:please|pls)|refund(?: of §)? would be (?:appreciated|great)"
    r"|(?:환불|환급)[을은]? ?(?:§ ?)?(?:좀 )?(?:처리 ?)?"
    r"(?:해 ?(?:주세|주십|주시[기길겠면]|주실|줘|줄래)|부탁|바[랍라]|원[합해]|요망|좀요|이?요\b"
    r"|요청(?:합|드[립려]|해요|[.!]|$)|신청(?:합|해요)|(?:받|하)고 ?싶)"
    r"|돌려 ?(?:주세|줘|받고 ?싶)"
)
_ABOUT_REFUNDS = re.compile(r"\b(?:how|what|when|where|why|do i|should i)\b.*\?|^refund.*\?")
_OPENS_A_QUESTION = (
    r"^(?:hi,? )?(?:how|whats?|when|wheres?|why|which|who|is|are|do|does|did|has|have)\b"
)
_KOREAN_QUESTION_WORD = "언제|얼마|어디|어떻게|며칠|왜"
_QUESTION = re.compile(
    rf"\?|{_OPENS_A_QUESTION}|^(?:can|could)\b|\b(?:tell me|to know|wondering)\b"
    rf"|{_KOREAN_QUESTION_WORD}|(?:나요|까요?|가요|알려 ?[주줘]|궁금|문의)\w*\W*$"
)

_NOT = r"(?:\b(?:not|no|never|dont|without|cancel|stop|withdraw|instead|rather)\b|n't)"
_SAME_CLAUSE = r"(?:(?!\b(?:so|and|but|because|please)\b)[^.,;!?]){0,60}"
_NEGATED = (
    rf"{_NOT}{_SAME_CLAUSE}{_REFUND}|{_REFUND}(?: (?:of|§|is|was|it's|now))* (?:not|isn't|no longer|un)"
    r"|\b(?:never ?mind|no need|(?:forget|cancel|scratch|ignore) (?:it|that|this)|kidding|instead|"
    r"changed my mind|not needed|hold off|not yet|actually,? (?:no|don't|do not)|store credit)\b"
    rf"|{_REFUND}.{{0,200}}no longer (?:need|want)|\b(?:don't|do not|not)\W*$"
    r"|환불[^.,!?]{0,14}(?:필요 ?없|말고|말아|마세|않|안 ?[해하받]|취소|괜찮|대신|아니|됐)"
    r"|없던 ?[일걸]|(?:적립금|포인트)으?로"
)
_PAST = (
    r"(?<!be )(?<!get )(?<!§ )\b(?:refunded|reimbursed)\b"
    r"|\b(?:already|got|received|asked|requested|issued|processed|gave|sent|thanks? (?:you )?for|"
    rf"did you|have you|said|told|wrote|promised)\b{_SAME_CLAUSE}{_REFUND}"
    rf"|{_REFUND}(?: (?:of|for|the|§|was|has|been|is|already))* (?:received|arrived|came|issued|"
    r"processed|approved|pending|last|yesterday|you (?:sent|gave|issued|promised))"
    r"|\balready (?:been )?(?:paid me|got (?:it|the money)|done|asked)"
    r"|환불[^.,!?]{0,10}(?:받았|했|셨|셔서|완료|드렸|되었)|이미[^.,!?]{0,20}환불"
)
_CONDITIONAL = (
    r"(?:^|[.!?,] )should (?!i\b)|\b(?:might|may (?:want|need)|maybe|perhaps|probably|considering|"
    r"thinking|provided|assuming|as long as|in the event)\b|지도 (?:모르|몰라)|고민"
    r"|\b(?:(?<!know )if(?! possible| you (?:can|could)\W)|unless|otherwise|in case|suppose|or (?:send|replace|a ))\b"
    rf"|{_REFUND}{_SAME_CLAUSE}\b(?:once|after|when|until|as soon as)(?! possible| you can)\b"
    r"|(?:^|[.!?] )(?:once|after|as soon as|when you)\b"
    r"|만약|(?<!주시)(?<!가능하)[으다되하오니나]면 |경우|거나|[후뒤]에? (?:§ ?)?환불"
)
_DOUBT = re.compile(f"{_NEGATED}|{_PAST}|{_CONDITIONAL}")

_NAMED_AS_REFUND = re.compile(
    r"(?:refund\w*|reimburs\w*|back)(?:[,:-]| (?:me|my|the|of|for|full|extra|amount|request|please|"
    r"pls|is|in|all|-))*(?: | \()§|(?:return|reverse) (?:my |the )?§|(?:owe me|by) §|"
    r"§ (?:refund|back|reimburs)|§[을를만은]? ?(?:전액 |좀 |당장 |빨리 |바로 )?(?:환불|환급|돌려)"
    r"|환불 ?(?:금액은?|요청|해 ?주세요|부탁\w*)?[.,:]? §"
)
_NAMED_AS_PRICE = re.compile(
    r"\b(?:paid|cost|costs|charged|charged me|billed me|was|is|total|amount|worth|for|the|my|a)[:,]? §|\(§\)"
    r"|(?:^|[.!?,] )§\W*$|§ ?(?:짜리|에|인데|이었|입니다|이에요|어치|주고|결제)"
)
_SIDE_ITEM = re.compile(
    r"\b(?:coupon|voucher|discount|credit|gift card|fee|shipping|postage|delivery (?:cost|was)|"
    r"deposit|tip|tax|keep|keeping|off)\b|쿠폰|할인|적립|수수료|[송배품]비|입금|계약금"
)


def asks_for_refund(ticket: str) -> bool:
    sentences = re.split(r"(?<=[.!?]) ", with_amounts_marked(ticket))
    return any(_REQUEST.search(s) and not _ABOUT_REFUNDS.search(s) for s in sentences)


def is_only_a_question(ticket: str) -> bool:
    """A question that can be answered and closed. "Any chance of a $20 refund?" cannot."""
    text = with_amounts_marked(ticket)
    is_enquiry = re.search(f"{_OPENS_A_QUESTION}|{_KOREAN_QUESTION_WORD}", text)
    return bool(_QUESTION.search(text) and (is_enquiry or not _NAMED_AS_REFUND.search(text)))


def sounds_withdrawn(ticket: str) -> bool:
    """Whether the refund is negated, past or conditional. This holds whatever a classifier says."""
    return bool(_DOUBT.search(with_amounts_marked(ticket)))


def amount_is_the_refund(ticket: str) -> bool:
    """False for "Refund my sofa, I used a $10 coupon": its one amount is about something else."""
    text = with_amounts_marked(ticket)
    is_the_price = _NAMED_AS_PRICE.search(text) and not _SIDE_ITEM.search(text)
    return bool(_NAMED_AS_REFUND.search(text) or is_the_price)
