"""The wheel, installed outside the checkout, and the lock."""

import os
import subprocess
import sys
import sysconfig
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

from helpers.shipped import NOTEBOOKS
from scripts.execution import execute
from scripts.wheels import SYSTEMS, System, without_wheels
from start import supported_minors
from tests.lab import course_start
from tests.lessons import LESSONS, read, text_of

ROOT = NOTEBOOKS.parent


def test_the_wheel_starts_and_its_lessons_run(tmp_path):
    pytest.importorskip("uv", reason="needs the dev extra")
    uv, site = [sys.executable, "-m", "uv", "-q"], tmp_path / "설치 site"
    subprocess.run([*uv, "build", "--wheel", "-o", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    hidden = [name for name in zipfile.ZipFile(wheel).namelist() if "/." in name]
    assert all(name.startswith("helpers/starter/") for name in hidden)
    subprocess.run([*uv, "pip", "install", "--no-deps", "--target", site, wheel], check=True)
    # Ahead of the checkout's editable install, with the dependencies borrowed from this Python.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join([str(site), sysconfig.get_path("purelib")]))
        with course_start(tmp_path, "--lang", "ko") as server:
            assert server["root_dir"] == str((tmp_path / "my-lessons").resolve())
        folder = tmp_path / "my-lessons" / "ko"
        shipped = [*(NOTEBOOKS / "ko").glob("*.ipynb"), *(NOTEBOOKS / "ko").glob("images/*")]
        assert {path.name for path in folder.rglob("*.*")} == {path.name for path in shipped}
        notebook = read(folder / LESSONS[1].name)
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

    def applying(requirements, here):
        return [one for one in requirements if not one.marker or one.marker.evaluate(here)]

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    locked = [Requirement(line) for line in pins("requirements.txt")]
    for here in (system.markers(minor) for system in SYSTEMS for minor in supported_minors()):
        versions = {pin.name: next(iter(pin.specifier)).version for pin in applying(locked, here)}
        for wanted in applying(map(Requirement, project["dependencies"]), here):
            assert versions[wanted.name] in wanted.specifier, (wanted, here)
    without_markers = [
        {line.split(" ;")[0] for line in pins(name)}
        for name in ("requirements.txt", "requirements-dev.txt")
    ]
    assert without_markers[0] < without_markers[1]


def test_the_wheel_check_misses_no_gap():
    wheel = {"url": "files/a-1-cp311-abi3-macosx_14_0_arm64.whl"}
    packages = [
        {"name": "a", "wheels": [wheel]},
        {"name": "b", "marker": "sys_platform == 'win32'"},
    ]
    assert without_wheels(packages, System("Darwin", "arm64", "15"), 13) == []
    assert without_wheels(packages, System("Darwin", "arm64", "13"), 13) == ["a"]
    assert without_wheels(packages, System("Darwin", "x86_64", "15"), 13) == ["a"]
    assert without_wheels(packages, System("Windows", "AMD64"), 13) == ["a", "b"]
