"""Pairs written for these tests: each kind of difference misses, and plain rewording hits."""

import pytest

from helpers import SemanticIndex

NEAR_MISSES = [
    ("Can I get a refund of $50?", "Can I get a refund of $500?", "amounts differ: 50 and 500"),
    ("Can I get a refund of $50?", "Can I get a refund of €50?", "amounts differ"),
    ("Is the 5 kg bag in stock?", "Is the 5 lb bag in stock?", "words differ"),
    ("Is the rate 1.5%?", "Is the rate 15%?", "numbers"),
    ("Is it safe at -5 degrees?", "Is it safe at 5 degrees?", "numbers"),
    ("Can I book 2 rooms for 3 nights?", "Can I book 3 rooms for 2 nights?", "numbers"),
    ("Is the shirt in size M?", "Is the shirt in size L?", "identifiers"),
    ("What is in plan A?", "What is in plan B?", "identifiers"),
    ("Do you have a book on C++?", "Do you have a book on C#?", "identifiers"),
    ("Can I return twenty mugs?", "Can I return thirty mugs?", "20 and 30"),
    ("Where is parcel AB-1234?", "Where is parcel AB-1243?", "identifiers"),
    ("Can I pay with a receipt?", "Can I pay without a receipt?", "'not'"),
    ("I can sign in but I cannot pay", "I cannot sign in but I can pay", "'not'"),
    ("Is this lamp refundable?", "Is this lamp non-refundable?", ""),
    ("Why is my card working?", "Why isnt my card working?", "'not'"),
    ("How do I move money to savings?", "How do I move money from savings?", "direction"),
    ("Does the seller pay the buyer?", "Does the buyer pay the seller?", "direction"),
    ("Is tea cheaper than coffee?", "Is coffee cheaper than tea?", "direction"),
    ("Do you sell chocolate milk?", "Do you sell milk chocolate?", "direction"),
    ("How do I convert USD to EUR?", "How do I convert EUR to USD?", ""),
    ("How do I lock my account?", "How do I unlock my account?", "words differ"),
    ("How do I turn on alerts?", "How do I turn off alerts?", "words differ"),
    ("How do I turn alerts on?", "How do I turn alerts off?", "words differ"),
    ("How do I log in?", "How do I log out?", "words differ"),
    ("How do I get a gift card?", "How do I use a gift card?", "words differ"),
    ("Can I cancel before it ships?", "Can I cancel after it ships?", "words differ"),
    ("Do you ship to the US?", "Do you ship to the UK?", ""),
    ("How long does shipping take?", "How long does express shipping take?", "only one"),
    ("How much is shipping?", "How much is shipping to Japan?", ""),
    ("Do I need a receipt?", "Do I get a receipt?", ""),
    ("When was my order cancelled?", "Why was my order cancelled?", "different things"),
    ("How do I return a lamp?", "Where do I return a lamp?", "different things"),
    ("Can I return a lamp?", "How do I return a lamp?", "different things"),
    ("How much is delivery?", "How long is delivery?", "different things"),
    ("What is my phone number?", "What is your phone number?", "whose"),
    ("Does the shop owe me money?", "Do I owe the shop money?", "direction"),
    ("Do I need a box and a receipt?", "Do I need a box or a receipt?", "words differ"),
    ("Can it come by Friday?", "Can it come on Friday?", "role"),
    ("상품권을 살 수 있나요?", "상품권으로 살 수 있나요?", "role"),
    ("카드로 결제 되나요?", "카드로만 결제 되나요?", "only one"),
    ("영수증을 가져가야 하나요?", "영수증을 가져가도 되나요?", "must"),
    ("How many cards can I have?", "How many cards do I have?", "'can'"),
    ("환불 됐나요?", "환불 되나요?", "tense"),
    ("Do you ship to Seoul?", "서울로 배송되나요?", "languages differ"),
    ("Did you cancel my order?", "Can you cancel my order?", "tense"),
    ("3만원 환불 되나요?", "30만원 환불 되나요?", "amounts differ: 30000 and 300000"),
    ("세 개 사면 할인되나요?", "네 개 사면 할인되나요?", "numbers"),
    ("10달러 쿠폰 있나요?", "10유로 쿠폰 있나요?", "words differ"),
    ("쿠폰이 적용됐어요", "쿠폰이 적용 안 됐어요", "'not'"),
    ("재고가 있나요?", "재고가 없나요?", "'not'"),
    ("반품이 가능한 상품은?", "반품이 불가능한 상품은?", ""),
    ("회원도 주문할 수 있나요?", "비회원도 주문할 수 있나요?", ""),
    ("대구에서 광주로 보낼 수 있나요?", "광주에서 대구로 보낼 수 있나요?", "direction"),
    ("포인트를 현금으로 바꿔 주세요", "현금을 포인트로 바꿔 주세요", "direction"),
    ("사과보다 배가 비싼가요?", "배보다 사과는 비싼가요?", "direction"),
    ("알림을 켜고 싶어요", "알림을 끄고 싶어요", "words differ"),
    ("배송비는 얼마인가요?", "해외 배송비는 얼마인가요?", "only one"),
    ("주문이 언제 취소됐나요?", "주문이 왜 취소됐나요?", "different things"),
    ("반품할 수 있나요?", "어떻게 반품하나요?", "different things"),
    ("iPhone 케이스 재고 있나요?", "iPad 케이스 재고 있나요?", "words differ"),
    ("M 사이즈 있나요?", "L 사이즈 있나요?", ""),
    ("판매자에게 연락하고 싶어요", "구매자에게 연락하고 싶어요", "words differ"),
    ("返品できますか", "返品できませんか", "exact"),
    ("Ich kann mich anmelden", "Ich kann mich nicht anmelden", "only one"),
    # An added content word
    ("How do I return a lamp?", "How do I return a broken lamp?", "only one"),
    ("Can you ship a sofa?", "Can you ship a sofa today?", "only one"),
    ("Is the shop open?", "Is the shop still open?", "only one"),
    ("램프 반품 어떻게 하나요?", "중고 램프 반품 어떻게 하나요?", "only one"),
    ("배송 알려줘", "배송 시간 알려줘", "different things"),
    # Words that a business may tell apart
    ("What is the delivery fee?", "What is the delivery price?", "words differ"),
    ("Is there a coupon?", "Is there a voucher?", "words differ"),
    ("What is a book?", "What is a booking?", "words differ"),
    ("요금이 얼마인가요?", "비용이 얼마인가요?", "words differ"),
    # Mood
    ("May I return it?", "Should I return it?", "'can' and 'should'"),
    ("Must I return it?", "Can I return it?", "'must' and 'can'"),
    ("How do I pay?", "How should I pay?", "should"),
    ("Cancel my order", "Can I cancel my order?", "different things"),
    ("주문 취소할 수 있어?", "주문 취소해야 해?", "different things"),
    ("주문을 취소할 수 있나요?", "주문을 취소하는 게 좋을까요?", "should"),
    ("주문을 취소할 수 있나요?", "주문을 취소해 주세요", "different things"),
    # Who acts
    ("Did I cancel my order?", "Did you cancel my order?", "who acts"),
    ("Can I call you?", "Can you call me?", "direction"),
    ("Can we change it?", "Can I change it?", "only one"),
    ("제가 변경할 수 있나요?", "당신이 변경할 수 있나요?", "who acts"),
    ("주문을 취소할 수 있나요?", "주문을 취소해 주실 수 있나요?", "different things"),
    # Tense
    ("What is the price?", "What will the price be?", "tense"),
    ("Is my card blocked?", "Was my card blocked?", "tense"),
    ("Is my card blocked?", "Has my card been blocked?", "only one"),
    ("I order a lamp", "I ordered a lamp", "words differ"),
    ("가격이 얼마인가요?", "가격이 얼마였나요?", "tense"),
    # Small words
    ("Cancel my order", "Cancel my orders", "words differ"),
    ("Do you deliver to Rome?", "Do you deliver in Rome?", "role"),
    ("Can I pay the driver?", "Can I pay for the driver?", "role"),
    ("Is this lamp red?", "Is that lamp red?", "which"),
    ("What is a PIN?", "What is my PIN?", "whose"),
    # A small word that is part of a name
    ("Is row 7 A free?", "Is row 7 free?", "identifiers"),
    ("is influenza a tested?", "is influenza tested?", "two different ways"),
    ("Is the A line late?", "Is the line late?", "identifiers"),
    ("How do I get to terminal A?", "How do I get to terminal?", "identifiers"),
    ("Can I park in A zone?", "Can I park in a zone?", "only one"),
    ("Is phase I over?", "Is phase over?", "two different ways"),
    ("Do you close at 2 am?", "Do you close at 2?", "identifiers"),
    # One word in two uses
    ("How do I use code spark?", "How can I use code sparks?", "two different ways"),
    ("Is marketing available?", "Is market available?", "two different ways"),
    ("What is the wish to cancel?", "What do I wish to cancel?", "two different ways"),
    ("Can just I collect it?", "Can I just collect it?", "two different ways"),
    ("Can I return only lamps?", "Can only I return lamps?", "two different ways"),
    ("회원만 쿠폰을 쓸 수 있나요?", "회원은 쿠폰만 쓸 수 있나요?", "two different ways"),
    # Symbols
    ("What is 2 * (3 + 4)?", "What is (2 * 3) + 4?", "identifiers"),
    ("What is [1,2]?", "What is (1,2)?", "identifiers"),
    ("What is 5 - 3?", "What is 5 3?", "identifiers"),
    ("Is a != b?", "Is a = b?", "identifiers"),
    ("What is n!", "What is n?", "identifiers"),
    ("What is 3!!", "What is 3!", "identifiers"),
    ("Is it 5' long?", 'Is it 5" long?', "identifiers"),
    ("What is 3⁵?", "What is 35?", "exact"),
    ("What is 10⁻³?", "What is 10³?", "exact"),
    ("What is 1½?", "What is 11/2?", "exact"),
    ("(1+2)*5는 얼마야?", "1+(2*5)는 얼마야?", "identifiers"),
    ("7!은 얼마야?", "7은 얼마야?", "identifiers"),
    # The case of an identifier
    ("Is x9Q my code?", "Is X9q my code?", "identifiers"),
    ("What is myVar?", "What is myvar?", "only one"),
    ("What is myVar?", "What is MyVAR?", "identifiers"),
    ("Is code Save valid?", "Is code save valid?", "only one"),
    ("Is it 5 MB?", "Is it 5 Mb?", "only one"),
    ("What does ls -R do?", "What does ls -r do?", "only one"),
    ("Is example.com/Abc safe?", "Is example.com/abc safe?", "only one"),
    ("코드 x9Q 유효한가요?", "코드 X9q 유효한가요?", "identifiers"),
]

