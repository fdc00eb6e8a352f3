# %% 15.1 right
patient = RetryPolicy(
    retry_on=lambda error: isinstance(error, ConnectionError | TimeoutError),
    jitter=False,
    max_attempts=4,
    initial_interval=2,
    backoff_factor=3,
)


# %% 15.1 wrong: was not retried
patient = RetryPolicy(max_attempts=4, initial_interval=2, backoff_factor=3)


# %% 15.1 wrong: only two kinds
patient = RetryPolicy(retry_on=OSError, max_attempts=4, initial_interval=2, backoff_factor=3)


# %% 15.1 wrong: counts the first
patient = RetryPolicy(
    retry_on=(ConnectionError, TimeoutError), max_attempts=3, initial_interval=2, backoff_factor=3
)


# %% 15.1 wrong: as a tuple
patient = RetryPolicy(
    retry_on=(ConnectionError(), TimeoutError()),
    max_attempts=4,
    initial_interval=2,
    backoff_factor=3,
)


# %% 15.1 wrong: do not grow
patient = RetryPolicy(retry_on=(ConnectionError, TimeoutError), max_attempts=4, initial_interval=2)


# %% 15.2 right
def build_refunder(bank, notify):
    def pay(state):
        status = "unknown"
        for attempt in range(3):
            try:
                bank.pay(amount=state["amount"], key=state["ticket_id"])
                status = "paid"
                break
            except PermissionError:
                status = "refused"
                break
            except (ConnectionError, TimeoutError):
                pass
        notify(status)
        return {"status": status}

    return one_node(Refund, pay)


# %% 15.2 wrong: did not have the same key
def build_refunder(bank, notify):
    no_answer = (ConnectionError, TimeoutError)

    def pay(state):
        bank.pay(state["amount"], key=str(uuid4()))
        return {"status": "paid"}

    def not_paid(state, error: NodeError):
        if isinstance(error.error, PermissionError):
            return Command(update={"status": "refused"}, goto="tell")
        if isinstance(error.error, no_answer):
            return Command(update={"status": "unknown"}, goto="tell")
        raise error.error

    def tell(state):
        notify(state["status"])

    policy = RetryPolicy(retry_on=no_answer, max_attempts=3)
    builder = StateGraph(Refund)
    builder.add_node("pay", pay, retry_policy=policy, error_handler=not_paid)
    builder.add_node("tell", tell)
    builder.add_edge(START, "pay")
    builder.add_edge("pay", "tell")
    builder.add_edge("tell", END)
    return builder.compile()


# %% 15.2 wrong: was paid again
def build_refunder(bank, notify):
    no_answer = (ConnectionError, TimeoutError)

    def pay(state):
        bank.pay(state["amount"], key=(state["ticket_id"], state["amount"]))
        return {"status": "paid"}

    def not_paid(state, error: NodeError):
        if isinstance(error.error, PermissionError):
            return Command(update={"status": "refused"}, goto="tell")
        if isinstance(error.error, no_answer):
            return Command(update={"status": "unknown"}, goto="tell")
        raise error.error

    def tell(state):
        notify(state["status"])

    policy = RetryPolicy(retry_on=no_answer, max_attempts=3)
    builder = StateGraph(Refund)
    builder.add_node("pay", pay, retry_policy=policy, error_handler=not_paid)
    builder.add_node("tell", tell)
    builder.add_edge(START, "pay")
    builder.add_edge("pay", "tell")
    builder.add_edge("tell", END)
    return builder.compile()


# %% 15.2 wrong: Two different tickets
def build_refunder(bank, notify):
    no_answer = (ConnectionError, TimeoutError)

    def pay(state):
        bank.pay(state["amount"], key="refund")
        return {"status": "paid"}

    def not_paid(state, error: NodeError):
        if isinstance(error.error, PermissionError):
            return Command(update={"status": "refused"}, goto="tell")
        if isinstance(error.error, no_answer):
            return Command(update={"status": "unknown"}, goto="tell")
        raise error.error

    def tell(state):
        notify(state["status"])

    policy = RetryPolicy(retry_on=no_answer, max_attempts=3)
    builder = StateGraph(Refund)
    builder.add_node("pay", pay, retry_policy=policy, error_handler=not_paid)
    builder.add_node("tell", tell)
    builder.add_edge(START, "pay")
    builder.add_edge("pay", "tell")
    builder.add_edge("tell", END)
    return builder.compile()


# %% 15.2 wrong: edges are not followed
def build_refunder(bank, notify):
    no_answer = (ConnectionError, TimeoutError)

    def pay(state):
        bank.pay(state["amount"], key=f"refund:{state['ticket_id']}")
        return {"status": "paid"}

    def not_paid(state, error: NodeError):
        if isinstance(error.error, PermissionError):
            return Command(update={"status": "refused"})
        if isinstance(error.error, no_answer):
            return Command(update={"status": "unknown"})
        raise error.error

    def tell(state):
        notify(state["status"])

    policy = RetryPolicy(retry_on=no_answer, max_attempts=3)
    builder = StateGraph(Refund)
    builder.add_node("pay", pay, retry_policy=policy, error_handler=not_paid)
    builder.add_node("tell", tell)
    builder.add_edge(START, "pay")
    builder.add_edge("pay", "tell")
    builder.add_edge("tell", END)
    return builder.compile()


