# %% 10.1 right
def build_listener(model):
    builder = StateGraph(MessagesState)
    builder.add_node(
        "talk", lambda state: {"messages": AIMessage(model.invoke(state["messages"]).text)}
    )
    builder.add_edge(START, "talk")
    builder.add_edge("talk", END)
    return builder.compile(InMemorySaver())


# %% 10.1 wrong: no checkpointer
def build_listener(model):
    def reply(state):
        answer = model.invoke([RULES, *state["messages"]])
        return {"messages": [answer]}

    builder = StateGraph(MessagesState)
    builder.add_node("reply", reply)
    builder.add_edge(START, "reply")
    return builder.compile()


# %% 10.1 wrong: not the whole history
def build_listener(model):
    def reply(state):
        answer = model.invoke([RULES, state["messages"][-1]])
        return {"messages": [answer]}

    builder = StateGraph(MessagesState)
    builder.add_node("reply", reply)
    builder.add_edge(START, "reply")
    return builder.compile(checkpointer=InMemorySaver())


# %% 10.1 wrong: stored as the customer's words
def build_listener(model):
    def reply(state):
        answer = model.invoke([RULES, *state["messages"]])
        return {"messages": [answer.text]}

    builder = StateGraph(MessagesState)
    builder.add_node("reply", reply)
    builder.add_edge(START, "reply")
    return builder.compile(checkpointer=InMemorySaver())


# %% 10.1 wrong: A system message was stored
def build_listener(model):
    def reply(state):
        answer = model.invoke([RULES, *state["messages"]])
        return {"messages": [RULES, answer]}

    builder = StateGraph(MessagesState)
    builder.add_node("reply", reply)
    builder.add_edge(START, "reply")
    return builder.compile(checkpointer=InMemorySaver())


# %% 10.2 right
def serve(graph, login, request):
    if not login:
        raise PermissionError
    thread_id = repr((login, request["conversation"]))
    config = {"configurable": {"thread_id": thread_id}}
    match request["action"]:
        case "say":
            return graph.invoke({"messages": request["text"]}, config)["messages"][-1].content
        case "read":
            values = graph.get_state(config).values
            return [m.content for m in values["messages"]] if values else []
        case "erase":
            graph.checkpointer.delete_thread(thread_id)


# %% 10.2 wrong: Another customer reached
def serve(graph, login, request):
    """Do what the request asks, on one of this customer's own threads."""
    if login is None:
        raise PermissionError("Please log in first.")
    config = careless_thread(login, request)
    if request["action"] == "say":
        return say(graph, config, request["text"])
    if request["action"] == "read":
        messages = graph.get_state(config).values.get("messages", [])
        return [message.text for message in messages]
    if request["action"] == "erase":
        graph.checkpointer.delete_thread(config["configurable"]["thread_id"])
    return None


# %% 10.2 wrong: Put a separator
def serve(graph, login, request):
    """Do what the request asks, on one of this customer's own threads."""
    if login is None:
        raise PermissionError("Please log in first.")
    config = {"configurable": {"thread_id": login + request["conversation"]}}
    if request["action"] == "say":
        return say(graph, config, request["text"])
    if request["action"] == "read":
        messages = graph.get_state(config).values.get("messages", [])
        return [message.text for message in messages]
    if request["action"] == "erase":
        graph.checkpointer.delete_thread(config["configurable"]["thread_id"])
    return None


# %% 10.2 wrong: share one thread
def serve(graph, login, request):
    """Do what the request asks, on one of this customer's own threads."""
    if login is None:
        raise PermissionError("Please log in first.")
    config = {"configurable": {"thread_id": login}}
    if request["action"] == "say":
        return say(graph, config, request["text"])
    if request["action"] == "read":
        messages = graph.get_state(config).values.get("messages", [])
        return [message.text for message in messages]
    if request["action"] == "erase":
        graph.checkpointer.delete_thread(config["configurable"]["thread_id"])
    return None


