"""How often the offline stand-in makes the right tool calls.

    python -m benchmarks.stand_in [CASES.json] [--misses]

A file holds a list of {"tools": [OpenAI function schemas], "messages": [[role, text], ...],
"calls": [{"name": ..., "args": {...}}]}. Empty "calls" means that nothing should be called.
"""

import argparse
import json
import re
import statistics
import time
from itertools import permutations
from pathlib import Path
from typing import Any

from benchmarks.stand_in_cases import CASES, Case
from helpers import chat_model


def same(got: Any, wanted: Any) -> bool:
    """Equal, but for case. Free text has no one right form, so a phrase may be quoted at length."""
    if isinstance(got, list) and isinstance(wanted, list):
        return len(got) == len(wanted) and all(map(same, got, wanted))
    if not (isinstance(got, str) and isinstance(wanted, str)):
        return bool(got == wanted)
    got, wanted = (text.casefold().strip(" .?!") for text in (got, wanted))
    return got == wanted or (" " in wanted and wanted in got)


def is_right(case: Case, calls: list[Any]) -> bool:
    """The same calls in any order. An argument that is left out has its default."""
    tools = {tool["name"]: tool for tool in (t.get("function", t) for t in case["tools"])}

    def agree(got: dict[str, Any], wanted: dict[str, Any]) -> bool:
        fields = tools[wanted["name"]].get("parameters", {}).get("properties", {})
        return got["name"] == wanted["name"] and all(
            same(*(call["args"].get(name, field.get("default")) for call in (got, wanted)))
            for name, field in fields.items()
        )

    wanted = case["calls"]
    return len(calls) == len(wanted) and any(
        all(map(agree, order, wanted)) for order in permutations(calls)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each wrong answer")
    options = parser.parse_args()
    cases = json.loads(options.path.read_text("utf-8")) if options.path else CASES
    model = chat_model(delay=0, offline=True)
    marks: dict[str, list[bool]] = {}
    times = []
    for case in cases:
        messages = [tuple(message) for message in case["messages"]]
        bound = model.bind_tools(case["tools"])
        start = time.perf_counter()
        calls = bound.invoke(messages).tool_calls
        times.append(time.perf_counter() - start)
        right = is_right(case, calls)
        language = "Korean" if re.search("[가-힣]", messages[-1][1]) else "English"
        for group in ("all", language, "calls wanted" if case["calls"] else "no call wanted"):
            marks.setdefault(group, []).append(right)
        names = [sorted(call["name"] for call in made) for made in (calls, case["calls"])]
        marks.setdefault("tools, whatever the arguments", []).append(names[0] == names[1])
        if options.misses and not right:
            got = [{"name": call["name"], "args": call["args"]} for call in calls]
            print([text for _, text in messages], f"wanted {case['calls']}", got, sep="\n    ")
    for group, rights in marks.items():
        print(f"{group}: {sum(rights)} of {len(rights)} ({statistics.mean(rights):.0%})")
    print(f"median time: {statistics.median(times) * 1000:.1f} ms")


if __name__ == "__main__":
    main()