PARAPHRASES = [
    ("How do I track my order?", "How can I track an order?"),
    ("Can I get a refund of $1,000?", "Could I get a 1000 dollar refund?"),
    ("My coupon doesn't work", "My coupon is not working."),
    ("Is it possible to cancel my order?", "Can I cancel my order?"),
    ("What does gift wrapping cost?", "How much is gift wrapping?"),
    ("Can I order two lamps?", "Could I order 2 lamps, please?"),
    ("Do you ship from Seoul to Tokyo?", "Do you ship to Tokyo from Seoul?"),
    ("Do gift cards expire?", "Do my gift cards expire?"),
    ("Where is order #A12?", "wheres order A12"),
    ("Who pays return shipping?", "Who pays for return shipping?"),
    ("How do I pay?", "HOW CAN I PAY?"),
    ("Hi, can I please change my address?", "Could I change my address?"),
    ("Hello! Do you ship to Seoul?", "Do you ship to Seoul?"),
    ("What is your refund policy?", "What's the policy on refunds?"),
    ("주문을 취소하고 싶어요", "주문 취소하고 싶습니다"),
    ("배송비가 얼마인가요?", "배송비는 얼마예요?"),
    ("3만원 쿠폰 있나요?", "30,000원 쿠폰이 있습니까?"),
    ("PayPal로 결제할 수 있나요?", "PayPal 결제 가능한가요?"),
    ("비밀번호 변경 방법 알려주세요", "비밀번호는 어떻게 바꾸나요?"),
]


@pytest.mark.parametrize(("first", "second", "reason"), NEAR_MISSES)
def test_a_near_miss_is_refused_in_either_order(first, second, reason):
    # With no threshold to hide behind, unless the row leaves the reason open.
    index = SemanticIndex(threshold=0.0) if reason else SemanticIndex()
    match = index.compare(first, second)
    assert not match.hit
    assert reason in match.reason
    assert not index.compare(second, first).hit


@pytest.mark.parametrize(("first", "second"), PARAPHRASES)
def test_a_paraphrase_hits(first, second):
    match = SemanticIndex().compare(first, second)
    assert match.hit, match.reason
    assert match.question == first
