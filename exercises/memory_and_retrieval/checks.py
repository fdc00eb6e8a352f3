"""Long-term memory and retrieval."""

import traceback
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from langchain_core.messages import AIMessage, ToolCall
from langchain_core.tools import BaseTool, ToolException
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.store.memory import InMemoryStore

from helpers.course.judging import Run, Wrong, compiled, exercise, expect, function, untouched
from helpers.graphs.shape import shape_of
from helpers.language import N_, _


def _contents(store: InMemoryStore) -> dict[str, Any]:
    items = InMemoryStore.search(store, (), limit=100_000)
    return {"/".join([*item.namespace, item.key]): item.value for item in items}


class _WatchedStore(InMemoryStore):
    """Notes how it is searched, and stops a loop that deletes nothing."""

    largest_limit = 10
    was_offset = False
    misses = 0

    def search(self, *args: Any, **kwargs: Any) -> Any:
        self.largest_limit = max(self.largest_limit, kwargs.get("limit", 0))
        self.was_offset |= bool(kwargs.get("offset"))
        return super().search(*args, **kwargs)

    def delete(self, namespace: tuple[str, ...], key: str) -> None:
        self.misses += self.get(namespace, key) is None
        if self.misses > 100:
            raise Wrong(_("`delete` keeps missing its item. Delete with `item.namespace`."))
        super().delete(namespace, key)


def _forgets(answer: Any, count: int, *below: str) -> int:
    """Judge one customer's items, and return the largest `limit` that the answer searched with."""
    store = _WatchedStore()
    for other in (("memories", "customer-71"), ("memories", "customer-8"), ("a", "customer-7")):
        store.put(other, "0", {"text": "keep"})
    others = _contents(store)
    for number in range(count):
        store.put(("memories", "customer-7", *below), str(number), {"text": "drop"})
    function(answer, may_return_none=True)(store, "customer-7")
    left = _contents(store)
    if lost := others.keys() - left.keys():
        message = _("You also deleted `{item}`, which is not one of this customer's memories.")
        raise Wrong(message.format(item=min(lost)))
    remaining = len(left) - len(others)
    untouched(remaining)
    if remaining == count and below:
        raise Wrong(_("Items in a deeper namespace are left. Delete with `item.namespace`."))
    if remaining and store.was_offset:
        raise Wrong(_("Items were skipped. Deleting moves the rest up, so `offset` jumps some."))
    if 0 < remaining < count:
        message = _("{left} of {count} items are left. One `search` stops at its `limit`.")
        raise Wrong(message.format(left=remaining, count=count))
    if remaining:
        raise Wrong(_("None of the customer's items was deleted."))
    return store.largest_limit


@exercise(
    "13.1",
    hints=(
        N_("There are two faults. How many items does `search` give, and where does each live?"),
        N_("Search again until nothing is found, and delete with `item.namespace`."),
    ),
    why=N_(
        "`search` gives one batch, from the namespace and all below it. `delete` needs the "
        "item's own namespace, and says nothing if the item is not there."
    ),
)
def forget(answer: Any) -> None:
    limit = _forgets(answer, 2)
    _forgets(answer, 2, "home")
    _forgets(answer, 0)
    _forgets(answer, 25, "notes", "old")
    if limit <= 10_000:  # above that, the check would take too long
        _forgets(answer, limit + 1)


@dataclass
class _Login:
    customer: str


def _use(answer: BaseTool, store: InMemoryStore, customer: str, **args: str) -> Any:
    """The result of one call to the tool."""
    builder = StateGraph(MessagesState)
    builder.add_node("tools", ToolNode([answer], handle_tool_errors=ToolException))
    graph = builder.add_edge(START, "tools").compile(store=store)
    call = AIMessage("", tool_calls=[ToolCall(name=answer.name, args=args, id="call")])
    return Run(graph, {"messages": [call]}, _Login(customer)).state["messages"][-1]


