"""English patterns for `wording`. The text is in lower case, and § stands for an amount."""

REFUND = r"(?:refund\w*|reimburs\w*|repay\w*|(?:money|§) back|charge ?back)"

# The parts of a request.
_PLEASE = r"(?:please|pls|plz|kindly)"
_CLAUSE_START = r"(?:^[\"']?|(?<=[^\w§'\" ] )|(?<=[a-z][.!,;:]))"
_CLAUSE_END = r"(?= ?[^\w§' -]| -|$)"
_OPENING = rf"{_CLAUSE_START}(?:(?:hi|hello|hey|ok|okay|now|just|{_PLEASE}|order #?\S+) ){{0,5}}"
_FULL = r"(?:(?:full|complete|immediate|prompt|quick|small|entire|whole|extra|damn|§) ){0,3}"
_FOREIGN_AMOUNT = r"[€£¥]\d[\d.,]*|\d[\d.,]* ?(?:€|euros?|pounds|yen)"
_MY_MONEY = rf"(?:all )?(?:(?:my|our|the|that) )?{_FULL}(?:money|§|{_FOREIGN_AMOUNT})"
# "A refund" is a new one. "My refund" and "the refund" exist already, so no request names them.
_A_REFUND = rf"(?:an? )?{_FULL}(?:refund|reimbursement)(?:(?: in the amount)? of {_MY_MONEY}| §)?+"
# What may follow. "A refund receipt" and "a refund without the box" ask for no money.
_AND_NO_MORE = (
    rf"(?:{_CLAUSE_END}|(?= (?:§|(?:{_PLEASE}|asap|now|today|right|immediately|thanks?|thx|ty|"
    r"because|cause|cuz|bc|since|as|due|and|so|it|its|i|the|this|my|order|in full|from|back|"
    r"(?:for|on|of)(?! an? §| any| items| orders)|(?:to|onto) (?:my|our|the))\b)))"
)
_THE_OUTCOME = (
    rf"(?:{_A_REFUND}|{_MY_MONEY}(?: (?:i|we) (?:paid|spent))? (?:back|refunded|reimbursed|returned)"
    rf"|(?:be|get) (?:refunded|reimbursed|paid back)){_AND_NO_MORE}"
)
_PAY_ME = (
    r"(?:(?:refund|reimburse)(?:ing)?\b(?! (?:status|update|polic|info|question|[ei]nquir))"
    r"|(?:give|send|pay|put|credit|transfer)(?: me| us)? "
    rf"(?:{_MY_MONEY} back|back {_MY_MONEY}{_AND_NO_MORE})|pay (?:me|us|it) back"
    rf"|(?:return|reverse|credit) {_MY_MONEY}(?= to\b| charge| payment| (?:i|we) paid|{_CLAUSE_END})"
    r"|(?:issue|process|arrange|make|do|start|initiate|send|give|grant)(?: me| us)? "
    rf"{_A_REFUND}{_AND_NO_MORE})"
)
_WANT = (
    r"(?:want|wanna|need|gonna need|(?:would |should |'?d )(?:like|love|appreciate)|'ll take|wish|"
    r"demand|expect|require|request|requesting|ask for|asking for|insist on|hoping|writing)"
)
_TO_GET = (
    r"(?:(?:to |for )?(?:(?:request|ask for|get|have|claim|receive) )?"
    r"|to return(?: \w+){1,3} (?:for|and get) )"
)
# "Refund" is also a noun, which a report on its progress follows.
_NO_REPORT = r"(?![^.,;!?]{0,80}(?:\?|\b(?:still|yet|status|update|sent|late\W*$)))"
_REFUND_AS_A_VERB = (
    rf"refund(?=:? §| (?:me|us|my|our|the|it|this|that|order)\b|[,.!]|$){_NO_REPORT}"
)
_NO_VERB = r"(?![^.,;!?]{0,80}(?:\b(?:is|was|has|never|not)\b|n't))"