# %% 15.2 wrong: was not retried
def build_refunder(bank, notify):
    no_answer = (ConnectionError, TimeoutError)

    def pay(state):
        bank.pay(state["amount"], key=f"refund:{state['ticket_id']}")
        return {"status": "paid"}

    def not_paid(state, error: NodeError):
        if isinstance(error.error, PermissionError):
            return Command(update={"status": "refused"}, goto="tell")
        if isinstance(error.error, no_answer):
            return Command(update={"status": "unknown"}, goto="tell")
        raise error.error

    def tell(state):
        notify(state["status"])

    policy = RetryPolicy(max_attempts=3)
    builder = StateGraph(Refund)
    builder.add_node("pay", pay, retry_policy=policy, error_handler=not_paid)
    builder.add_node("tell", tell)
    builder.add_edge(START, "pay")
    builder.add_edge("pay", "tell")
    builder.add_edge("tell", END)
    return builder.compile()


# %% 15.2 wrong: that annotation
def build_refunder(bank, notify):
    no_answer = (ConnectionError, TimeoutError)

    def pay(state):
        bank.pay(state["amount"], key=f"refund:{state['ticket_id']}")
        return {"status": "paid"}

    def not_paid(state, error):
        if isinstance(error.error, PermissionError):
            return Command(update={"status": "refused"}, goto="tell")
        if isinstance(error.error, no_answer):
            return Command(update={"status": "unknown"}, goto="tell")
        raise error.error

    def tell(state):
        notify(state["status"])

    policy = RetryPolicy(retry_on=no_answer, max_attempts=3)
    builder = StateGraph(Refund)
    builder.add_node("pay", pay, retry_policy=policy, error_handler=not_paid)
    builder.add_node("tell", tell)
    builder.add_edge(START, "pay")
    builder.add_edge("pay", "tell")
    builder.add_edge("tell", END)
    return builder.compile()


# %% 15.2 wrong: should have become a status
def build_refunder(bank, notify):
    no_answer = (ConnectionError, TimeoutError)

    def pay(state):
        bank.pay(state["amount"], key=f"refund:{state['ticket_id']}")
        return {"status": "paid"}

    def not_paid(state, error: NodeError):
        if isinstance(error, PermissionError):
            return Command(update={"status": "refused"}, goto="tell")
        if isinstance(error, no_answer):
            return Command(update={"status": "unknown"}, goto="tell")
        raise error.error

    def tell(state):
        notify(state["status"])

    policy = RetryPolicy(retry_on=no_answer, max_attempts=3)
    builder = StateGraph(Refund)
    builder.add_node("pay", pay, retry_policy=policy, error_handler=not_paid)
    builder.add_node("tell", tell)
    builder.add_edge(START, "pay")
    builder.add_edge("pay", "tell")
    builder.add_edge("tell", END)
    return builder.compile()


# %% 15.2 wrong: swallowed
def build_refunder(bank, notify):
    no_answer = (ConnectionError, TimeoutError)

    def pay(state):
        bank.pay(state["amount"], key=f"refund:{state['ticket_id']}")
        return {"status": "paid"}

    def not_paid(state, error: NodeError):
        if isinstance(error.error, PermissionError):
            return Command(update={"status": "refused"}, goto="tell")
        if isinstance(error.error, no_answer):
            return Command(update={"status": "unknown"}, goto="tell")
        return Command(update={"status": "unknown"}, goto="tell")

    def tell(state):
        notify(state["status"])

    policy = RetryPolicy(retry_on=no_answer, max_attempts=3)
    builder = StateGraph(Refund)
    builder.add_node("pay", pay, retry_policy=policy, error_handler=not_paid)
    builder.add_node("tell", tell)
    builder.add_edge(START, "pay")
    builder.add_edge("pay", "tell")
    builder.add_edge("tell", END)
    return builder.compile()


# %% 15.2 wrong: write `raise error.error`
def build_refunder(bank, notify):
    no_answer = (ConnectionError, TimeoutError)

    def pay(state):
        bank.pay(state["amount"], key=f"refund:{state['ticket_id']}")
        return {"status": "paid"}

    def not_paid(state, error: NodeError):
        if isinstance(error.error, PermissionError):
            return Command(update={"status": "refused"}, goto="tell")
        if isinstance(error.error, no_answer):
            return Command(update={"status": "unknown"}, goto="tell")
        raise error

    def tell(state):
        notify(state["status"])

    policy = RetryPolicy(retry_on=no_answer, max_attempts=3)
    builder = StateGraph(Refund)
    builder.add_node("pay", pay, retry_policy=policy, error_handler=not_paid)
    builder.add_node("tell", tell)
    builder.add_edge(START, "pay")
    builder.add_edge("pay", "tell")
    builder.add_edge("tell", END)
    return builder.compile()