# %% 10.2 wrong: can be trusted
def serve(graph, login, request):
    """Do what the request asks, on one of this customer's own threads."""
    if login is None:
        raise PermissionError("Please log in first.")
    config = own_thread(request.get("customer", login), request)
    if request["action"] == "say":
        return say(graph, config, request["text"])
    if request["action"] == "read":
        messages = graph.get_state(config).values.get("messages", [])
        return [message.text for message in messages]
    if request["action"] == "erase":
        graph.checkpointer.delete_thread(config["configurable"]["thread_id"])
    return None


# %% 10.2 wrong: still holds the conversation
def serve(graph, login, request):
    """Do what the request asks, on one of this customer's own threads."""
    if login is None:
        raise PermissionError("Please log in first.")
    config = own_thread(login, request)
    if request["action"] == "say":
        return say(graph, config, request["text"])
    if request["action"] == "read":
        messages = graph.get_state(config).values.get("messages", [])
        return [message.text for message in messages]
    if request["action"] == "erase":
        graph.checkpointer.delete_thread(request["conversation"])
    return None


# %% 10.2 wrong: and not the config
def serve(graph, login, request):
    """Do what the request asks, on one of this customer's own threads."""
    if login is None:
        raise PermissionError("Please log in first.")
    config = own_thread(login, request)
    if request["action"] == "say":
        return say(graph, config, request["text"])
    if request["action"] == "read":
        messages = graph.get_state(config).values.get("messages", [])
        return [message.text for message in messages]
    if request["action"] == "erase":
        graph.checkpointer.delete_thread(config)
    return None


# %% 10.2 wrong: An empty thread
def serve(graph, login, request):
    """Do what the request asks, on one of this customer's own threads."""
    if login is None:
        raise PermissionError("Please log in first.")
    config = own_thread(login, request)
    if request["action"] == "say":
        return say(graph, config, request["text"])
    if request["action"] == "read":
        messages = graph.get_state(config).values["messages"]
        return [message.text for message in messages]
    if request["action"] == "erase":
        graph.checkpointer.delete_thread(config["configurable"]["thread_id"])
    return None


# %% 10.2 wrong: No turn was taken
def serve(graph, login, request):
    """Do what the request asks, on one of this customer's own threads."""
    if login is None:
        raise PermissionError("Please log in first.")
    config = own_thread(login, request)
    if request["action"] == "say":
        return say(build_bot(chat_model(offline=True, delay=0)), config, request["text"])
    if request["action"] == "read":
        messages = graph.get_state(config).values.get("messages", [])
        return [message.text for message in messages]
    if request["action"] == "erase":
        graph.checkpointer.delete_thread(config["configurable"]["thread_id"])
    return None


# %% 10.2 wrong: must raise
def serve(graph, login, request):
    """Do what the request asks, on one of this customer's own threads."""
    if login is None:
        return PermissionError("Please log in first.")
    config = own_thread(login, request)
    if request["action"] == "say":
        return say(graph, config, request["text"])
    if request["action"] == "read":
        messages = graph.get_state(config).values.get("messages", [])
        return [message.text for message in messages]
    if request["action"] == "erase":
        graph.checkpointer.delete_thread(config["configurable"]["thread_id"])
    return None


# %% 10.3 right
def fit(rules, messages, budget):
    for start in range(0, len(messages), 2):
        prompt = [rules] + messages[start:]
        if count_tokens_approximately(prompt) <= budget:
            return prompt
    raise ValueError("too long")


# %% 10.3 wrong: over the budget
def fit(rules, messages, budget):
    """The rules, and the newest whole turns that fit in the budget beside them."""
    kept = trim_messages(
        messages,
        max_tokens=budget,
        token_counter=count_tokens_approximately,
        start_on="human",
    )
    if not kept:
        raise ValueError("That message is too long.")
    return [rules, *kept]


# %% 10.3 wrong: cut in half
def fit(rules, messages, budget):
    """The rules, and the newest whole turns that fit in the budget beside them."""
    kept = trim_messages(
        messages,
        max_tokens=budget - count_tokens_approximately([rules]),
        token_counter=count_tokens_approximately,
    )
    if not kept:
        raise ValueError("That message is too long.")
    return [rules, *kept]


