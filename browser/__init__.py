"""The edition of the course that runs in a web browser. docs/browser.md describes it."""

import json
from pathlib import Path

HERE = Path(__file__).parent
MESSAGES = json.loads((HERE / "messages.json").read_bytes())
