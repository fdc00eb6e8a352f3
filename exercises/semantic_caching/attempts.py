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


# %% 4.2 wrong: question mark
def voucher_guard(stored, asked):
    if ("voucher" in stored.lower().split()) != ("voucher" in asked.lower().split()):
        return "only one of them is about a voucher"
    return None


# %% 4.2 wrong: Both or neither
def voucher_guard(stored, asked):
    if (stored.lower().count("voucher")) != (asked.lower().count("voucher")):
        return "only one of them is about a voucher"
    return None


# %% 4.2 wrong: Check both
def voucher_guard(stored, asked):
    if ("voucher" in stored.lower()) > ("voucher" in asked.lower()):
        return "only one of them is about a voucher"
    return None


# %% 4.2 wrong: Voucher and VOUCHER
def voucher_guard(stored, asked):
    if ("voucher" in stored) != ("voucher" in asked):
        return "only one of them is about a voucher"
    return None


# %% 4.2 wrong: not `True`
def voucher_guard(stored, asked):
    if ("voucher" in stored.lower()) != ("voucher" in asked.lower()):
        return True
    return None


# %% 4.2 wrong: Without brackets
def voucher_guard(stored, asked):
    if "voucher" in stored.lower() != "voucher" in asked.lower():
        return "only one of them is about a voucher"
    return None


# %% 4.2 wrong: need not mention a coupon
def voucher_guard(stored, asked):
    both = (stored + asked).lower()
    if "voucher" in both and "coupon" in both:
        return "only one of them is about a voucher"
    return None


# %% 4.3 right
def pick_threshold(scored):
    return min((s for s, _ in scored if all(s > t or ok for t, ok in scored)), default=2)


# %% 4.3 wrong: near miss scores highest
def pick_threshold(scored):
    return min(s for s, _ in scored if all(s > t or ok for t, ok in scored))


# %% 4.3 wrong: Go a little above
def pick_threshold(scored):
    worst = max(similarity for similarity, same in scored if not same)
    return min(s for s, same in scored if s >= worst)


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


builder = StateGraph(Personal)
builder.add_node("resolve", resolve_for_user)
builder.add_node("greet", greet, cache_policy=by_key)
builder.add_edge(START, "resolve")
builder.add_edge("resolve", "greet")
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


builder = StateGraph(Personal)
builder.add_node("resolve", resolve_for_user)
builder.add_node("greet", greet, cache_policy=by_key)
builder.add_edge(START, "resolve")
builder.add_edge("resolve", "greet")
personal = builder.compile(cache=InMemoryCache())


# %% 4.4 wrong: paraphrase missed
class Personal(State, total=False):
    user: str


members = SemanticIndex()


def resolve_for_user(state):
    return {"key": state["user"] + state["question"]}


def greet(state):
    return {"answer": f"an answer for {state['user']}"}


builder = StateGraph(Personal)
builder.add_node("resolve", resolve_for_user)
builder.add_node("greet", greet, cache_policy=by_key)
builder.add_edge(START, "resolve")
builder.add_edge("resolve", "greet")
personal = builder.compile(cache=InMemoryCache())


# %% 4.4 wrong: `key`
class Personal(TypedDict, total=False):
    user: str
    question: str
    answer: str


members = SemanticIndex()


def resolve_for_user(state):
    match = members.resolve(state["question"], scope=state["user"])
    return {"key": match.key}


def greet(state):
    return {"answer": f"an answer for {state['user']}"}


builder = StateGraph(Personal)
builder.add_node("resolve", resolve_for_user)
builder.add_node("greet", greet, cache_policy=by_key)
builder.add_edge(START, "resolve")
builder.add_edge("resolve", "greet")
personal = builder.compile(cache=InMemoryCache())


# %% 4.5 right
def page_finder(index, find_page):
    pages = {}

    def find(state):
        match = index.resolve(state["question"])
        if match.key not in pages:
            pages[match.key] = find_page(match.question)
            index.learn(match, pages[match.key])
        return {"answer": pages[match.key]}

    return StateGraph(State).add_node(find).add_edge(START, "find").compile()


# %% 4.5 wrong: was not taught
def page_finder(index, find_page):
    def resolve(state):
        match = index.resolve(state["question"])
        return {"key": match.key, "question": match.question}

    def find(state):
        page = find_page(state["question"])
        return {"answer": page}

    return two_nodes(resolve, find)


# %% 4.5 wrong: match or its key first
def page_finder(index, find_page):
    def resolve(state):
        match = index.resolve(state["question"])
        return {"key": match.key, "question": match.question}

    def find(state):
        page = find_page(state["question"])
        index.learn(state["question"], page)
        return {"answer": page}

    return two_nodes(resolve, find)


# %% 4.5 wrong: Use `match.question`
def page_finder(index, find_page):
    def resolve(state):
        match = index.resolve(state["question"])
        return {"key": match.key}

    def find(state):
        page = find_page(state["question"])
        index.learn(state["key"], page)  # this node is skipped on a hit
        return {"answer": page}

    return two_nodes(resolve, find)


# %% 4.5 wrong: ran twice
def page_finder(index, find_page):
    def resolve(state):
        match = index.resolve(state["question"])
        return {"key": match.key, "question": match.question}

    def find(state):
        page = find_page(state["question"])
        index.learn(state["key"], find_page(state["question"]))
        return {"answer": page}

    return two_nodes(resolve, find)


