"""The wheel, installed outside the checkout; the lock; and start.py."""

import os
import subprocess
import sys
import sysconfig
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

import start
from helpers.shipped import NOTEBOOKS
from scripts.execution import execute
from tests.lab import course_start
from tests.lessons import LESSONS, read, text_of

ROOT = NOTEBOOKS.parent


def test_the_wheel_starts_and_its_lessons_run(tmp_path):
    pytest.importorskip("uv", reason="needs the dev extra")
    uv, site = [sys.executable, "-m", "uv", "-q"], tmp_path / "설치 site"
    subprocess.run([*uv, "build", "--wheel", "-o", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "/." in name]
    subprocess.run([*uv, "pip", "install", "--no-deps", "--target", site, wheel], check=True)
    # Ahead of the checkout's editable install, with the dependencies borrowed from this Python.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join([str(site), sysconfig.get_path("purelib")]))
        with course_start(tmp_path, "--lang", "ko") as server:
            assert server["root_dir"] == str((tmp_path / "my-lessons").resolve())
        folder = tmp_path / "my-lessons" / "ko"
        assert sorted(path.name for path in folder.iterdir()) == [path.name for path in LESSONS]
        notebook = read(folder / LESSONS[4].name)
        last = [cell for cell in notebook.cells if cell.cell_type == "code"][-1]
        last.source += "\nimport helpers; print(helpers.__file__)"
        execute(notebook, folder)
    assert "시작 전" in text_of(last)
    assert str(site) in text_of(last)


def test_the_locks_satisfy_pyproject_and_agree():
    def pins(name):
        lines = (ROOT / name).read_text("utf-8").splitlines()
        assert not [line for line in lines if "://" in line]
        return {line for line in lines if "==" in line}

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    locked = [Requirement(line) for line in pins("requirements.txt")]
    for wanted in map(Requirement, project["dependencies"]):
        versions = [next(iter(pin.specifier)).version for pin in locked if pin.name == wanted.name]
        assert versions and all(version in wanted.specifier for version in versions), wanted
    without_markers = [
        {line.split(" ;")[0] for line in pins(name)}
        for name in ("requirements.txt", "requirements-dev.txt")
    ]
    assert without_markers[0] < without_markers[1]


def test_start_names_an_old_python(monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, 9, 0))
    with pytest.raises(SystemExit, match="needs Python 3.11"):
        start.main([])


def test_start_installs_only_when_needed_and_retries_a_failure(tmp_path, monkeypatch):
    for name in ("requirements.txt", "pyproject.toml"):
        (tmp_path / name).write_text("one")
    monkeypatch.setattr(start, "ROOT", str(tmp_path))
    monkeypatch.setattr(start, "VENV", str(tmp_path))
    codes = [0, 0, 1, 0, 0, 0]
    monkeypatch.setattr(subprocess, "call", lambda command, cwd: codes.pop(0))
    with pytest.raises(SystemExit, match="Installing the course failed"):
        start.install("requirements.txt")
    start.install("requirements.txt")
    start.install("requirements.txt")
    assert codes == []
    (tmp_path / "requirements.txt").write_text("two")
    codes += [0, 0, 0]
    start.install("requirements.txt")
    assert codes == []