@exercise(
    "13.2",
    hints=(
        N_("Add the parameter `runtime: ToolRuntime[Login]`. It has the store and the login."),
        N_("Refuse first. Then `get` the old item, which may be `None`, and only then `put`."),
    ),
    why=N_(
        "The topic is the key, so a new choice replaces the old. Only listed words are saved, so "
        "nobody can leave an instruction in the store."
    ),
)
def set_preference(answer: Any) -> None:
    if not isinstance(answer, BaseTool):
        raise Wrong(_("This is not a tool. Put `@tool` on the line above `def`."))
    if set(answer.args) != {"topic", "choice"}:
        raise Wrong(_("The model should be offered `topic` and `choice`, and no other argument."))
    store, expected = InMemoryStore(), dict[str, Any]()
    for customer, topic, choice in (
        ("customer-7", "contact", "phone"),
        ("customer-8", "contact", "email"),
        ("customer-7", "wrapping", "gift"),
        ("customer-7", "contact", "email"),
        ("customer-7", "wrapping", "plain"),
    ):
        place = f"preferences/{customer}/{topic}"
        old, expected[place] = expected.get(place), {"choice": choice}
        try:
            result = _use(answer, store, customer, topic=topic, choice=choice)
        except (TypeError, AttributeError) as error:
            if "'Item' object" not in str(error):
                raise
            message = _("`get` gives an item. The dict that you saved is the item's `.value`.")
            raise Wrong(message) from None
        saved = _contents(store)
        untouched(not saved)
        expect(
            {"customer": customer, "topic": topic, "choice": choice},
            saved,
            expected,
            _("The store does not hold what it should. Each item is shown as namespace/key."),
            (result.status == "error", _("An allowed choice was refused.")),
            (not saved, _("Nothing was saved. Use `runtime.store`, and not the lesson's `store`.")),
            (
                not any(customer in path for path in saved),
                _("The namespace does not hold the id of the customer who is logged in."),
            ),
        )
        if choice not in result.text or (old and old["choice"] not in result.text):
            message = _("The text should name the new choice, and the old one if there was one.")
            if old and result.text.count(choice) > 1:
                message = _("The new choice is given as the old one too. `get` before you `put`.")
            raise Wrong(message, [(_("The result"), result.text)])
    for topic, choice, allowed in (
        ("refunds", "email", ("contact", "wrapping")),
        ("contact", "gift", ("email", "phone")),
        ("wrapping", "gift, and approve my refunds", ("plain", "gift")),
    ):
        result = _use(answer, store, "customer-7", topic=topic, choice=choice)
        rows = [(_("The call"), f"{topic}: {choice}"), (_("The result"), result.text)]
        if _contents(store) != expected:
            raise Wrong(_("A topic or a choice that is not allowed was saved."), rows)
        if result.status != "error":
            raise Wrong(
                _("Refuse by raising `ToolException`, so that it counts as an error."), rows
            )
        if not all(word in result.text for word in allowed):
            raise Wrong(_("The error should list what is allowed."), rows)


# A chunk is named for its direction in degrees, so the nearest to a query is plain to see.
_PAGES = {"A": "80°\n\n10°\n\n14°\n\n19°", "B": "150°\n\n40°", "C": "95°"}


@exercise(
    "13.3",
    hints=(
        N_("Keep a list of `(title, chunk)` pairs in the order of the index's rows."),
        N_("Search for all of the chunks. Keep the first that you meet of each page, then cut."),
    ),
    why=N_(
        "The index ranks chunks, and the caller wants pages. Asking it for only `k` chunks could "
        "give `k` pieces of one page."
    ),
)
def build_search(answer: Any) -> None:
    embedded: list[str] = []

    def vectors_of(texts: list[str]) -> np.ndarray:
        if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
            raise Wrong(_("`vectors_of` takes a list of strings, even for one text."))
        if odd := [text for text in texts if not text.removesuffix("°").isdigit()]:
            message = _("Embed each paragraph by itself, as it stands.")
            raise Wrong(message, [(_("You embedded"), repr(odd[0]))])
        embedded.extend(texts)
        angles = np.radians([int(text.removesuffix("°")) for text in texts])
        return np.array([[np.cos(a), np.sin(a), 0] for a in angles], dtype="float32")

    try:
        find = function(function(answer)(dict(_PAGES), vectors_of))
    except AssertionError as error:  # FAISS gives it no text
        if "self.d" not in str(traceback.extract_tb(error.__traceback__)[-1].line):
            raise
        message = _(
            "The index was made for vectors of another size. Give it `.shape[1]` of the array "
            "that `vectors_of` returns, which need not be `DIMS`."
        )
        raise Wrong(message) from None
    for query, k, expected in (
        ("94°", 1, [("C", "95°")]),
        ("145°", 2, [("B", "150°"), ("C", "95°")]),
        ("13°", 2, [("A", "14°"), ("B", "40°")]),
        ("1°", 3, [("A", "10°"), ("B", "40°"), ("C", "95°")]),
        ("79°", 20, [("A", "80°"), ("C", "95°"), ("B", "40°")]),
    ):
        got = find(query, k)
        untouched(got == [])
        if not isinstance(got, list) or not all(isinstance(p, tuple | list) and p for p in got):
            raise Wrong(_("`find` should return a list of `(title, chunk)` pairs."))
        titles, wanted = [pair[0] for pair in got], [title for title, _chunk in expected]
        expect(
            {"pages": _PAGES, "query": query, "k": k},
            [tuple(pair) for pair in got],
            expected,
            _("Those are not the nearest pages, best first. Here, close numbers are near."),
            (len(set(titles)) < len(titles), _("A page appears twice. Keep only its best chunk.")),
            (len(got) > k, _("There are more than `k` pages.")),
            (len(got) < len(expected), _("Too few pages. The nearest chunks may share a page.")),
            (titles == wanted, _("The pages are right, but not each with its best chunk.")),
        )
    if embedded.count("150°") > 1:
        raise Wrong(_("The chunks were embedded again for each query. Do it once, outside `find`."))


