"""The shop's help pages. A page is one sentence, so it can be quoted whole."""

import re

from helpers.language import language

PAGES = {
    "shipping time": "Shipping takes 3 to 5 working days.",
    "shipping cost": "Shipping costs $4, and is free on orders over $40.",
    "shipping abroad": "We ship abroad to Canada, Japan and Korea.",
    "tracking": "You can track your order with the link in your confirmation email.",
    "returns": "You can return an item within 30 days of delivery.",
    "refund policy": "Our refund policy is a full refund for any item that is broken or lost.",
    "refund time": "A refund takes 5 to 7 days to reach your card.",
    "cancelling": "You can cancel an order until it leaves the warehouse.",
    "payment": "You can pay by card, PayPal or bank transfer.",
    "warranty": "Every product has a warranty of two years.",
    "password": "You can reset your password from the sign-in page.",
    "address": "You can change your delivery address under Account, then Addresses.",
    "opening hours": "The support desk is open from 9:00 to 18:00, Monday to Friday.",
    "gift cards": "Gift cards never expire.",
}

PAGES_KO = {  # in the same order
    "배송 기간": "배송은 영업일 기준 3~5일 걸립니다.",
    "배송비": "배송비는 4,000원이며 4만 원이 넘는 주문은 무료입니다.",
    "해외 배송": "해외 배송은 캐나다, 일본, 한국으로 보내 드립니다.",
    "배송 조회": "주문 확인 메일의 링크에서 배송 상태를 조회할 수 있습니다.",
    "반품": "상품을 받은 날부터 30일 안에 반품할 수 있습니다.",
    "환불 규정 정책": "파손되거나 분실된 상품은 전액 환불해 드립니다.",
    "환불 기간": "환불은 카드에 반영되기까지 5~7일 걸립니다.",
    "주문 취소": "상품이 출고되기 전까지 주문을 취소할 수 있습니다.",
    "결제 수단": "카드, 페이팔, 계좌 이체로 결제할 수 있습니다.",
    "보증 기간": "모든 상품의 보증 기간은 2년입니다.",
    "비밀번호": "비밀번호는 로그인 화면에서 재설정할 수 있습니다.",
    "배송지 주소": "배송지는 계정의 주소 메뉴에서 변경할 수 있습니다.",
    "운영 시간": "고객센터 운영 시간은 평일 9시부터 18시까지입니다.",
    "상품권": "상품권에는 유효 기간이 없습니다.",
}

SHOP_FAQ = PAGES_KO if language() == "ko" else PAGES


def is_korean(text: str) -> bool:
    return bool(re.search("[가-힣]", text))


def faq_for(question: str) -> dict[str, str]:
    """The pages in the question's language, by title."""
    return PAGES_KO if is_korean(question) else PAGES