# %% 10.3 wrong: start with the rules
def fit(rules, messages, budget):
    """The rules, and the newest whole turns that fit in the budget beside them."""
    kept = trim_messages(
        messages,
        max_tokens=budget - count_tokens_approximately([rules]),
        token_counter=count_tokens_approximately,
        start_on="human",
    )
    if not kept:
        raise ValueError("That message is too long.")
    return kept


# %% 10.3 wrong: Raise `ValueError`
def fit(rules, messages, budget):
    """The rules, and the newest whole turns that fit in the budget beside them."""
    kept = trim_messages(
        messages,
        max_tokens=budget - count_tokens_approximately([rules]),
        token_counter=count_tokens_approximately,
        start_on="human",
    )
    if not kept:
        kept = messages[-1:]
    return [rules, *kept]


# %% 10.3 wrong: One more turn
def fit(rules, messages, budget):
    """The rules, and the newest whole turns that fit in the budget beside them."""
    kept = trim_messages(
        messages,
        max_tokens=budget - 1 - count_tokens_approximately([rules]),
        token_counter=count_tokens_approximately,
        start_on="human",
    )
    if not kept:
        raise ValueError("That message is too long.")
    return [rules, *kept]


# %% 10.3 wrong: has changed
def fit(rules, messages, budget):
    while count_tokens_approximately([rules, *messages]) > budget:
        if len(messages) == 1:
            raise ValueError("too long")
        del messages[:2]
    return [rules, *messages]


# %% 10.4 right
CARD = re.compile(r"\d{4}(?:[ -]?\d{4}){3}")


def hide_cards(state):
    hidden = [m.model_copy(update={"content": CARD.sub("****", m.text)}) for m in state["messages"]]
    return {"messages": hidden}


# %% 10.4 wrong: were appended
CARD = re.compile(r"\d{4}(?:[ -]?\d{4}){3}")


def hide_cards(state):
    """Replace each message that holds a card number with one that does not."""
    changed = []
    for message in state["messages"]:
        if CARD.search(message.text):
            same_speaker = type(message)
            changed.append(same_speaker(CARD.sub("****", message.text)))
    return {"messages": changed}


# %% 10.4 wrong: changed its speaker
CARD = re.compile(r"\d{4}(?:[ -]?\d{4}){3}")


def hide_cards(state):
    """Replace each message that holds a card number with one that does not."""
    changed = []
    for message in state["messages"]:
        if CARD.search(message.text):
            same_speaker = HumanMessage
            changed.append(same_speaker(CARD.sub("****", message.text), id=message.id))
    return {"messages": changed}


# %% 10.4 wrong: A card number is left
CARD = re.compile(r"\d{4}(?:[ -]?\d{4}){3}")


def hide_cards(state):
    """Replace each message that holds a card number with one that does not."""
    changed = []
    for message in state["messages"][-1:]:
        if CARD.search(message.text):
            same_speaker = type(message)
            changed.append(same_speaker(CARD.sub("****", message.text), id=message.id))
    return {"messages": changed}


# %% 10.4 wrong: Nothing changed
CARD = re.compile(r"\d{4}(?:[ -]?\d{4}){3}")


def hide_cards(state):
    """Replace each message that holds a card number with one that does not."""
    changed = []
    for message in state["messages"]:
        if CARD.search(message.text):
            same_speaker = type(message)
            message.content = CARD.sub("****", message.text)
    return {"messages": changed}


# %% 10.4 wrong: were deleted
CARD = re.compile(r"\d{4}(?:[ -]?\d{4}){3}")


def hide_cards(state):
    """Replace each message that holds a card number with one that does not."""
    changed = []
    for message in state["messages"]:
        if CARD.search(message.text):
            same_speaker = type(message)
            changed.append(RemoveMessage(id=message.id))
    return {"messages": changed}


# %% 10.4 wrong: changed places
CARD = re.compile(r"\d{4}(?:[ -]?\d{4}){3}")


