"""A learner's copy takes corrections, and never loses their work."""

import errno
import json
import os
import random
import re
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from helpers.course import copies, lessons
from helpers.course.progress_log import record
from helpers.course.start import where_to_continue

LESSON = "01_first.ipynb"
STORED = b"""{"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [{"cell_type": "code",
"id": "one", "metadata": {}, "execution_count": 1, "outputs": [], "source": ["v1"]}]}"""


def notebook(source):
    cell = new_code_cell(source, id="one")
    return (nbformat.writes(new_notebook(cells=[cell])) + "\n").encode()


def source(path):
    return nbformat.read(path, 4).cells[0].source


def edit(path, text):
    saved = nbformat.read(path, 4)
    saved.cells[0].source = text
    nbformat.write(saved, path)


def run(path, output="a paid answer"):
    """Leave the file as JupyterLab does after Shift+Enter on the last cell."""
    saved = nbformat.read(path, 4)
    saved.cells[0].outputs = [new_output("stream", text=output)]
    saved.cells.append(new_code_cell(""))
    saved.metadata["language_info"] = {"name": "python"}
    nbformat.write(saved, path)
    return path.read_bytes()


def files(folder, read=source):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != copies.RECORD)
    return {path.relative_to(folder).as_posix(): read(path) for path in found}


@pytest.fixture
def mine(tmp_path):
    return tmp_path / "내 lessons"


@pytest.fixture
def publish(tmp_path, monkeypatch, mine):
    """Put a file in the course, then update the learner's copy."""
    shipped = tmp_path / "shipped"
    monkeypatch.setattr(copies, "NOTEBOOKS", shipped)
    monkeypatch.setattr(lessons, "NOTEBOOKS", shipped)
    monkeypatch.setattr(copies, "DOCS", tmp_path / "no docs")

    def publish(content, name=LESSON):
        (shipped / name).parent.mkdir(parents=True, exist_ok=True)
        (shipped / name).write_bytes(content)
        return copies.copy(mine)

    return publish


def test_an_untouched_copy_is_replaced(publish, mine):
    publish(notebook("v1"))
    publish(notebook("v2"))
    assert files(mine) == {LESSON: "v2"}
    assert copies.copy(mine) == []


def test_a_copy_that_was_only_run_is_replaced_and_its_outputs_are_kept(publish, mine, capsys):
    publish(notebook("v1"))
    ran = run(mine / LESSON)
    assert copies.copy(mine) == []
    publish(notebook("v2"))
    assert files(mine) == {LESSON: "v2", f"earlier/{LESSON}": "v1"}
    assert (mine / "earlier" / LESSON).read_bytes() == ran
    assert str(mine / "earlier" / LESSON) in capsys.readouterr().out


def test_an_edited_copy_gets_each_new_version_as_a_second_file_once(publish, mine, capsys):
    publish(notebook("v1"))
    edit(mine / LESSON, "mine")
    assert copies.copy(mine) == []
    publish(notebook("v2"))
    assert "beside it: 01_first.new.ipynb" in capsys.readouterr().out
    publish(notebook("v3"))
    assert files(mine) == {LESSON: "mine", "01_first.new.ipynb": "v3"}
    edit(mine / "01_first.new.ipynb", "also mine")
    assert publish(notebook("v4")) == [mine / "01_first.new2.ipynb"]
    (mine / "01_first.new2.ipynb").unlink()
    assert copies.copy(mine) == []


@pytest.mark.parametrize("edition", ["", "ko/"])
def test_pictures_are_copied_and_refreshed(publish, mine, monkeypatch, edition):
    monkeypatch.setenv("COURSE_LANGUAGE", edition.strip("/"))
    publish(notebook("v1"), edition + LESSON)
    for picture in (b"<svg>1</svg>", b"<svg>2</svg>"):
        publish(picture, f"{edition}images/a.svg")
        assert (mine / edition / "images/a.svg").read_bytes() == picture


