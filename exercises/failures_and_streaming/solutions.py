# %% 15.1
patient = RetryPolicy(
    retry_on=(ConnectionError, TimeoutError), max_attempts=4, initial_interval=2, backoff_factor=3
)


# %% 15.2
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

    def tell(state):  # a separate node, so that a failure here does not retry the payment
        notify(state["status"])

    policy = RetryPolicy(retry_on=no_answer, max_attempts=3)
    builder = StateGraph(Refund)
    builder.add_node("pay", pay, retry_policy=policy, error_handler=not_paid)
    builder.add_node("tell", tell)
    builder.add_edge(START, "pay")
    builder.add_edge("pay", "tell")
    builder.add_edge("tell", END)
    return builder.compile()


# %% 15.3
async def locate(order_ids, parcel_of, place_of):
    async def locate_one(order_id):
        parcel_id = await asyncio.to_thread(parcel_of, order_id)
        return await place_of(parcel_id)

    return await asyncio.gather(*[locate_one(order_id) for order_id in order_ids])


# %% 15.4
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
        builder.add_edge(name, "choose")
    builder.add_edge("choose", END)
    return builder.compile()


# %% 15.5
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
    else:
        await send("done", "")


# %% 15.6
class Parcels(TypedDict, total=False):
    order_ids: list[str]
    places: list[str]


def build_locator(place_of):
    async def locate_all(state, runtime: Runtime):
        order_ids, answered = state["order_ids"], []  # created here, so that each run starts at 0

        async def locate_one(order_id):
            place = await place_of(order_id)
            answered.append(order_id)
            runtime.stream_writer({"progress": f"{len(answered)}/{len(order_ids)}"})
            return place

        return {"places": await asyncio.gather(*[locate_one(order_id) for order_id in order_ids])}

    return one_node(Parcels, locate_all)
