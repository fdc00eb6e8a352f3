import os

import pytest

from helpers.settings import setting


@pytest.mark.parametrize("folder", ["notebooks", "notebooks/ko"])
@pytest.mark.parametrize(
    "text",
    [
        "\ufeffCOURSE_MODEL=m\r\n",
        'COURSE_MODEL = "m" \r\n',
        "# 메모\r\n export COURSE_MODEL='m' # ok",
        '\ufeffCOURSE_MODEL=" m "',
    ],
)
def test_a_dotenv_as_windows_saves_it(tmp_path, monkeypatch, folder, text):
    root = tmp_path / "내 강의 폴더"
    (root / folder).mkdir(parents=True)
    (root / ".env").write_bytes(text.encode())
    monkeypatch.chdir(root / folder)
    monkeypatch.delenv("COURSE_MODEL")
    assert setting("COURSE_MODEL") == "m"
    assert "COURSE_MODEL" not in os.environ


def test_a_dotenv_far_above_is_not_ours_and_utf16_is_named(tmp_path, monkeypatch):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / ".env").write_text("COURSE_MODEL=m", encoding="utf-16")
    monkeypatch.delenv("COURSE_MODEL")
    monkeypatch.chdir(tmp_path / "a/b")
    assert setting("COURSE_MODEL") == ""
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="UTF-8"):
        setting("COURSE_MODEL")