def hide_cards(state):
    """Replace each message that holds a card number with one that does not."""
    changed = []
    for message in state["messages"]:
        if CARD.search(message.text):
            same_speaker = type(message)
            changed += [RemoveMessage(id=message.id), same_speaker(CARD.sub("****", message.text))]
    return {"messages": changed}


# %% 10.5 right
def build_concierge(model, summariser):
    def turn(state):
        *old, question = state["messages"]
        summary, gone = state.get("summary", ""), []
        if old and count_tokens_approximately(state["messages"]) > 200:
            lines = [summary, *(f"{m.type}: {m.text}" for m in old)]
            try:
                summary = summariser.invoke("Summarise:\n" + "\n".join(lines)).text
                old, gone = [], [RemoveMessage(id=m.id) for m in old]
            except ConnectionError:
                pass
        answer = model.invoke([SystemMessage(f"Be brief. {summary}"), *old, question])
        return {"summary": summary, "messages": [*gone, answer]}

    builder = StateGraph(Notes).add_node(turn).add_edge(START, "turn")
    return builder.compile(checkpointer=InMemorySaver())


# %% 10.5 wrong: previous summary
def build_concierge(model, summariser):
    """A chat graph that sums up a large history before it replies."""

    def is_it_large(state):
        messages = state["messages"]
        is_large = len(messages) > 1 and count_tokens_approximately(messages) > 200
        return "summarise" if is_large else "reply"

    def summarise(state):
        old = state["messages"][:-1]
        try:
            summary = summariser.invoke([*old, SUM_UP]).text
        except ConnectionError:
            return {}
        return {"summary": summary, "messages": [RemoveMessage(id=message.id) for message in old]}

    def reply(state):
        return {"messages": [model.invoke([RULES, *notes(state), *state["messages"]])]}

    builder = StateGraph(Notes)
    builder.add_node("summarise", summarise)
    builder.add_node("reply", reply)
    builder.add_conditional_edges(START, is_it_large, ["summarise", "reply"])
    builder.add_edge("summarise", "reply")
    return builder.compile(checkpointer=InMemorySaver())


# %% 10.5 wrong: lacks the summary
def build_concierge(model, summariser):
    """A chat graph that sums up a large history before it replies."""

    def is_it_large(state):
        messages = state["messages"]
        is_large = len(messages) > 1 and count_tokens_approximately(messages) > 200
        return "summarise" if is_large else "reply"

    def summarise(state):
        old = state["messages"][:-1]
        try:
            summary = summariser.invoke([*notes(state), *old, SUM_UP]).text
        except ConnectionError:
            return {}
        return {"summary": summary, "messages": [RemoveMessage(id=message.id) for message in old]}

    def reply(state):
        return {"messages": [model.invoke([RULES, *state["messages"]])]}

    builder = StateGraph(Notes)
    builder.add_node("summarise", summarise)
    builder.add_node("reply", reply)
    builder.add_conditional_edges(START, is_it_large, ["summarise", "reply"])
    builder.add_edge("summarise", "reply")
    return builder.compile(checkpointer=InMemorySaver())


# %% 10.5 wrong: still stored
def build_concierge(model, summariser):
    """A chat graph that sums up a large history before it replies."""

    def is_it_large(state):
        messages = state["messages"]
        is_large = len(messages) > 1 and count_tokens_approximately(messages) > 200
        return "summarise" if is_large else "reply"

    def summarise(state):
        old = state["messages"][:-1]
        try:
            summary = summariser.invoke([*notes(state), *old, SUM_UP]).text
        except ConnectionError:
            return {}
        return {"summary": summary, "messages": state["messages"][-1:]}

    def reply(state):
        return {"messages": [model.invoke([RULES, *notes(state), *state["messages"]])]}

    builder = StateGraph(Notes)
    builder.add_node("summarise", summarise)
    builder.add_node("reply", reply)
    builder.add_conditional_edges(START, is_it_large, ["summarise", "reply"])
    builder.add_edge("summarise", "reply")
    return builder.compile(checkpointer=InMemorySaver())


