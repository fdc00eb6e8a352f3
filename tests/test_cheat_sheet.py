import re

import pytest

from helpers.shipped import DOCS


@pytest.mark.parametrize("name", ["cheat-sheet.md", "cheat-sheet.ko.md"])
def test_every_snippet_runs_and_its_assertions_hold(name):
    snippets = re.findall(r"```python\n(.*?)```", (DOCS / name).read_text("utf-8"), re.S)
    assert snippets and all("\nassert " in snippet for snippet in snippets)
    exec(compile("".join(snippets), name, "exec"), {"__name__": __name__})
