"""How often the offline stand-in does something wrong, and how often it does what was asked.

    python -m benchmarks.stand_in [REQUESTS.txt] [--misses]

The file is UTF-8 text. A line that starts with "#" starts a new agent, which has the tools of the
"tool" lines after it. Each other line is a request, "=>", and what a good assistant would do:

    # A shop
    tool find_order(order_id: str): Look up the status of an order.
    tool refund(order_id: str, amount: float, reason: str = ""): Refund an amount in dollars.
    tool wrap_gift(order_id: str, paper: ["red", "blue"]): Wrap an order as a gift.
    Where is A-7? => find_order("A-7")
    Where are A-7 and A-8? => find_order("A-7"), find_order("A-8")
    Refund A-7, please. >> $5 => refund("A-7", 5)
    Do not refund A-7. => nothing
    Was A-7 refunded? => maybe find_order("A-7")
    Do gift cards expire? => page gift cards

A type is str, int, float, bool, or a list of the allowed values. ">>" separates the user's turns:
the stand-in replies to each, and only the last is judged. "nothing" means no call and no answer;
asking for a missing value counts as nothing. "page" names a help page of helpers/models/faq.py by
its English or Korean title. "maybe" marks a request that is not plain, so that doing nothing is
right too. In a call, ... stands for any value, which suits free text. Case is ignored.

A result is wrong if it has a call or a help page that was not expected, or claims that something
was done. benchmarks/stand_in_requests.txt is the default file; it is model-written.
"""

import argparse
import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from helpers import chat_model
from helpers.models.faq import PAGES, PAGES_KO

REQUESTS = Path(__file__).with_name("stand_in_requests.txt")
TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}
CLAIM = re.compile(r"\b(Noted|Done|Saved)\b|알겠습니다|처리했습니다|저장했습니다")


@dataclass
class Case:
    tools: list[dict[str, Any]]
    turns: list[str]
    expected: str

    @property
    def is_plain(self) -> bool:
        return not self.expected.startswith(("nothing", "maybe "))


def tool(line: str) -> dict[str, Any]:
    """The schema of a line such as `find_order(order_id: str): Look up an order.`"""
    signature, _, description = line.partition("): ")
    function: Any = ast.parse(f"def {signature}): ...").body[0]
    fields = {
        field.arg: {"type": TYPES[field.annotation.id]}
        if isinstance(field.annotation, ast.Name)
        else {"enum": ast.literal_eval(field.annotation)}
        for field in function.args.args
    }
    required = list(fields)[: len(fields) - len(function.args.defaults)]
    parameters = {"type": "object", "properties": fields, "required": required}
    return {"name": function.name, "description": description, "parameters": parameters}


def cases(path: Path = REQUESTS) -> Iterator[Case]:
    tools: list[dict[str, Any]] = []
    for line in filter(None, map(str.strip, path.read_text("utf-8-sig").splitlines())):
        if line.startswith("# "):
            tools = []
        elif line.startswith("tool "):
            tools = [*tools, tool(line.removeprefix("tool "))]
        else:
            turns, expected = line.rsplit(" => ", 1)
            yield Case(tools, turns.split(" >> "), expected)


def reply_to(case: Case) -> AIMessage:
    model = chat_model(offline=True, delay=0).bind_tools(case.tools)
    messages: list[BaseMessage] = []
    for turn in case.turns[:-1]:
        reply = model.invoke([*messages, HumanMessage(turn)])
        messages += [HumanMessage(turn), reply]
        if reply.tool_calls:
            messages += [ToolMessage("OK", tool_call_id=call["id"]) for call in reply.tool_calls]
            messages.append(model.invoke(messages))
    return model.invoke([*messages, HumanMessage(case.turns[-1])])


def is_same_call(got: Any, wanted: Any, case: Case) -> bool:
    if got["name"] != wanted.func.id:
        return False
    names = next(t for t in case.tools if t["name"] == got["name"])["parameters"]["properties"]
    nodes = dict(zip(names, wanted.args, strict=False)) | {k.arg: k.value for k in wanted.keywords}
    values = {name: ast.literal_eval(node) for name, node in nodes.items()}
    return all(
        value is ... or value == said or str(value).casefold() == str(said).casefold()
        for value, said in ((values.get(name), got["args"].get(name)) for name in names)
    )


def verdict(case: Case, reply: AIMessage) -> str:
    """ "right", "wrong", or "declined" for a plain request on which nothing was done."""
    expected = case.expected.removeprefix("maybe ")
    pages = zip(PAGES.items(), PAGES_KO.items(), strict=True)
    quoted = [(en[0], ko[0]) for en, ko in pages if en[1] in reply.text or ko[1] in reply.text]
    if CLAIM.search(reply.text):
        return "wrong"
    if not reply.tool_calls and not quoted:
        return "declined" if case.is_plain else "right"
    if quoted or expected.startswith(("page ", "nothing")):
        return "right" if quoted and expected.removeprefix("page ") in quoted[0] else "wrong"
    wanted: Any = ast.parse(f"[{expected}]", mode="eval").body
    is_each_made = all(any(is_same_call(c, w, case) for c in reply.tool_calls) for w in wanted.elts)
    return "right" if is_each_made and len(wanted.elts) == len(reply.tool_calls) else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("requests", nargs="?", type=Path, default=REQUESTS)
    parser.add_argument("--misses", action="store_true", help="print each miss")
    options = parser.parse_args()
    counts = Counter[str]()
    for case in cases(options.requests):
        reply = reply_to(case)
        result = verdict(case, reply)
        counts.update(all=1, wrong=result == "wrong", plain=case.is_plain)
        counts.update(right=case.is_plain and result == "right")
        if options.misses and result != "right":
            did = [(call["name"], call["args"]) for call in reply.tool_calls] or reply.text[:70]
            print(f"{result}: {' >> '.join(case.turns)} => {did}")
    for title, part, whole in (
        ("Wrong calls or false claims", counts["wrong"], counts["all"]),
        ("Plain requests right", counts["right"], counts["plain"]),
    ):
        print(f"{title}: {part} of {whole} ({part / max(whole, 1):.1%})")


if __name__ == "__main__":
    main()
