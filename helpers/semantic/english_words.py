"""The grammar that the guards know. Any other word is a content word, which must agree."""

from helpers.semantic.parsed_question import synonyms

# Rewritten in this order before the question is split into words.
PHRASES = (
    ("can't|cant|cannot|(?:am|is|are) unable to", "can not"),
    ("won't|wont", "will not"),
    ("(do|does|did|is|are|was|were|has|have|had|could|would|should)n'?t", r"\1 not"),
    (r"(\w+)'ll", r"\1 will"),
    (r"(\w+)'ve", r"\1 have"),
    (r"(?<=\w)'(?:s|m|re)", ""),
    ("(?:(?:can|could|would) you (?:please )?)?tell me|do you know|i (?:want|need) to know", ""),
    ("(?:would|'d) like", " want"),
    ("is it possible to", "can i"),
    ("(how|want) to", r"\1"),
    (r"get(?= \w+ed\b)", "be"),
    ("(?:turn|switch) on", "enable"),
    ("(?:turn|switch) off", "disable"),
    ("(?<=[^a-z])yet$", ""),
    ("how long", "how_long"),
    ("how much (?=is|are)", "what cost "),
    ("how (?:much|many)", "how_many"),
    ("(where|what|how|who|when)s", r"\1"),
    ("(new|old|another|this|that|which|other|the) one|one (?=of )", r"\1"),
    ("(plan|type|option|size|zone|vitamin|class|grade|model|tier|gate) ([ai])", r"\1 \2_"),
    ("(in|of|until|by|for|since|from|to) may", r"\1 may_"),
)

ARTICLES = {"a", "an", "the", "my", "your", "this", "that"}
LIGHT = set("a an the it its there is are am be do does please hi hello thanks".split())
# These change the meaning by what they stand before: "only I return", "I return only".
FOCUS = set(
    "only just alone even also too still always all both almost first again already".split()
)
# A word next to one of these may be a code or a name, in which every letter counts.
NAMING = set("code coupon voucher promo password name username user tag called named".split())
NEGATIONS = {"not", "no", "never", "without", "none", "nothing", "neither", "nor", "except"}
ROLES = synonyms("from; to into onto towards; than; for; with; in; on; at; by; of; about")
QUESTION_WORDS = synonyms("what which; how; why; when; where; who whom; how_long; how_many")
MOODS = synonyms("can could may; should shall; must; might; would; want")
TIMES = synonyms("past did was were; future will; perfect been")
ACTORS = synonyms("i me; you")
UNITS = synonyms(
    "dollars dollar $; euros euro € eur; pounds pound; £ gbp; yen jpy; ₩ krw; percent %"
)
