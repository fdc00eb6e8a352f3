import contextlib
import functools
import random
from pathlib import Path
from typing import Literal, TypedDict

import langgraph.types as lg
import pytest
from langchain_core.runnables import RunnableLambda
from langgraph.cache.memory import InMemoryCache
from langgraph.errors import GraphBubbleUp
from langgraph.func import task
from langgraph.graph import END, START, StateGraph
from langgraph.types import CachePolicy, Command, Send, interrupt
from langgraph.types import interrupt as ask

from helpers import draw, review
from helpers.graphs.hazards import HAZARDS
from tests.graphs import State, chain, found

BY_TEXT = CachePolicy(key_func=lambda state: state.get("text", ""))


def work(state):
    raise AssertionError("review must not run a node")


def gate(state):
    return {"text": interrupt("?")}


async def async_gate(state):
    return {"text": lg.interrupt("?")}


def aliased(state):
    return {"text": ask("?")}


def imports_late(state):
    from langgraph.types import interrupt as pause

    return {"text": pause("?")}


def through_helper(state, extra=None):
    return gate(state)


class Gate:
    def __call__(self, state):
        return self.ask()

    def ask(self):
        return {"text": interrupt("?")}


quiet, noisy = (lambda state: {}), (lambda state: {"text": interrupt("?")})


@pytest.mark.parametrize(
    "node",
    [gate, async_gate, aliased, imports_late, through_helper, Gate(), noisy]
    + [functools.partial(through_helper, extra=1), RunnableLambda(quiet) | RunnableLambda(gate)]
    + [RunnableLambda(gate).with_retry()],
)
def test_a_pause_is_seen_however_it_is_written(node):
    assert found(chain(("n", node))) == []
    assert found(chain(("n", node)), checkpointer=None) == [("n", "no-checkpointer")]
    assert found(chain(("n", node), cache_policy=BY_TEXT)) == [("n", "cached-pause")]


def test_other_things_called_interrupt_are_not_pauses():
    def local(state, interrupt=print):
        interrupt("interrupt()")

    assert found(chain(local, ("quiet", quiet)), checkpointer=None) == []


def twice(state):
    return {"log": [interrupt("a"), interrupt("b")]}


def in_a_loop(state):
    while not interrupt("?"):
        pass


def one_or_other(state):
    if state["count"]:
        return {"text": interrupt("a")}
    return {"text": interrupt("b") if state["text"] else interrupt("c")}


def swallows(state):
    try:
        gate(state)
    except (KeyError, Exception):
        return {}


def suppresses(state):
    with contextlib.suppress(Exception):
        interrupt("?")


def never_fails(node):
    @functools.wraps(node)
    def wrapper(state):
        try:
            return node(state)
        except Exception:
            return {}

    return wrapper


def lets_it_through(state):
    try:
        return {"text": interrupt("?")}
    except GraphBubbleUp:
        raise
    except Exception:
        return {}


def narrow_except(state):
    try:
        return {"text": interrupt("?")}
    except KeyError:
        return {}


def asks_until_valid(state):
    while True:
        if not (answer := interrupt("?")):
            continue
        return {"text": answer}


def raises_or_asks(state):
    if state["count"]:
        raise ValueError(interrupt("a"))
    return gate(state)


def ask_a_person():
    return interrupt("?")


def drops_the_answer(state):
    interrupt("?")


def one_for_each_kind(state):
    if state["text"] == "refund":
        answer = interrupt("a")
    if state["text"] == "cancel":
        answer = interrupt("b")
    return {"text": answer}


def asks_for_the_first(state):
    for item in state["log"]:
        if item:
            return {"text": interrupt(item)}
    return {}


def one_for_each_outcome(state):
    try:
        int(state["text"])
    except ValueError:
        return {"text": interrupt("a")}
    else:
        return {"text": interrupt("b")}


ask_in_a_task = task(gate)


def one_task_each(state):
    return {"log": [ask_in_a_task(item).result() for item in state["log"]]}


def acts_on_the_answer(state):
    answer = ask_a_person()
    return {"text": "paid" if answer.get("approved") else "refused"}


def matches_the_answer(state):
    match interrupt("?"):
        case {"approved": True}:
            return {"text": "paid"}


