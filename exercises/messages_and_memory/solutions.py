# %% 10.1
def build_listener(model):
    def reply(state):
        answer = model.invoke([RULES, *state["messages"]])  # the whole history
        return {"messages": [answer]}  # the message, and not its text

    builder = StateGraph(MessagesState)
    builder.add_node("reply", reply)
    builder.add_edge(START, "reply")
    return builder.compile(checkpointer=InMemorySaver())


# %% 10.2
def serve(graph, user, request):
    """Do what the request asks, on one of this customer's own threads."""
    if user is None:
        raise PermissionError("Please log in first.")
    config = own_thread(user, request)  # once, so that no action can omit the user
    if request["action"] == "say":
        return say(graph, config, request["text"])
    if request["action"] == "read":
        messages = graph.get_state(config).values.get("messages", [])
        return [message.text for message in messages]
    if request["action"] == "erase":
        graph.checkpointer.delete_thread(config["configurable"]["thread_id"])
    return None


# %% 10.3
def fit(rules, messages, budget):
    """The rules, and the newest whole turns that fit in the rest of the budget."""
    kept = trim_messages(
        messages,
        max_tokens=budget - count_tokens_approximately([rules]),
        token_counter=count_tokens_approximately,
        start_on="human",
    )
    if not kept:
        raise ValueError("That message is too long.")
    return [rules, *kept]


# %% 10.4
CARD = re.compile(r"\d{4}(?:[ -]?\d{4}){3}")


def hide_cards(state):
    """Replace each message that holds a card number with one that does not."""
    changed = []
    for message in state["messages"]:
        if CARD.search(message.text):
            same_class = type(message)  # HumanMessage or AIMessage
            changed.append(same_class(CARD.sub("****", message.text), id=message.id))
    return {"messages": changed}


# %% 10.5
def build_concierge(model, summariser):
    """A chat graph that summarises a large history before it replies."""

    def is_it_large(state):
        messages = state["messages"]
        is_large = len(messages) > 1 and count_tokens_approximately(messages) > 200
        return "summarise" if is_large else "reply"

    def summarise(state):
        old = state["messages"][:-1]
        try:
            summary = summariser.invoke([*notes(state), *old, SUM_UP]).text
        except ConnectionError:
            return {}  # keep everything, and try again on the next turn
        return {"summary": summary, "messages": [RemoveMessage(id=message.id) for message in old]}

    def reply(state):
        return {"messages": [model.invoke([RULES, *notes(state), *state["messages"]])]}

    builder = StateGraph(Notes)
    builder.add_node("summarise", summarise)
    builder.add_node("reply", reply)
    builder.add_conditional_edges(START, is_it_large, ["summarise", "reply"])
    builder.add_edge("summarise", "reply")
    return builder.compile(checkpointer=InMemorySaver())