@pytest.mark.parametrize("has_record", [False, True], ids=["0.1.0", "0.2.0"])
@pytest.mark.parametrize("was_run", [False, True])
def test_a_copy_of_an_earlier_release_is_known(publish, mine, monkeypatch, has_record, was_run):
    mine.mkdir()
    (mine / LESSON).write_bytes(STORED)
    as_released = [  # the checksums that 0.2.0 gives this file
        "0663d8d6ee7ba46a15317cfe18f70731dc4cccdd167e849b070ab89e4634b2c4",
        "d4bee2999b72b34400a0cdfcfed945cd0073e87dc462bb92e147b7cae5effbc6",
    ]
    if has_record:
        (mine / copies.RECORD).write_text(json.dumps({LESSON: as_released}))
    else:
        monkeypatch.setattr(copies, "_FIRST_RELEASE", mine.with_name("checksums.txt"))
        copies._FIRST_RELEASE.write_text("\n".join(as_released))
    if was_run:
        run(mine / LESSON)
    publish(notebook("v2"))
    assert files(mine) == {LESSON: "v2"} | ({f"earlier/{LESSON}": "v1"} if was_run else {})


@pytest.mark.parametrize("size", [0, 5, 60, 140])
def test_a_copy_that_was_cut_short_is_made_whole(publish, mine, size):
    mine.mkdir()
    (mine / LESSON).write_bytes(notebook("v1")[:size])
    publish(notebook("v2"))
    assert source(mine / LESSON) == "v2"


def test_a_full_disk_leaves_whole_files_or_none(publish, mine, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    publish(notebook("v1"))
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full)
        publish(notebook("v2"))
    assert files(mine) == {LESSON: "v1"}
    copies.copy(mine)
    assert files(mine) == {LESSON: "v2"}


@pytest.mark.parametrize("seed", range(20))
def test_no_order_of_events_loses_work_or_the_newest_version(publish, mine, seed):
    chance, work = random.Random(seed), {}
    publish(notebook("v0"))
    for step in range(1, 25):
        path = chance.choice(sorted(mine.glob("*.ipynb")))
        event = chance.choice(["edit", "run", "publish", "publish", "open tab", "lose the record"])
        if event in ("edit", "run"):
            work = {text: name for text, name in work.items() if path.read_bytes() != text}
            if event == "edit":
                edit(path, f"mine {step}")
            work[run(path, f"output {step}")] = path.name
        elif event in ("publish", "open tab"):
            in_the_tab = path.read_bytes()
            publish(notebook(f"v{step}"))
            if event == "open tab":
                path.write_bytes(in_the_tab)
                copies.copy(mine)
            assert f"v{step}" in files(mine).values()
        else:
            (mine / copies.RECORD).write_text("{")
        assert set(work) <= set(files(mine, Path.read_bytes).values())


def test_an_answer_typed_into_a_tab_that_was_open_does_not_hide_the_update(publish, mine):
    publish(notebook("v1"))
    in_the_tab = (mine / LESSON).read_bytes()
    publish(notebook("v2"))
    (mine / LESSON).write_bytes(in_the_tab)
    edit(mine / LESSON, "mine")
    copies.copy(mine)
    assert files(mine) == {LESSON: "mine", "01_first.new.ipynb": "v2"}


@pytest.mark.parametrize("code", ["en", "ko"])
def test_every_link_of_a_copied_lesson_stays_inside_the_copy(mine, monkeypatch, code):
    monkeypatch.setenv("COURSE_LANGUAGE", code)
    targets = {
        (path.parent / link).resolve()
        for path in copies.copy(mine)
        if path.suffix == ".ipynb"
        for cell in nbformat.read(path, 4).cells
        for link in re.findall(r"\]\((?!http)([^)#]+)", cell.source * (cell.cell_type != "code"))
    }
    assert {target.suffix for target in targets} == {".ipynb", ".svg", ".md"}
    assert [t for t in targets if not (t.exists() and t.is_relative_to(mine.resolve()))] == []


def test_start_opens_the_lesson_last_used_and_names_the_next_exercise(mine, monkeypatch, capsys):
    monkeypatch.setenv("COURSE_HOME", str(mine / ".course"))
    copies.copy(mine)
    assert where_to_continue(mine) == "00_start_here.ipynb"
    first, second = list(lessons.lessons()[3].starters)[:2]
    record(first, "solved")
    assert where_to_continue(mine) == "03_exact_caching.ipynb"
    assert f"next exercise is {second}." in capsys.readouterr().out
    edit(later := mine / "06_interrupt_and_checkpointer.ipynb", "my notes")
    os.utime(later, (later.stat().st_mtime + 5,) * 2)
    assert where_to_continue(mine) == later.name
    assert "next exercise is 6." in capsys.readouterr().out
