"""A stand-in chat model: it quotes the sentence that best fits the question."""

import re
import time
from collections.abc import Iterator
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult

from helpers.models.faq import SHOP_FAQ, faq_for
from helpers.models.usage import CountingModel

LABEL = "[offline stand-in]"
NO_ANSWER = "I have no answer to that."
NO_ANSWER_KO = "그 질문에는 답할 수 없습니다."

_FILLER = """a an the i my me we our you your it its is are am was be do does did can could will
would should how what when which who why to of for on in at by with from and or if this that there
have has get got please tell about any many hi hello thanks need want know like
어떻 얼마 언제 무엇 뭔가 있나 있어 되나 하나 가능 알려 주세 싶어 며칠 수 할"""
_SAME_TERM = {
    "long": "tak",
    "much": "cost",
    "pric": "cost",
    "wher": "track",
    "걸리": "걸립",
    "걸려": "걸립",
}


def _terms(text: str) -> set[str]:
    """Rough stems: "ships" finds "shipping", and a Korean word loses its ending."""
    words = set(re.findall(r"[a-z]{2,}|[가-힣]+|\d+", text.lower()))
    words = {re.sub(r"^([가-힣]{2}비?).*", r"\1", word) for word in words} - set(_FILLER.split())
    stems = {re.sub(r"(?<=...)((?<=p)ping|ing|ed|es|e|s)$", "", word) for word in words}
    return {_SAME_TERM.get(stem, stem) for stem in stems}


def _best(question: str, passages: dict[str, str]) -> str | None:
    """The answer whose passage covers most of the question, if it covers at least half."""
    wanted = _terms(question)
    shared = {passage: len(wanted & _terms(passage)) for passage in passages}
    best = max(shared, key=shared.__getitem__, default=None)
    return passages[best] if best and wanted and shared[best] * 2 >= len(wanted) else None


def _answer(messages: list[BaseMessage]) -> str:
    earlier = "\n".join(message.text for message in messages[:-1] if message.type != "ai")
    before, _, question = (messages[-1].text if messages else "").rpartition("Question:")
    _, marked, context = f"{earlier}\n{before}".rpartition("Context:")
    sentences = [s.strip() for s in re.split(r"(?<=[.!?])\s+|\n", context) if s.strip()]
    given = {sentence: sentence for sentence in sentences if not sentence.endswith("?")}
    faq = faq_for(question)
    pages = {f"{title} {text}": text for title, text in faq.items()}
    if marked and len(given) == 1:  # the caller has done the choosing
        answer: str | None = next(iter(given))
    else:
        answer = _best(question, given if marked else given | pages)
    return f"{LABEL} {answer or (NO_ANSWER if faq is SHOP_FAQ else NO_ANSWER_KO)}"


class OfflineModel(CountingModel):
    """Answers from the text after "Context:", or else from the shop's FAQ. A word is a token."""

    model_name: str = "offline stand-in"
    delay: float = 0.05

    @property
    def _llm_type(self) -> str:
        return "offline-stand-in"

    def _reply(self, messages: list[BaseMessage]) -> tuple[str, UsageMetadata]:
        time.sleep(self.delay)
        text = _answer(messages)
        read, written = sum(len(m.text.split()) for m in messages), len(text.split())
        return text, {
            "input_tokens": read,
            "output_tokens": written,
            "total_tokens": read + written,
        }

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        text, usage = self._reply(messages)
        return ChatResult(
            generations=[ChatGeneration(message=AIMessage(text, usage_metadata=usage))]
        )

    def _stream(
        self, messages: list[BaseMessage], *args: Any, **kwargs: Any
    ) -> Iterator[ChatGenerationChunk]:
        text, usage = self._reply(messages)
        for word in re.findall(r"\S+\s*", text):
            yield ChatGenerationChunk(message=AIMessageChunk(content=word))
        last = AIMessageChunk(content="", usage_metadata=usage, chunk_position="last")
        yield ChatGenerationChunk(message=last)
