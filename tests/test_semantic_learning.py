"""Learning, on made-up questions whose vectors lie scattered round one point a topic."""

import copy
import random
import zlib

import numpy as np
import pytest
from langchain_core.embeddings import Embeddings

from helpers import SemanticIndex
from helpers.semantic.learning import GuessHistory, guess
from helpers.semantic.neighbours import Entry, Neighbours

TOPICS = "lamp sofa mug rug desk bed vase clock".split()


def direction(text):
    return np.random.default_rng(zlib.crc32(text.encode())).standard_normal(64)


class Scattered(Embeddings):
    def embed_query(self, text):
        topic = next((topic for topic in TOPICS if topic in text.split()), text)
        return direction(topic) + 0.6 * direction(text + "?")

    def embed_documents(self, texts):
        raise AssertionError("one embedding a question")


def stream(count, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        topic = rng.choice(TOPICS)
        yield f"{topic} {''.join(rng.choices('bcdfghklm', k=9))}", topic


def replay(index, questions, cache):
    """The shares of hits, and of hits that were wrong."""
    outcomes = []
    for question, answer in questions:
        match = index.resolve(question)
        if not match.hit:
            assert match.key not in cache
            cache[match.key] = answer
            index.learn(match, answer)
        outcomes.append((match.hit, cache[match.key] != answer))
    hits, wrong = map(sum, zip(*outcomes, strict=True))
    return hits / len(outcomes), wrong / max(hits, 1)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    index, cache, path = SemanticIndex(Scattered()), {}, tmp_path_factory.mktemp("index") / "i.zip"
    replay(index, stream(300), cache)
    index.save(path)
    return path, cache


@pytest.fixture
def taught(saved):
    """Through a file, so that every test also shows that learning is kept."""
    return SemanticIndex(Scattered()).load(saved[0]), copy.copy(saved[1])


def served(index, template, scope=""):
    words = [question.split()[1] for question, _topic in stream(20, seed=9)]
    return [m for word in words if (m := index.resolve(template.format(word), scope)).hit]


def test_it_is_strict_until_taught():
    index = SemanticIndex(Scattered())
    assert not any(index.resolve(question).hit for question, _topic in stream(200))


def test_once_taught_it_serves_most_and_spot_checks_the_rest(taught):
    hits, wrong = replay(taught[0], stream(400, seed=1), taught[1])
    assert 0.7 < hits <= 0.95
    assert wrong == 0


def test_a_learnt_hit_has_the_key_and_question_of_one_with_that_answer(taught):
    index, cache = taught
    match = served(index, "lamp {}")[0]
    assert match.learnt
    assert cache[match.key] == "lamp"
    assert index.resolve(match.question).key == match.key


def test_a_popular_learnt_wording_is_checked_too(taught):
    index, _cache = taught
    question = next(q for q, _topic in stream(20, seed=1) if index.resolve(q).learnt)
    assert not all(index.resolve(question).hit for _ in range(20))


@pytest.mark.parametrize("template", ["lamp 7 {}", "lamp x9Q {}", "not lamp {}", "zebra {}"])
def test_what_learning_does_not_excuse(taught, template):
    index, cache = taught
    assert not [match for match in served(index, template) if match.key in cache]


def test_a_reversed_question_is_not_served_through_a_vaguer_one(taught):
    index, _cache = taught
    for count, (question, _topic) in enumerate(stream(10, seed=3)):
        there = f"{question} from rome to paris"
        index.forget(there)
        index.learn(index.resolve(there), question.split()[0])
        assert not index.resolve(f"{question} from paris to rome").hit, count


def test_scopes_guards_and_a_zero_error_all_stop_it(taught):
    index, _cache = taught
    assert not served(index, "lamp {}", scope="another")
    index.guards = (lambda stored, asked: "no",)
    assert not served(index, "sofa {}")
    index.guards, index.max_error = (), 0
    assert not served(index, "mug {}")


def test_answers_that_never_repeat_teach_it_nothing():
    questions = ((question, question) for question, _topic in stream(400))
    assert replay(SemanticIndex(Scattered()), questions, {}) == (0, 0)


def test_it_stops_where_answers_do_not_follow_from_questions():
    rng, index, cache = random.Random(0), SemanticIndex(Scattered()), {}
    questions = [(q, a if rng.random() > 0.15 else "other") for q, a in stream(900)]
    replay(index, questions[:400], cache)
    assert replay(index, questions[400:], cache)[0] < 0.02


@pytest.mark.parametrize("changed", [TOPICS[:1], TOPICS], ids=["one", "all"])
def test_the_bound_is_regained_after_answers_change(taught, changed):
    index, cache = taught
    questions = [(q, a + " anew" * (a in changed)) for q, a in stream(900, seed=2)]
    replay(index, questions[:500], cache)
    hits, wrong = replay(index, questions[500:], cache)
    assert hits > 0.4
    assert wrong <= 0.02
    repeats = [(q, a + " anew") for q, a in stream(300) if a in changed]
    assert replay(index, repeats, cache)[1] <= 0.05


def test_a_right_guess_does_not_confirm_that_answer_beyond_a_stale_neighbour():
    # The pages were renumbered: lamps moved from page 1 to page 2, which was once about sofas.
    lamp, stale_lamp, stale_sofa = entries = [Entry("", "", "", answer=a, doubts=1) for a in "212"]
    made = guess(Neighbours(entries, [0.9, 0.6, 0.3], np.eye(3)))
    GuessHistory().note(made, "2", entries)
    assert (lamp.doubts, stale_lamp.doubts, stale_sofa.doubts) == (0, 1, 1)


def test_bad_arguments_are_refused_and_an_unknown_key_is_ignored():
    with pytest.raises(ValueError, match="0.02 for 2%"):
        SemanticIndex(max_error=2)
    index = SemanticIndex(Scattered())
    with pytest.raises(TypeError, match="must be a text"):
        index.learn(index.resolve("lamp"), None)
    index.learn("evicted long ago", "lamp")
    assert len(index) == 1
