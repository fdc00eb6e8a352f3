"""start.py, with the installers played back. benchmarks/course.py runs the real ones."""

import shutil
import sys
from types import SimpleNamespace

import pytest

import start
from helpers.course import doctor


@pytest.fixture
def setup(tmp_path, monkeypatch):
    """A clone in which `uv pip install` prints `.failure` and fails, if that is set."""
    state = SimpleNamespace(commands=[], failure="", minor=None)
    (tmp_path / "course" / ".venv").mkdir(parents=True)
    for name in ("pyproject.toml", "requirements.txt", "requirements-dev.txt"):
        shutil.copy(start.ROOT / name, tmp_path / "course")

    def run(*command):
        state.commands.append(" ".join(map(str, command)))
        if "venv" in command:
            state.minor = start.supported_minors()[0]
        return (1, state.failure) if state.failure and "install" in command else (0, "")

    def install(*extras):
        state.commands = []
        start.install(list(extras))
        return "\n".join(state.commands)

    state.install = install
    monkeypatch.setattr(start, "ROOT", tmp_path / "course")
    monkeypatch.setattr(start, "run", run)
    monkeypatch.setattr(start, "find_uv", lambda *_: "uv")
    monkeypatch.setattr(start, "venv_minor", lambda: state.minor)
    return state


def test_it_installs_only_when_needed_and_remembers_extras(setup):
    assert "-r requirements.txt" in setup.install()
    assert setup.install() == ""
    assert ".[ship]" in setup.install("ship")
    assert setup.install() == ""
    (start.ROOT / "requirements.txt").write_text("changed")
    commands = setup.install("servers")
    assert ".[servers,ship]" in commands and "--reinstall" not in commands


def test_a_moved_folder_gets_its_scripts_again_and_keeps_its_packages(setup, monkeypatch):
    setup.install()
    monkeypatch.setattr(start, "ROOT", start.ROOT.rename(start.ROOT.with_name("moved")))
    commands = setup.install()
    assert "--reinstall" in commands and "--clear" not in commands


@pytest.mark.parametrize(
    ("output", "cure"),
    [
        ("failed to write: No space left on device", "disk is full"),
        ("invalid peer certificate: UnknownIssuer", "SSL_CERT_FILE"),
        ("faiss-cpu has no wheels with a matching platform tag", "no build for this system"),
        ("dns error", "Check the network"),
    ],
)
def test_a_failure_gets_its_own_cure_and_is_tried_again(setup, output, cure):
    setup.failure = output
    with pytest.raises(SystemExit, match=f"(?s){output}.*{cure}"):
        setup.install()
    setup.failure = ""
    assert "pip install" in setup.install()


@pytest.mark.parametrize("minor", [9, 99])
def test_a_python_that_does_not_fit_asks_for_one_that_does(setup, monkeypatch, minor):
    monkeypatch.setattr(start, "sys", SimpleNamespace(**vars(sys) | {"version_info": (3, minor)}))
    assert f"--python >=3.{start.supported_minors()[0]},<3." in setup.install()
    setup.minor = None
    monkeypatch.setattr(start, "run", lambda *_: (1, "no download"))
    with pytest.raises(SystemExit, match=r"Install Python 3\.\d+ from"):
        setup.install()


def test_progress_counts_downloads_and_lists_no_packages(capsys):
    lines = "Downloading a (9MiB)\nDownloading b (2MiB)\n Downloaded b\n + a==1\n + b==1"
    assert start.run(sys.executable, "-c", f"print({lines!r})") == (0, " + a==1\n + b==1\n")
    assert capsys.readouterr().out.strip() == "1 of 2 large downloads: b"


def test_the_doctor_sees_scripts_that_a_move_has_broken(tmp_path, monkeypatch):
    for name in ("jupyter", "jupyter.exe"):
        (tmp_path / name).write_text("#!/gone/.venv/bin/python\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setattr(sys, "base_prefix", "another")
    monkeypatch.setattr(doctor.sysconfig, "get_path", lambda _name: str(tmp_path))
    assert "was moved" in doctor._commands()
