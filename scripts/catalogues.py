"""What each catalogue must translate, and keeping its file in step with that."""

import html
import re
from collections.abc import Iterable
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from helpers.course.lessons import Lesson, sections
from helpers.language.code import texts_in
from helpers.shipped import EXERCISES, NOTEBOOKS, PACKAGE, TRANSLATIONS
from scripts.refresh import read

Texts = dict[str, str]  # each English text, and the kind of place where it stands
WORD = "one word of code, translated only if the catalogue has it"
# A label in a fixed-width font is code, and stays as it is.
LABEL = re.compile(
    r'(?<=>)(?<!monospace">)[^<>]*[A-Za-z]{2}[^<>]*(?=</(?:text|tspan|title)>|<tspan)'
)


def path_of(catalogue: str, code: str) -> Path:
    return TRANSLATIONS / code / f"{catalogue}.po"


def _messages(files: Iterable[Path]) -> Texts:
    keywords = {"_": None, "N_": None}
    kinds = {".py": "python", ".html": "jinja2"}
    found = (one for file in files for one in extract_from_file(kinds[file.suffix], file, keywords))
    return {str(message): "message" for _line, message, *_rest in found}


def helpers_texts() -> Texts:
    files = [*sorted(PACKAGE.rglob("*.py")), *sorted(EXERCISES.glob("kit/*.py"))]
    files += sorted(PACKAGE.glob("course/site/*.html"))
    return _messages([*files, Path(__file__).with_name("contents.py")])


def pictures(lesson: Lesson) -> list[str]:
    """The paths, as the lesson writes them, of the pictures that it shows."""
    prose = "\n".join(c.source for c in read(lesson.path).cells if c.cell_type == "markdown")
    return re.findall(r"\]\((images/[^)]+\.svg)\)", prose)


def _code_texts(source: str) -> Iterable[tuple[str, str]]:
    for text in texts_in(source):
        words = re.sub(r"\{[^}]*\}", "0", text.english)
        may_be_a_key = text.opening == '"' and len(words.split()) < 2
        is_prose = re.search("[A-Za-z]{2}", words) and not may_be_a_key
        yield text.english, "code" if is_prose else WORD


def lesson_texts(lesson: Lesson) -> Texts:
    notebook = read(lesson.path)
    found = [(lesson.teaches, "table of lessons")]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            found += _code_texts(cell.source)
        elif "contents" not in cell.metadata.get("tags", ()):
            found.append((cell.source, "prose"))
    for picture in pictures(lesson):
        labels = LABEL.findall((NOTEBOOKS / picture).read_text("utf-8"))
        found += [(html.unescape(label), "picture") for label in labels]
    if lesson.starters:
        for _id, source in sections(lesson.folder / "solutions.py"):
            found += _code_texts(source)
        found += _messages(sorted(lesson.folder.glob("check*.py"))).items()
    texts: Texts = {}
    for text, kind in found:
        if texts.get(text, WORD) == WORD:
            texts[text] = kind
    return texts


def load(path: Path) -> Catalog:
    if not path.exists():
        return Catalog(path.parent.name)
    with path.open("rb") as file:
        return read_po(file)


def untranslated(catalogue: Catalog, texts: Texts) -> list[str]:
    required = (text for text, kind in texts.items() if kind != WORD)
    return [text for text in required if not (m := catalogue.get(text)) or not m.string]


def update(path: Path, texts: Texts) -> Catalog:
    """Rewrite the file with an entry for each text. A text that was edited gets an empty one."""
    old, catalogue = load(path), Catalog(path.parent.name)
    for text, kind in texts.items():
        known = old.get(text)
        if known or kind != WORD:
            words = known.string if known and not known.fuzzy else ""
            # Babel takes a % or a brace in prose for a placeholder, and would flag it.
            catalogue.add(text, words).flags.clear()
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        write_po(file, catalogue, width=100, omit_header=True)
    return catalogue
