"""The stand-in's replies in words. It writes nothing new: it quotes."""

import json
import re

from langchain_core.messages import BaseMessage

from helpers.models.faq import faq_for
from helpers.models.rules.words import (
    LABEL,
    best_passage,
    coverage,
    ideas,
    is_question,
    last_asked,
    page_for,
    say,
    sentences,
    terms,
)

_QUESTION_LABEL = re.compile(r"(?:Question|질문): ?")
_CONTEXT_LABEL = re.compile(r"(?:Context|Documents?|Pages?|문맥|문서|자료|컨텍스트): ?")
_SUMMARISE = re.compile(
    r"summari[sz]e|(write|create|make|extend|update|give)\b.{0,20}summary|요약(을|해|하)", re.I
)
_REWRITE = re.compile(r"\b(rewrite|rephrase|reword)\b|다시 (써|쓰|작성)|(바꿔|고쳐) ?(써|쓰)", re.I)
_ABOUT_ME = re.compile(
    r"\b(what|which|who)\b.{0,20}\b(my|am I)\b|(do|did) I (say|ask|tell|mention|"
    r"prefer|like|live|want|order)|"
    r"you (remember|recall|know my)|"
    r"^(제|내|제가|내가|저는) .*(뭐|무엇|무슨|누구|어디 ?[살산]|몇|했[죠지었])|기억(하|나)",
    re.IGNORECASE,
)
_ASKING = terms(
    "where remember recall say ask mention number first last 기억 번호 처음 말했 했죠 물어 뭐였 뭐라 뭐예"
)
_INTRODUCTION = re.compile(r"(?i:\bI(?:'m| am)|this is) [A-Z]|저는 \S+(?:입니다|예요|에요|이?라고)")
_SPEAKER = re.compile(
    r"^\W*(human|user|customer|ai|assistant|tool|system|고객|사용자|상담원): ?", re.I
)
_SUMMARY_LABEL = re.compile(r"^.{0,60}?(summary|요약)[^:]{0,40}: ?", re.IGNORECASE)


def question_and_context(messages: list[BaseMessage]) -> tuple[str, list[str], bool]:
    """The last question, the sentences given with it, and whether a label marks them as context."""
    place = last_asked(messages)
    *before, question = _QUESTION_LABEL.split(messages[place].text if messages else "")
    question, *after = _CONTEXT_LABEL.split(question)
    earlier = [message.text for message in messages[:place] if message.type == "system"]
    *unmarked, context = _CONTEXT_LABEL.split("\n".join([*earlier, *before]))
    given = sentences("\n".join(after) if after else context)
    if after and not question.strip() and given:  # the question follows the context, unlabelled
        question = given.pop()
    return question.strip(), [s for s in given if not s.endswith("?")], bool(after or unmarked)


def _told(messages: list[BaseMessage]) -> list[str]:
    """What the user has said, in a message of their own or as a summary or a note has it."""
    lines = (line for m in messages if m.type in ("human", "system") for line in sentences(m.text))
    return [_SUMMARY_LABEL.sub("", _SUMMARY_LABEL.sub("", line)) for line in lines]


def recalled(messages: list[BaseMessage]) -> str | None:
    """The answer to a question such as "What is my name?", if the conversation has it."""
    question = messages[-1].text
    if not _ABOUT_ME.search(question):
        return None
    wanted = [idea for idea in ideas(question) if not idea & _ASKING]
    if re.search("who am I|누구", question, re.IGNORECASE):
        wanted = [frozenset({"name"})]
    told = _told([m for m in messages[:-1] if wanted or m.type == "human"])
    for line in told if re.search("first|처음", question) else reversed(told):
        has = terms(line) | ({"name"} if _INTRODUCTION.search(line) else set())
        is_fact = not is_question(line) or re.search(r"\d", line)
        if all(idea & has for idea in wanted) and (is_fact or not wanted):
            return say("recalled", question, line)
    return None


def is_all_about(question: str, subject: str) -> bool:
    """So "What are my orders?" is for `list_orders`, and "Which order did I mention?" is not."""
    return coverage(question, subject) == 1 and not re.search(
        r"\b(id|say|said|tell)\b", question, re.I
    )


