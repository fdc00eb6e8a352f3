"""What the browser's Python does differently. The modules beside this replace native packages."""

import json
import os
from pathlib import Path

_MESSAGES = json.loads(Path(__file__).with_name("messages.json").read_bytes())


def message(key: str) -> str:
    """A text of messages.json, in the lesson's language."""
    return _MESSAGES.get(os.environ.get("COURSE_LANGUAGE"), _MESSAGES["en"])[key]
