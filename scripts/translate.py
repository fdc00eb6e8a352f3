"""Update the catalogues and regenerate the translated editions: `python -m scripts.translate [03 ...]`.

A new or edited English text gets an empty entry, and the command stops and lists it.
"""

import html
import re
import sys

import nbformat

from helpers.course.lessons import Lesson
from helpers.language import TRANSLATED, translations
from helpers.language.code import translate_code
from helpers.shipped import NOTEBOOKS, docs_page
from scripts import catalogues
from scripts.contents import lesson_table
from scripts.refresh import chosen, read, refresh


def edition(lesson: Lesson, code: str) -> nbformat.NotebookNode:
    """The English notebook with its prose, comments and strings translated, and one more line."""
    notebook, words = read(lesson.path), translations(code, lesson.path.stem)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source = translate_code(cell.source, words)
        elif "contents" in cell.metadata.get("tags", ()):
            cell.source = lesson_table(code, "")
        else:
            cell.source = _with_own_docs(words[cell.source], code)
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    first.source = f"%env COURSE_LANGUAGE={code}\n{first.source}"
    return notebook


def _with_own_docs(prose: str, code: str) -> str:
    """An edition is one folder deeper, and links to a page's translation where there is one."""
    link = re.compile(r"\]\(\.\./docs/([\w-]+)\.md\)")
    return link.sub(lambda page: f"](../../docs/{docs_page(page[1], code).name})", prose)


def translated_pictures(lesson: Lesson, code: str) -> dict[str, str]:
    words = translations(code, lesson.path.stem)
    return {
        name: catalogues.LABEL.sub(
            lambda label: html.escape(words[html.unescape(label[0])], quote=False),
            (NOTEBOOKS / name).read_text("utf-8"),
        )
        for name in catalogues.pictures(lesson)
    }


def main(prefixes: list[str]) -> None:
    numbers = [prefix for prefix in prefixes if prefix != "helpers"]
    lessons = chosen(numbers) if numbers or not prefixes else []
    wanted = {lesson.path.stem: catalogues.lesson_texts(lesson) for lesson in lessons}
    if not prefixes or "helpers" in prefixes:
        wanted["helpers"] = catalogues.helpers_texts()
    for code in TRANSLATED:
        missing = []
        for name, texts in wanted.items():
            catalogue = catalogues.update(catalogues.path_of(name, code), texts)
            gaps = catalogues.untranslated(catalogue, texts)
            missing += [f"translations/{code}/{name}.po: {text[:70]!r}" for text in gaps]
        if missing:
            sys.exit(
                "Fill in the empty msgstr of these, and run this again:\n" + "\n".join(missing)
            )
        (NOTEBOOKS / code / "images").mkdir(parents=True, exist_ok=True)
        for lesson in lessons:
            for name, svg in translated_pictures(lesson, code).items():
                (NOTEBOOKS / code / name).write_text(svg, "utf-8", newline="\n")
            notebook, path = edition(lesson, code), NOTEBOOKS / code / lesson.path.name
            nbformat.write(notebook, path)  # before it runs: `check` reads its starters from there
            refresh(notebook, path)


if __name__ == "__main__":
    main(sys.argv[1:])