# %% 15.2 wrong: only holds the exception
def build_refunder(bank, notify):
    no_answer = (ConnectionError, TimeoutError)

    def pay(state):
        bank.pay(state["amount"], key=f"refund:{state['ticket_id']}")
        return {"status": "paid"}

    def not_paid(state, error: NodeError):
        if isinstance(error.error, PermissionError) or error.args:
            return Command(update={"status": "refused"}, goto="tell")
        if isinstance(error.error, no_answer):
            return Command(update={"status": "unknown"}, goto="tell")
        raise error.error

    def tell(state):
        notify(state["status"])

    policy = RetryPolicy(retry_on=no_answer, max_attempts=3)
    builder = StateGraph(Refund)
    builder.add_node("pay", pay, retry_policy=policy, error_handler=not_paid)
    builder.add_node("tell", tell)
    builder.add_edge(START, "pay")
    builder.add_edge("pay", "tell")
    builder.add_edge("tell", END)
    return builder.compile()


# %% 15.2 wrong: cannot know
def build_refunder(bank, notify):
    no_answer = (ConnectionError, TimeoutError)

    def pay(state):
        bank.pay(state["amount"], key=f"refund:{state['ticket_id']}")
        return {"status": "paid"}

    def not_paid(state, error: NodeError):
        if isinstance(error.error, PermissionError):
            return Command(update={"status": "refused"}, goto="tell")
        if isinstance(error.error, no_answer):
            return Command(update={"status": "refused"}, goto="tell")
        raise error.error

    def tell(state):
        notify(state["status"])

    policy = RetryPolicy(retry_on=no_answer, max_attempts=3)
    builder = StateGraph(Refund)
    builder.add_node("pay", pay, retry_policy=policy, error_handler=not_paid)
    builder.add_node("tell", tell)
    builder.add_edge(START, "pay")
    builder.add_edge("pay", "tell")
    builder.add_edge("tell", END)
    return builder.compile()


# %% 15.2 harmless
# Three is the default.
# RetryPolicy(retry_on=no_answer, max_attempts=3) => RetryPolicy(retry_on=no_answer)


# %% 15.3 right
async def locate(order_ids, parcel_of, place_of):
    parcels = await asyncio.to_thread(lambda: [parcel_of(id) for id in order_ids])
    return await asyncio.gather(*map(place_of, parcels))


# %% 15.3 wrong: blocked it
async def locate(order_ids, parcel_of, place_of):
    return await asyncio.gather(*[place_of(parcel_of(id)) for id in order_ids])


# %% 15.3 wrong: at once
async def locate(order_ids, parcel_of, place_of):
    return [await place_of(await asyncio.to_thread(parcel_of, id)) for id in order_ids]


# %% 15.3 wrong: without calling it
async def locate(order_ids, parcel_of, place_of):
    async def locate_one(order_id):
        parcel_id = await asyncio.to_thread(parcel_of(order_id))
        return await place_of(parcel_id)

    return await asyncio.gather(*[locate_one(order_id) for order_id in order_ids])


# %% 15.3 wrong: cannot be awaited
async def locate(order_ids, parcel_of, place_of):
    async def locate_one(order_id):
        parcel_id = await parcel_of(order_id)
        return await place_of(parcel_id)

    return await asyncio.gather(*[locate_one(order_id) for order_id in order_ids])


# %% 15.3 wrong: got a coroutine
async def locate(order_ids, parcel_of, place_of):
    async def locate_one(order_id):
        parcel_id = asyncio.to_thread(parcel_of, order_id)
        return await place_of(parcel_id)

    return await asyncio.gather(*[locate_one(order_id) for order_id in order_ids])


# %% 15.3 wrong: has not been done
async def locate(order_ids, parcel_of, place_of):
    async def locate_one(order_id):
        parcel_id = await asyncio.to_thread(parcel_of, order_id)
        return place_of(parcel_id)

    return await asyncio.gather(*[locate_one(order_id) for order_id in order_ids])


# %% 15.3 wrong: has not been done
async def locate(order_ids, parcel_of, place_of):
    async def locate_one(order_id):
        parcel_id = await asyncio.to_thread(parcel_of, order_id)
        return await place_of(parcel_id)

    return asyncio.gather(*[locate_one(order_id) for order_id in order_ids])


# %% 15.3 wrong: lack its
async def locate(order_ids, parcel_of, place_of):
    async def locate_one(order_id):
        parcel_id = await asyncio.to_thread(parcel_of, order_id)
        return await place_of(parcel_id)

    return await asyncio.gather([locate_one(order_id) for order_id in order_ids])


# %% 15.4 right
class Quote(TypedDict, total=False):
    weight: int
    prices: Annotated[list[int], operator.add]
    best: int | None


