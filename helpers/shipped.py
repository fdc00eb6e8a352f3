"""Where the course's content is: inside the package when installed, next to it in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_ROOT = PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent
NOTEBOOKS = _ROOT / "notebooks"
DOCS = _ROOT / "docs"
EXERCISES = _ROOT / "exercises"
STARTER = _ROOT / "starter"
TRANSLATIONS = _ROOT / "translations"


def docs_page(name: str, code: str) -> Path:
    """A page of docs, in the language `code` if it has been translated."""
    translated = DOCS / f"{name}.{code}.md"
    return translated if translated.exists() else DOCS / f"{name}.md"
