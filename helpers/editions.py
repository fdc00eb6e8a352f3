"""Where the shipped notebooks are."""

from pathlib import Path


def notebooks(code: str) -> list[Path]:
    """One edition's notebooks: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    root = (
        package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"
    )
    return sorted((root / subfolder(code)).glob("[0-9]*.ipynb"))


def subfolder(code: str) -> str:
    return "" if code == "en" else code
