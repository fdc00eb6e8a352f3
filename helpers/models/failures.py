"""Turns each failure of a real model into a `ModelError` that names the cause and the fix."""

import json
import re
from collections.abc import Container, Iterator, Sized
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from langchain_core import exceptions
from langchain_core.outputs.chat_generation import merge_chat_generation_chunks

from helpers.language import N_, _
from helpers.models.errors import MALFORMED, ModelError, TemporaryModelError


class PermanentModelError(ModelError, exceptions.ModelError):
    """A retry would fail too. The second base tells that to LangChain's retry middleware."""


@dataclass(frozen=True)
class Cause:
    """Advice for an error with one of these HTTP statuses, class names or words in its text.

    Classes go by name because each provider has its own, in a package that may not be installed.
    """

    advice: str
    statuses: Container[int] = ()
    classes: str = ""
    words: str = ""
    is_temporary: bool = False

    def matches(self, error: Exception) -> bool:
        names = {kind.__name__ for kind in type(error).__mro__}
        text = f"{error} {getattr(error, 'body', '')}"
        return (
            _status(error) in self.statuses
            or not names.isdisjoint(self.classes.split())
            or bool(self.words and re.search(self.words, text, re.IGNORECASE))
        )

    def error(self, status: int = 0) -> ModelError:
        kind = TemporaryModelError if self.is_temporary else PermanentModelError
        return kind(_(self.advice).format(status=status))


REFUSED = Cause(N_("The model refused to answer. Reword the request."), classes="ModelRefusalError")
_CUT_OFF = Cause(
    N_("The model's answer was cut off at the token limit. Raise COURSE_MAX_TOKENS."),
    classes="LengthFinishReasonError",
)
_FILTERED = Cause(
    N_("The model server's content filter blocked the request or the answer. Reword the request."),
    classes="ContentFilterFinishReasonError",
    words="content_filter|content_policy",
)
_TOO_LONG = Cause(
    N_("The conversation is too long for this model. Trim or summarise it."),
    statuses=[413],
    classes="ContextOverflowError",
    words="context[ _](size|length|window)",
)
_BAD_JSON = Cause(
    N_(
        "The model's answer was malformed: its JSON is invalid or cut off. "
        "Raise COURSE_MAX_TOKENS, or try another model."
    ),
    words="type=json_invalid",
)
_INCOMPLETE = Cause(
    N_("The model server stopped before its answer was complete. Try again."),
    classes="IncompleteStreamError RemoteProtocolError",
    is_temporary=True,
)
_NO_CONNECTION = Cause(
    N_(
        "Could not connect to the model server. Check that it runs, and check its address "
        "(OPENAI_BASE_URL, or your provider's setting)."
    ),
    classes="APIConnectionError ModelConnectionError ConnectionError TransportError",
    is_temporary=True,
)
_NOT_AN_ANSWER = Cause(
    N_(
        "The model server sent an error or something else in place of an answer. Check its "
        "address, any proxy or wifi sign-in page, and the server's log."
    ),
    # A client parses whatever comes with status 200, so almost any error is possible.
    classes="OpenAIError APIError ValueError LookupError TypeError AttributeError AssertionError",
)
# The first match wins: a spent quota also has status 429, and a timeout is a connection error.
_CAUSES = (
    _BAD_JSON,
    Cause(MALFORMED, classes="ValidationError"),
    Cause(
        N_(
            "The account has no credit or quota left. Check its billing page. Waiting will not help."
        ),
        statuses=[402],
        words="insufficient_quota|credit[ _]balance",
    ),
    Cause(
        N_(
            "The model server says that a rate limit was reached (429). "
            "Wait a minute and try again."
        ),
        statuses=[429],
        classes="ModelRateLimitError",
        words="rate_limit",
        is_temporary=True,
    ),
    Cause(
        N_("The provider does not serve your country or region. Use another provider or Ollama."),
        words="unsupported_country|location is not supported",
    ),
    Cause(
        N_(
            "The model server denied access (403). Check that your account and its key may use "
            "this model, or choose another COURSE_MODEL."
        ),
        statuses=[403],
        classes="ModelPermissionDeniedError",
    ),
    Cause(
        N_(
            "The model server refused the key, or no key is set. "
            "Check OPENAI_API_KEY, or your provider's key."
        ),
        statuses=[401],
        classes="ModelAuthenticationError NoCredentialsError",
        words="authentication failed",
    ),
    Cause(
        N_(
            "The model server does not know that model or address (404). "
            "Check the model's name. If OPENAI_BASE_URL is set, it must end in /v1."
        ),
        statuses=[404],
        classes="ModelNotFoundError",
    ),
    REFUSED,
    _CUT_OFF,
    _FILTERED,
    _TOO_LONG,
    Cause(
        N_(
            "The model server rejected the token limit. Lower COURSE_MAX_TOKENS, "
            "or set COURSE_PROVIDER to this server's provider."
        ),
        words="max_(completion_|output_)?tokens",
    ),
    Cause(
        N_(
            "The model server rejected the request (400). Check that the model can call tools, "
            "and that each tool call in the history has its ToolMessage."
        ),
        statuses=[400],
        classes="ModelInvalidRequestError",
    ),
    Cause(
        N_("The model server timed out. Try again, or raise COURSE_TIMEOUT."),
        statuses=[408],
        classes="APITimeoutError ModelTimeoutError TimeoutError TimeoutException",
        is_temporary=True,
    ),
    Cause(
        N_("The model server failed with error {status}. Try again later, or see its log."),
        statuses=range(500, 600),
        is_temporary=True,
    ),
    Cause(N_("The model server answered with error {status}. See its log."), range(400, 500)),
    Cause(  # an error inside a stream has no status of its own
        N_("The model server is overloaded or has failed. Try again later."),
        classes="ModelAPIError",
        words="overloaded|unavailable|server_error|api_error",
        is_temporary=True,
    ),
    _INCOMPLETE,
    _NO_CONNECTION,
    _NOT_AN_ANSWER,
)

