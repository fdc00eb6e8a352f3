# %% 13.1 right
def forget(store, customer):
    items = []
    while page := store.search(("memories", customer), limit=100, offset=len(items)):
        items += page
    for item in items:
        store.delete(item.namespace, item.key)


# %% 13.1 wrong: stops at its `limit`
def forget(store, customer):
    for item in store.search(("memories", customer), limit=1000):
        store.delete(item.namespace, item.key)


# %% 13.1 wrong: deeper namespace
def forget(store, customer):
    for item in store.search(("memories", customer), limit=1000):
        store.delete(("memories", customer), item.key)


# %% 13.1 wrong: keeps missing its item
def forget(store, customer):
    while found := store.search(("memories", customer)):
        for item in found:
            store.delete(("memories", customer), item.key)


# %% 13.1 wrong: `offset` jumps some
def forget(store, customer):
    seen = 0
    while found := store.search(("memories", customer), offset=seen):
        seen += len(found)
        for item in found:
            store.delete(item.namespace, item.key)


# %% 13.1 wrong: You also deleted
def forget(store, customer):
    while found := store.search(("memories",)):
        for item in found:
            store.delete(item.namespace, item.key)


# %% 13.1 wrong: None of the customer's items
def forget(store, customer):
    store.delete(("memories",), customer)


# %% 13.2 right
@tool
def set_preference(topic: str, choice: str, runtime: ToolRuntime) -> str:
    """Save a preference."""
    allowed = {"contact": ["email", "phone"], "wrapping": ["plain", "gift"]}
    if choice not in allowed.get(topic, []):
        raise ToolException(str(allowed))
    namespace = ("preferences", runtime.context.customer)
    old = [item.value for item in runtime.store.search(namespace) if item.key == topic]
    runtime.store.put(namespace, topic, {"choice": choice})
    return f"{old} is now {choice}"


# %% 13.2 wrong: `get` before you `put`
CHOICES = {"contact": ["email", "phone"], "wrapping": ["plain", "gift"]}


@tool
def set_preference(topic: str, choice: str, runtime: ToolRuntime[Login]) -> str:
    """Save how the customer likes to be contacted, or to have parcels wrapped."""
    if topic not in CHOICES:
        raise ToolException(f"Topics: {list(CHOICES)}")
    if choice not in CHOICES[topic]:
        raise ToolException(f"Choices: {CHOICES[topic]}")
    ns = ("preferences", runtime.context.customer)
    runtime.store.put(ns, topic, {"choice": choice})
    old = runtime.store.get(ns, topic)
    return f"Now {choice}, was {old.value['choice']}" if old else f"Now {choice}"


# %% 13.2 wrong: no other argument
@tool
def set_preference(topic: str, choice: str, customer: str, runtime: ToolRuntime) -> str:
    """Save a preference."""
    runtime.store.put(("preferences", customer), topic, {"choice": choice})
    return choice


# %% 13.2 wrong: does not hold the id
@tool
def set_preference(topic: str, choice: str, runtime: ToolRuntime) -> str:
    """Save a preference."""
    runtime.store.put(("preferences",), topic, {"choice": choice})
    return choice


# %% 13.2 wrong: Use `runtime.store`
@tool
def set_preference(topic: str, choice: str, runtime: ToolRuntime) -> str:
    """Save a preference."""
    cabinet.put(("preferences", runtime.context.customer), topic, {"choice": choice})
    return choice


# %% 13.2 wrong: the old one
@tool
def set_preference(topic: str, choice: str, runtime: ToolRuntime) -> str:
    """Save a preference."""
    namespace = ("preferences", runtime.context.customer)
    runtime.store.put(namespace, topic, {"choice": choice})
    return f"{choice}, was {runtime.store.get(namespace, topic).value}"


# %% 13.2 wrong: not allowed was saved
@tool
def set_preference(topic: str, choice: str, runtime: ToolRuntime) -> str:
    """Save a preference."""
    if topic not in ("contact", "wrapping"):
        raise ToolException("contact, wrapping")
    namespace = ("preferences", runtime.context.customer)
    old = runtime.store.get(namespace, topic)
    runtime.store.put(namespace, topic, {"choice": choice})
    return f"{choice}, was {old and old.value}"


# %% 13.3 right
def build_search(pages, vectors_of):
    chunks = {title: text.split("\n\n") for title, text in pages.items()}
    vectors = {title: vectors_of(texts) for title, texts in chunks.items()}

    def find(query, k):
        asked = vectors_of([query])[0]
        scores = {title: rows @ asked for title, rows in vectors.items()}
        titles = sorted(scores, key=lambda title: -scores[title].max())[:k]
        return [(title, chunks[title][scores[title].argmax()]) for title in titles]

    return find


