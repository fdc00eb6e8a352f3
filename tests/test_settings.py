import pytest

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