def build_quoter(post, express):
    async def ask(courier, weight):
        try:
            return [await asyncio.wait_for(courier(weight), 2)]
        except (TimeoutError, ConnectionError):
            return []

    async def choose(state):
        a, b = await asyncio.gather(ask(post, state["weight"]), ask(express, state["weight"]))
        return {"best": min(a + b, default=None)}

    return one_node(Quote, choose)


# %% 15.4 right with a join
class Quote(TypedDict, total=False):
    weight: int
    prices: Annotated[list[int], operator.add]
    best: int | None


def build_quoter(post, express):
    async def ask_post(state):
        return {"prices": [await post(state["weight"])]}

    async def ask_express(state):
        return {"prices": [await express(state["weight"])]}

    def leave_out(state, error: NodeError):
        if not isinstance(error.error, (NodeTimeoutError, ConnectionError)):
            raise error.error
        return Command(goto="choose")

    def choose(state):
        return {"best": min(state["prices"], default=None)}

    builder = StateGraph(Quote)
    builder.add_node("choose", choose)
    for name, node in [("post", ask_post), ("express", ask_express)]:
        builder.add_node(name, node, timeout=2, error_handler=leave_out)
        builder.add_edge(START, name)
    builder.add_edge(["post", "express"], "choose")
    builder.add_edge("choose", END)
    return builder.compile()


# %% 15.4 wrong: never set
class Quote(TypedDict, total=False):
    weight: int
    prices: Annotated[list[int], operator.add]
    best: int | None


def build_quoter(post, express):
    async def ask_post(state):
        return {"prices": [await post(state["weight"])]}

    async def ask_express(state):
        return {"prices": [await express(state["weight"])]}

    def leave_out(state, error: NodeError):
        if not isinstance(error.error, (NodeTimeoutError, ConnectionError)):
            raise error.error
        return {}

    def choose(state):
        return {"best": min(state["prices"], default=None)}

    builder = StateGraph(Quote)
    builder.add_node("choose", choose)
    for name, node in [("post", ask_post), ("express", ask_express)]:
        builder.add_node(name, node, timeout=2, error_handler=leave_out)
        builder.add_edge(START, name)
        builder.add_edge(name, "choose")
    builder.add_edge("choose", END)
    return builder.compile()


# %% 15.4 wrong: more than 2 seconds
class Quote(TypedDict, total=False):
    weight: int
    prices: Annotated[list[int], operator.add]
    best: int | None


def build_quoter(post, express):
    async def ask_post(state):
        return {"prices": [await post(state["weight"])]}

    async def ask_express(state):
        return {"prices": [await express(state["weight"])]}

    def leave_out(state, error: NodeError):
        if not isinstance(error.error, (NodeTimeoutError, ConnectionError)):
            raise error.error
        return Command(goto="choose")

    def choose(state):
        return {"best": min(state["prices"], default=None)}

    builder = StateGraph(Quote)
    builder.add_node("choose", choose)
    for name, node in [("post", ask_post), ("express", ask_express)]:
        builder.add_node(name, node, error_handler=leave_out)
        builder.add_edge(START, name)
        builder.add_edge(name, "choose")
    builder.add_edge("choose", END)
    return builder.compile()


# %% 15.4 wrong: should have been left out
class Quote(TypedDict, total=False):
    weight: int
    prices: Annotated[list[int], operator.add]
    best: int | None


def build_quoter(post, express):
    async def ask_post(state):
        return {"prices": [await post(state["weight"])]}

    async def ask_express(state):
        return {"prices": [await express(state["weight"])]}

    def leave_out(state, error: NodeError):
        if not isinstance(error.error, (TimeoutError, ConnectionError)):
            raise error.error
        return Command(goto="choose")

    def choose(state):
        return {"best": min(state["prices"], default=None)}

    builder = StateGraph(Quote)
    builder.add_node("choose", choose)
    for name, node in [("post", ask_post), ("express", ask_express)]:
        builder.add_node(name, node, timeout=2, error_handler=leave_out)
        builder.add_edge(START, name)
        builder.add_edge(name, "choose")
    builder.add_edge("choose", END)
    return builder.compile()


# %% 15.4 wrong: exactly once
class Quote(TypedDict, total=False):
    weight: int
    prices: Annotated[list[int], operator.add]
    best: int | None


def build_quoter(post, express):
    async def ask_post(state):
        return {"prices": [await post(state["weight"])]}

    async def ask_express(state):
        return {"prices": [await express(state["weight"])]}

    def leave_out(state, error: NodeError):
        if not isinstance(error.error, (NodeTimeoutError, ConnectionError)):
            raise error.error
        return Command(goto="choose")

    def choose(state):
        return {"best": min(state["prices"], default=None)}

    builder = StateGraph(Quote)
    builder.add_node("choose", choose)
    for name, node in [("post", ask_post), ("express", ask_express)]:
        builder.add_node(name, node, timeout=2, retry_policy=QUICK, error_handler=leave_out)
        builder.add_edge(START, name)
        builder.add_edge(name, "choose")
    builder.add_edge("choose", END)
    return builder.compile()


