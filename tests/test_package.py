"""The wheel, installed outside the checkout, and the check that each system has wheels."""

import os
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from helpers.shipped import NOTEBOOKS
from scripts.execution import execute
from scripts.wheels import System, without_wheels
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
