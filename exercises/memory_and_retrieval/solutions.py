# %% 13.1
def forget(store, customer):
    while found := store.search(("memories", customer)):  # ten at a time, until none is left
        for item in found:
            store.delete(item.namespace, item.key)


# %% 13.2
CHOICES = {"contact": ["email", "phone"], "wrapping": ["plain", "gift"]}


@tool
def set_preference(topic: str, choice: str, runtime: ToolRuntime[Login]) -> str:
    """Save how the customer likes to be contacted, or to have parcels wrapped."""
    if topic not in CHOICES:
        raise ToolException(f"The topic must be one of {list(CHOICES)}.")
    if choice not in CHOICES[topic]:
        raise ToolException(f"The choice must be one of {CHOICES[topic]}.")
    namespace = ("preferences", runtime.context.customer)
    old = runtime.store.get(namespace, topic)  # read before it is replaced
    runtime.store.put(namespace, topic, {"choice": choice})
    if old is None:
        return f"Saved {choice}."
    return f"Saved {choice}, in place of {old.value['choice']}."


# %% 13.3
def build_search(pages, vectors_of):
    chunks = [(title, chunk) for title, text in pages.items() for chunk in text.split("\n\n")]
    vectors = vectors_of([chunk for _title, chunk in chunks])
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)

    def find(query, k):
        # The k best chunks might all be from one page, so we rank every chunk.
        _scores, rows = index.search(vectors_of([query]), len(chunks))
        best = {}
        for row in rows[0]:
            title, chunk = chunks[row]
            best.setdefault(title, chunk)  # a page's first chunk in this order is its best
        return list(best.items())[:k]

    return find


# %% 13.4
CITATION = re.compile(r"\[([^\]]+)\]")
LINK = re.compile(r"\w+://\S+")


def vet(draft, titles):
    cited = CITATION.findall(draft)
    if not cited or any(title not in titles for title in cited):
        return False
    for link in LINK.findall(draft):
        try:
            parts = urlsplit(link)
        except ValueError:
            return False
        if parts.scheme != "https" or parts.netloc != "shop.example":
            return False
    return True


# %% 13.5
from typing import TypedDict


class Enquiry(TypedDict):
    question: str
    query: str
    tried: list[str]
    graded: list[str]
    sources: list[str]


def build_researcher(search, answers, reword):
    def begin(state):
        return {"query": state["question"], "tried": [], "graded": []}

    def look(state):
        """Search, and grade the pages that are new."""
        found = search(state["query"])
        new = [title for title in found if title not in state["graded"]]
        return {
            "sources": [title for title in new if answers(found[title], state["question"])],
            "tried": [*state["tried"], state["query"]],
            "graded": [*state["graded"], *new],
        }

    def rewrite(state):
        return {"query": reword(state["query"])}

    def after_looking(state):
        return END if state["sources"] or len(state["tried"]) == 3 else "rewrite"

    def after_rewriting(state):
        return END if state["query"] in state["tried"] else "look"

    builder = StateGraph(Enquiry)
    builder.add_node("begin", begin)
    builder.add_node("look", look)
    builder.add_node("rewrite", rewrite)
    builder.add_edge(START, "begin")
    builder.add_edge("begin", "look")
    builder.add_conditional_edges("look", after_looking, ["rewrite", END])
    builder.add_conditional_edges("rewrite", after_rewriting, ["look", END])
    return builder.compile(checkpointer=InMemorySaver())
