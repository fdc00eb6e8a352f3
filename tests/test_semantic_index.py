import io
import json
import math
import os
import random
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import permutations
from pathlib import Path

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding, Embeddings
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from helpers import SemanticIndex


class SeesNoDifference(Embeddings):
    def __init__(self):
        self.calls = 0

    def embed_query(self, text):
        self.calls += 1
        return [3.0, 4.0]

    def embed_documents(self, texts):
        raise AssertionError("one embedding a question")


def test_a_repeat_is_not_embedded_however_it_is_typed():
    index = SemanticIndex(SeesNoDifference())
    keys = {index.resolve(q).key for q in ["Isn't it red?", "\ufeffISN’T  it\u00a0ｒｅｄ ??\r\n"]}
    assert (len(keys), index.embeddings.calls) == (1, 1)


def test_scopes_never_share_a_key():
    index = SemanticIndex(SeesNoDifference())
    asked = [("is it red", ""), ("is it red", "u"), ("it red", "is "), ("is it red", "u2")]
    assert len({index.resolve(question, scope).key for question, scope in asked}) == 4


@pytest.mark.parametrize(
    ("text", "words"),
    [("", "empty"), (" ?\u200b", "empty"), ("a" * 10_001, "10,000")],
    ids=["empty", "blank", "long"],
)
def test_unusable_text_is_refused(text, words):
    with pytest.raises(ValueError, match=words):
        SemanticIndex().resolve(text)


def test_long_questions_that_differ_past_the_window_miss():
    start = "I would like to ask about my order and the lamp that was in it. " * 40
    assert not SemanticIndex().compare(start + "Keep it.", start + "Keep it quickly.").hit


def test_a_paraphrase_is_found_among_thousands_that_differ_in_one_word():
    index = SemanticIndex(SeesNoDifference())  # so the shortlist is of no help at all
    things = [f"order {n}" for n in range(700)] + ["the lamp", "the sofa"]
    keys = [index.resolve(f"Can I return {thing}?").key for thing in things]
    assert [index.resolve(f"Could I return {thing}?").key for thing in things] == keys


def test_no_similarity_is_claimed_where_nothing_was_compared():
    assert math.isnan(SemanticIndex().compare("返品できますか", "返品できませんか").similarity)


@pytest.mark.parametrize("forgotten", ["Can I pay by card?", "Could I pay by card?"])
def test_a_forgotten_wording_gets_a_key_that_was_never_used(forgotten, tmp_path):
    index = SemanticIndex(SeesNoDifference())
    used = {index.resolve(q).key for q in ("Can I pay by card?", "Could I pay by card?")}
    elsewhere = index.resolve(forgotten, "other").key
    for _ in range(3):
        index.forget(forgotten.upper())
        index.save(tmp_path / "index.zip")
        index = SemanticIndex(SeesNoDifference()).load(tmp_path / "index.zip")
        match = index.resolve(forgotten)
        assert (match.hit, match.question) == (False, forgotten)
        assert match.key not in used
        assert index.resolve(forgotten).key == match.key
        used.add(match.key)
    assert index.resolve(forgotten, "other").key == elsewhere


def test_a_new_guard_applies_to_wordings_that_were_served_before():
    index = SemanticIndex(SeesNoDifference())
    assert [index.resolve(q).hit for q in ("Can I pay?", "May I pay?")] == [False, True]
    index.guards = (lambda stored, asked: "May" in asked and "too formal",)
    assert index.resolve("May I pay?").question == "May I pay?"