def _summary(messages: list[BaseMessage]) -> str:
    """What the user stated, without their questions: the first four sentences and the last four."""
    lines = []
    for message in (message for message in messages if message.type in ("human", "system")):
        text = message.text.rpartition("Messages to summarize:")[2]
        text = re.sub(r'<message type="(\w+)">', r"\n\1: ", text)
        is_users = message.type == "human"
        for line in re.sub(r"</?\w+[^<>\n]*>", "\n", text).splitlines():
            if speaker := _SPEAKER.match(line):
                is_users = speaker[1].lower() in ("human", "user", "customer", "고객", "사용자")
            is_users = is_users or bool(_SUMMARY_LABEL.match(line))
            line = _SUMMARY_LABEL.sub("", _SUMMARY_LABEL.sub("", _SPEAKER.sub("", line)))
            said = sentences(line) * is_users
            order = next((n for n, part in enumerate(said) if _SUMMARISE.search(part)), None)
            lines += said[:order]
    lines = [line for line in dict.fromkeys(lines) if terms(line)]
    facts = [line for line in lines if not is_question(line) or re.search(r"\d", line)] or lines[
        -2:
    ]
    kept = " ".join(facts[:4] + facts[4:][-4:])
    return say("summary", kept or messages[-1].text, kept)


def report(result: BaseMessage, question: str) -> str:
    """A tool's result as a reply."""
    text = result.text.rpartition("\n\nTool response:")[2].strip()  # after a note of an edit
    text = text.removeprefix(f"{LABEL} ")  # the tool asked a stand-in too
    if rejection := re.match(r"User rejected the tool call(?:.*? with reason: (.*))?", text, re.S):
        return say("rejected", question, rejection[1] or "")
    if getattr(result, "status", "") == "error" or text.startswith("Error"):
        cause = re.sub(r"(?s)^Error.*?(with error)?:\s(?!.*with error:)|Please fix .*", "", text)
        return say("failed", question, " ".join(cause.split()))
    try:
        data = json.loads(text or "null")
    except ValueError:
        parts = sentences(text)
        return (len(parts) > 3 and best_passage(question, text.splitlines())) or text
    if isinstance(data, dict):
        return ", ".join(f"{key}: {value}" for key, value in data.items()) + "."
    if isinstance(data, list) and data:
        return "; ".join(map(str, data))
    return say("done", question) if data is None else text


def chore(messages: list[BaseMessage]) -> str | None:
    """A summary or a reworded question, if that is what the prompt asks for."""
    orders = " ".join(
        m.text for m in (messages[0], messages[-1]) if m.type == "system" or m is messages[-1]
    )
    if _SUMMARISE.search(orders):
        return _summary(messages)
    if _REWRITE.search(orders):
        question = question_and_context(messages)[0].rpartition(": ")[2].splitlines()[-1:]
        asked = "".join(question)
        titles = [title for title, text in faq_for(asked).items() if text == page_for(asked)]
        return " ".join([*titles, asked])
    return None


def answer(messages: list[BaseMessage]) -> str:
    question, given, is_marked = question_and_context(messages)
    if is_marked and len(given) == 1:  # the caller has done the choosing
        return given[0]
    if is_marked:
        return best_passage(question, given) or say("unknown", question)
    asked = " ".join(filter(is_question, sentences(question)))
    is_wish = re.search(r"\b(want|need|like|forgot|tell)\b|싶|[줘요]\W*$", question, re.IGNORECASE)
    is_statement = not asked and re.match(
        r"(hi\W*)?(my|i|it|call me)\b|.*(입니다|[에예어]요)\W*$", question, re.I
    )

    page = page_for(asked) or (page_for(question) if is_wish or not is_statement else None)
    if not page and _ABOUT_ME.search(question):
        return say("forgotten", question)
    earlier = [] if page else _told(messages[:-1])
    stated = [line for line in earlier if not is_question(line)]
    fact = best_passage(asked or question, given + stated * bool(asked)) if asked or given else None
    if fact and (coverage(question, fact) == 1 or not page) and not is_statement:
        return fact
    if page:
        return page
    for phrase, pattern in (
        ("thanks", "thank|고마|고맙|감사"),
        ("greeting", r"^(hi|hello|hey)\b|안녕"),
    ):
        if re.search(pattern, question, re.IGNORECASE) and not terms(question) - terms("고마 고맙"):
            return say(phrase, question)
    return say("noted" if is_statement else "unknown", question)