# Where providers put the reason why a reply ended, most standard first.
_ENDING_KEYS = ("normalized_finish_reason", "finish_reason", "done_reason", "stop_reason")
_COMPLETE = "stop tool_call tool_calls end_turn tool_use stop_sequence complete eos".split()
_INCOMPLETE_BECAUSE = {
    **dict.fromkeys(["length", "max_tokens"], _CUT_OFF),
    **dict.fromkeys(["content_filter", "content_filtered", "safety"], _FILTERED),
    **dict.fromkeys(["model_length", "context_exceeded"], _TOO_LONG),
    "refusal": REFUSED,
}


def _status(error: Exception) -> int:
    found = (getattr(error, name, None) for name in ("status_code", "code"))
    return next((status for status in found if isinstance(status, int)), 0)


@contextmanager
def explained(received: Sized = ()) -> Iterator[None]:
    """Replace a provider's error with advice. `received` holds the chunks of a stream so far."""
    try:
        yield
    except Exception as error:
        cause = next((cause for cause in _CAUSES if cause.matches(error)), None)
        if cause is None or isinstance(error, ModelError):
            raise
        if cause is _NO_CONNECTION and received:
            cause = _INCOMPLETE
        # The server's own words are dropped: some servers quote the key back.
        raise cause.error(_status(error)) from None


def _require_complete_ending(metadata: list[dict[str, Any]]) -> None:
    # Chunk by chunk: merging would turn an ending that a server repeats into "eoseos".
    given = ([str(each[key]).lower() for key in _ENDING_KEYS if each.get(key)] for each in metadata)
    endings = [next((name for name in names if name != "other"), "") for names in given if names]
    for ending in endings or [""]:
        if ending not in _COMPLETE:
            raise _INCOMPLETE_BECAUSE.get(ending, _INCOMPLETE).error()


def require_complete(parts: list[Any], options: dict[str, Any], output: Any = None) -> None:
    """Raise unless a reply is known to be complete, so that no other is used or cached.

    `parts` is the reply's one generation or its chunks, `options` are those of the request, and
    `output` is the result's `llm_output`, where some providers put the ending.
    """
    if not parts:
        raise _NOT_AN_ANSWER.error()
    own = (part.message.response_metadata | (part.generation_info or {}) for part in parts)
    _require_complete_ending([*own, output or {}])
    message = (merge_chat_generation_chunks(parts) or parts[0]).message
    if getattr(message, "invalid_tool_calls", None):
        raise _BAD_JSON.error()
    # LangChain completes the JSON of a streamed call, so `"amount": 12` of 120 would run as 12.
    texts = [call["args"] or "{}" for call in getattr(message, "tool_call_chunks", ())]
    if not getattr(message, "tool_calls", None):
        if not message.text.strip():
            advice = _("The model's answer was empty. Try again, or try another model.")
            raise PermanentModelError(advice)
        texts += [message.text] if "response_format" in options else []
    try:
        for text in texts:
            json.loads(text)
    except ValueError:
        raise _BAD_JSON.error() from None
