"""Who sent a request. To use your own sign-in system, replace `authenticate`."""

import json
import secrets
from dataclasses import dataclass
from pathlib import Path

TOKENS = Path("data/tokens.json")
DEVELOPMENT_USERS = ["user-1", "user-2", "approver-1", "approver-2"]


@dataclass(frozen=True)
class User:
    name: str
    is_approver: bool = False


@dataclass(frozen=True)
class Context:
    """What a tool finds in `runtime.context`. The server fills it in, never the model."""

    user: str


def authenticate(token: str) -> User | None:
    """Return the user that this token belongs to, or None."""
    for name, known in json.loads(TOKENS.read_bytes()).items():
        if secrets.compare_digest(token.encode(), known.encode()):
            return User(name, is_approver=name.startswith("approver-"))
    return None


def create_development_tokens() -> None:
    """Write a random token for each development user, unless the file exists."""
    if not TOKENS.exists():
        TOKENS.parent.mkdir(mode=0o700, exist_ok=True)
        TOKENS.touch(mode=0o600)  # only you can read it
        tokens = {name: secrets.token_urlsafe() for name in DEVELOPMENT_USERS}
        TOKENS.write_text(json.dumps(tokens, indent=2), encoding="utf-8")