def test_a_follow_up_shares_a_key_only_with_the_same_context():
    index = SemanticIndex(SeesNoDifference())

    def key(*earlier, last="How much is it?"):
        return index.resolve([*earlier, HumanMessage(last, id=str(random.random()))]).key

    def looked_up(item):
        call = {"name": "find", "args": {"item": item}, "id": str(random.random())}
        return AIMessage("", tool_calls=[call])

    def photo(name):
        return [{"type": "text", "text": "How much is it?"}, {"type": "image", "url": name}]

    lamp = [("user", "Do you have the lamp?"), ("ai", "Yes.")]
    assert key() == index.resolve("How much is it?").key
    assert key(*lamp) == key(*lamp, last="how much is it")
    assert key(looked_up("lamp")) == key(looked_up("lamp"))
    different = [
        key(),
        key(*lamp),
        key(("user", "Do you have the sofa?"), ("ai", "Yes.")),
        key(lamp[0], ("ai", "No, but we have a sofa.")),
        key(("system", "Quote in euros.")),
        key(looked_up("lamp")),
        key(looked_up("sofa")),
        key(last=photo("lamp.png")),
        key(last=photo("sofa.png")),
    ]
    assert len(set(different)) == len(different)
    with pytest.raises(ValueError, match="no question"):
        index.resolve([("ai", "Hello")])


def test_a_file_of_version_1_keeps_its_keys_but_not_its_wrong_hits():
    index = SemanticIndex().load(Path(__file__).with_name("stored") / "index-v1.zip")
    assert len(index) == 4
    for question, scope, key in [
        ("Could I pay by card?", "s", "17e773c5943b2543aef3a4d4f3d38cae"),
        ("Is code aB1 valid?", "s", "a3a11beaef6990bc524110e0050c9e70"),
        ("배송비는 얼마예요?", "", "4e40467edd34df80457660b8d4e9afe3"),
        ("返品", "", "f5247216b57d7b731f047e55f20b7fbe"),
    ]:
        match = index.resolve(question, scope)
        assert (match.hit, match.key) == (True, key)
    assert not index.resolve("Should I pay by card?", "s").hit
    assert index.resolve("Is code ab1 valid?", "s").key != "a3a11beaef6990bc524110e0050c9e70"


def test_it_matters_which_call_a_tool_result_answers():
    index = SemanticIndex(SeesNoDifference())

    def key(call_ids, result_ids, status="success"):
        calls = [{"name": "find", "args": {"n": n}, "id": id} for n, id in enumerate(call_ids)]
        results = [
            ToolMessage(n, tool_call_id=id, status=status) for n, id in enumerate(result_ids)
        ]
        return index.resolve([AIMessage("", tool_calls=calls), *results, ("user", "Which?")]).key

    assert key("abc", "bac") == key("xyz", "yxz")
    assert len({key("abc", ids) for ids in permutations("abc")} | {key("abc", "abc", "error")}) == 7


def test_a_file_of_version_2_keeps_its_keys_its_learning_and_what_it_forgot(tmp_path):
    stored = Path(__file__).with_name("stored") / "index-v2.zip"
    index = SemanticIndex().load(stored)
    index.save(tmp_path / "again.zip")
    with zipfile.ZipFile(stored) as old, zipfile.ZipFile(tmp_path / "again.zip") as new:
        assert json.loads(old.read("index.json")) == json.loads(new.read("index.json"))
    call = AIMessage("", tool_calls=[{"name": "look", "args": {"o": "A"}, "id": "7"}])
    chat = [("user", "Check A"), call, ToolMessage("sent", tool_call_id="7"), "When will it come?"]
    asked = ["How can I reset my password?", "배송은 며칠 걸리나요", chat]
    assert [index.resolve(question).key[:6] for question in asked] == ["84b694", "56ef14", "5fda72"]
    assert not index.resolve("Where is seat 12?").hit
    assert index.resolve("When are you open?").key[:6] != "9b9fd1"


@pytest.mark.parametrize("forgotten", ["Can I pay?", "May I pay?"])
def test_loading_forgets_what_the_file_forgot(forgotten, tmp_path):
    saved, running = SemanticIndex(SeesNoDifference()), SemanticIndex(SeesNoDifference())
    (key,) = {i.resolve(q).key for i in (saved, running) for q in ("Can I pay?", "May I pay?")}
    saved.forget(forgotten)
    saved.save(tmp_path / "index.zip")
    assert running.load(tmp_path / "index.zip").resolve(forgotten).key != key