# %% 15.4 wrong: must be an `async def`
class Quote(TypedDict, total=False):
    weight: int
    prices: Annotated[list[int], operator.add]
    best: int | None


def build_quoter(post, express):
    def ask_post(state):
        return {"prices": [post(state["weight"])]}

    def ask_express(state):
        return {"prices": [express(state["weight"])]}

    def leave_out(state, error: NodeError):
        if not isinstance(error.error, (NodeTimeoutError, ConnectionError)):
            raise error.error
        return Command(goto="choose")

    def choose(state):
        return {"best": min(state["prices"], default=None)}

    builder = StateGraph(Quote)
    builder.add_node("choose", choose)
    for name, node in [("post", ask_post), ("express", ask_express)]:
        builder.add_node(name, node, timeout=2, error_handler=leave_out)
        builder.add_edge(START, name)
        builder.add_edge(name, "choose")
    builder.add_edge("choose", END)
    return builder.compile()


# %% 15.4 wrong: empty list
class Quote(TypedDict, total=False):
    weight: int
    prices: Annotated[list[int], operator.add]
    best: int | None


def build_quoter(post, express):
    async def ask_post(state):
        return {"prices": [await post(state["weight"])]}

    async def ask_express(state):
        return {"prices": [await express(state["weight"])]}

    def leave_out(state, error: NodeError):
        if not isinstance(error.error, (NodeTimeoutError, ConnectionError)):
            raise error.error
        return Command(goto="choose")

    def choose(state):
        return {"best": min(state["prices"])}

    builder = StateGraph(Quote)
    builder.add_node("choose", choose)
    for name, node in [("post", ask_post), ("express", ask_express)]:
        builder.add_node(name, node, timeout=2, error_handler=leave_out)
        builder.add_edge(START, name)
        builder.add_edge(name, "choose")
    builder.add_edge("choose", END)
    return builder.compile()


# %% 15.4 wrong: list of one
class Quote(TypedDict, total=False):
    weight: int
    prices: Annotated[list[int], operator.add]
    best: int | None


def build_quoter(post, express):
    async def ask_post(state):
        return {"prices": await post(state["weight"])}

    async def ask_express(state):
        return {"prices": [await express(state["weight"])]}

    def leave_out(state, error: NodeError):
        if not isinstance(error.error, (NodeTimeoutError, ConnectionError)):
            raise error.error
        return Command(goto="choose")

    def choose(state):
        return {"best": min(state["prices"], default=None)}

    builder = StateGraph(Quote)
    builder.add_node("choose", choose)
    for name, node in [("post", ask_post), ("express", ask_express)]:
        builder.add_node(name, node, timeout=2, error_handler=leave_out)
        builder.add_edge(START, name)
        builder.add_edge(name, "choose")
    builder.add_edge("choose", END)
    return builder.compile()


# %% 15.4 wrong: swallowed
class Quote(TypedDict, total=False):
    weight: int
    prices: Annotated[list[int], operator.add]
    best: int | None


def build_quoter(post, express):
    async def ask_post(state):
        return {"prices": [await post(state["weight"])]}

    async def ask_express(state):
        return {"prices": [await express(state["weight"])]}

    def leave_out(state, error: NodeError):
        if not isinstance(error.error, (NodeTimeoutError, ConnectionError)):
            pass
        return Command(goto="choose")

    def choose(state):
        return {"best": min(state["prices"], default=None)}

    builder = StateGraph(Quote)
    builder.add_node("choose", choose)
    for name, node in [("post", ask_post), ("express", ask_express)]:
        builder.add_node(name, node, timeout=2, error_handler=leave_out)
        builder.add_edge(START, name)
        builder.add_edge(name, "choose")
    builder.add_edge("choose", END)
    return builder.compile()


# %% 15.4 wrong: has not been done
class Quote(TypedDict, total=False):
    weight: int
    prices: Annotated[list[int], operator.add]
    best: int | None


def build_quoter(post, express):
    async def ask_post(state):
        return {"prices": [post(state["weight"])]}

    async def ask_express(state):
        return {"prices": [await express(state["weight"])]}

    def leave_out(state, error: NodeError):
        if not isinstance(error.error, (NodeTimeoutError, ConnectionError)):
            raise error.error
        return Command(goto="choose")

    def choose(state):
        return {"best": min(state["prices"], default=None)}

    builder = StateGraph(Quote)
    builder.add_node("choose", choose)
    for name, node in [("post", ask_post), ("express", ask_express)]:
        builder.add_node(name, node, timeout=2, error_handler=leave_out)
        builder.add_edge(START, name)
        builder.add_edge(name, "choose")
    builder.add_edge("choose", END)
    return builder.compile()


