"""Why a decision was not taken. After any of these, no new decision stands."""


class ApprovalError(Exception):
    """The base of these errors."""


class NotWaiting(ApprovalError):
    """The thread is unknown, finished or past this interrupt, or its question changed."""


class InvalidAnswer(ApprovalError, ValueError):
    """The answer does not fit the interrupt's `response_schema`."""


class AmbiguousPause(ApprovalError):
    """An answer might reach more than the question shown. The message gives the fix."""
