"""The Korean that the guards know. A word missing here causes a miss, not a wrong answer."""

from helpers.semantic.gist import synonyms

# Rewritten in this order before the question is analysed.
PHRASES = (
    (r"어떻게 ?[되돼됩][가-힣]*", "무엇"),
    (r"어느 ?정도|\b며칠|\b몇 ?(?:개|번|회|건|통)(?!월)", "얼마"),
    (r"\b몇 ?시(?!간)", "언제"),
    (r"\b(이번|다음|지난|저번)(주|달)", r"\1 \2"),
    (r"(?<=[는용]) ?법", " 방법"),
    (r"(?<=[가-힣]{2})비는", "비가"),  # else read as the verb 빌다
    (r"(?<=[하내])나요\b", "는가"),  # else 하나요 is read as the number one
    (r"배송 ?주소", "배송지"),
    (r"(?<=[가-힣])(?=말고|안[돼되됩])", " "),
    (r"(?<=지)[는도]? ?(?:마[라세십시셔요]?|맙|말[아자라게])[가-힣]*", " 않는다"),
    (r"(?<=[가-힣])가요\b", "가"),  # else read as the noun for a pop song
    (r"\b(?:뭔|뭡|뭘까)[가-힣]*", "무엇"),
    (r"(?<=면) ?(?:큰일 ?[나납난]|혼[나납난])[가-힣]*", " 안 된다"),
    (r"\b(?:어떤|어느|무슨) ?(?:방법|식)", "방법"),
    (r"\b어느 ?곳", "어디"),
    (r"\b아니면\b", "또는"),
    (r"(?<=불|인|증) ?받(?=을 수)", "하"),
    (r"\b(?:잊|까먹)지 ?말고", ""),
    (r"(?<=[가-힣]지)[는도]? ?말고|\b말고[는도]?", " 아니고"),
    (r"\b안(?=[돼되됩읽받보])", "안 "),
)

QUESTION_WORDS = synonyms(
    """what 무엇 뭐 뭘 뭔가 무슨 어떤 어느; how 어떻게 어찌 방법; why 왜 어째서 이유; when 언제;
    where 어디; who 누구; how_many 얼마 얼마나 몇"""
)
ROLES = synonyms(
    """from 에서 부터 로부터 으로부터 에게서 한테서; to 으로 로 까지 에게 한테 께; than 보다 보단;
    subject 이 가 께서; object 을 를 ᆯ; and 이랑 랑 과 와 하고; or 이나"""
)
NEGATE_NEXT = {"안", "못"}
NEGATE_LAST = set("않 없 없이 아니 말 못하 금하 금지 삼가 삼가하 자제 대신".split())

LIGHT = set(
    """하 되 있 이 주 싶 드리 알 알리 궁금 가능 설명 말 말씀 부탁 바라 좋 같 놓 두 어떻 어떠
    그렇 그러 권하 권장 것 거 게 수 때 시 중 데 지 줄 쪽 좀 제발 혹시 꼭 반드시 절대 절대로
    필히 그냥 정말 진짜 아직 지금 현재 총 대하 위하 관하 통하 그 저 저기 제 내 네 자네 당신
    여러분 안녕 감사 과연 만약 되도록 되도록이면 앞 예정 정도 생각 및 또는 혹은 경우 동안 들 님
    적 씨 만큼 알아보 가르치 협조 얘기 건 잡히 딱 괜히 엄청 여부 일""".split()
)

MOODS = {
    "must": "야만? ?[하되돼합됩할해]",
    "should": "[는은] ?(?:게|것이|편이) ?(?:좋|나[을아은])|할까",
}
ACTORS = {"i": r"\b(?:제가|내가)", "you": r"\b(?:네가|니가|당신이|자네가)"}

NUMBERS = {word: n for n, word in enumerate("한 두 세 네 다섯 여섯 일곱 여덟 아홉 열".split(), 1)}
COUNTERS = "명|개|번|시|달|장|대|살|권|잔|벌|건|통|주"

# Only two names for one thing, mostly a native word and its Sino-Korean or English twin.
SYNONYMS = synonyms(
    """변경 바꾸; 삭제 지우; 사용 쓰; 구매 구입 사; 도착 오; 가격 값; 잊 잊어버리 까먹;
    분실 잃 잃어버리; 메일 이메일; 비밀번호 비번 패스워드; 가장 제일; 전송 보내; 티비 텔레비전 tv;
    휴대폰 핸드폰; 검색 찾 찾아보; 올해 금년; 곳 장소; 발생 생기; 주의 조심 유의;
    일정 스케줄 스케쥴; 지난 저번; 작년 지난해; 절약 아끼; 모두 전부 모든 다 전체; 보 시청;
    선택 고르; 앱 어플 어플리케이션 애플리케이션; 오래 오랫동안"""
)
