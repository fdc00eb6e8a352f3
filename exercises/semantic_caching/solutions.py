"""Each section takes the place of a starter, and so may use the names that the lesson defines."""


# %% 4.1
def to_cosine(distance):
    return 1 - distance / 2


# %% 4.2
def voucher_guard(stored, asked):
    if ("voucher" in stored.lower()) != ("voucher" in asked.lower()):
        return "only one of them is about a voucher"
    return None


# %% 4.3
def pick_threshold(scored):
    return max(similarity for similarity, same in scored if not same) + 0.001


# %% 4.4
class Personal(State, total=False):
    user: str


members = SemanticIndex()


def resolve_for_user(state):
    match = members.resolve(state["question"], scope=state["user"])
    return {"key": match.key}


def greet(state):
    return {"answer": f"an answer for {state['user']}"}


personal = two_nodes(resolve_for_user, greet, Personal)


# %% 4.5
class PageState(State, total=False):
    is_first_wording: bool


def page_finder(index, find_page):
    def resolve(state):
        match = index.resolve(state["question"])
        return {"key": match.key, "is_first_wording": match.question == state["question"]}

    def find(state):
        page = find_page(state["question"])
        if state["is_first_wording"]:
            index.learn(state["key"], page)
        return {"answer": page}

    return two_nodes(resolve, find, PageState)


# %% 4.6
class CustomerChat(ChatState, total=False):
    user: str


def customer_chat(model):
    index = SemanticIndex()

    def resolve(state):
        return {"key": index.resolve(state["messages"], scope=state["user"]).key}

    def write(state):
        return {"text": model.invoke(state["messages"]).text}

    builder = StateGraph(CustomerChat)
    builder.add_node("resolve", resolve)
    builder.add_node("write", write, cache_policy=by_key)
    builder.add_node("say", say)
    builder.add_edge(START, "resolve")
    builder.add_edge("resolve", "write")
    builder.add_edge("write", "say")
    return builder.compile(cache=InMemoryCache())