# %% 15.5 right
async def relay(graph, text, send):
    question, modes = {"messages": [("user", text)]}, ["messages", "custom"]
    try:
        async for _ns, mode, data in graph.astream(question, stream_mode=modes, subgraphs=True):
            if mode == "custom" and "progress" in data:
                await send(kind="progress", text=data["progress"])
            if mode == "messages" and data[1]["langgraph_node"] == "model" and data[0].content:
                await send("word", data[0].content)
        await send("done", "")
    except Exception as error:
        await send("error", "Please try again.")


# %% 15.5 wrong: inside the subgraphs
async def relay(graph, text, send):
    parts = graph.astream(
        {"messages": [HumanMessage(text)]},
        stream_mode=["custom", "messages"],
        version="v2",
    )
    try:
        async for part in parts:
            if part["type"] == "messages":
                piece, source = part["data"]
                if piece.text and source["langgraph_node"] == "model":
                    await send("word", piece.text)
            elif "progress" in part["data"]:
                await send("progress", part["data"]["progress"])
    except Exception:
        await send("error", "Sorry, something went wrong on our side.")
    else:
        await send("done", "")


# %% 15.5 wrong: Something private
async def relay(graph, text, send):
    parts = graph.astream(
        {"messages": [HumanMessage(text)]},
        stream_mode=["custom", "messages"],
        subgraphs=True,
        version="v2",
    )
    try:
        async for part in parts:
            if part["type"] == "messages":
                piece, source = part["data"]
                if piece.text and source["langgraph_node"] != "tools":
                    await send("word", piece.text)
            elif "progress" in part["data"]:
                await send("progress", part["data"]["progress"])
    except Exception:
        await send("error", "Sorry, something went wrong on our side.")
    else:
        await send("done", "")


# %% 15.5 wrong: held a password
async def relay(graph, text, send):
    parts = graph.astream(
        {"messages": [HumanMessage(text)]},
        stream_mode=["custom", "messages"],
        subgraphs=True,
        version="v2",
    )
    try:
        async for part in parts:
            if part["type"] == "messages":
                piece, source = part["data"]
                if piece.text and source["langgraph_node"] == "model":
                    await send("word", piece.text)
            elif "progress" in part["data"]:
                await send("progress", part["data"]["progress"])
    except Exception as error:
        await send("error", str(error))
    else:
        await send("done", "")


# %% 15.5 wrong: so did `relay`
async def relay(graph, text, send):
    parts = graph.astream(
        {"messages": [HumanMessage(text)]},
        stream_mode=["custom", "messages"],
        subgraphs=True,
        version="v2",
    )
    try:
        async for part in parts:
            if part["type"] == "messages":
                piece, source = part["data"]
                if piece.text and source["langgraph_node"] == "model":
                    await send("word", piece.text)
            elif "progress" in part["data"]:
                await send("progress", part["data"]["progress"])
    except ConnectionError:
        await send("error", "Sorry, something went wrong on our side.")
    else:
        await send("done", "")


# %% 15.5 wrong: End with one
async def relay(graph, text, send):
    parts = graph.astream(
        {"messages": [HumanMessage(text)]},
        stream_mode=["custom", "messages"],
        subgraphs=True,
        version="v2",
    )
    try:
        async for part in parts:
            if part["type"] == "messages":
                piece, source = part["data"]
                if piece.text and source["langgraph_node"] == "model":
                    await send("word", piece.text)
            elif "progress" in part["data"]:
                await send("progress", part["data"]["progress"])
    except Exception:
        await send("error", "Sorry, something went wrong on our side.")
    finally:
        await send("done", "")


# %% 15.5 wrong: not awaited
async def relay(graph, text, send):
    parts = graph.astream(
        {"messages": [HumanMessage(text)]},
        stream_mode=["custom", "messages"],
        subgraphs=True,
        version="v2",
    )
    try:
        async for part in parts:
            if part["type"] == "messages":
                piece, source = part["data"]
                if piece.text and source["langgraph_node"] == "model":
                    send("word", piece.text)
            elif "progress" in part["data"]:
                await send("progress", part["data"]["progress"])
    except Exception:
        await send("error", "Sorry, something went wrong on our side.")
    else:
        await send("done", "")


# %% 15.5 wrong: held back
async def relay(graph, text, send):
    parts = graph.astream(
        {"messages": [HumanMessage(text)]},
        stream_mode=["custom", "messages"],
        subgraphs=True,
        version="v2",
    )
    try:
        for part in [part async for part in parts]:
            if part["type"] == "messages":
                piece, source = part["data"]
                if piece.text and source["langgraph_node"] == "model":
                    await send("word", piece.text)
            elif "progress" in part["data"]:
                await send("progress", part["data"]["progress"])
    except Exception:
        await send("error", "Sorry, something went wrong on our side.")
    else:
        await send("done", "")