REQUEST = "|".join(
    [
        # Please refund $20.
        rf"\b{_PLEASE},? (?:just |go ahead and )?{_PAY_ME}",
        # Refund my $20. Give me my money back.
        rf"(?:{_OPENING}|\b(?:so|and|just) )(?:(?!refund|reimbursing)|(?={_REFUND_AS_A_VERB})){_PAY_ME}",
        # Could you refund $20?
        rf"\b(?:(?:can|could|would|will) (?:you|u|someone)(?: guys)?|{_WANT} (?:you to|that you)|"
        rf"grateful if you [cw]ould) (?:(?:{_PLEASE}|just|mind|be so kind as to|be able to) ){{0,3}}"
        rf"{_PAY_ME}",
        # I would like a refund.
        rf"(?:{_OPENING}|\b(?:so|and|i|we|im|am|are)(?:'m|'re)? ?)"
        rf"(?:(?:just|really|now|hereby|therefore|formally|respectfully|{_PLEASE}) )?"
        rf"{_WANT} {_TO_GET}{_THE_OUTCOME}",
        # Can I get my $20 back?
        rf"\b(?:can|could|may) (?:i|we) (?:{_PLEASE} |just )?(?:get|have|request) {_THE_OUTCOME}",
        rf"{_OPENING}{_A_REFUND} would be (?:much |greatly )?(?:appreciated|great)",
    ]
)
# With no verb: "Refund request: $20" and "$20 refund please".
TERSE_REQUEST = (
    rf"{_OPENING}(?:refund (?:request|needed)(?: of| for)?(?::? §)?|refund (?:of|for) §"
    rf"|(?:{_MY_MONEY} back|{_A_REFUND})(?=(?: \w+){{0,4}},? {_PLEASE}))"
    rf"{_AND_NO_MORE}{_NO_REPORT}{_NO_VERB}"
)
# Earlier in its clause, one of these makes a request part of a question or of somebody's report.
EMBEDS = (
    r"\b(?:how|whats?|when|wheres?|why|whether|who|think|thought)\b"
    r"|\b(?:do|did|does|should|would|will|must) (?:i|we) |\b(?:do|did|should|you) $"
)
REPORTS = r"\b(?:says?|said|saying|tells?|told|wrote|typed|reads|called|emailed)\b"

OPENS_A_QUESTION = (
    r"^(?:(?:hi|hello|hey)\W+)?"
    r"(?:how|what(?! an? )'?s?|when|where'?s?|why|which|who|is|are|do(?! not)|does|did|has|have)\b"
)
QUESTION = r"^(?:can|could)\b|\b(?:tell me|to know|wondering)\b"

