"""Each module in browser/runtime gives the same results as the package that it replaces."""

import dataclasses
import datetime
import enum
import json
import random
import re
import uuid
from collections import OrderedDict
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from typing import Literal

import numpy as np
import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.serde import jsonplus
from langgraph.types import Interrupt, Send
from pydantic import BaseModel, Field

from browser import HERE, MESSAGES
from helpers.course.lessons import notebooks
from helpers.models.local_embeddings import model_files


def both(name):
    """The real package, and its replacement."""
    spec = spec_from_file_location(f"replaced_{name}", HERE / "runtime" / f"{name}.py")
    replacement = module_from_spec(spec)
    spec.loader.exec_module(replacement)
    return import_module(name), replacement


def sentences(code, count):
    cells = (cell for path in notebooks(code) for cell in json.loads(path.read_bytes())["cells"])
    lines = [line.strip() for cell in cells for line in cell["source"]]
    odd = [
        "",
        " ",
        "Café İstanbul ΣΟΦΟΣ 漢字 😀 a\u200bb [SEP]x",
        "x" * 120,
        "ㅋㅋ 뷁뷁  ＡＢ 12,000원 ",
    ]
    return odd + random.Random(0).sample(lines, count)


class Colour(enum.StrEnum):
    RED = "red"


@dataclasses.dataclass
class Order:
    items: tuple


def test_checkpoints_are_the_same_bytes(monkeypatch):
    pytest.importorskip("msgpack", reason="needs an extra: python start.py add live")
    values = [
        {"a": [1, 2.5, None, True, b"x", "환불", (1, 2)], 3: {(1, "k"): {4}}},
        [AIMessage("hi", id="1"), Send("n", {"a": 1}), Interrupt({"refund": 5}, id="i")],
        [Colour.RED, Order((1,)), uuid.UUID(int=7), datetime.date(2030, 1, 2), OrderedDict(a=1)],
    ]
    results = []
    for module in both("ormsgpack"):
        monkeypatch.setattr(jsonplus, "ormsgpack", module)
        serializer = jsonplus.JsonPlusSerializer(allowed_msgpack_modules=True)
        stored = [serializer.dumps_typed(value) for value in values]
        with pytest.raises(TypeError) as refusal:
            serializer.dumps_typed({"a": object()})
        results.append((stored, list(map(serializer.loads_typed, stored)), str(refusal.value)))
    assert results[0] == results[1]


@pytest.mark.parametrize("index", ["IndexFlatL2", "IndexFlatIP"])
@pytest.mark.parametrize("count", [0, 3, 50])
def test_vector_search(index, count):
    results = []
    for faiss in both("faiss"):
        vectors = np.random.default_rng(0).normal(size=(count + 2, 8)).astype(np.float32)
        faiss.normalize_L2(vectors)
        stored = getattr(faiss, index)(8)
        stored.add(vectors[2:])
        results.append(stored.search(vectors[:2], 5))
    np.testing.assert_allclose(*results, atol=1e-5)


def test_hamming_search():
    codes = np.random.default_rng(0).integers(256, size=(50, 16), dtype=np.uint8)
    np.testing.assert_equal(*(faiss.knn_hamming(codes[:2], codes, 9) for faiss in both("faiss")))


def test_tokens():
    texts, results = [*sentences("en", 300), *sentences("ko", 100)], []
    for module in both("tokenizers"):
        tokenizer, limit = module.Tokenizer.from_file(model_files()[1]), module.Truncation(40)
        encode = tokenizer.compile().encode
        results.append([list(encode(text, padding=None, truncation=limit).ids) for text in texts])
    assert results[0] == results[1]


def test_korean_morphemes():
    real, replacement = (module.Tagger() for module in both("mecab_ko"))
    for text in sentences("ko", 300):
        assert replacement.parse(text) == real.parse(text)


class Edit(BaseModel):
    type: Literal["edit"]
    amount: int = Field(ge=1, le=500)
    reason: str = Field("why", min_length=2, pattern="^[a-z]+$")


class Answer(BaseModel):
    approved: bool
    edit: Edit | None = None
    kind: Literal["a", "b"] = "a"


def test_complaints_about_an_answer(monkeypatch):
    from helpers.approvals import InvalidAnswer, validation

    edits = [{"amount": 0}, {"amount": 501}, {"amount": "5"}, {}, {"amount": 5, "reason": "a"}]
    given = [{"approved": True, "edit": {"type": "edit", **edit}} for edit in edits]
    asked = Interrupt("Refund?", id="1", response_schema=Answer.model_json_schema())
    results = []
    for module in both("jsonschema_rs"):
        monkeypatch.setattr(validation, "jsonschema_rs", module)
        results.append([])
        for answer in [*given, {}, {"approved": 1}, "yes"]:
            with pytest.raises(InvalidAnswer) as refusal:
                validation.checked(answer, asked, "Kim")
            results[-1].append(str(refusal.value))
        assert validation.checked({"approved": True}, asked, "Kim")
    assert results[0] == results[1]


@pytest.mark.parametrize("format", ["date", "date-time", "email", "uri", "uuid"])
def test_formats_of_a_tools_arguments(format):
    texts = ["2030-01-02", "2030-02-30", "2030-01-02T03:04:05Z", "a@b.example", "https://b.example"]
    texts += [str(uuid.UUID(int=7)), "the blue lamp"]
    real, replacement = (
        module.validator_for({"format": format}, validate_formats=True, retriever=lambda uri: {})
        for module in both("jsonschema_rs")
    )
    for text in texts:
        assert any(replacement.iter_errors(text)) == any(real.iter_errors(text)), text


def test_drawing(monkeypatch):
    from helpers.views import drawing
    from tests.graphs import chain

    real, replacement = both("pygraphviz")
    inner = chain(('say "<b>" \\', lambda state: {})).compile()
    graph = chain(("환불", lambda state: {}), ("inner", inner)).compile()
    expected = drawing.draw(graph).svg
    monkeypatch.setattr(drawing, "pygraphviz", replacement)
    monkeypatch.setattr(
        replacement.AGraph, "draw", lambda self, **how: real.AGraph(str(self)).draw(**how)
    )
    assert drawing.draw(graph).svg == expected


def test_each_message_has_a_translation_with_the_same_placeholders():
    english, korean = (
        {key: set(re.findall(r"{\w+}", text)) for key, text in MESSAGES[code].items()}
        for code in ("en", "ko")
    )
    assert english == korean


def test_compiled_packages_are_at_the_locked_versions():
    lock = (HERE.parent / "requirements.txt").read_text("utf-8").split()
    wheels = (HERE / "locks" / "wheels.txt").read_text("utf-8").split()
    assert {pin for pin in wheels if re.match("(pydantic|uuid|xxhash).*==", pin)} <= set(lock)
