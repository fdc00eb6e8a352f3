"""Decide an interrupt once, for any graph."""

from helpers.approvals.claims import Approvals
from helpers.approvals.errors import (
    AmbiguousPause,
    ApprovalError,
    InvalidAnswer,
    NotWaiting,
)
from helpers.approvals.records import AlreadyDecided, Bookkeeper, Decision

__all__ = [
    "AlreadyDecided",
    "AmbiguousPause",
    "ApprovalError",
    "Approvals",
    "Bookkeeper",
    "Decision",
    "InvalidAnswer",
    "NotWaiting",
]
