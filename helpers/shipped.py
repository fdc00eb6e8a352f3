"""Where the course's content is: inside the package when installed, next to it in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_ROOT = PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent
NOTEBOOKS = _ROOT / "notebooks"
DOCS = _ROOT / "docs"
EXERCISES = _ROOT / "exercises"
STARTER = _ROOT / "starter"
TRANSLATIONS = _ROOT / "translations"