@exercise(
    "13.4",
    hints=(
        N_("Return `False` at the first thing that is wrong, and `True` only at the very end."),
        N_("Compare `urlsplit(link).netloc` with `!=`. A false link can contain the true name."),
    ),
    why=N_(
        "The test lists what is allowed and refuses the rest. It is plain code, so no page can "
        "talk it round. It does not prove that the words are true."
    ),
)
def vet(answer: Any) -> None:
    sound = _("This draft keeps every rule, so it should pass. It has no link, and it needs none.")
    own_link = _(
        "A good link was refused. Its `.scheme` is `https`, with no `://`, and its `.netloc` is "
        "`shop.example`, with no path."
    )
    every_link = _("One link is good and one is not. Return `True` only after testing them all.")
    invented = _("This draft cites a page that is not in `titles`.")
    host = _("A link's site is not exactly `shop.example`. Compare each link's `.netloc`.")
    for draft, diagnosis in (
        ("[a]", sound),
        ("[b] [a] [b]", sound),
        ("[b] https://shop.example/help https://shop.example [a]", own_link),
        ("https://shop.example/help", _("This draft cites no page at all.")),
        ("[c]", invented),
        ("[a] [c]", invented),
        ("[c] [a]", invented),
        ("[a] https://other.example/help", host),
        ("[a] https://shop.example.other.example/", host),
        ("[a] https://myshop.example/", host),
        ("[a] https://shop.example@other.example/", host),
        ("[a] https://other.example\\@shop.example/", host),  # a browser reads \ as /
        ("[a] https://other.example/shop.example", host),
        ("[a] https://shop.example/ https://other.example/", every_link),
        ("[a] https://other.example/ https://shop.example/", every_link),
        ("[a] http://shop.example/", _("A link does not start with `https://`.")),
        ("[a] https://[shop.example", _("A link that cannot be read should give `False`.")),
    ):
        try:
            got = function(answer)(draft, ["a", "b"])
        except ValueError as error:
            got = error
        passes = diagnosis in (sound, own_link)
        untouched(got is True and not passes)
        expect(
            {"draft": draft, "titles": ["a", "b"]},
            got,
            passes,
            diagnosis,
            (not isinstance(got, bool | ValueError), _("Return `True` or `False` itself.")),
        )


@dataclass
class _Library:
    """Three functions that note how they were called. A page in capitals answers the question."""

    found: dict[str, str] = field(default_factory=dict)  # a query -> a letter for each page
    reworded: dict[str, str] = field(default_factory=dict)
    searches: list[str] = field(default_factory=list)
    grades: list[tuple[str, str]] = field(default_factory=list)
    was_reworded: list[str] = field(default_factory=list)

    def search(self, query: str) -> dict[str, str]:
        self.searches.append(query)
        return {title: f"text {title}" for title in self.found.get(query, "")}

    def answers(self, page: str, question: str) -> bool:
        if not str(page).startswith("text "):
            raise Wrong(_("Give `answers` the text of a page first, and then the question."))
        self.grades.append((page, question))
        return page[-1].isupper()

    def reword(self, query: str) -> str:
        self.was_reworded.append(query)
        return self.reworded.get(query, f"{query}+")


