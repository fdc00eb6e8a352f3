"""Why a decision was not taken. After any of these, no new decision stands."""

from typing import TYPE_CHECKING

from helpers.language import _

if TYPE_CHECKING:
    from helpers.approvals.records import Decision


class ApprovalError(Exception):
    """The base of these errors."""


class NotWaiting(ApprovalError):
    """The thread is unknown, finished or past this interrupt, or its question changed."""


class InvalidAnswer(ApprovalError, ValueError):
    """The answer does not fit the interrupt's `response_schema`."""


class AmbiguousPause(ApprovalError):
    """An answer might reach more than the question shown. The message gives the fix."""


class AlreadyDecided(ApprovalError):
    """Someone else came first. `.decision` says who decided, how and when."""

    def __init__(self, decision: "Decision") -> None:
        super().__init__(decision)
        self.decision = decision

    def __str__(self) -> str:
        return _("Already decided: {decision}").format(decision=self.decision)
