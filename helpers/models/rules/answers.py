"""The stand-in's replies in words. It writes nothing new: it quotes, or uses a stock phrase."""

import re

from langchain_core.messages import BaseMessage

from helpers.language import language
from helpers.models.faq import PAGES, PAGES_KO, is_korean
from helpers.models.rules.words import CURRENCIES, WORDS, Words, clean, read, sentences

_QUESTION_LABEL = re.compile(r"(?:Question|질문): ?")
_CONTEXT_LABEL = re.compile(r"(?:Context|Documents?|Pages?|문맥|문서|자료|컨텍스트): ?")
_SUMMARY_LABEL = re.compile(r"^(.{0,60}?(summary|요약)[^:]{0,40}: *)+", re.IGNORECASE)
_SUMMARISE = re.compile(
    r"(?i)summari[sz]e|(write|create|extend|update)\b.{0,20}summary|요약[을해하]"
)
_REWRITE = re.compile(
    r"(?i)\b(rewrite|rephrase|reword)\b|다시 (써|쓰|작성)|(바꿔|고쳐) ?[써쓰]|재작성"
)
_FIRST_PERSON = re.compile(r"(?i)\b(I|my|me|[제내]가?|[저나]는)\b")
ABOUT_USER = re.compile(
    r"(?i)\b(whats?|which|who)\b.{0,20}\b(my|am I)\b|(do|did) I (say|ask|tell|prefer|like|live)|"
    r"you (remember|recall|know my)|\b([제내]가?|저는) .*(뭐|뭔|무엇|무슨|누구|어디 ?[살산])|"
    r"about me\b|\b[저나]에 대해|기억[하나]|뭐였"
)
_RECALLING = re.compile(r"(?i)remember|recall|mention|again|where|first|기억|처음|말했|물어|어디")
_INTRODUCTION = re.compile(r"(?i:\bI(?:'m| am)) [A-Z]|저는 \S+(?:입니다|예요|에요)")
_COMMAND = re.compile(
    r"(?i)^(please )?(cancel|refund|change) (me|my|it)|(취소|환불|변경)해 ?(줘|주세요)"
)
_SUMMARY_SENTENCES = 8  # so that a summary stops growing


def last_asked(messages: list[BaseMessage]) -> int:
    """The place of the user's last message, or else of the last message."""
    places = reversed(range(len(messages)))
    return next((place for place in places if messages[place].type == "human"), len(messages) - 1)


class Phrases:
    """The stock phrases in the user's language. A bare id or number does not change it."""

    def __init__(self, messages: list[BaseMessage]) -> None:
        said = (m.text for m in reversed(messages) if m.type == "human")
        worded = (text for text in said if re.search(r"[가-힣]|\b[A-Za-z]{2,}\b(?![-@.]\w)", text))
        self.is_korean = is_korean(clean(next(worded, "가" * (language() == "ko"))))

    def __call__(self, name: str, detail: str = "") -> str:
        return WORDS["phrases"][name][self.is_korean].format(detail).strip()


def question_and_context(messages: list[BaseMessage]) -> tuple[str, list[str] | None]:
    """The last question, and the sentences that a label such as "Context:" gives with it."""
    place = last_asked(messages)
    *before, question = _QUESTION_LABEL.split(messages[place].text)
    question, *after = _CONTEXT_LABEL.split(question)
    system = [message.text for message in messages[:place] if message.type == "system"]
    context = after or _CONTEXT_LABEL.split("\n".join([*system, *before]))[1:]
    return clean(question), sentences("\n".join(context)) if context else None


def _asked(question: str) -> Words:
    """The words of the question itself, without the statements around it."""
    parts = [read(sentence) for sentence in sentences(question)]
    return Words(word for part in [p for p in parts if p.is_question] or parts for word in part)


def _covers(meanings: set[str], words: Words) -> bool:
    """Whether the meanings account for every word. A price stands for any other price."""
    has_price = words.meanings & CURRENCIES
    wanted = Words(word for word in words.topics if not (has_price and word.kind == "number"))
    return 0 < len(wanted) == wanted.shared(meanings) and not words.has_role("negation")


def page_for(question: str) -> tuple[str, str] | None:
    """The title and text of the help page that answers the question, in its language."""
    words, fitting = _asked(question), []
    # A page states a rule. It cannot say what happened to one customer.
    is_past = Words(w for w in words if not w.meanings & {"problem", "reset"}).has_role("past")
    is_statement = words.has_role("stating") and not words.is_question
    if is_past or is_statement or _COMMAND.search(question):
        return None
    for english, korean in zip(PAGES.items(), PAGES_KO.items(), strict=True):
        rule = WORDS["pages"][english[0]]
        own = read(" ".join(english + korean)).meanings
        own.update(["if", "until"], rule["covers"].split(), *map(str.split, rule["asked_by"]))
        own |= read(WORDS["goods"]).meanings if "product" in own else set()
        cues = [cue.split() for cue in rule["asked_by"] if words.meanings.issuperset(cue.split())]
        if cues and _covers(own, words):
            fitting.append((max(map(len, cues)), korean if is_korean(question) else english))
    return max(fitting, key=lambda fit: fit[0])[1] if fitting else None