# %% 4.5 wrong: never asked
def page_finder(index, find_page):
    def resolve(state):
        match = shop_index.resolve(state["question"])
        return {"key": match.key, "question": match.question}

    def find(state):
        page = find_page(state["question"])
        return {"answer": page}

    return two_nodes(resolve, find)


# %% 4.6 right
class CustomerChat(MessagesState, total=False):
    user: str


def customer_chat(model):
    index, texts = SemanticIndex(), {}

    def talk(state):
        key = state["user"], index.resolve(state["messages"]).key
        if key not in texts:
            texts[key] = model.invoke(state["messages"]).text
        return {"messages": [("ai", texts[key])]}

    return StateGraph(CustomerChat).add_node(talk).add_edge(START, "talk").compile()


# %% 4.6 wrong: Resolve all the messages
class CustomerChat(ChatState, total=False):
    user: str


def customer_chat(model):
    index = SemanticIndex()

    def resolve(state):
        return {"key": index.resolve(state["messages"][-1].text, scope=state["user"]).key}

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


# %% 4.6 wrong: another's answer
class CustomerChat(ChatState, total=False):
    user: str


def customer_chat(model):
    index = SemanticIndex()

    def resolve(state):
        return {"key": index.resolve(state["messages"]).key}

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


# %% 4.6 wrong: old id
class CustomerChat(ChatState, total=False):
    user: str


def customer_chat(model):
    index = SemanticIndex()

    def resolve(state):
        return {"key": index.resolve(state["messages"], scope=state["user"]).key}

    def write(state):
        return {"messages": [model.invoke(state["messages"])]}

    builder = StateGraph(CustomerChat)
    builder.add_node("resolve", resolve)
    builder.add_node("write", write, cache_policy=by_key)
    builder.add_edge(START, "resolve")
    builder.add_edge("resolve", "write")
    return builder.compile(cache=InMemoryCache())


# %% 4.6 wrong: was not called
class CustomerChat(ChatState, total=False):
    user: str


def customer_chat(model):
    index = SemanticIndex()

    def resolve(state):
        return {"key": index.resolve(state["messages"], scope=state["user"]).key}

    def write(state):
        return {"text": seller.invoke(state["messages"]).text}

    builder = StateGraph(CustomerChat)
    builder.add_node("resolve", resolve)
    builder.add_node("write", write, cache_policy=by_key)
    builder.add_node("say", say)
    builder.add_edge(START, "resolve")
    builder.add_edge("resolve", "write")
    builder.add_edge("write", "say")
    return builder.compile(cache=InMemoryCache())


# %% 4.2 wrong: Both or neither
def voucher_guard(stored, asked):
    if ("voucher" in stored.lower()) or ("voucher" in asked.lower()):
        return "only one mentions a voucher"
    return None


# %% 4.3 wrong: near miss is served
def pick_threshold(scored):
    return min(s for s, same in scored if same)


# %% 4.5 wrong: never asked
def page_finder(index, find_page):
    def find(state):
        page = find_page(state["question"])
        index.learn(state["key"], page)
        return {"answer": page}

    return two_nodes(resolve, find)


# %% 4.2 harmless
# A function that ends without a return gives None.
# return None => pass


# %% 4.3 harmless
# Any small step will do.
# 0.001 => 0.0005 in max((similarity for similarity, same in scored if not same)) + 0.001
# 0.001 => 0.002 in max((similarity for similarity, same in scored if not same)) + 0.001


# %% 4.6 harmless
# The lesson's own `index` serves as well.
# index = SemanticIndex() => pass


# %% 4.1 wrong: Solve it for the cosine
def to_cosine(distance):
    return 2 - 2 * distance


# %% 4.4 wrong: third argument
class Mine(State, total=False):
    user: str


my_index = SemanticIndex()


def choose_key(state):
    match = my_index.resolve(state["question"], scope=state["user"])
    return {"key": match.key, "question": match.question}


def answer_user(state):
    return {"answer": f"an answer for {state['user']}"}


personal = two_nodes(choose_key, answer_user)


# %% 4.6 wrong: no cache policy
class UserChat(ChatState, total=False):
    user: str


def customer_chat(model):
    index = SemanticIndex()

    def choose_key(state):
        return {"key": index.resolve(state["messages"], scope=state["user"]).key}

    def write_text(state):
        return {"text": model.invoke(state["messages"]).text}

    builder = StateGraph(UserChat)
    builder.add_node("resolve", choose_key)
    builder.add_node("write", write_text, cache_policy=by_key)
    builder.add_node("say", say, cache_policy=by_key)
    builder.add_edge(START, "resolve")
    builder.add_edge("resolve", "write")
    builder.add_edge("write", "say")
    return builder.compile(cache=InMemoryCache())


# %% 4.6 wrong: calls `seller`
class UC(ChatState, total=False):
    user: str


def customer_chat(model):
    ix = SemanticIndex()

    def res(s):
        return {"key": ix.resolve(s["messages"], scope=s["user"]).key}

    def wr(s):
        return {"text": model.invoke(s["messages"]).text}

    b = StateGraph(UC)
    b.add_node("res", res)
    b.add_node("wr", write, cache_policy=by_key)
    b.add_node("say", say)
    b.add_edge(START, "res")
    b.add_edge("res", "wr")
    b.add_edge("wr", "say")
    return b.compile(cache=InMemoryCache())
