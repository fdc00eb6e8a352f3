import json
import os
import random
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding, Embeddings
from langgraph.cache.memory import InMemoryCache
from langgraph.cache.redis import RedisCache
from langgraph.cache.sqlite import SqliteCache
from langgraph.graph import START, StateGraph
from langgraph.types import CachePolicy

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


def test_wordings_that_share_a_key_all_pass_the_guards_with_each_other():
    index = SemanticIndex(SeesNoDifference())
    plain, fast, slow = (
        index.resolve(f"Can you ship it {how}") for how in ("", "quickly", "slowly")
    )
    assert fast.key == plain.key != slow.key
    assert fast.question == plain.question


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
        index.resolve(q, "s").key for q in ("Can I pay by card?", "배송비가 얼마인가요?", "返品")
    ]
    index.save(path)
    loaded = SemanticIndex().load(path)
    assert [
        loaded.resolve(q, "s").key for q in ("Could I pay by card?", "배송비는 얼마예요?", "返品")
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
        archive.writestr("index.json", json.dumps({"version": 2}))
    with pytest.raises(ValueError, match="version 2"):
        SemanticIndex().load(path)


def test_english_loads_nothing_korean():
    code = "import sys, helpers; helpers.SemanticIndex().resolve('Is it red?'); assert 'mecab_ko' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    "kind", ["memory", "sqlite", pytest.param("redis", marks=pytest.mark.servers)]
)
def test_as_a_node_ahead_of_a_cached_node(kind, tmp_path):
    if kind == "redis":
        from redis import Redis

        cache = RedisCache(
            Redis.from_url(os.environ["COURSE_REDIS_URL"]), prefix=f"{random.random()}:"
        )
    else:
        cache = InMemoryCache() if kind == "memory" else SqliteCache(path=str(tmp_path / "cache"))
    index, answered = SemanticIndex(), []
    builder = StateGraph(dict).add_node("resolve", lambda s: {"match": index.resolve(s["q"])})
    policy = CachePolicy(key_func=lambda s: s["match"].key, ttl=60)
    builder.add_node(
        "answer", lambda s: answered.append(s["match"].question) or {}, cache_policy=policy
    )
    graph = builder.add_edge(START, "resolve").add_edge("resolve", "answer").compile(cache=cache)
    for question in ("Can I order 2 lamps?", "Could I order 2 lamps?", "Can I order 3 lamps?"):
        graph.invoke({"q": question})
    graph.clear_cache()
    graph.invoke({"q": "Could I order 2 lamps?"})
    assert answered == ["Can I order 2 lamps?", "Can I order 3 lamps?", "Can I order 2 lamps?"]