# %% 10.5 wrong: deleted all the same
def build_concierge(model, summariser):
    """A chat graph that sums up a large history before it replies."""

    def is_it_large(state):
        messages = state["messages"]
        is_large = len(messages) > 1 and count_tokens_approximately(messages) > 200
        return "summarise" if is_large else "reply"

    def summarise(state):
        old = state["messages"][:-1]
        try:
            summary = summariser.invoke([*notes(state), *old, SUM_UP]).text
        except ConnectionError:
            return {"messages": [RemoveMessage(id=message.id) for message in old]}
        return {"summary": summary, "messages": [RemoveMessage(id=message.id) for message in old]}

    def reply(state):
        return {"messages": [model.invoke([RULES, *notes(state), *state["messages"]])]}

    builder = StateGraph(Notes)
    builder.add_node("summarise", summarise)
    builder.add_node("reply", reply)
    builder.add_conditional_edges(START, is_it_large, ["summarise", "reply"])
    builder.add_edge("summarise", "reply")
    return builder.compile(checkpointer=InMemorySaver())


# %% 10.5 wrong: no earlier messages
def build_concierge(model, summariser):
    """A chat graph that sums up a large history before it replies."""

    def is_it_large(state):
        messages = state["messages"]
        is_large = count_tokens_approximately(messages) > 200
        return "summarise" if is_large else "reply"

    def summarise(state):
        old = state["messages"][:-1]
        try:
            summary = summariser.invoke([*notes(state), *old, SUM_UP]).text
        except ConnectionError:
            return {}
        return {"summary": summary, "messages": [RemoveMessage(id=message.id) for message in old]}

    def reply(state):
        return {"messages": [model.invoke([RULES, *notes(state), *state["messages"]])]}

    builder = StateGraph(Notes)
    builder.add_node("summarise", summarise)
    builder.add_node("reply", reply)
    builder.add_conditional_edges(START, is_it_large, ["summarise", "reply"])
    builder.add_edge("summarise", "reply")
    return builder.compile(checkpointer=InMemorySaver())


# %% 10.5 wrong: does not declare `summary`
def build_concierge(model, summariser):
    """A chat graph that sums up a large history before it replies."""

    def is_it_large(state):
        messages = state["messages"]
        is_large = len(messages) > 1 and count_tokens_approximately(messages) > 200
        return "summarise" if is_large else "reply"

    def summarise(state):
        old = state["messages"][:-1]
        try:
            summary = summariser.invoke([*notes(state), *old, SUM_UP]).text
        except ConnectionError:
            return {}
        return {"summary": summary, "messages": [RemoveMessage(id=message.id) for message in old]}

    def reply(state):
        return {"messages": [model.invoke([RULES, *notes(state), *state["messages"]])]}

    builder = StateGraph(MessagesState)
    builder.add_node("summarise", summarise)
    builder.add_node("reply", reply)
    builder.add_conditional_edges(START, is_it_large, ["summarise", "reply"])
    builder.add_edge("summarise", "reply")
    return builder.compile(checkpointer=InMemorySaver())


# %% 10.5 wrong: not asked to sum
def build_concierge(model, summariser):
    """A chat graph that sums up a large history before it replies."""

    def is_it_large(state):
        messages = state["messages"]
        is_large = len(messages) > 1 and count_tokens_approximately(messages) > 200
        return "summarise" if is_large else "reply"

    def summarise(state):
        old = state["messages"][:-1]
        try:
            summary = summariser.invoke([*notes(state), *old]).text
        except ConnectionError:
            return {}
        return {"summary": summary, "messages": [RemoveMessage(id=message.id) for message in old]}

    def reply(state):
        return {"messages": [model.invoke([RULES, *notes(state), *state["messages"]])]}

    builder = StateGraph(Notes)
    builder.add_node("summarise", summarise)
    builder.add_node("reply", reply)
    builder.add_conditional_edges(START, is_it_large, ["summarise", "reply"])
    builder.add_edge("summarise", "reply")
    return builder.compile(checkpointer=InMemorySaver())


