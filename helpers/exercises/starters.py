"""Whether the learner has edited an exercise's cell. It picks the wording, never the verdict."""

import ast
import json

from IPython.core.getipython import get_ipython

from helpers.editions import notebooks


def is_edited(id: str) -> bool:
    """Whether the running cell defines what the starter defines, in other words."""
    shell = get_ipython()
    if shell is None or shell.history_manager is None:
        return False
    lesson = next(path for path in notebooks("en") if path.name.startswith(f"0{id[0]}"))
    cells = json.loads(lesson.read_text("utf-8"))["cells"]
    exercises = ("".join(c["source"]) for c in cells if "exercise" in c["metadata"].get("tags", ()))
    starter = next((source for source in exercises if f'check("{id}"' in source), "")
    before, now = _definitions(starter), _definitions(shell.history_manager.input_hist_parsed[-1])
    return any(now.get(name, code) != code for name, code in before.items())


def _definitions(source: str) -> dict[str, list[str]]:
    """Each name that the cell defines or builds on, with the statements that do it."""
    found: dict[str, list[str]] = {}
    try:
        statements = ast.parse(source).body
    except SyntaxError:
        return found
    for statement in statements:
        code = ast.unparse(statement)
        name = getattr(statement, "name", code.split(" =")[0].split(".")[0].split("(")[0])
        if name not in ("check", "watch"):
            found.setdefault(name, []).append(code)
    return found
