"""Decide a paused run once, for any graph."""

from helpers.approvals.claims import Approvals, Decision
from helpers.approvals.errors import AlreadyDecided, ApprovalError, InvalidAnswer, NotWaiting

__all__ = [
    "AlreadyDecided",
    "ApprovalError",
    "Approvals",
    "Decision",
    "InvalidAnswer",
    "NotWaiting",
]