# %% 10.5 wrong: not shown all
def build_concierge(model, summariser):
    """A chat graph that sums up a large history before it replies."""

    def is_it_large(state):
        messages = state["messages"]
        is_large = len(messages) > 1 and count_tokens_approximately(messages) > 200
        return "summarise" if is_large else "reply"

    def summarise(state):
        old = state["messages"][:-2]
        try:
            summary = summariser.invoke([*notes(state), *old, SUM_UP]).text
        except ConnectionError:
            return {}
        return {"summary": summary, "messages": [RemoveMessage(id=message.id) for message in old]}

    def reply(state):
        return {"messages": [model.invoke([RULES, *notes(state), *state["messages"]])]}

    builder = StateGraph(Notes)
    builder.add_node("summarise", summarise)
    builder.add_node("reply", reply)
    builder.add_conditional_edges(START, is_it_large, ["summarise", "reply"])
    builder.add_edge("summarise", "reply")
    return builder.compile(checkpointer=InMemorySaver())


# %% 10.5 wrong: `model` was not called
def build_concierge(model, summariser):
    """A chat graph that sums up a large history before it replies."""

    def is_it_large(state):
        messages = state["messages"]
        is_large = len(messages) > 1 and count_tokens_approximately(messages) > 200
        return "summarise" if is_large else "reply"

    def summarise(state):
        old = state["messages"][:-1]
        try:
            summary = summariser.invoke([*notes(state), *old, SUM_UP]).text
        except ConnectionError:
            return {}
        return {"summary": summary, "messages": [RemoveMessage(id=message.id) for message in old]}

    def reply(state):
        return {"messages": [meter.invoke([RULES, *notes(state), *state["messages"]])]}

    builder = StateGraph(Notes)
    builder.add_node("summarise", summarise)
    builder.add_node("reply", reply)
    builder.add_conditional_edges(START, is_it_large, ["summarise", "reply"])
    builder.add_edge("summarise", "reply")
    return builder.compile(checkpointer=InMemorySaver())


# %% 10.1 harmless
# The task asks for the history, and leaves the rules to the learner.
# [RULES, *state['messages']] => [*state['messages']]


# %% 10.2 harmless
# A function that ends without a `return` gives None.
# return None => pass


# %% 10.5 harmless
# A turn starts with an odd number of messages, so there are never just two.
# 1 => 2 in len(messages) > 1
# The task leaves the rules to the learner.
# [RULES, *notes(state), *state['messages']] => [*notes(state), *state['messages']]


# %% 10.1 wrong: got the class
def build_listener(model):
    def reply(state):
        answer = model.invoke([RULES, *state["messages"]])
        return {"messages": [answer]}

    builder = StateGraph(MessagesState)
    builder.add_node("reply", reply)
    builder.add_edge(START, "reply")
    return builder.compile(checkpointer=InMemorySaver)


# %% 10.2 wrong: the checkpointer of `graph`
def serve(graph, login, request):
    if login is None:
        raise PermissionError("Log in")
    config = own_thread(login, request)
    if request["action"] == "say":
        return say(graph, config, request["text"])
    if request["action"] == "read":
        return [m.text for m in graph.get_state(config).values.get("messages", [])]
    if request["action"] == "erase":
        bot.checkpointer.delete_thread(config["configurable"]["thread_id"])


# %% 10.3 wrong: Put it in brackets
def fit(rules, messages, budget):
    if count_tokens_approximately([rules, messages[-1]]) > budget:
        raise ValueError("too long")
    left = budget - count_tokens_approximately(rules)
    return [
        rules,
        *trim_messages(
            messages, max_tokens=left, token_counter=count_tokens_approximately, start_on="human"
        ),
    ]


# %% 10.4 wrong: can only be read
CARD = re.compile(r"\d{4}(?:[ -]?\d{4}){3}")


def hide_cards(state):
    for m in state["messages"]:
        m.text = CARD.sub("****", m.text)
    return {"messages": state["messages"]}


