"""Search documents.md by shared words. For a search by meaning, use a vector store here."""

import re
from pathlib import Path

from langchain.tools import tool

SECTIONS = re.split(r"(?m)^#+ ", Path(__file__).with_suffix(".md").read_text(encoding="utf-8-sig"))
COMMON_WORDS = "a an and are can do for how i in is it my of on or the to what when who with you"


def words(text: str) -> set[str]:
    found = set(re.findall(r"\w+", text.casefold())) - set(COMMON_WORDS.split())
    return {word.removesuffix("s") for word in found}


@tool
def search_documents(question: str) -> str:
    """Search the organisation's rules for the section that answers a question."""
    best = max(SECTIONS, key=lambda section: len(words(question) & words(section)))
    return best.strip() if words(question) & words(best) else "No document matches that question."
