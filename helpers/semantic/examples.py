"""Questions for lesson 04. All are model-written, and the pairs are model-labelled."""

# (first question, second question, whether one answer serves both)
SHOP_PAIRS = [
    ("How long does shipping take?", "How long will shipping take?", True),
    ("How do I track my order?", "How can I track an order?", True),
    ("Can I return a lamp?", "Is it possible to return a lamp?", True),
    ("What does shipping cost?", "How much is shipping?", True),
    ("My coupon doesn't work", "My coupon is not working", True),
    ("Do gift cards expire?", "Will my gift card expire?", True),
    ("Can I get $50 back?", "Could I get 50 dollars back?", True),
    ("How do I cancel my order?", "I want to cancel my order", True),
    ("When are you open?", "What are your opening hours?", True),
    ("Can I send this back?", "May I return this?", True),
    ("주문을 취소하고 싶어요", "주문 취소하고 싶습니다", True),
    ("배송비가 얼마인가요?", "배송비는 얼마예요?", True),
    ("Is shipping free on a $30 order?", "Is shipping free on a $300 order?", False),
    ("Has order 7712 shipped?", "Has order 7721 shipped?", False),
    ("Is the 2 kg bag in stock?", "Is the 5 kg bag in stock?", False),
    ("Which items can be returned?", "Which items cannot be returned?", False),
    ("Can I return it with the box?", "Can I return it without the box?", False),
    ("Do you ship from Japan to Korea?", "Do you ship from Korea to Japan?", False),
    ("How do I turn on order emails?", "How do I turn off order emails?", False),
    ("Can I cancel before it ships?", "Can I cancel after it ships?", False),
    ("When was my order cancelled?", "Why was my order cancelled?", False),
    ("Is the mug in stock?", "Is the lamp in stock?", False),
    ("재고가 있는 상품을 보여 주세요", "재고가 없는 상품을 보여 주세요", False),
    ("3만원 쿠폰 있나요?", "30만원 쿠폰 있나요?", False),
]

_WORDINGS = """How long does shipping take? | how long does shipping take | How long will shipping take?
    How do I track my order? | How can I track an order? | HOW DO I TRACK MY ORDER?
    How do I reset my password? | How can I reset my password, please? | I want to reset my password
    Can I pay by card? | Could I pay by card? | Is it possible to pay by card?
    Can I pay by PayPal? | Can I cancel my order? | Could I cancel my order?
    What is your refund policy? | Can I return a lamp? | When are you open?
    Is shipping free on a $30 order? | Is shipping free on a $300 order?
    배송비가 얼마인가요? | 배송비는 얼마예요? | 주문을 취소하고 싶어요 | 주문 취소하고 싶습니다"""
_QUESTIONS = [text.strip() for line in _WORDINGS.splitlines() for text in line.split("|")]

# A day at the desk: every wording once, and every fourth one a second time.
SHOP_DAY = _QUESTIONS + _QUESTIONS[::4]