# %% 15.5 wrong: Test for the key
async def relay(graph, text, send):
    parts = graph.astream(
        {"messages": [HumanMessage(text)]},
        stream_mode=["custom", "messages"],
        subgraphs=True,
        version="v2",
    )
    try:
        async for part in parts:
            if part["type"] == "messages":
                piece, source = part["data"]
                if piece.text and source["langgraph_node"] == "model":
                    await send("word", piece.text)
            else:
                await send("progress", part["data"]["progress"])
    except Exception:
        await send("error", "Sorry, something went wrong on our side.")
    else:
        await send("done", "")


# %% 15.5 wrong: input is a dict
async def relay(graph, text, send):
    parts = graph.astream(
        text,
        stream_mode=["custom", "messages"],
        subgraphs=True,
        version="v2",
    )
    try:
        async for part in parts:
            if part["type"] == "messages":
                piece, source = part["data"]
                if piece.text and source["langgraph_node"] == "model":
                    await send("word", piece.text)
            elif "progress" in part["data"]:
                await send("progress", part["data"]["progress"])
    except Exception:
        await send("error", "Sorry, something went wrong on our side.")
    else:
        await send("done", "")


# %% 15.5 wrong: A tuple was read
async def relay(graph, text, send):
    parts = graph.astream(
        {"messages": [HumanMessage(text)]},
        stream_mode=["custom", "messages"],
        subgraphs=True,
    )
    try:
        async for part in parts:
            if part["type"] == "messages":
                piece, source = part["data"]
                if piece.text and source["langgraph_node"] == "model":
                    await send("word", piece.text)
            elif "progress" in part["data"]:
                await send("progress", part["data"]["progress"])
    except Exception:
        await send("error", "Sorry, something went wrong on our side.")
    else:
        await send("done", "")


# %% 15.5 wrong: with `async for`
async def relay(graph, text, send):
    parts = graph.astream(
        {"messages": [HumanMessage(text)]},
        stream_mode=["custom", "messages"],
        subgraphs=True,
        version="v2",
    )
    try:
        for part in parts:
            if part["type"] == "messages":
                piece, source = part["data"]
                if piece.text and source["langgraph_node"] == "model":
                    await send("word", piece.text)
            elif "progress" in part["data"]:
                await send("progress", part["data"]["progress"])
    except Exception:
        await send("error", "Sorry, something went wrong on our side.")
    else:
        await send("done", "")


# %% 15.5 wrong: needs `astream`
async def relay(graph, text, send):
    parts = graph.stream(
        {"messages": [HumanMessage(text)]},
        stream_mode=["custom", "messages"],
        subgraphs=True,
        version="v2",
    )
    try:
        async for part in parts:
            if part["type"] == "messages":
                piece, source = part["data"]
                if piece.text and source["langgraph_node"] == "model":
                    await send("word", piece.text)
            elif "progress" in part["data"]:
                await send("progress", part["data"]["progress"])
    except Exception:
        await send("error", "Sorry, something went wrong on our side.")
    else:
        await send("done", "")


# %% 15.5 wrong: Something private
async def relay(graph, text, send):
    parts = graph.astream(
        {"messages": [HumanMessage(text)]},
        stream_mode=["custom", "messages"],
        subgraphs=True,
        version="v2",
    )
    try:
        async for part in parts:
            if part["type"] == "messages":
                piece, source = part["data"]
                if piece.text and part["ns"] and piece.type != "tool":
                    await send("word", piece.text)
            elif "progress" in part["data"]:
                await send("progress", part["data"]["progress"])
    except Exception:
        await send("error", "Sorry, something went wrong on our side.")
    else:
        await send("done", "")


# %% 15.6 right
class Parcels(TypedDict, total=False):
    order_ids: list[str]
    places: list[str]


def build_locator(place_of):
    async def ask(state, runtime):
        tasks = [asyncio.create_task(place_of(order_id)) for order_id in state["order_ids"]]
        for count, task in enumerate(asyncio.as_completed(tasks), start=1):
            await task
            runtime.stream_writer({"progress": f"{count}/{len(tasks)}"})
        return {"places": [task.result() for task in tasks]}

    return one_node(Parcels, ask)


# %% 15.6 wrong: before its answer
class Parcels(TypedDict, total=False):
    order_ids: list[str]
    places: list[str]


def build_locator(place_of):
    async def locate_all(state, runtime: Runtime):
        order_ids, answered = state["order_ids"], []

        async def locate_one(order_id):
            answered.append(order_id)
            runtime.stream_writer({"progress": f"{len(answered)}/{len(order_ids)}"})
            return await place_of(order_id)

        return {"places": await asyncio.gather(*[locate_one(order_id) for order_id in order_ids])}

    return one_node(Parcels, locate_all)


# %% 15.6 wrong: by their place in the list
class Parcels(TypedDict, total=False):
    order_ids: list[str]
    places: list[str]