def test_a_damaged_file_raises_value_error_and_loads_nothing(tmp_path):
    whole = (Path(__file__).with_name("stored") / "index-v2.zip").read_bytes()
    path, rng, index = tmp_path / "index.zip", random.Random(0), SemanticIndex()
    for _ in range(300):  # a changed date or the like is harmless, so some of these may load
        at = rng.choice([rng.randrange(60), -rng.randrange(2, 140), rng.randrange(len(whole))])
        path.write_bytes(whole[:at] + rng.randbytes(1) + whole[at + 1 :])
        with suppress(ValueError):
            assert len(SemanticIndex().load(path)) == 8
    with zipfile.ZipFile(io.BytesIO(whole)) as archive:
        header, vectors = archive.read("index.json"), archive.read("vectors.f16")
    edits = [
        (b"768", b"766"),
        (b'"Can I return a lamp?"', b"7"),
        (b"[[1, ", b"[["),
        (b"0.0,", b"NaN,"),
    ]
    damaged = [(header.replace(*edit, 1), vectors) for edit in edits]
    for parts in [*damaged, (header, vectors[:-2]), (header, b"\xff" * len(vectors))]:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("index.json", parts[0])
            archive.writestr("vectors.f16", parts[1])
        with pytest.raises(ValueError, match="damaged"):
            index.load(path)
    assert len(index) == 0


def test_eviction_keeps_the_bound_and_the_most_recent():
    rng, index, recent = random.Random(0), SemanticIndex(max_entries=40), []
    for _ in range(400):
        number, scope = rng.randrange(60), rng.choice(["a"] * 9 + ["b"])
        wording = rng.choice(["Can I order {} lamps?", "Could I order {} lamps?"])
        match = index.resolve(wording.format(number), scope)
        assert match.hit == ((number, scope) in recent)
        assert f" {number} " in match.question
        recent = [*(item for item in recent if item != (number, scope)), (number, scope)][-40:]
        assert len(index) == len(recent)


def test_threads_agree_on_one_key():
    index = SemanticIndex()
    questions = [f"{verb} I order {n} lamps?" for n in range(10) for verb in ("Can", "Could") * 4]
    with ThreadPoolExecutor(8) as pool:
        matches = list(pool.map(index.resolve, questions + ["배송비가 얼마인가요?"] * 8))
    assert sum(not match.hit for match in matches) == len({match.key for match in matches}) == 11


def test_any_text_is_handled():
    rng, index = random.Random(1), SemanticIndex(SeesNoDifference())
    pieces = "the not from to my 1 1.5 1.2.3만 $ 만 원 안 없 을 로 배송 환불 ㅋ , . - \x00 � é 😀 @ / \\ +".split(
        " "
    )
    for _ in range(1500):
        text = "is " + "".join(rng.choice(pieces) + rng.choice(["", " "]) for _ in range(6))
        assert index.resolve(text).key == index.resolve(text).key


def test_saving_and_loading(tmp_path):
    index, path = SemanticIndex(), tmp_path / "index.zip"
    keys = [
        index.resolve(q, "s").key
        for q in ("Can I pay by card?", "배송비가 얼마인가요?", "返品\ud800")
    ]
    index.save(path)
    loaded = SemanticIndex().load(path)
    assert [
        loaded.resolve(q, "s").key
        for q in ("Could I pay by card?", "배송비는 얼마예요?", "返品\ud800")
    ] == keys
    with pytest.raises(ValueError, match="MiniLM.*DeterministicFakeEmbedding"):
        SemanticIndex(DeterministicFakeEmbedding(size=384)).load(path)


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    index, path = SemanticIndex(), tmp_path / "index.zip"
    index.save(path)
    before = path.read_bytes()
    index.resolve("Is it red?")
    monkeypatch.setattr(os, "fsync", lambda file: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        index.save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_other_files_are_refused(tmp_path):
    path = tmp_path / "index.zip"
    path.write_text("hello")
    with pytest.raises(ValueError, match="not a saved index"):
        SemanticIndex().load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("index.json", json.dumps({"version": 3}))
    with pytest.raises(ValueError, match="version 3"):
        SemanticIndex().load(path)


def test_english_loads_nothing_korean():
    code = "import sys, helpers; helpers.SemanticIndex().resolve('Is it red?'); assert 'mecab_ko' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