# %% 13.3 wrong: vectors of another size
def build_search(pages, vectors_of):
    chunks = [(t, c) for t, text in pages.items() for c in text.split("\n\n")]
    vectors = vectors_of([c for t, c in chunks])
    index = faiss.IndexFlatIP(DIMS)
    index.add(vectors)

    def find(query, k):
        _, rows = index.search(vectors_of([query]), index.ntotal)
        best = {}
        for row in rows[0]:
            t, c = chunks[row]
            best.setdefault(t, c)
        return list(best.items())[:k]

    return find


# %% 13.3 wrong: each paragraph by itself
def build_search(pages, vectors_of):
    vectors_of(list(pages.values()))
    return lambda query, k: []


# %% 13.3 wrong: appears twice
def build_search(pages, vectors_of):
    chunks = [(title, chunk) for title, text in pages.items() for chunk in text.split("\n\n")]
    vectors = vectors_of([chunk for _title, chunk in chunks])
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)
    return lambda query, k: [chunks[row] for row in index.search(vectors_of([query]), k)[1][0]]


# %% 13.3 wrong: Too few pages
def build_search(pages, vectors_of):
    chunks = [(title, chunk) for title, text in pages.items() for chunk in text.split("\n\n")]
    vectors = vectors_of([chunk for _title, chunk in chunks])
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)

    def find(query, k):
        best = {}
        for row in index.search(vectors_of([query]), k)[1][0]:
            best.setdefault(*chunks[row])
        return list(best.items())

    return find


# %% 13.3 wrong: not each with its best chunk
def build_search(pages, vectors_of):
    chunks = [(title, chunk) for title, text in pages.items() for chunk in text.split("\n\n")]
    vectors = vectors_of([chunk for _title, chunk in chunks])

    def find(query, k):
        rows = np.argsort(-vectors @ vectors_of([query])[0])
        return list(dict(chunks[row] for row in rows).items())[:k]

    return find


# %% 13.3 harmless
# There is one query, so the first list is the last.
# 0 => -1 in rows[0]


# %% 13.4 right
def vet(draft, titles):
    cited = set(re.findall(r"\[([^\]]+)\]", draft))
    links = re.findall(r"\w+://\S+", draft)
    are_ours = all(f"{link}/".startswith("https://shop.example/") for link in links)
    return bool(cited) and cited <= set(titles) and are_ours


# %% 13.4 wrong: with no `://`
CITATION = re.compile(r"\[([^\]]+)\]")
LINK = re.compile(r"\w+://\S+")


def vet(draft, titles):
    cited = CITATION.findall(draft)
    if not cited or not all(c in titles for c in cited):
        return False
    for link in LINK.findall(draft):
        try:
            parts = urlsplit(link)
        except ValueError:
            return False
        if parts.scheme != "https://" or parts.netloc != "shop.example":
            return False
    return True


# %% 13.4 wrong: testing them all
CITATION = re.compile(r"\[([^\]]+)\]")
LINK = re.compile(r"\w+://\S+")


def vet(draft, titles):
    cited = CITATION.findall(draft)
    if not cited or not all(c in titles for c in cited):
        return False
    for link in LINK.findall(draft):
        try:
            parts = urlsplit(link)
        except ValueError:
            return False
        if parts.scheme != "https" or parts.netloc != "shop.example":
            return False
        return True
    return True


# %% 13.4 wrong: cites no page
def vet(draft, titles):
    return all(title in titles for title in re.findall(r"\[([^\]]+)\]", draft))


# %% 13.4 wrong: not in `titles`
def vet(draft, titles):
    return any(f"[{title}]" in draft for title in titles)


# %% 13.4 wrong: not exactly `shop.example`
def vet(draft, titles):
    cited = set(re.findall(r"\[([^\]]+)\]", draft))
    links = re.findall(r"\w+://\S+", draft)
    are_ours = all(link.startswith("https://shop.example") for link in links)
    return bool(cited) and cited <= set(titles) and are_ours


# %% 13.4 wrong: `.netloc`
def vet(draft, titles):
    cited = set(re.findall(r"\[([^\]]+)\]", draft))
    links = [urlsplit(link) for link in re.findall(r"\w+://\S+", draft)]
    are_ours = all(link.hostname == "shop.example" for link in links)
    return bool(cited) and cited <= set(titles) and are_ours


# %% 13.4 wrong: `False` itself
def vet(draft, titles):
    return re.findall(r"\[([^\]]+)\]", draft)


# %% 13.5 right
def build_researcher(search, answers, reword):
    from typing import TypedDict

    class Job(TypedDict):
        question: str
        sources: list[str]

    def work(state):
        tried, verdicts = [state["question"]], {}
        while True:
            for title, page in search(tried[-1]).items():
                if title not in verdicts:
                    verdicts[title] = answers(page, state["question"])
            if any(verdicts.values()) or len(tried) == 3 or (query := reword(tried[-1])) in tried:
                return {"sources": [title for title in verdicts if verdicts[title]]}
            tried.append(query)

    builder = StateGraph(Job).add_node("work", work).add_edge(START, "work")
    return builder.compile(checkpointer=InMemorySaver())


