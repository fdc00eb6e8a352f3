"""What an editor and the manual tell a user about `helpers`."""

import doctest
import importlib
import pkgutil
import re

import jedi
import pytest

import helpers
from helpers.shipped import PACKAGE

MODULES = [m.name for m in pkgutil.walk_packages([str(PACKAGE)], "helpers.")]


def test_the_manual_lists_exactly_the_public_names():
    page = (PACKAGE.parent / "docs/helpers.md").read_text("utf-8")
    first_cells = re.findall(r"^\| (.*?) \|", page.partition("## The `course` command")[0], re.M)
    listed = {name for cell in first_cells for name in re.findall(r"`(\w+)[`(]", cell)}
    assert listed == set(helpers.__all__)


def test_an_editor_completes_each_name_with_its_signature_and_docstring():
    project = jedi.Project(PACKAGE.parent)
    found = {c.name: c for c in jedi.Script("from helpers import ", project=project).complete()}
    for name in helpers.__all__:
        assert name in found
        if callable(getattr(helpers, name)):
            assert found[name].docstring(raw=True), name
    assert "answer" in found["check"].get_signatures()[0].to_string()


def has_examples(name):
    with open(importlib.util.find_spec(name).origin, encoding="utf-8") as file:
        return ">>>" in file.read()


@pytest.mark.parametrize("name", list(filter(has_examples, MODULES)))
def test_the_examples_in_docstrings_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testmod(importlib.import_module(name), optionflags=doctest.ELLIPSIS)
    assert result.attempted and not result.failed