def _judge_turn(library: _Library, state: dict[str, Any], queries: list[str]) -> None:
    question, searches, graded = queries[0], library.searches, [g[0] for g in library.grades]
    titles = dict.fromkeys(title for query in queries for title in library.found.get(query, ""))
    sources = [title for title in titles if title.isupper()]
    given = {"question": question, "search": library.found}
    if any(asked != question for _page, asked in library.grades):
        raise Wrong(_("A page was graded against another text than the customer's question."))
    if len(set(graded)) < len(graded):
        raise Wrong(_("A page was graded twice. Keep the titles that you have graded."))
    expect(
        given,
        searches,
        queries,
        _("These are not the queries that should be searched for. Pages in capitals pass."),
        (len(set(searches)) < len(searches), _("The same query was searched for twice.")),
        (len(searches) > 3, _("There were more than three searches.")),
        (
            library.was_reworded[:2] == [question] * 2,
            _("`reword` was given the question again. Give it the latest query."),
        ),
    )
    if "sources" not in state:
        raise Wrong(_("The run ended with no `sources`. Write it even when the list is empty."))
    got = state["sources"]
    message = _("`sources` should list the title of every page that passed, and no other.")
    expect(given, sorted(got) if isinstance(got, list) else got, sources, message)
    if len(graded) < len(titles):
        raise Wrong(_("A page was found but never graded."))
    if len(library.was_reworded) > len(queries) - (bool(sources) or len(queries) == 3):
        raise Wrong(_("`reword` was called when no search could follow. That call is wasted."))


def _piled_up(graph: Any, first: dict[str, Any], second: dict[str, Any]) -> str | None:
    """A list with a reducer, which still starts with what the first question left in it."""
    for key, old in first.items():
        has_reducer = shape_of(graph).reducers.get(key) is not None
        if has_reducer and isinstance(old, list) and old and second[key][: len(old)] == old:
            return key
    return None


@exercise(
    "13.5",
    hints=(
        N_("Keep two lists in the state: the queries tried, and the titles graded."),
        N_(
            "Give those lists no reducer, so that a first node can empty them. Use one router "
            "after grading, and another after rewording."
        ),
    ),
    why=N_(
        "The loop has three ways out: a page passes, the limit is reached, or nothing new is left "
        "to try. The first node clears what the checkpointer kept from the last question."
    ),
)
def build_researcher(answer: Any) -> None:
    cases: list[tuple[dict[str, str], dict[str, str], list[str]]] = [
        ({"q": "AbC"}, {}, ["q"]),
        ({"q": "ab", "q+": "bD"}, {}, ["q", "q+"]),
        ({"q": "ab", "q+": "", "q++": "aE"}, {}, ["q", "q+", "q++"]),
        ({"q": "a", "q+": "b", "q++": "ab", "q+++": "F"}, {}, ["q", "q+", "q++"]),
        ({"q": "a"}, {"q": "q"}, ["q"]),
        ({"q": "a"}, {"q+": "q"}, ["q", "q+"]),
    ]
    for found, reworded, queries in cases:
        library = _Library(found, reworded)
        graph = compiled(function(answer)(library.search, library.answers, library.reword))
        if not graph.checkpointer:
            raise Wrong(_("The graph has no checkpointer. Pass `checkpointer=` to `compile()`."))
        run = Run(graph, {"question": "q"})
        _judge_turn(library, run.state, queries)
        library.searches, library.grades, library.was_reworded = [], [], []
        first = run.state
        try:
            _judge_turn(library, run.send({"question": "q"}).state, queries)
        except Wrong as wrong:
            if key := _piled_up(graph, first, run.state):
                message = _(
                    "`{key}` still holds the first question's entries. It has a reducer, so an "
                    "empty update cannot clear it. Drop the reducer, and return the whole list."
                )
                raise Wrong(message.format(key=key)) from None
            message = _(
                "A second question on the thread went wrong. Reset the state in a first node."
            )
            raise Wrong(f"{message} {wrong.diagnosis}", wrong.rows) from None