@pytest.mark.parametrize(
    ("node", "codes"),
    [
        (twice, ["several-pauses"]),
        (in_a_loop, ["several-pauses"]),
        (one_or_other, []),
        (swallows, ["swallowed-pause"]),
        (suppresses, ["swallowed-pause"]),
        (never_fails(gate), ["swallowed-pause"]),
        (lets_it_through, []),
        (narrow_except, []),
        (asks_until_valid, ["several-pauses"]),
        (raises_or_asks, []),
        (drops_the_answer, ["unread-answer"]),
        (one_for_each_kind, []),
        (one_for_each_outcome, []),
        (one_task_each, []),
        (asks_for_the_first, []),
        (acts_on_the_answer, []),
        (matches_the_answer, []),
    ],
)
def test_pause_hazards(node, codes):
    assert [code for _, code in found(chain(node))] == codes


def test_cache_hazards():
    assert found(chain(work, cache_policy=BY_TEXT)) == []
    assert found(chain(work, cache_policy=BY_TEXT), cache=None) == [("work", "no-cache")]
    assert found(chain(work, cache_policy=CachePolicy())) == [("work", "default-key")]
    assert found(chain(work, cache_policy=CachePolicy()), checkpointer=None) == []
    fragile = CachePolicy(key_func=lambda state: state["text"])
    assert found(chain(work, cache_policy=fragile)) == [("work", "fragile-key")]
    routed = chain(work, cache_policy=BY_TEXT).add_conditional_edges("work", lambda state: END)
    assert found(routed) == [("work", "cached-route")]


def test_the_default_key_is_correct_on_a_narrow_input():
    class Question(TypedDict):
        text: str

    assert found(chain(work, cache_policy=CachePolicy(), input_schema=Question)) == []


def test_a_static_edge_beside_goto():
    def jump(state):
        return Command(goto=END)

    def update_only(state):
        return Command(update={"count": 1})

    assert found(chain(jump, work)) == [("jump", "edge-beside-goto")]
    assert found(chain(update_only, work)) == []


def test_unreachable_nodes():
    def declared(state) -> Command[Literal["work"]]:
        return Command(goto=state["text"])

    def undeclared(state):
        return Command(goto=[Send("work", item) for item in state["log"]])

    assert found(chain(gate).add_node(work)) == [("work", "unreachable")]
    assert found(chain(declared).add_node(work)) == []
    assert found(chain(undeclared).add_node(work)) == []
    assert found(chain(("hidden", lambda state: state["route"]())).add_node(work)) == []
    both = StateGraph(State).add_node(gate).add_node(work)
    assert found(both.add_conditional_edges(START, lambda s: "gate")) == [("work", "unreachable")]
    both = StateGraph(State).add_node(gate).add_node(work)
    assert found(both.add_conditional_edges(START, lambda s: s["text"])) == []


def test_a_subgraph_inherits_the_checkpointer():
    outer = chain(("inner", chain(gate).compile()))
    assert found(outer) == []
    assert found(outer, checkpointer=None) == [("inner/gate", "no-checkpointer")]


def test_the_verdict_on_a_subgraphs_cache_matches_what_happens():
    runs = []
    inner = chain(("count", lambda state: runs.append(1)), cache_policy=BY_TEXT).compile()
    graph = chain(("inner", inner)).compile(cache=InMemoryCache())
    graph.invoke({"text": "a"})
    graph.invoke({"text": "a"})
    assert bool(review(graph)) == (len(runs) == 2)


def test_a_message_gives_the_fix_and_the_lesson():
    (finding,) = review(chain(gate).compile())
    assert "checkpointer=InMemorySaver()" in finding.message
    assert "lesson 06" in finding.message


def test_a_builder_is_refused_by_name():
    with pytest.raises(TypeError, match="compile"):
        review(chain(work))


def test_findings_are_a_list_that_is_shown_one_by_one():
    findings = review(chain(gate).add_node(work).compile())
    assert isinstance(findings, list) and review(chain(work).compile()) == []
    assert repr(findings).startswith(f"1. gate [no-checkpointer]\n   {findings[0].message}\n\n2. ")