def build_locator(place_of):
    async def locate_all(state, runtime: Runtime):
        order_ids, answered = state["order_ids"], []

        async def locate_one(order_id):
            place = await place_of(order_id)
            answered.append(order_id)
            runtime.stream_writer({"progress": f"{order_ids.index(order_id) + 1}/{len(order_ids)}"})
            return place

        return {"places": await asyncio.gather(*[locate_one(order_id) for order_id in order_ids])}

    return one_node(Parcels, locate_all)


# %% 15.6 wrong: from an earlier run
class Parcels(TypedDict, total=False):
    order_ids: list[str]
    places: list[str]


def build_locator(place_of):
    answered = []

    async def locate_all(state, runtime: Runtime):
        order_ids = state["order_ids"]

        async def locate_one(order_id):
            place = await place_of(order_id)
            answered.append(order_id)
            runtime.stream_writer({"progress": f"{len(answered)}/{len(order_ids)}"})
            return place

        return {"places": await asyncio.gather(*[locate_one(order_id) for order_id in order_ids])}

    return one_node(Parcels, locate_all)


# %% 15.6 wrong: needs no `await`
class Parcels(TypedDict, total=False):
    order_ids: list[str]
    places: list[str]


def build_locator(place_of):
    async def locate_all(state, runtime: Runtime):
        order_ids, answered = state["order_ids"], []

        async def locate_one(order_id):
            place = await place_of(order_id)
            answered.append(order_id)
            await runtime.stream_writer({"progress": f"{len(answered)}/{len(order_ids)}"})
            return place

        return {"places": await asyncio.gather(*[locate_one(order_id) for order_id in order_ids])}

    return one_node(Parcels, locate_all)


# %% 15.6 wrong: a parameter of that name
class Parcels(TypedDict, total=False):
    order_ids: list[str]
    places: list[str]


def build_locator(place_of):
    async def locate_all(state):
        order_ids, answered = state["order_ids"], []

        async def locate_one(order_id):
            place = await place_of(order_id)
            answered.append(order_id)
            runtime.stream_writer({"progress": f"{len(answered)}/{len(order_ids)}"})
            return place

        return {"places": await asyncio.gather(*[locate_one(order_id) for order_id in order_ids])}

    return one_node(Parcels, locate_all)


# %% 15.6 wrong: all the parcels at once
class Parcels(TypedDict, total=False):
    order_ids: list[str]
    places: list[str]


def build_locator(place_of):
    async def locate_all(state, runtime: Runtime):
        order_ids, answered = state["order_ids"], []

        async def locate_one(order_id):
            place = await place_of(order_id)
            answered.append(order_id)
            runtime.stream_writer({"progress": f"{len(answered)}/{len(order_ids)}"})
            return place

        return {"places": [await locate_one(order_id) for order_id in order_ids]}

    return one_node(Parcels, locate_all)


# %% 15.6 wrong: held back
class Parcels(TypedDict, total=False):
    order_ids: list[str]
    places: list[str]


def build_locator(place_of):
    async def ask(state, runtime):
        places = await asyncio.gather(*map(place_of, state["order_ids"]))
        for count in range(1, len(places) + 1):
            runtime.stream_writer({"progress": f"{count}/{len(places)}"})
        return {"places": places}

    return one_node(Parcels, ask)


# %% 15.1 wrong: This is the class
patient = RetryPolicy


# %% 15.2 wrong: `retry_policy=` got the class
def build_refunder(bank, notify):
    def pay(state):
        bank.pay(state["amount"], key=f"refund:{state['ticket_id']}")
        return {"status": "paid"}

    def failed(state, error: NodeError):
        if isinstance(error.error, PermissionError):
            return Command(update={"status": "refused"}, goto="tell")
        if isinstance(error.error, (ConnectionError, TimeoutError)):
            return Command(update={"status": "unknown"}, goto="tell")
        raise error.error

    def tell(state):
        notify(state["status"])

    b = StateGraph(Refund)
    b.add_node("pay", pay, retry_policy=RetryPolicy, error_handler=failed)
    b.add_node("tell", tell)
    b.add_edge(START, "pay")
    b.add_edge("pay", "tell")
    return b.compile()


# %% 15.1 wrong: just one class
patient = RetryPolicy(
    max_attempts=4, initial_interval=2, backoff_factor=3, retry_on=ConnectionError or TimeoutError
)


# %% 15.1 wrong: not its class
patient = RetryPolicy(
    max_attempts=4,
    initial_interval=2,
    backoff_factor=3,
    retry_on=lambda e: e in (ConnectionError, TimeoutError),
)


# %% 15.6 wrong: share one count
class Where(TypedDict, total=False):
    order_ids: list
    places: list


def build_locator(place_of):
    done = []

    async def find(state, runtime: Runtime):
        done.clear()

        async def one(o):
            place = await place_of(o)
            done.append(o)
            runtime.stream_writer({"progress": f"{len(done)}/{len(state['order_ids'])}"})
            return place

        return {"places": await asyncio.gather(*[one(o) for o in state["order_ids"]])}

    return one_node(Where, find)
