"""Whether the learner has edited an exercise's cell. It picks the wording, never the verdict."""

import ast

from IPython.core.getipython import get_ipython


def is_edited(starter: str) -> bool:
    """Whether the running cell defines what the starter defines, in other words."""
    shell = get_ipython()
    if shell is None or shell.history_manager is None:
        return False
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
