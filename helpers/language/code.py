"""The comments, strings and amounts of a code cell, which a translated edition replaces."""

import ast
import io
import itertools
import json
import re
import tokenize
from collections.abc import Iterator, Mapping
from typing import NamedTuple


class Text(NamedTuple):
    english: str
    start: int  # in bytes, as `ast` counts
    end: int
    opening: str  # "#", the quotes with their prefix, or "" for a number

    def written(self, words: str) -> str:
        if not self.opening:
            return words
        if self.opening == "#":
            return f"# {words}"
        if self.opening.endswith('"""'):
            return self.opening + words.replace("\\", "\\\\") + '"""'
        return self.opening[:-1] + json.dumps(words, ensure_ascii=False)


def translate_code(source: str, translations: Mapping[str, str]) -> str:
    code = source.encode()
    for text in sorted(texts_in(source), key=lambda text: -text.start):
        if (words := translations.get(text.english, text.english)) != text.english:
            code = code[: text.start] + text.written(words).encode() + code[text.end :]
    return code.decode()


def texts_in(source: str) -> Iterator[Text]:
    # IPython's commands become spaces, so that the rest parses and keeps its place.
    python = re.sub(r"(?m)^[%!].*", lambda line: " " * len(line[0].encode()), source)
    code = python.encode()
    line_starts = [0, 0, *itertools.accumulate(map(len, code.splitlines(keepends=True)))]
    try:
        tree = ast.parse(python)
    except SyntaxError:  # a cell that writes a file in another language
        return
    for token in tokenize.generate_tokens(io.StringIO(python).readline):
        if token.type == tokenize.COMMENT and not token.string.startswith("# noqa"):
            start = line_starts[token.start[0]] + len(token.line[: token.start[1]].encode())
            yield Text(token.string.lstrip("# "), start, start + len(token.string.encode()), "#")
    for node, english in _literals(tree):
        start = line_starts[node.lineno] + node.col_offset
        end = line_starts[node.end_lineno or 0] + (node.end_col_offset or 0)
        quotes = '"""' if code.endswith(b'"""', start, end) else '"'
        opening = "f" * isinstance(node, ast.JoinedStr) + quotes
        yield Text(english, start, end, "" if _is_number(node) else opening)


def _is_number(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


def _literals(node: ast.AST) -> Iterator[tuple[ast.expr, str]]:
    if isinstance(node, ast.JoinedStr):
        yield node, _template(node)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node, node.value
    elif isinstance(node, ast.Constant) and _is_number(node):
        yield node, repr(node.value)  # an amount, which an edition may give in its own currency
    else:
        for child in ast.iter_child_nodes(node):
            yield from _literals(child)


def _template(node: ast.expr) -> str:
    """What stands between an f-string's quotes, spelt the same on every version of Python."""
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_template, node.values))
    if isinstance(node, ast.FormattedValue):
        conversion = f"!{chr(node.conversion)}" if node.conversion > 0 else ""
        spec = f":{_template(node.format_spec)}" if node.format_spec else ""
        return f"{{{ast.unparse(node.value)}{conversion}{spec}}}"
    return ast.literal_eval(node).replace("{", "{{").replace("}", "}}")
