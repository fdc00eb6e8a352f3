import subprocess
import sys

from helpers.course.command import main
from tests.lessons import LESSONS, read


def test_copy_never_overwrites(tmp_path, capsys):
    folder = tmp_path / "내 lessons"
    assert main(["copy", str(folder)]) == 0
    mine, lost = folder / LESSONS[1].name, folder / LESSONS[2].name
    mine.write_text("my work")
    lost.unlink()
    main(["copy", str(folder)])
    assert ": 1 lessons copied" in capsys.readouterr().out
    main(["copy", str(folder), "--lang", "ko"])
    assert mine.read_text() == "my work"
    assert read(lost).cells == read(LESSONS[2]).cells
    assert "COURSE_LANGUAGE=ko" in (folder / "ko" / mine.name).read_text("utf-8")


def test_help_imports_nothing_heavy():
    code = "import sys, helpers.course.command; assert not {'langgraph', 'pydantic', 'dotenv'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
