"""What the lessons need besides LangGraph: a model, pictures, checks, and a few sturdy parts.

Each name is imported on first use, so a lesson pays only for what it touches.
"""

from importlib import import_module
from typing import Any

from helpers.importing import without_collections

_NAMES_BY_MODULE = {
    "models": ("chat_model", "embeddings", "ModelError"),
    "models.faq": ("SHOP_FAQ",),
    "settings": ("work_file",),
    "processes": ("in_new_process",),
    "servers": ("practice_servers",),
    "hazards": ("review", "Finding"),
    "semantic": ("SemanticIndex", "Match"),
    "semantic.examples": ("SHOP_PAIRS", "SHOP_DAY"),
    "approvals": ("Approvals", "ApprovalError", "AlreadyDecided", "InvalidAnswer", "NotWaiting"),
    "desk": ("Desk", "Ticket", "TicketError", "Policy"),
    "desk.classify": ("Reading", "classify_by_rules"),
    "exercises": ("check", "hint", "solution", "progress"),
    "views.drawing": ("draw",),
    "views.run_viewer": ("watch",),
    "views.approval_card": ("ApprovalCard",),
    "views.inbox": ("Inbox",),
    "views.threshold_explorer": ("ThresholdExplorer",),
    "views.question_pair": ("QuestionPair",),
    "setup_checks": ("doctor",),
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with without_collections():
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
