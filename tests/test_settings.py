import os

import pytest

from helpers import ModelError, chat_model
from helpers.settings import setting, work_file


@pytest.fixture
def dotenv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("COURSE_HOME")
    return lambda text: (tmp_path / ".env").write_text(text, "utf-8")


def test_a_tilde_is_the_home_folder(dotenv, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    dotenv("COURSE_HOME=~/course")
    assert work_file("a") == tmp_path / "home" / "course" / "a"


def test_a_windows_path_is_read_as_typed(dotenv):
    dotenv(r"COURSE_HOME=C:\new\내 table")
    assert setting("COURSE_HOME") == r"C:\new\내 table"


@pytest.mark.parametrize("value", [r'"C:\new\secret"', "“secret”"])
def test_quotes_that_would_change_a_value_are_named_without_it(dotenv, value):
    dotenv(f"COURSE_HOME={value}")
    with pytest.raises(ValueError, match="COURSE_HOME again, with no quotes") as error:
        setting("COURSE_HOME")
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    "line",
    ['A="secret', "A='secret\nB=1'", "A: secret", "A:secret=1", "set A=secret", "$env:A=secret"]
    + ["secret", "A secret", "A=secretOPENAI_BASE_URL=x", "\u200bA=secret", "A＝secret"],
)
def test_an_unreadable_line_is_named_without_its_value(dotenv, line):
    dotenv(f"COURSE_HOME=here\n\n# A comment\n{line}\n")
    with pytest.raises(ValueError, match="Line 4 of") as error:
        setting("COURSE_HOME")
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("name", ["OPENAI_BASEURL", "OPEN_AI_BASE_URL", "OPENAI_API_BASE"])
def test_a_misspelt_address_does_not_send_the_key_to_openai(dotenv, monkeypatch, name):
    for hidden in ("COURSE_MODEL", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(hidden)
    dotenv(f"COURSE_MODEL=m\nOPENAI_API_KEY=secret\n{name}=http://localhost:1/v1")
    with pytest.raises(ModelError, match=f"does not read {name}"):
        chat_model()


@pytest.mark.parametrize("folder", ["notebooks", "notebooks/ko"])
@pytest.mark.parametrize(
    "text",
    [
        "\ufeffCOURSE_MODEL=m\r\n",
        "course_model=m",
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
