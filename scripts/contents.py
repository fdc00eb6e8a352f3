"""Write the tables of lessons and the workshops' timetables: `python -m scripts.contents`."""

import re
from pathlib import Path

from helpers.course.lessons import lessons, subfolder
from helpers.language import LANGUAGES, N_, translations
from helpers.shipped import NOTEBOOKS
from scripts import workshops
from scripts.minutes import minutes
from scripts.refresh import read, refresh

_HEADER = N_("| Lesson | You learn | Core (minutes) | Going further (minutes) | Exercises |")
_BETWEEN_MARKS = re.compile(r"(?<=<!-- lessons -->\n).*?(?=<!-- end of lessons -->)", re.S)


def lesson_table(code: str, folder: str) -> str:
    rows = [translations(code, "helpers").get(_HEADER, _HEADER), "|---" * 5 + "|"]
    for lesson in lessons():
        words = translations(code, lesson.path.stem)
        title = words.get(lesson.opening, lesson.opening).partition("\n")[0].lstrip("# ")
        link = f"[{title}]({folder}{lesson.path.name})"
        cells = [
            link,
            words.get(lesson.teaches, lesson.teaches),
            *minutes(lesson),
            len(lesson.starters),
        ]
        rows.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join(rows)


def readme(code: str) -> tuple[Path, str]:
    """A README's path, and its text with today's table."""
    path = NOTEBOOKS.parent / ("README.md" if code == "en" else f"README.{code}.md")
    table = lesson_table(code, Path("notebooks", subfolder(code)).as_posix() + "/")
    return path, _BETWEEN_MARKS.sub(lambda _old: table + "\n", path.read_text("utf-8"))


def main() -> None:
    workshops.PAGE.write_text(workshops.page(), "utf-8", newline="\n")
    for code in LANGUAGES:
        path, text = readme(code)
        path.write_text(text, "utf-8", newline="\n")
        for lesson in lessons(code):
            notebook = read(lesson.path)
            for cell in notebook.cells:
                if "contents" in cell.metadata.get("tags", ()):
                    cell.source = lesson_table(code, "")
            if any(re.search(r"(?m)^progress\(\)", cell.source) for cell in notebook.cells):
                refresh(notebook, lesson.path)  # that call lists every exercise


if __name__ == "__main__":
    main()