_NOT = r"(?:\b(?:not|no|never|dont|without|cancel|stop|withdraw|instead|rather)\b|n't)"
_SAME_CLAUSE = (
    r"(?:(?!\b(?:so|and|but|because|please|pls|plz|(?:can|could|may) i)\b)[^.,;!?]){0,60}"
)
NEGATED = (
    rf"{_NOT}{_SAME_CLAUSE}{REFUND}|{REFUND}(?: (?:of|§|is|was|it's|now))* (?:not|isn't|no longer|un)"
    rf"|{REFUND}.{{0,200}}(?:no longer (?:need|want)|changed my mind)|\b(?:don't|do not|not)\W*$"
    r"|\b(?:never ?mind|nvm|no need|(?:forget|cancel|scratch|ignore|disregard) (?:it|that|this)|"
    r"kidding|jk|oh sure|yeah right|instead(?! of (?!that|this|it\b|the money))|not needed|"
    r"hold off|not yet|store credit|actually,? (?:no|don't|do not))\b"
)
PAST = (
    r"(?<!be )(?<!get )(?<!§ )\b(?:refunded|reimbursed)\b"
    r"|\b(?:already|got|received|asked|requested|issued|processed|gave|sent|thanks? (?:you )?for|"
    rf"did you|have you|said|told|wrote|promised)\b{_SAME_CLAUSE}{REFUND}"
    rf"|{REFUND}(?: (?:of|for|the|§|was|has|been|is|already))* (?:received|arrived|came|issued|"
    r"processed|approved|pending|last|yesterday|you (?:sent|gave|issued|promised))"
    r"|\balready (?:been )?(?:paid me|got (?:it|the money)|done|asked)"
)
CONDITIONAL = (
    r"(?:^|[.!?,] )should (?!i\b)|\b(?:might|may (?:want|need)|maybe|perhaps|probably|considering|"
    r"thinking|provided|assuming|as long as|in the event|hypothetical\w*|in theory)\b"
    r"|\b(?:(?<!know )(?<!grateful )if(?! possible| you (?:can|could)\W)|unless|otherwise|in case|"
    r"suppose|either(?= \w)|or (?:send|replace|a ))\b"
    r"|(?:^|[.!?] )(?:once|after|as soon as|when you|one more)\b"
    rf"|{REFUND}{_SAME_CLAUSE}\b(?:once|after|when|until|as soon as)(?! possible| you can)\b"
)
# After the request, these may take it back, put it off or send the money elsewhere.
SECOND_THOUGHT = (
    r"\b(?:but|however|though|actually|wait|hang on|hold on|oh|oops|whoops|ah|hmm+|edit|update|"
    r"p\.?s|correction|second thoughts?|disregard|ignore|withdraw|scrap|scratch that|"
    r"my (?:bad|mistake|fault)|reali[sz]\w+|turns out|found it|(?:it|just) (?:turned|showed) up|"
    r"(?:works|working|fine) now|keep it|sorted|resolved|or|later|tomorrow|"
    r"next (?:week|month|year|\w+day)|no sooner|not (?:before|until)|only (?:if|when|after|once)|"
    r"to (?:an?|another|my (?:new|other|\w+'s)) (?:\w+ )?(?:card|account))\b"
)
# Signs that the shop or a bank has heard of this before, or that the words are somebody else's.
FOLLOW_UP = (
    r"\b(?:status|any (?:news|update|word)|update on|follow(?:ing)?[ -]?up|chasing|remind\w*|"
    r"(?:second|third|2nd|3rd|last|previous|earlier|first) (?:request|e-?mail|message|ticket)|"
    r"(?:second|third|2nd|3rd) time|as discussed|agreed|promised|approved|pending|disputed?|"
    r"my bank|where(?: is|'s) it|(?:business|working) days|reopen|(?:my|the) claim|"
    r"closed my|(?:case|ticket|claim) (?:#|no\b|number|\d)\w*|no (?:reply|response|answer)|"
    r"(?:you|agent|rep|colleague|support|was|were) (?:said|told)|contacted|re-?sending|"
    r"submitted|filed|received with thanks|already (?:wr\w+|e-?mailed|called|told)|"
    r"(?:asked|asking|writing) (?:you )?(?:again|before|twice))\b|\b(?:wrote|writes|said|says)[,:]"
    r"|\b(?:re|fwd?):|\bany(?:body|one) (?:there|reading)"
)
HARMLESS_MENTION = r"refund (?:policy|amount)|money[ -]back guarantee"

NAMED_AS_REFUND = (
    r"(?:refund\w*|reimburs\w*|back)(?:[,:-]| (?:me|to me|us|my|our|the|that|of|for|full|extra|duplicate|"
    r"amount|request|needed|order #?\d+|please|pls|is|in|all|-))*(?: | \()§"
    r"(?! (?:voucher|coupon|credit|discount|off)\b)"
    r"|(?:return|reverse|credit) (?:my |the )?§|(?:owe me|by) §|§ (?:refund|back|reimburs|returned)"
)
NAMED_AS_PRICE = (
    r"\b(?:paid|spent|costs?|cost me|charged|charged me|billed me|was|were|total|amount)[:,]? §"
    r"(?! (?:in|to|more|less)\b)|\b(?:total|amount|price) is §|\b(?:the|my|a|this) §|\(§\)"
    r"|\b(?:bought|ordered|purchased)(?: \w+){1,4} for §|(?:^|[.!?,:] )§(?:[.,]|\W*$)"
)
SIDE_ITEM = (
    r"\b(?:coupon|voucher|discount|credit|gift card|fee|shipping|postage|delivery (?:cost|was)|"
    r"deposit|tip|tax|keep|keeping|(?:another|other) (?:shop|store|site)|elsewhere|new one|"
    r"replacement|half)\b|§ off"
    # The request names some goods, and the amount may have been said of others.
    r"|(?:refund|back)(?: me)?(?: for| on)? (?:the|my) "
    r"(?!order|purchase|item|payment|money|charge|full|whole|amount)\w(?![^.!?]{0,200}§)"
)
