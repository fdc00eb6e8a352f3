"""Turns each failure of a real model into a `ModelError` that names the cause and the fix.

A failure is described in one text. Its HTTP status, the names of its classes or the reply's ending
come in angle brackets, and then the server's words. The first pattern found gives the advice.
Classes go by name because each provider has its own, in a package that may not be installed.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langchain_core import exceptions
from langchain_core.outputs.chat_generation import merge_chat_generation_chunks

from helpers.language import N_, _
from helpers.models.errors import MALFORMED, ModelError, TemporaryModelError


class PermanentModelError(ModelError, exceptions.ModelError):
    """A retry would fail too. The second base tells that to LangChain's retry middleware."""


_STOP, _RETRY = PermanentModelError, TemporaryModelError
# The order matters: a spent quota also has status 429, and a timeout is a connection error.
_ADVICE: dict[tuple[type[ModelError], str], str] = {
    (_STOP, "json_invalid"): N_(
        "The model's answer was malformed: its JSON is invalid or cut off. "
        "Raise COURSE_MAX_TOKENS, or try another model."
    ),
    (_STOP, "<ValidationError>"): MALFORMED,
    (_STOP, "<empty>"): N_("The model's answer was empty. Try again, or try another model."),
    (_STOP, "<402>|insufficient_quota|credit[ _]balance"): N_(
        "The account has no credit or quota left. Check its billing page. Waiting will not help."
    ),
    (_RETRY, "<429>|<ModelRateLimitError>|rate_limit"): N_(
        "The model server says that a rate limit was reached (429). Wait a minute and try again."
    ),
    (_STOP, "unsupported_country|location is not supported"): N_(
        "The provider does not serve your country or region. Use another provider or Ollama."
    ),
    (_STOP, "<403>|<ModelPermissionDeniedError>"): N_(
        "The model server denied access (403). Check that your account and its key may use "
        "this model, or choose another COURSE_MODEL."
    ),
    (_STOP, "<401>|<ModelAuthenticationError>|<NoCredentialsError>|authentication failed"): N_(
        "The model server refused the key, or no key is set. "
        "Check OPENAI_API_KEY, or your provider's key."
    ),
    (_STOP, "<404>|<ModelNotFoundError>"): N_(
        "The model server does not know that model or address (404). "
        "Check the model's name. If OPENAI_BASE_URL is set, it must end in /v1."
    ),
    (_STOP, "<refusal>|<ModelRefusalError>"): N_(
        "The model refused to answer. Reword the request."
    ),
    (_STOP, "<length>|<max_tokens>|<LengthFinishReasonError>"): N_(
        "The model's answer was cut off at the token limit. Raise COURSE_MAX_TOKENS."
    ),
    (_STOP, "<safety>|<ContentFilterFinishReasonError>|content_filter|content_policy"): N_(
        "The model server's content filter blocked the request or the answer. Reword the request."
    ),
    (_STOP, "<413>|<model_length>|<ContextOverflowError>|context.(size|length|window|exceed)"): N_(
        "The conversation is too long for this model. Trim or summarise it."
    ),
    (_STOP, "max_(completion_|output_)?tokens"): N_(
        "The model server rejected the token limit. Lower COURSE_MAX_TOKENS, "
        "or set COURSE_PROVIDER to this server's provider."
    ),
    (_STOP, "<400>|<ModelInvalidRequestError>"): N_(
        "The model server rejected the request (400). Check that the model can call tools, "
        "and that each tool call in the history has its ToolMessage."
    ),
    (_RETRY, r"<408>|<\w*Timeout(Error|Exception)>"): N_(
        "The model server timed out. Try again, or raise COURSE_TIMEOUT."
    ),
    (_STOP, r"^<4\d\d>"): N_("The model server answered with error {status}. See its log."),
    (_RETRY, r"^<5\d\d>"): N_(
        "The model server failed with error {status}. Try again later, or see its log."
    ),
    # An error inside a stream has no status of its own.
    (_RETRY, "<ModelAPIError>|overloaded|unavailable|server_error|api_error"): N_(
        "The model server is overloaded or has failed. Try again later."
    ),
    (_RETRY, "<incomplete>|<IncompleteStreamError>|<RemoteProtocolError>|<ReadError>"): N_(
        "The model server stopped before its answer was complete. Try again."
    ),
    (_RETRY, r"<\w*ConnectionError>|<TransportError>"): N_(
        "Could not connect to the model server. Check that it runs, and check its address "
        "(OPENAI_BASE_URL, or your provider's setting)."
    ),
    # A client parses whatever comes with status 200, so almost any error is possible.
    (_STOP, "<no answer>|<(OpenAI|API|Value|Lookup|Type|Attribute|Assertion)Error>"): N_(
        "The model server sent an error or something else in place of an answer. Check its "
        "address, any proxy or wifi sign-in page, and the server's log."
    ),
}
# Where providers put the reason why a reply ended, most standard first.
_ENDING_KEYS = ("normalized_finish_reason", "finish_reason", "done_reason", "stop_reason")
_COMPLETE = "stop tool_call tool_calls end_turn tool_use stop_sequence complete eos".split()


def raise_advice(failure: str, status: int = 0) -> None:
    """Raise the advice for a failure, if there is any. Never its text: servers quote keys back."""
    for (kind, pattern), advice in _ADVICE.items():
        if re.search(pattern, f"<{status}> {failure}", re.IGNORECASE):
            raise kind(_(advice).format(status=status)) from None


def _class_names(error: BaseException | None) -> str:
    """Those of the error and of its causes: a client wraps a cut stream as "no connection"."""
    if error is None:
        return ""
    return "".join(f"<{c.__name__}>" for c in type(error).__mro__) + _class_names(error.__cause__)


@contextmanager
def explained() -> Iterator[None]:
    """Replace a provider's error with advice."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        codes = (getattr(error, name, None) for name in ("status_code", "code"))
        status = next((code for code in codes if isinstance(code, int)), 0)
        raise_advice(f"{_class_names(error)} {error} {getattr(error, 'body', '')}", status)
        raise


def require_complete(parts: list[Any], options: dict[str, Any], output: Any = None) -> None:
    """Raise unless a reply is known to be complete, so that no other is used or cached.

    `parts` is the reply's one generation or its chunks, `options` are those of the request, and
    `output` is the result's `llm_output`, where some providers put the ending.
    """
    if not parts:
        raise_advice("<no answer>")
    # Chunk by chunk: merging would turn an ending that a server repeats into "eoseos".
    metadata = [p.message.response_metadata | (p.generation_info or {}) for p in parts]
    for ending in _endings([*metadata, output or {}]) or ["none"]:
        if ending not in _COMPLETE:
            raise_advice(f"<incomplete> <{ending}>")
    message = (merge_chat_generation_chunks(parts) or parts[0]).message
    if getattr(message, "invalid_tool_calls", None):
        raise_advice("json_invalid")
    # LangChain completes the JSON of a streamed call, so `"amount": 12` of 120 would run as 12.
    texts = [call["args"] or "{}" for call in getattr(message, "tool_call_chunks", ())]
    if not getattr(message, "tool_calls", None):
        if not message.text.strip():
            raise_advice("<empty>")
        texts += [message.text] if "response_format" in options else []
    try:
        for text in texts:
            json.loads(text)
    except ValueError:
        raise_advice("json_invalid")


def _endings(metadata: list[dict[str, Any]]) -> list[str]:
    given = ([str(each[key]).lower() for key in _ENDING_KEYS if each.get(key)] for each in metadata)
    return [next((name for name in names if name != "other"), "") for names in given if names]
