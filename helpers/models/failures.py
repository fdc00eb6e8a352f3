"""Turning all that can go wrong with a real server into a `ModelError` that names the cure."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import openai
from langchain_core import exceptions
from langchain_core.outputs import ChatGeneration
from pydantic import ValidationError

from helpers.language import N_, _
from helpers.models.errors import MALFORMED, ModelError, PassingModelError


class LastingModelError(ModelError, exceptions.ModelError):
    """A failure that would come again. LangChain's retry middleware knows it by the second base."""


_CUT_OFF = N_("The model's answer was cut off at the token limit. Raise COURSE_MAX_TOKENS.")
_FILTERED = N_("The model server's content filter withheld the answer. Reword the request.")
REFUSED = N_("The model refused to answer. Reword the request.")
_BROKEN_OFF = N_("The model server broke off in the middle of its answer. Try again.")
_TIMED_OUT = N_("The model server timed out. Try again, or raise COURSE_TIMEOUT.")
_STATUS = N_("The model server answered with error {status}. See its log.")
_RUBBISH = N_(
    "The model server sent an error or something else in place of an answer. "
    "Check OPENAI_BASE_URL, any proxy or wifi sign-in page, and the server's log."
)
# Each with whether it may pass. The first match wins: a time-out is also a connection error.
_CAUSES: dict[type[Exception] | tuple[type[Exception], ...], tuple[str, bool]] = {
    (openai.AuthenticationError, openai.PermissionDeniedError): (
        N_("The model server refused the key. Check OPENAI_API_KEY."),
        False,
    ),
    openai.RateLimitError: (
        N_(
            "The model server says that a rate limit or quota is used up (429). "
            "Wait a minute, or check the account's billing."
        ),
        True,
    ),
    (openai.APITimeoutError, TimeoutError): (_TIMED_OUT, True),
    openai.APIConnectionError: (
        N_("Could not connect to the model server. Check that it runs, and OPENAI_BASE_URL."),
        True,
    ),
    openai.NotFoundError: (
        N_(
            "The model server does not know that model or address (404). "
            "Check the model's name, and that OPENAI_BASE_URL ends in /v1."
        ),
        False,
    ),
    exceptions.ContextOverflowError: (
        N_("The conversation is too long for this model. Trim or summarise it."),
        False,
    ),
    openai.BadRequestError: (
        N_(
            "The model server rejected the request (400). Check that the model can call tools, "
            "and that each tool call in the history has its ToolMessage."
        ),
        False,
    ),
    openai.InternalServerError: (_STATUS, True),
    openai.APIStatusError: (_STATUS, False),
    exceptions.ModelAPIError: (_BROKEN_OFF, True),
    openai.LengthFinishReasonError: (_CUT_OFF, False),
    openai.ContentFilterFinishReasonError: (_FILTERED, False),
    ValidationError: (MALFORMED, False),
    # The client parses whatever comes with status 200, and fails as it happens to.
    (openai.OpenAIError, ValueError, LookupError, TypeError, AttributeError, AssertionError): (
        _RUBBISH,
        False,
    ),
}
_ENDINGS = {"length": _CUT_OFF, "content_filter": _FILTERED, "refusal": REFUSED}


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        known = next((cause for kind, cause in _CAUSES.items() if isinstance(error, kind)), None)
        if known is None:
            raise
        status = getattr(error, "status_code", "")
        is_unpaid = getattr(error, "code", "") == "insufficient_quota"
        may_pass = (known[1] or status == 408) and not is_unpaid
        kind = PassingModelError if may_pass else LastingModelError
        # The server's own words are dropped: some servers quote the key back.
        raise kind(_(known[0]).format(status=status)) from None


def require_whole(reply: ChatGeneration | None, *, streamed: bool, is_json: bool) -> None:
    """Raise unless the reply is a whole answer, so that nothing else is served or cached."""
    if reply is None:
        raise LastingModelError(_(_RUBBISH))
    message = reply.message
    facts = message.response_metadata | (reply.generation_info or {})
    ending = facts.get("normalized_finish_reason", "")
    if ending in _ENDINGS:
        raise LastingModelError(_(_ENDINGS[ending]))
    if ending == "error" or (streamed and not ending):
        raise PassingModelError(_(_BROKEN_OFF))
    if getattr(message, "invalid_tool_calls", None):
        raise LastingModelError(_(MALFORMED))
    if getattr(message, "tool_calls", None):
        return
    if not message.text.strip():
        raise LastingModelError(_("The model's answer was empty. Try again, or try another model."))
    if is_json:
        try:
            json.loads(message.text)
        except ValueError:
            raise LastingModelError(_(MALFORMED)) from None