# %% 13.5 wrong: `seen` still holds
import operator
from typing import Annotated, TypedDict


class S(TypedDict):
    question: str
    query: str
    tried: list
    seen: Annotated[list, operator.add]
    sources: list


def build_researcher(search, answers, reword):
    def begin(s):
        return {"query": s["question"], "tried": [], "seen": [], "sources": []}

    def look(s):
        new = {t: p for t, p in search(s["query"]).items() if t not in s["seen"]}
        return {
            "tried": s["tried"] + [s["query"]],
            "seen": list(new),
            "sources": [t for t, p in new.items() if answers(p, s["question"])],
        }

    def again(s):
        return {"query": reword(s["query"])}

    b = StateGraph(S)
    b.add_node("begin", begin)
    b.add_node("look", look)
    b.add_node("again", again)
    b.add_edge(START, "begin")
    b.add_edge("begin", "look")
    b.add_conditional_edges(
        "look", lambda s: END if s["sources"] or len(s["tried"]) >= 3 else "again", ["again", END]
    )
    b.add_conditional_edges(
        "again", lambda s: END if s["query"] in s["tried"] else "look", ["look", END]
    )
    return b.compile(checkpointer=InMemorySaver())


# %% 13.5 wrong: graded twice
def build_researcher(search, answers, reword):
    def work(state):
        query = state["question"]
        for _try in range(3):
            found = search(query)
            if passed := [title for title in found if answers(found[title], state["question"])]:
                break
            query = reword(query)
        return {"sources": passed}

    builder = StateGraph(dict).add_node("work", work).add_edge(START, "work")
    return builder.compile(checkpointer=InMemorySaver())


# %% 13.5 wrong: another text than the customer's question
def build_researcher(search, answers, reword):
    def work(state):
        query = state["question"]
        for _try in range(3):
            found = search(query)
            if passed := [title for title in found if answers(found[title], query)]:
                break
            query = reword(query)
        return {"sources": passed}

    builder = StateGraph(dict).add_node("work", work).add_edge(START, "work")
    return builder.compile(checkpointer=InMemorySaver())


# %% 13.5 wrong: A second question on the thread
def build_researcher(search, answers, reword):
    from typing import TypedDict

    class Job(TypedDict):
        question: str
        graded: list[str]
        sources: list[str]

    def work(state):
        found = search(state["question"])
        new = [title for title in found if title not in state.get("graded", [])]
        passed = [title for title in new if answers(found[title], state["question"])]
        return {"graded": new, "sources": passed}

    builder = StateGraph(Job).add_node("work", work).add_edge(START, "work")
    return builder.compile(checkpointer=InMemorySaver())


# %% 13.4 wrong: needs none
CITATION = re.compile(r"\[([^\]]+)\]")
LINK = re.compile(r"\w+://\S+")


def vet(draft, titles):
    cited = CITATION.findall(draft)
    if not cited or any(c not in titles for c in cited):
        return False
    try:
        return any(
            link.startswith("https://") and urlsplit(link).netloc == "shop.example"
            for link in LINK.findall(draft)
        )
    except ValueError:
        return False


# %% 13.5 wrong: the latest query
from typing import TypedDict


class R(TypedDict, total=False):
    question: str
    query: str
    tried: list
    seen: list
    sources: list


def build_researcher(search, answers, reword):
    def begin(s):
        return {"query": s["question"], "tried": [], "seen": [], "sources": []}

    def look(s):
        new = {t: p for t, p in search(s["query"]).items() if t not in s["seen"]}
        return {
            "tried": s["tried"] + [s["query"]],
            "seen": s["seen"] + list(new),
            "sources": [t for t, p in new.items() if answers(p, s["question"])],
        }

    def again(s):
        return {"query": reword(s["question"])}

    b = StateGraph(R).add_sequence([begin, look]).add_node("again", again).add_edge(START, "begin")
    b.add_conditional_edges(
        "look", lambda s: END if s["sources"] or len(s["tried"]) >= 3 else "again", ["again", END]
    )
    b.add_conditional_edges(
        "again", lambda s: END if s["query"] in s["tried"] else "look", ["look", END]
    )
    return b.compile(checkpointer=InMemorySaver())


# %% 13.2 wrong: the item's `.value`
CHOICES = {"contact": ["email", "phone"], "wrapping": ["plain", "gift"]}


@tool
def set_preference(topic: str, choice: str, runtime: ToolRuntime[Login]) -> str:
    """Save."""
    if choice not in CHOICES.get(topic, []):
        raise ToolException(f"Allowed: {CHOICES}")
    ns = ("preferences", runtime.context.customer)
    old = runtime.store.get(ns, topic)
    runtime.store.put(ns, topic, {"choice": choice})
    return f"Now {choice}." + (f" Was {old['choice']}." if old else "")
