"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""


# %% 4.1 right
def to_cosine(distance):
    return (2 - distance) * 0.5


# %% 4.1 wrong: Check the formula
def to_cosine(distance):
    return 1 - distance


# %% 4.1 wrong: squared the distance
def to_cosine(distance):
    return 1 - distance**2 / 2


# %% 4.2 right
def voucher_guard(stored, asked):
    if sum("VOUCHER" in q.upper() for q in (stored, asked)) == 1:
        return "only one of them is about a voucher"
    return None


# %% 4.2 wrong: Either question
def voucher_guard(stored, asked):
    if ("voucher" in stored.lower().split()) != ("voucher" in asked.lower().split()):
        return "only one of them is about a voucher"
    return None


# %% 4.2 wrong: about one thing
def voucher_guard(stored, asked):
    if (stored.lower().count("voucher")) != (asked.lower().count("voucher")):
        return "only one of them is about a voucher"
    return None


# %% 4.2 wrong: Check both
def voucher_guard(stored, asked):
    if ("voucher" in stored.lower()) > ("voucher" in asked.lower()):
        return "only one of them is about a voucher"
    return None


# %% 4.2 wrong: Voucher and vouchers
def voucher_guard(stored, asked):
    if ("voucher" in stored) != ("voucher" in asked):
        return "only one of them is about a voucher"
    return None


# %% 4.2 wrong: not True
def voucher_guard(stored, asked):
    if ("voucher" in stored.lower()) != ("voucher" in asked.lower()):
        return True
    return None


# %% 4.3 right
def pick_threshold(scored):
    return min(s for s, _ in scored if all(s > t or ok for t, ok in scored))


# %% 4.3 wrong: Go a little above
def pick_threshold(scored):
    worst = max(similarity for similarity, same in scored if not same)
    return min(s for s, same in scored if same and s >= worst)


# %% 4.3 wrong: right on the threshold
def pick_threshold(scored):
    return max(similarity for similarity, same in scored if not same)


# %% 4.3 wrong: near miss is served
def pick_threshold(scored):
    return min(similarity for similarity, same in scored if not same) + 0.001


# %% 4.3 wrong: too strict
def pick_threshold(scored):
    return max(similarity for similarity, same in scored if not same) + 0.05


# %% 4.4 right
class Personal(State, total=False):
    user: str


members = SemanticIndex()


def resolve_for_user(state):
    match = members.resolve(state["question"])
    return {"key": repr((state["user"], match.key))}


def greet(state):
    return {"answer": f"an answer for {state['user']}"}


builder = StateGraph(Personal).add_node(resolve_for_user).add_node(greet, cache_policy=by_key)
builder.add_edge(START, "resolve_for_user").add_edge("resolve_for_user", "greet")
personal = builder.compile(cache=InMemoryCache())


# %% 4.4 wrong: another's answer
class Personal(State, total=False):
    user: str


members = SemanticIndex()


def resolve_for_user(state):
    match = members.resolve(state["question"])
    return {"key": match.key}


def greet(state):
    return {"answer": f"an answer for {state['user']}"}


builder = StateGraph(Personal).add_node(resolve_for_user).add_node(greet, cache_policy=by_key)
builder.add_edge(START, "resolve_for_user").add_edge("resolve_for_user", "greet")
personal = builder.compile(cache=InMemoryCache())


# %% 4.4 wrong: paraphrase missed
class Personal(State, total=False):
    user: str


members = SemanticIndex()


def resolve_for_user(state):
    match = members.resolve(state["question"], scope=state["user"])
    return {"key": state["question"]}


def greet(state):
    return {"answer": f"an answer for {state['user']}"}


builder = StateGraph(Personal).add_node(resolve_for_user).add_node(greet, cache_policy=by_key)
builder.add_edge(START, "resolve_for_user").add_edge("resolve_for_user", "greet")
personal = builder.compile(cache=InMemoryCache())
