"""Update the catalogues and regenerate the translated editions: `python -m scripts.translate [03 ...]`.

A new or edited English text gets an empty or fuzzy entry, and the command stops and lists it.
"""

import sys
from pathlib import Path

import nbformat
from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from helpers.locale import CATALOGUES, TRANSLATED
from scripts.refresh import chosen, refresh


def english_texts(code: str) -> dict[Path, list[str]]:
    """Each catalogue's path, and the texts that it must translate."""
    found = extract_from_dir(CATALOGUES.parent, keywords={"_": None, "N_": None})
    texts = {
        CATALOGUES / code / "messages.po": [str(message) for _file, _line, message, *_ in found]
    }
    for path in chosen([]):
        cells = nbformat.read(path, as_version=4).cells
        texts[catalogue_of(path, code)] = [c.source for c in cells if c.cell_type == "markdown"]
    return texts


def catalogue_of(notebook: Path, code: str) -> Path:
    return CATALOGUES / code / f"{notebook.stem}.po"


def load(path: Path) -> Catalog:
    if not path.exists():
        return Catalog(path.parent.name)
    with path.open("rb") as file:
        return read_po(file)


def untranslated(catalogue: Catalog, texts: list[str]) -> list[str]:
    return [text for text in texts if not (m := catalogue.get(text)) or not m.string or m.fuzzy]


def update(path: Path, texts: list[str]) -> Catalog:
    template, catalogue = Catalog(), load(path)
    for text in texts:
        template.add(text)
    catalogue.update(template)
    for message in catalogue:
        message.flags &= {"fuzzy"}  # Babel takes a % or a brace in prose for a placeholder
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        write_po(file, catalogue, width=100, omit_header=True, ignore_obsolete=True)
    return catalogue


def edition(path: Path, code: str) -> nbformat.NotebookNode:
    """The English notebook with translated prose, and one more line of code."""
    notebook, catalogue = nbformat.read(path, as_version=4), load(catalogue_of(path, code))
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = catalogue[cell.source].string
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    first.source = f"%env COURSE_LANGUAGE={code}\n{first.source}"
    return notebook


def main(prefixes: list[str]) -> None:
    for code in TRANSLATED:
        missing = [
            f"{path.name}: {text[:70]!r}"
            for path, texts in english_texts(code).items()
            for text in untranslated(update(path, texts), texts)
        ]
        if missing:
            sys.exit("Translate these, and remove any fuzzy mark:\n" + "\n".join(missing))
        for path in chosen(prefixes):
            (path.parent / code).mkdir(exist_ok=True)
            refresh(edition(path, code), path.parent / code / path.name)


if __name__ == "__main__":
    main(sys.argv[1:])