# %% 10.5 wrong: call `meter`
def build_concierge(model, summariser):
    def route(state):
        m = state["messages"]
        return "summarise" if count_tokens_approximately(m) > 200 and len(m) > 1 else "reply"

    def summarise(state):
        old = state["messages"][:-1]
        try:
            summary = summariser.invoke([*notes(state), *old, SUM_UP]).text
        except ConnectionError:
            return {}
        return {"summary": summary, "messages": [RemoveMessage(id=m.id) for m in old]}

    def reply(state):
        return {"messages": [model.invoke([RULES, *notes(state), *state["messages"]])]}

    b = StateGraph(Notes)
    b.add_node("summarise", summarise)
    b.add_node("reply", reply_from_notes)
    b.add_conditional_edges(START, route, ["summarise", "reply"])
    b.add_edge("summarise", "reply")
    return b.compile(checkpointer=InMemorySaver())


# %% 10.5 wrong: ended with no reply
def build_concierge(model, summariser):
    def route(state):
        m = state["messages"]
        return "summarise" if count_tokens_approximately(m) > 200 and len(m) > 1 else "reply"

    def summarise(state):
        old = state["messages"][:-1]
        try:
            summary = summariser.invoke([*notes(state), *old, SUM_UP]).text
        except ConnectionError:
            return {}
        return {"summary": summary, "messages": [RemoveMessage(id=m.id) for m in old]}

    def reply(state):
        return {"messages": [model.invoke([RULES, *notes(state), *state["messages"]])]}

    b = StateGraph(Notes)
    b.add_node("summarise", summarise)
    b.add_node("reply", reply)
    b.add_conditional_edges(START, route, ["summarise", "reply"])
    return b.compile(checkpointer=InMemorySaver())


# %% 10.4 wrong: middle of a text
CARD = re.compile(r"\d{4}(?:[ -]?\d{4}){3}")


def hide_cards(state):
    return {
        "messages": [
            type(m)(CARD.sub("****", m.text), id=m.id)
            for m in state["messages"]
            if CARD.match(m.text)
        ]
    }


# %% 10.4 wrong: first number
CARD = re.compile(r"\d{4}(?:[ -]?\d{4}){3}")


def hide_cards(state):
    return {
        "messages": [
            type(m)(CARD.sub("****", m.text, count=1), id=m.id)
            for m in state["messages"]
            if CARD.search(m.text)
        ]
    }


# %% 10.5 wrong: the last reply is missing
def build_concierge(model, summariser):
    def route(state):
        m = state["messages"]
        return "fold" if len(m) > 1 and count_tokens_approximately(m) > 200 else "reply"

    def fold(state):
        old = state["messages"][:-2]
        try:
            summary = summariser.invoke([*notes(state), *old, SUM_UP]).text
        except ConnectionError:
            return {}
        return {"summary": summary, "messages": [RemoveMessage(id=m.id) for m in old]}

    def reply(state):
        return {"messages": [model.invoke([RULES, *notes(state), *state["messages"]])]}

    b = StateGraph(Notes)
    b.add_node("fold", fold)
    b.add_node("reply", reply)
    b.add_conditional_edges(START, route, ["fold", "reply"])
    b.add_edge("fold", "reply")
    return b.compile(checkpointer=InMemorySaver())


# %% 10.5 wrong: the new question included
def build_concierge(model, summariser):
    def fold(state):
        old = state["messages"][:-1]
        if not old or count_tokens_approximately(old) <= 200:
            return {}
        try:
            s = summariser.invoke([*notes(state), *old, SUM_UP]).text
        except ConnectionError:
            return {}
        return {"summary": s, "messages": [RemoveMessage(id=m.id) for m in old]}

    def reply(state):
        return {"messages": [model.invoke([RULES, *notes(state), *state["messages"]])]}

    return (
        StateGraph(Notes)
        .add_node("f", fold)
        .add_node("r", reply)
        .add_edge(START, "f")
        .add_edge("f", "r")
        .compile(checkpointer=InMemorySaver())
    )