def test_a_node_may_call_a_partial():
    """From Python 3.14, `inspect` takes a partial for a routine, though it has no name."""
    rounded, asks = functools.partial(round, ndigits=2), functools.partial(gate, {})
    builder = chain(("n", lambda state: asks() | {"count": rounded(1.5)}))
    assert found(builder, checkpointer=None) == [("n", "no-checkpointer")]


def test_code_that_cannot_be_read_is_drawn_and_gets_no_finding():
    class Proxy:
        def __call__(self): ...

        def __getattr__(self, name):
            raise RuntimeError("not connected")

    proxy = Proxy()
    graph = chain(("n", lambda state: Command(goto=proxy()))).add_node(work).compile()
    assert repr(draw(graph)) == "START -> n"
    assert review(graph) == []


@pytest.mark.parametrize(
    ("jump", "runs"),
    [
        (lambda state: Command(goto="next"), ["next"]),
        (lambda state: Command(goto="other"), ["next", "other"]),
        (lambda state: Command(goto=Send("next", {})), ["next", "next"]),
        (
            chain(("up", lambda state: Command(goto="other", graph=Command.PARENT))).compile(),
            ["next", "other"],
        ),
    ],
)
def test_an_edge_beside_goto_is_reported_when_it_adds_a_run(jump, runs):
    builder = chain(("jump", jump), ("next", lambda state: {"log": ["next"]}))
    builder.add_node("other", lambda state: {"log": ["other"]})
    assert sorted(builder.compile().invoke({})["log"]) == runs
    assert (("jump", "edge-beside-goto") in found(builder)) == (len(runs) > 1)


def test_routes_that_are_built_up_are_not_called_unreachable():
    def appended(state):
        targets = ["gate"]
        targets.append("work")
        return targets

    def added(state):
        targets = ["gate"]
        targets += ["work"]
        return targets

    for router in (appended, added, lambda state: {"a": "gate"}.get(state["text"], "work")):
        both = StateGraph(State).add_node(gate).add_node(work)
        assert found(both.add_conditional_edges(START, router)) == []


def load(source, path):
    path.write_text(source, encoding="utf-8")
    exec(compile(source, str(path), "exec"), names := {"interrupt": interrupt})
    return names


def test_helpers_that_branch_at_every_level_are_each_read_once(tmp_path):
    levels = (f"def f{n}(s): return [f{n + 1}(s), f{n + 1}(s)]\n" for n in range(30))
    names = load("".join(levels) + "def f30(s): return interrupt(1)", tmp_path / "deep.py")
    assert found(chain(names["f0"])) == [("f0", "several-pauses")]


def test_recursion_and_very_deep_calls_come_to_an_end(tmp_path):
    levels = (f"def f{n}(s): return f{n + 1}(s)\n" for n in range(300))
    source = "def again(s): return again(s.strip) or again({'a': s}) or interrupt(1)\n"
    names = load(source + "".join(levels), tmp_path / "long.py")
    assert found(chain(names["again"], names["f0"]), checkpointer=None) == [
        ("again", "no-checkpointer")
    ]


def test_several_interrupts_are_reported_only_if_a_run_of_random_code_has_them(tmp_path):
    def block(rng, depth, tests):
        lines = []
        for _ in range(rng.randint(1, 3)):
            if depth and rng.random() < 0.5 and len(tests) < 6:
                tests.append(len(tests))
                lines += [f"if state >> {tests[-1]} & 1:", *block(rng, depth - 1, tests)]
                lines += ["    return"] * rng.randint(0, 1)
                lines += ["else:", *block(rng, depth - 1, tests)]
            else:
                lines.append(rng.choice(["x = interrupt(1)", "pass", "pass", "pass"]))
        return [f"    {line}" for line in lines]

    reported = []
    for seed in range(150):
        source = "\n".join(["def node(state):", *block(random.Random(seed), 3, [])])
        names = load(source, tmp_path / f"{seed}.py")
        reported.append(bool(found(chain(names["node"]))))
        counts = []
        for state in range(64):
            names["interrupt"] = (asked := []).append
            names["node"](state)
            counts.append(len(asked))
        assert max(counts) > 1 or not reported[-1], source
    assert sum(reported) > 20


def test_the_manual_lists_every_code():
    page = (Path(__file__).parents[1] / "docs/review.md").read_text(encoding="utf-8")
    assert [code for code in HAZARDS if f"| `{code}` |" not in page] == []
