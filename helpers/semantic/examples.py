"""Questions for lesson 04, in the learner's language. All are model-written and model-labelled."""

from helpers.language import _

_PARAPHRASES = _("""How long does shipping take? | How long does it take for shipping?
How do I track my order? | How can I track an order?
Can I return a lamp? | Is it possible to return a lamp?
What does shipping cost? | How much is shipping?
My coupon doesn't work | My coupon is not working
Do gift cards expire? | Does a gift card expire?
Can I get $50 back? | Could I get 50 dollars back?
How do I cancel my order? | I want to cancel my order
When are you open? | What are your opening hours?
Can I send this back? | May I return this?""")
_NEAR_MISSES = _("""Is shipping free on a $30 order? | Is shipping free on a $300 order?
Has order 7712 shipped? | Has order 7721 shipped?
Can I cancel my order? | Should I cancel my order?
Which items can be returned? | Which items cannot be returned?
Can I return it with the box? | Can I return it without the box?
Do you ship from Japan to Korea? | Do you ship from Korea to Japan?
How do I return a lamp? | How do I return a used lamp?
Can I cancel before it ships? | Can I cancel after it ships?
When was my order cancelled? | Why was my order cancelled?
Is the mug in stock? | Is the lamp in stock?""")


def _pairs(lines: str, same: bool) -> list[tuple[str, str, bool]]:
    return [(a, b, same) for a, b in (line.split(" | ") for line in lines.splitlines())]


# (first question, second question, whether one answer serves both)
SHOP_PAIRS = _pairs(_PARAPHRASES, True) + _pairs(_NEAR_MISSES, False)

# A day at the desk: each paraphrase, and every fourth one a second time.
_WORDINGS = [question for *pair, same in SHOP_PAIRS if same for question in pair]
SHOP_DAY = _WORDINGS + _WORDINGS[::4]