def has_page(text: str) -> bool:
    return any(page in text for page in (*PAGES.values(), *PAGES_KO.values()))


def passage_for(question: str, passages: list[str]) -> str | None:
    """The first passage that answers the question."""
    page = page_for(question)
    for passage in passages:
        if has_page(passage):
            if page and page[1] in passage:
                return page[1]
        elif _covers(read(passage).meanings, _asked(question)):
            return passage
    return None


def _told(messages: list[BaseMessage]) -> list[str]:
    """What the user said: their messages, and a system message's summary or quotation of them."""
    told = []
    for message in messages:
        for line in clean(message.text).splitlines():
            parts = sentences(_SUMMARY_LABEL.sub("", line))
            if message.type == "human" or (message.type == "system" and _SUMMARY_LABEL.match(line)):
                told += parts
            elif message.type == "system":
                told += [part for part in parts if _FIRST_PERSON.match(part.lstrip("-* "))]
    return told


def recalled(messages: list[BaseMessage]) -> str | None:
    """The user's sentence that answers a question such as "What is my name?"."""
    question = clean(messages[-1].text)
    if not ABOUT_USER.search(question):
        return None
    wanted = Words(word for word in _asked(question).topics if not _RECALLING.match(word.text))
    told = _told(messages[:-1])
    for sentence in told if re.search("first|처음", question) else reversed(told):
        has = read(sentence).meanings | ({"name"} if _INTRODUCTION.search(sentence) else set())
        is_fact = not sentence.endswith("?") and "remove" not in has  # not "Forget my name"
        if not wanted or (is_fact and _covers(has, wanted)):
            return sentence
    return None


def _summary(messages: list[BaseMessage]) -> str:
    """The user's statements, without their questions: the first few and the last few."""
    # SummarizationMiddleware sends the whole history as XML in one message.
    quoted = re.findall(r'(?s)<message type="human">(.*?)</message>', messages[-1].text)
    told = _told([messages[-1].model_copy(update={"content": text}) for text in quoted] or messages)
    end = next((n for n, s in reversed([*enumerate(told)]) if _SUMMARISE.search(s)), None)
    kept = told[:end] or [sentence for sentence in told if not _SUMMARISE.search(sentence)]
    facts = [s for s in dict.fromkeys(kept) if read(s).topics and not s.endswith("?")]
    half = _SUMMARY_SENTENCES // 2
    return " ".join(facts[:half] + facts[half:][-half:])


def text_task(messages: list[BaseMessage], say: Phrases) -> str | None:
    """A summary or a rewritten query, if that is what the prompt asks for."""
    system = messages[0].text if messages[0].type == "system" else ""
    orders = f"{system} {messages[-1].text}"
    if _SUMMARISE.search(orders):
        summary = _summary(messages)
        return say("summary", summary) if summary or len(messages) > 2 else None
    if _REWRITE.search(orders):
        question = question_and_context(messages)[0].rpartition(": ")[2].rpartition("\n")[2]
        page = page_for(question)
        return f"{page[0]} {question}" if page else question
    return None


def report(result: BaseMessage, question: str, say: Phrases) -> str:
    """A tool's result as a reply, without the notes that were meant for the model."""
    text = clean(result.text.rpartition("\n\nTool response:")[2])
    if rejection := re.match(r"User rejected the tool call(?:.*? with reason: (.*))?", text, re.S):
        return say("rejected", rejection[1] or "")
    if getattr(result, "status", "") == "error" or text.startswith("Error"):
        cause = re.sub(r"(?s)^Error.*?(with error)?:\s(?!.*with error:)|Please fix .*", "", text)
        return say("failed", " ".join(cause.split()))
    if has_page(text) and not result.text.startswith(tuple(WORDS["phrases"]["label"])):
        return passage_for(question, sentences(text)) or say("no_answer")
    return say("empty") if text in ("", "null", "[]", "{}") else text


def answer(messages: list[BaseMessage], abilities: list[str], say: Phrases) -> str:
    """The reply when no tool is called. `abilities` are the descriptions of the bound tools."""
    question, context = question_and_context(messages)
    if context is not None and (passage := passage_for(question, context)):
        return passage
    if context is None and (page := page_for(question)):
        return page[1]
    words = read(question)
    if not words.topics and re.search(r"(?i)thank|감사|고[마맙]", question):
        return say("thanks")
    if not words.topics and re.search(r"(?i)\b(hi|hello|hey|good \w+)\b|안녕", question):
        return say("greeting")
    if context is not None:
        return say("no_answer")
    if abilities:
        listing = "\n".join(f"- {ability}" for ability in abilities)
        return f"{say('not_understood')} {say('can_call', listing)}"
    if ABOUT_USER.search(question):
        return say("not_recalled")
    if words.has_role("stating") and not words.is_question:
        return say("statement")
    return f"{say('not_understood')} {say('can_quote')}"
