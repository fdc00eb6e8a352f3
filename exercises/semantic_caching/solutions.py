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


builder = StateGraph(Personal).add_node(resolve_for_user).add_node(greet, cache_policy=by_key)
builder.add_edge(START, "resolve_for_user").add_edge("resolve_for_user", "greet")
personal = builder.compile(cache=InMemoryCache())
