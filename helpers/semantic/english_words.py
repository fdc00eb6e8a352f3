"""The English that the guards know. A word missing here causes a miss, not a wrong answer."""

from helpers.semantic.gist import synonyms

# Rewritten in this order before the question is split into words.
PHRASES = (
    ("can't|cant|cannot|(?:am |is |are |was )?unable to", "can not"),
    ("won't|wont", "will not"),
    ("(do|does|did|is|are|was|were|has|have|had|could|would|should)n'?t", r"\1 not"),
    (r"(?<=\w)'(?:s|m|re|ve|d|ll)", ""),
    ("(?:can|could|would|will) you(?: please)? (?=tell|help|explain|show|let|check)", ""),
    ("(?:want|like|need|trying) to (?:know|find out)|do you know|let me know|find out", ""),
    ("(?:do|will) i (?:need(?: to)?|have to)|am i required to", "do i must"),
    ("is it possible|is there a(?:ny)? way|am i (?:able|allowed)", "can"),
    ("how come|what is the reason|is there a reason", "why"),
    ("how long|how much time|how many days|how soon|how quickly|how fast", "how_long"),
    ("how much (?=is|are|does|do|will)", "what cost "),
    ("how (?:much|many)", "how_many"),
    ("what time", "when"),
    ("(?<!know )(?<!me )when(?= (?:i|you|it|my|we|they|\\w+ing) )", "if"),
    ("what (?:do |should |can )?i (?:must |need to )?do|what (?:are the )?steps", "how"),
    ("(?<=how )do i must(?: take| follow)?|can (?:someone|anyone) help", ""),
    ("what about|what now|now what|what is going on|what happened|what gives", ""),
    ("show me (?=how)|(?<=how )(?:do|can) i go about", ""),
    ("top(?:ped|ping|s)?[ -]?ups?", "topup"),
    ("(?:log|sign)(?:ged|ed|ging|ing)?[ -]?(?:in|into|on)", "login"),
    ("(?:turn|switch)(?:ed|ing)? on", "enable"),
    ("(?:turn|switch)(?:ed|ing)? off", "disable"),
    ("(?:show|turn)(?:s|ed|n|ing)? up", "show"),
    ("set(?:ting)? up", "setup"),
    ("money back", "refund"),
    ("e-mail", "email"),
    ("(where|what|how|who|when)s", r"\1"),
    ("do i have(?= *[?.]|$)", "do i own"),
    (r"by (?=\w+day|tomorrow)", "before "),
    (
        "(?:types?|kinds?|sorts?) of|a lot|as well|at all|any ?more|right now|for me|in order(?= to)",
        "",
    ),
    ("(new|old|another|this|that|which|other) one|one (?=of )", r"\1"),
    ("(plan|type|option|size|zone|vitamin|class|grade|model|tier|gate) ([ai])", r"\1 \2_"),
    ("(in|the) (us|may)", r"\1 \2_"),
)

LIGHT = set(
    """a an the i me my mine myself we us our you your it its this that these those there here they
    them their im ive whats is are am be been being was were do does did doing done have has had
    having can could will would should shall may might of for on in at by with about as and or
    so if then because since though also too just still yet already really actually ever even
    currently recently now please hi hello hey thanks thank ok okay kindly sorry any some
    something anything go goes going went gone want wants wanted need needs needed like wish try
    trying tried able possible available tell know explain help assist assistance wondering
    wonder understand sure think believe seem seems appears look looks noticed way ways
    procedure exactly kind kinds sort happen happened happening question figure actual regarding
    via through whether reason let""".split()
)

WEAK = ("get", "make", "take", "give", "use", "see", "offer")

NEGATIONS = {"not", "no", "never", "without", "none", "nothing", "neither", "nor", "except"}
DIRECTIONS = synonyms("from; to into onto towards; than; instead; for; with")
QUESTION_WORDS = synonyms("what which; how; why; when; where; who whom whose; how_long; how_many")

UNITS = synonyms(
    "dollars dollar $ usd; euros euro € eur; pounds pound £ gbp; yen ¥ jpy; won ₩ krw; percent %"
)

# Words that change the answer wherever they are added.
NARROWING = """before after until during over under above below more less most least only all
    every off out up down back again twice first second third last next minimum maximum early
    late free must half double today tomorrow yesterday weekend abroad online overseas monday
    tuesday wednesday thursday friday saturday sunday hundred thousand million he she his her
    someone else stop cancel undo avoid prevent fail decline own""".split()

SYNONYMS = synonyms(
    """get got gotten obtain; make made; take took taken; give gave given; see saw seen view; offer
    provide; change update modify edit alter amend; buy bought purchase; cost price fee
    charge; delete remove erase; arrive come came receive; decline reject refuse deny;
    forget forgot forgotten; lose lost misplace; steal stole stolen; pay paid payment; send
    sent; break broke broken; wrong incorrect; correct right; find found locate; show shown
    display appear visible; package parcel; ship deliver delivery; accept support; allow
    permit; start begin; verify verification; identity id; money funds; withdraw withdrew
    withdrawn withdrawal; extra additional; maximum max; minimum min; app application; phone
    cellphone; work function; problem issue trouble; strange weird odd unusual; several
    multiple; fix resolve solve; recognize recognise; cancel cancellation; contact reach;
    shop store; nearest closest; abroad overseas; expire expiry expiration; limit restriction; choose pick
    select; talk speak; coupon voucher; cheque cheques; child children kid"""
)
