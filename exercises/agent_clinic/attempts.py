"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""


# %% 18.1 right
def recent(messages, most):
    starts = [n for n, message in enumerate(messages) if isinstance(message, HumanMessage)]
    return messages[next((n for n in starts if len(messages) - n <= most), starts[-1]) :]


# %% 18.1 wrong: would fit
def recent(messages, most):
    starts = [i for i, m in enumerate(messages) if m.type == "human"]
    for s in starts:
        if len(messages) - s < most:
            return messages[s:]
    return messages[starts[-1] :] if starts else []


# %% 18.1 wrong: is empty
def recent(messages, most):
    return trim_messages(messages, max_tokens=most, token_counter=len, start_on="human")


# %% 18.1 wrong: whose call
def recent(messages, most):
    return messages[-most:]


# %% 18.1 wrong: over the limit
def recent(messages, most):
    return list(messages)


# %% 18.1 wrong: middle of a turn
def recent(messages, most):
    kept = messages[-most:]
    while kept and kept[0].type == "tool":
        kept = kept[1:]
    return kept


# %% 18.2 right
def build_stock_agent(model):
    def call_model(state):
        return {"messages": [model.bind_tools([count_stock]).invoke(state["messages"])]}

    def run_tools(state):
        results = []
        for call in state["messages"][-1].invalid_tool_calls:
            text = "The arguments were not valid JSON. Make the call again."
            results.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
        for call in state["messages"][-1].tool_calls:
            results.append(ToolMessage(count_stock.invoke(call["args"]), tool_call_id=call["id"]))
        return {"messages": results}

    def wants_tools(state):
        last = state["messages"][-1]
        return "tools" if last.tool_calls or last.invalid_tool_calls else END

    builder = StateGraph(MessagesState)
    builder.add_node("model", call_model)
    builder.add_node("tools", run_tools)
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", wants_tools, ["tools", END])
    builder.add_edge("tools", "model")
    return builder.compile()


# %% 18.2 wrong: only `None`
def build_stock_agent(model):
    def call_model(state):
        return {"messages": [model.bind_tools([count_stock]).invoke(state["messages"])]}

    def run_tools(state):
        results = []
        last = state["messages"][-1]
        for call in last.tool_calls:
            results.append(ToolMessage(count_stock.invoke(call["args"]), tool_call_id=call["id"]))
        for call in last.invalid_tool_calls:
            results.append(ToolMessage(call.get("error"), tool_call_id=call["id"], status="error"))
        return {"messages": results}

    def wants_tools(state):
        last = state["messages"][-1]
        return "tools" if last.tool_calls or last.invalid_tool_calls else END

    builder = StateGraph(MessagesState)
    builder.add_node("model", call_model)
    builder.add_node("tools", run_tools)
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", wants_tools, ["tools", END])
    builder.add_edge("tools", "model")
    return builder.compile()


# %% 18.2 wrong: has no result
def build_stock_agent(model):
    def call_model(state):
        return {"messages": [model.bind_tools([count_stock]).invoke(state["messages"])]}

    def run_tools(state):
        results = []
        for call in state["messages"][-1].tool_calls:
            results.append(ToolMessage(count_stock.invoke(call["args"]), tool_call_id=call["id"]))
        return {"messages": results}

    def wants_tools(state):
        last = state["messages"][-1]
        return "tools" if last.tool_calls or last.invalid_tool_calls else END

    builder = StateGraph(MessagesState)
    builder.add_node("model", call_model)
    builder.add_node("tools", run_tools)
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", wants_tools, ["tools", END])
    builder.add_edge("tools", "model")
    return builder.compile()


# %% 18.2 wrong: router
def build_stock_agent(model):
    def call_model(state):
        return {"messages": [model.bind_tools([count_stock]).invoke(state["messages"])]}

    def run_tools(state):
        results = []
        for call in state["messages"][-1].tool_calls:
            results.append(ToolMessage(count_stock.invoke(call["args"]), tool_call_id=call["id"]))
        for call in state["messages"][-1].invalid_tool_calls:
            text = "The arguments were not valid JSON. Make the call again."
            results.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
        return {"messages": results}

    def wants_tools(state):
        return "tools" if state["messages"][-1].tool_calls else END

    builder = StateGraph(MessagesState)
    builder.add_node("model", call_model)
    builder.add_node("tools", run_tools)
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", wants_tools, ["tools", END])
    builder.add_edge("tools", "model")
    return builder.compile()


# %% 18.2 wrong: Only one unreadable call
def build_stock_agent(model):
    def call_model(state):
        return {"messages": [model.bind_tools([count_stock]).invoke(state["messages"])]}

    def run_tools(state):
        results = []
        for call in state["messages"][-1].tool_calls:
            results.append(ToolMessage(count_stock.invoke(call["args"]), tool_call_id=call["id"]))
        for call in state["messages"][-1].invalid_tool_calls[:1]:
            text = "The arguments were not valid JSON. Make the call again."
            results.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
        return {"messages": results}

    def wants_tools(state):
        last = state["messages"][-1]
        return "tools" if last.tool_calls or last.invalid_tool_calls else END

    builder = StateGraph(MessagesState)
    builder.add_node("model", call_model)
    builder.add_node("tools", run_tools)
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", wants_tools, ["tools", END])
    builder.add_edge("tools", "model")
    return builder.compile()


# %% 18.3 right
class Shopping(AgentState):
    basket: Annotated[list, lambda old, new: [*old, *new]]


@tool
def add_to_basket(item: str, runtime: ToolRuntime) -> Command:
    """Put one item in the customer's basket."""
    return result_of(runtime, f"Added: {item}.", basket=[item])


def build_shopper(model):
    return create_agent(
        model, tools=[add_to_basket], state_schema=Shopping, checkpointer=InMemorySaver()
    )


# %% 18.3 wrong: old items
class Shopping(AgentState):
    basket: Annotated[list, operator.add]


@tool
def add_to_basket(item: str, runtime: ToolRuntime) -> Command:
    """Put one item in the customer's basket."""
    basket = runtime.state.get("basket", [])
    return result_of(runtime, f"Added: {item}.", basket=[*basket, item])


def build_shopper(model):
    return create_agent(
        model, tools=[add_to_basket], state_schema=Shopping, checkpointer=InMemorySaver()
    )


# %% 18.3 wrong: was lost
class Shopping(AgentState):
    basket: Annotated[list, lambda old, new: new]


@tool
def add_to_basket(item: str, runtime: ToolRuntime) -> Command:
    """Put one item in the customer's basket."""
    basket = runtime.state.get("basket", [])
    return result_of(runtime, f"Added: {item}.", basket=[*basket, item])


def build_shopper(model):
    return create_agent(
        model, tools=[add_to_basket], state_schema=Shopping, checkpointer=InMemorySaver()
    )


# %% 18.3 wrong: was lost
class Shopping(AgentState):
    basket: Annotated[list, lambda old, new: list(dict.fromkeys(old + new))]


@tool
def add_to_basket(item: str, runtime: ToolRuntime) -> Command:
    """Put one item in the customer's basket."""
    basket = runtime.state.get("basket", [])
    return result_of(runtime, f"Added: {item}.", basket=[*basket, item])


def build_shopper(model):
    return create_agent(
        model, tools=[add_to_basket], state_schema=Shopping, checkpointer=InMemorySaver()
    )


# %% 18.4 right
def build_refunder(model, pay):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]):
        """Refund an amount on an order, if a reviewer agrees."""
        no = f"Refused: {order_id}."
        if any(m.type == "tool" and m.text == no for m in runtime.state["messages"]):
            return result_of(runtime, no, status="error")
        if interrupt({"order": order_id, "amount": amount}) is not True:
            return result_of(runtime, no, status="error")
        pay(runtime.context.customer, order_id, amount)
        return "The refund is paid."

    return create_agent(
        model,
        tools=[refund],
        middleware=[ModelCallLimitMiddleware(run_limit=3)],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 18.4 wrong: `state_schema=`
class Refunds(AgentState):
    refused: Annotated[list, operator.add]


def build_refunder(model, pay):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]):
        """Refund an amount on an order, if a reviewer agrees."""
        if order_id in runtime.state.get("refused", []):
            return result_of(runtime, "Already refused.", status="error")
        if interrupt({"order": order_id, "amount": amount}) is not True:
            return result_of(runtime, "The reviewer said no.", status="error", refused=[order_id])
        pay(runtime.context.customer, order_id, amount)
        return "The refund is paid."

    return create_agent(
        model,
        tools=[refund],
        middleware=[ModelCallLimitMiddleware(run_limit=3)],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 18.4 wrong: asked again
def build_refunder(model, pay):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]):
        """Refund an amount on an order, if a reviewer agrees."""
        if interrupt({"order": order_id, "amount": amount}) is not True:
            return result_of(runtime, "The reviewer said no. Never ask again.", status="error")
        pay(runtime.context.customer, order_id, amount)
        return "The refund is paid."

    return create_agent(
        model,
        tools=[refund],
        middleware=[ModelCallLimitMiddleware(run_limit=3)],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 18.4 wrong: Another conversation
def build_refunder(model, pay):
    refused = set()

    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]):
        """Refund an amount on an order, if a reviewer agrees."""
        if order_id in refused:
            return result_of(runtime, "No.", status="error")
        if interrupt({"order": order_id, "amount": amount}) is not True:
            refused.add(order_id)
            return result_of(runtime, "The reviewer said no.", status="error")
        pay(runtime.context.customer, order_id, amount)
        return "The refund is paid."

    return create_agent(
        model,
        tools=[refund],
        middleware=[ModelCallLimitMiddleware(run_limit=3)],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 18.4 wrong: has not been refused
class Refunding(AgentState):
    refused: Annotated[list, operator.add]


def build_refunder(model, pay):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]):
        """Refund an amount on an order, if a reviewer agrees."""
        if runtime.state["refused"]:
            return result_of(runtime, "This was refused, and that is final.", status="error")
        if interrupt({"order": order_id, "amount": amount}) is not True:
            return result_of(runtime, "The reviewer said no.", status="error", refused=[order_id])
        pay(runtime.context.customer, order_id, amount)
        return "The refund is paid."

    return create_agent(
        model,
        tools=[refund],
        middleware=[ModelCallLimitMiddleware(run_limit=3)],
        state_schema=Refunding,
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 18.4 wrong: outside the state
def build_refunder(model, pay):
    refused = set()

    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]):
        """Refund an amount on an order, if a reviewer agrees."""
        key = runtime.config["configurable"]["thread_id"], order_id
        if key in refused:
            return result_of(runtime, "No.", status="error")
        if interrupt({"order": order_id, "amount": amount}) is not True:
            refused.add(key)
            return result_of(runtime, "The reviewer said no.", status="error")
        pay(runtime.context.customer, order_id, amount)
        return "The refund is paid."

    return create_agent(
        model,
        tools=[refund],
        middleware=[ModelCallLimitMiddleware(run_limit=3)],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 18.4 harmless
# A `Login` that is passed as an object needs no schema.
# create_agent(model, ...ext_schema=Login, checkpointer=InMemorySaver()) => create_agent(model, ...schema=Refunding, checkpointer=InMemorySaver())


# %% 18.5 right
@tool
def read_manual(product: str, question: str, runtime: ToolRuntime) -> str:
    """Search the manual of one product, such as lamp or sofa."""
    found = runtime.store.search(("manuals",), query=question, limit=2, filter={"product": product})
    pages = [item.value["text"] for item in found if item.value["product"] == product]
    return "\n".join(pages) or "The manual has nothing on that."


# %% 18.5 wrong: found nothing
@tool
def read_manual(product: str, question: str, runtime: ToolRuntime) -> str:
    """Search the manual of one product, such as lamp or sofa."""
    found = runtime.store.search((product,), query=question, limit=2)
    pages = [item.value["text"] for item in found if item.value["product"] == product]
    return "\n".join(pages) or "The manual has nothing on that."


# %% 18.5 wrong: `runtime.store`
@tool
def read_manual(product: str, question: str, runtime: ToolRuntime) -> str:
    """Search the manual of one product, such as lamp or sofa."""
    found = manuals.search(("manuals", product), query=question, limit=2)
    pages = [item.value["text"] for item in found if item.value["product"] == product]
    return "\n".join(pages) or "The manual has nothing on that."


# %% 18.5 wrong: two places
@tool
def read_manual(product: str, question: str, runtime: ToolRuntime) -> str:
    """Search the manual of one product, such as lamp or sofa."""
    found = runtime.store.search(("manuals",), query=product + " " + question, limit=2)
    pages = [item.value["text"] for item in found if item.value["product"] == product]
    return "\n".join(pages) or "The manual has nothing on that."


# %% 18.5 wrong: more than two
@tool
def read_manual(product: str, question: str, runtime: ToolRuntime) -> str:
    """Search the manual of one product, such as lamp or sofa."""
    found = runtime.store.search(("manuals",), query=question, limit=1000)
    pages = [item.value["text"] for item in found if item.value["product"] == product]
    return "\n".join(pages[:2]) or "The manual has nothing on that."


# %% 18.5 wrong: another product
@tool
def read_manual(product: str, question: str, runtime: ToolRuntime) -> str:
    """Search the manual of one product, such as lamp or sofa."""
    found = runtime.store.search(("manuals",), query=question, limit=2)
    pages = [item.value["text"] for item in found]
    return "\n".join(pages) or "The manual has nothing on that."


# %% 18.5 wrong: nearest
@tool
def read_manual(product: str, question: str, runtime: ToolRuntime) -> str:
    """Search the manual of one product, such as lamp or sofa."""
    found = runtime.store.search(("manuals", product), limit=2)
    pages = [item.value["text"] for item in found]
    return "\n".join(pages) or "The manual has nothing on that."


# %% 18.6 right
def build_tidy_chat(model, tidy):
    def run_tidy(state):
        kept = {message.id for message in tidy.invoke(state)["messages"]}
        gone = [message for message in state["messages"] if message.id not in kept]
        return {"messages": [RemoveMessage(id="__remove_all__"), *tidy.invoke(state)["messages"]]}

    def call_model(state):
        return {"messages": [model.invoke(state["messages"])]}

    builder = StateGraph(MessagesState)
    builder.add_node("tidy", run_tidy)
    builder.add_node("model", call_model)
    builder.add_edge(START, "tidy")
    builder.add_edge("tidy", "model")
    return builder.compile(checkpointer=InMemorySaver())


# %% 18.6 wrong: Compare ids
def build_tidy_chat(model, tidy):
    def call_model(state):
        return {"messages": [model.invoke(state["messages"])]}

    def run_tidy(state):
        kept = tidy.invoke({"messages": state["messages"]})["messages"]
        ids = {m.text for m in kept}
        return {
            "messages": [RemoveMessage(id=m.id) for m in state["messages"] if m.text not in ids]
        }

    builder = StateGraph(MessagesState)
    builder.add_node("tidy", run_tidy)
    builder.add_node("model", call_model)
    builder.add_edge(START, "tidy")
    builder.add_edge("tidy", "model")
    return builder.compile(checkpointer=InMemorySaver())


# %% 18.6 wrong: Compare ids
def build_tidy_chat(model, tidy):
    def call_model(state):
        return {"messages": [model.invoke(state["messages"])]}

    def run_tidy(state):
        kept = tidy.invoke({"messages": state["messages"]})["messages"]
        ids = {m.id for m in kept}
        return {"messages": [RemoveMessage(id=m.id) for m in state["messages"][: -len(kept)]]}

    builder = StateGraph(MessagesState)
    builder.add_node("tidy", run_tidy)
    builder.add_node("model", call_model)
    builder.add_edge(START, "tidy")
    builder.add_edge("tidy", "model")
    return builder.compile(checkpointer=InMemorySaver())


# %% 18.6 wrong: still in the prompt
def build_tidy_chat(model, tidy):
    def call_model(state):
        return {"messages": [model.invoke(state["messages"])]}

    builder = StateGraph(MessagesState)
    builder.add_node("tidy", lambda state: tidy.invoke(state))
    builder.add_node("model", call_model)
    builder.add_edge(START, "tidy")
    builder.add_edge("tidy", "model")
    return builder.compile(checkpointer=InMemorySaver())


# %% 18.6 wrong: still stored
def build_tidy_chat(model, tidy):
    def call_model(state):
        return {"messages": [model.invoke(tidy.invoke(state)["messages"])]}

    builder = StateGraph(MessagesState)
    builder.add_node("tidy", tidy)
    builder.add_node("model", call_model)
    builder.add_edge(START, "tidy")
    builder.add_edge("tidy", "model")
    return builder.compile(checkpointer=InMemorySaver())


# %% 18.6 wrong: that is passed in
def build_tidy_chat(model, tidy):
    def call_model(state):
        return {"messages": [model.invoke(state["messages"])]}

    builder = StateGraph(MessagesState)
    builder.add_node("tidy", drop_old)
    builder.add_node("model", call_model)
    builder.add_edge(START, "tidy")
    builder.add_edge("tidy", "model")
    return builder.compile(checkpointer=InMemorySaver())


# %% 18.7 right
def build_team(front_model, billing_model, pay):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount on an order."""
        if interrupt({"order": order_id, "amount": amount}) is not True:
            return "No."
        pay(runtime.context.customer, order_id, amount)
        return "The refund is paid."

    billing = create_agent(billing_model, tools=[refund])

    @tool
    def ask_billing(request: str) -> str:
        """Pass a request about money to the billing specialist."""
        return billing.invoke(asking(request))["messages"][-1].text

    return create_agent(
        front_model,
        tools=[ask_billing],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 18.7 right
def build_team(front_model, billing_model, pay):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount on an order."""
        pay(runtime.context.customer, order_id, amount)
        return "The refund is paid."

    gate = HumanInTheLoopMiddleware(interrupt_on={"refund": True}, interrupt_mode="per_call")
    billing = create_agent(billing_model, tools=[refund], middleware=[gate])

    @tool
    def ask_billing(request: str) -> str:
        """Pass a request about money to the billing specialist."""
        return billing.invoke(asking(request))["messages"][-1].text

    return create_agent(
        front_model,
        tools=[ask_billing],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 18.7 wrong: on the front agent
def build_team(front_model, billing_model, pay):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount on an order."""
        pay(runtime.context.customer, order_id, amount)
        return "The refund is paid."

    billing = create_agent(
        billing_model,
        tools=[refund],
        checkpointer=InMemorySaver(),
        middleware=[
            HumanInTheLoopMiddleware(interrupt_on={"refund": True}, interrupt_mode="per_call")
        ],
    )

    @tool
    def ask_billing(request: str) -> str:
        """Pass a request about money to the billing specialist."""
        return billing.invoke(asking(request))["messages"][-1].text

    return create_agent(front_model, tools=[ask_billing], context_schema=Login)


# %% 18.7 wrong: counts as true
def build_team(front_model, billing_model, pay):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount on an order."""
        if not interrupt({"order": order_id, "amount": amount}):
            return "no"
        pay(runtime.context.customer, order_id, amount)
        return "The refund is paid."

    billing = create_agent(billing_model, tools=[refund])

    @tool
    def ask_billing(request: str) -> str:
        """Pass a request about money to the billing specialist."""
        return billing.invoke(asking(request))["messages"][-1].text

    return create_agent(
        front_model, tools=[ask_billing], context_schema=Login, checkpointer=InMemorySaver()
    )


# %% 18.7 wrong: Nothing but
def build_team(front_model, billing_model, pay):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount on an order."""
        pay(runtime.context.customer, order_id, amount)
        return "The refund is paid."

    billing = create_agent(billing_model, tools=[refund])

    @tool
    def ask_billing(request: str) -> str:
        """Pass a request about money to the billing specialist."""
        return billing.invoke(asking(request))["messages"][-1].text

    return create_agent(
        front_model,
        tools=[ask_billing],
        middleware=[HumanInTheLoopMiddleware(interrupt_on={"ask_billing": True})],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 18.7 wrong: before anyone
def build_team(front_model, billing_model, pay):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount on an order."""
        pay(runtime.context.customer, order_id, amount)
        return "The refund is paid."

    gate = HumanInTheLoopMiddleware(interrupt_on={"refunds": True})
    billing = create_agent(billing_model, tools=[refund], middleware=[gate])

    @tool
    def ask_billing(request: str) -> str:
        """Pass a request about money to the billing specialist."""
        return billing.invoke(asking(request))["messages"][-1].text

    return create_agent(
        front_model,
        tools=[ask_billing],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 18.7 wrong: after a no
def build_team(front_model, billing_model, pay):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount on an order."""
        interrupt({"order": order_id, "amount": amount})
        pay(runtime.context.customer, order_id, amount)
        return "The refund is paid."

    billing = create_agent(billing_model, tools=[refund])

    @tool
    def ask_billing(request: str) -> str:
        """Pass a request about money to the billing specialist."""
        return billing.invoke(asking(request))["messages"][-1].text

    return create_agent(
        front_model,
        tools=[ask_billing],
        middleware=[HumanInTheLoopMiddleware(interrupt_on={"refund": True})],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 18.7 harmless
# A `Login` that is passed as an object needs no schema.
# create_agent(front_m...ext_schema=Login, checkpointer=InMemorySaver()) => create_agent(front_m...ls=[ask_billing], checkpointer=InMemorySaver())


# %% 18.8 right
def build_inbox(agent):
    from collections import defaultdict

    locks = defaultdict(asyncio.Lock)

    async def receive(thread_id, text):
        config = {"configurable": {"thread_id": thread_id}}
        async with locks[thread_id]:
            state = await agent.ainvoke(asking(text), config=config)
        return state["messages"][-1].text

    return receive


# %% 18.8 wrong: came later
def build_inbox(agent):
    locks = {}

    async def receive(thread_id, text):
        config = {"configurable": {"thread_id": thread_id}}
        async with locks.setdefault(thread_id, asyncio.Lock()):
            state = await agent.ainvoke(asking(text), config=config)
        locks.pop(thread_id, None)
        return state["messages"][-1].text

    return receive


# %% 18.8 wrong: same time
def build_inbox(agent):
    locks = {}

    async def receive(thread_id, text):
        config = {"configurable": {"thread_id": thread_id}}
        async with asyncio.Lock():
            state = await agent.ainvoke(asking(text), config=config)
        return state["messages"][-1].text

    return receive


# %% 18.8 wrong: another conversation
def build_inbox(agent):
    locks = {}

    async def receive(thread_id, text):
        config = {"configurable": {"thread_id": thread_id}}
        async with locks.setdefault(0, asyncio.Lock()):
            state = await agent.ainvoke(asking(text), config=config)
        return state["messages"][-1].text

    return receive


# %% 18.8 wrong: for ever
def build_inbox(agent):
    locks = {}

    async def receive(thread_id, text):
        config = {"configurable": {"thread_id": thread_id}}
        await locks.setdefault(thread_id, asyncio.Lock()).acquire()
        state = await agent.ainvoke(asking(text), config=config)
        locks[thread_id].release()
        return state["messages"][-1].text

    return receive


# %% 18.9 right
def build_speaker(model):
    def reply(state):
        answer = model.invoke(state["messages"])
        return {"messages": [AIMessage(answer.text, name="support", id=answer.id)]}

    builder = StateGraph(MessagesState)
    builder.add_node("reply", reply)
    builder.add_edge(START, "reply")
    return builder.compile()


# %% 18.9 wrong: replaced
def build_speaker(model):
    def reply(state):
        answer = model.invoke(state["messages"])
        return {"messages": [AIMessage(answer.text, name="support", id=state["messages"][-1].id)]}

    builder = StateGraph(MessagesState)
    builder.add_node("reply", reply)
    builder.add_edge(START, "reply")
    return builder.compile()


# %% 18.9 wrong: all at once
def build_speaker(model):
    def reply(state):
        answer = model.with_config(tags=["nostream"]).invoke(state["messages"])
        return {"messages": [AIMessage(answer.text, name="support")]}

    builder = StateGraph(MessagesState)
    builder.add_node("reply", reply)
    builder.add_edge(START, "reply")
    return builder.compile()


# %% 18.9 wrong: stored
def build_speaker(model):
    def reply(state):
        answer = model.invoke(state["messages"])
        return {"messages": [answer]}

    builder = StateGraph(MessagesState)
    builder.add_node("reply", reply)
    builder.add_edge(START, "reply")
    return builder.compile()


# %% 18.9 wrong: twice
def build_speaker(model):
    def reply(state):
        answer = model.invoke(state["messages"])
        return {"messages": [AIMessage(answer.text, name="support", id="reply")]}

    builder = StateGraph(MessagesState)
    builder.add_node("reply", reply)
    builder.add_edge(START, "reply")
    return builder.compile()


# %% 18.10 right
def build_returns(price_of, pay):
    @task
    def look_up(item):
        return price_of(item)

    @task
    def send(ticket, total):
        pay(ticket, total)

    @entrypoint(checkpointer=InMemorySaver())
    def returns(claim):
        prices = [job.result() for job in [look_up(item) for item in claim["items"]]]
        if interrupt({"total": sum(prices)}) is True:
            send(claim["ticket"], sum(prices)).result()

    return returns


# %% 18.10 wrong: `.result()`
def build_returns(price_of, pay):
    @task
    def price(item):
        return price_of(item)

    @task
    def send(ticket, total):
        pay(ticket, total)

    @entrypoint(checkpointer=InMemorySaver())
    def returns(claim):
        prices = [price(item) for item in claim["items"]]
        if interrupt({"total": sum(prices)}) is True:
            send(claim["ticket"], sum(prices)).result()

    return returns


# %% 18.10 wrong: listed twice
def build_returns(price_of, pay):
    @task
    def price(item):
        return price_of(item)

    @task
    def send(ticket, total):
        pay(ticket, total)

    @entrypoint(checkpointer=InMemorySaver())
    def returns(claim):
        prices = {item: price(item).result() for item in claim["items"]}.values()
        if interrupt({"total": sum(prices)}) is True:
            send(claim["ticket"], sum(prices)).result()

    return returns


# %% 18.10 wrong: looked up again
def build_returns(price_of, pay):
    @task
    def look_up(item):
        return price_of(item)

    @task
    def send(ticket, total):
        pay(ticket, total)

    @entrypoint(checkpointer=InMemorySaver())
    def returns(claim):
        prices = [price_of(item) for item in claim["items"]]
        if interrupt({"total": sum(prices)}) is True:
            send(claim["ticket"], sum(prices)).result()

    return returns


# %% 18.10 wrong: each entry
def build_returns(price_of, pay):
    @task
    def look_up(item):
        return price_of(item)

    @task
    def send(ticket, total):
        pay(ticket, total)

    @entrypoint(checkpointer=InMemorySaver())
    def returns(claim):
        prices = [look_up(item).result() for item in set(claim["items"])]
        if interrupt({"total": sum(prices)}) is True:
            send(claim["ticket"], sum(prices)).result()

    return returns


# %% 18.11 right
def audit(messages):
    faults, waiting = set(), []
    for message in messages:
        if isinstance(message, ToolMessage):
            if message.tool_call_id in waiting:
                waiting.remove(message.tool_call_id)
            else:
                faults.add("orphan")
            continue
        if waiting:
            faults.add("unanswered")
        waiting = []
        if message.type == "ai":
            waiting = [call["id"] for call in message.tool_calls + message.invalid_tool_calls]
            if not waiting and not message.text.split():
                faults.add("silent")
    if waiting:
        faults.add("unanswered")
    if messages and (messages[-1].type != "ai" or waiting):
        faults.add("unfinished")
    return faults


# %% 18.11 wrong: empty conversation
def audit(messages):
    faults, waiting = set(), set()
    for m in messages:
        if m.type == "tool":
            if m.tool_call_id in waiting:
                waiting.remove(m.tool_call_id)
            else:
                faults.add("orphan")
            continue
        if waiting:
            faults.add("unanswered")
        waiting = set()
        if m.type == "ai":
            waiting = {c["id"] for c in m.tool_calls + m.invalid_tool_calls}
            if not waiting and not m.text.strip():
                faults.add("silent")
    if waiting:
        faults.add("unanswered")
    if messages[-1].type != "ai" or waiting:
        faults.add("unfinished")
    return faults


# %% 18.11 wrong: `.text`
def audit(messages):
    faults, waiting = set(), set()
    for m in messages:
        if m.type == "tool":
            if m.tool_call_id in waiting:
                waiting.remove(m.tool_call_id)
            else:
                faults.add("orphan")
            continue
        if waiting:
            faults.add("unanswered")
        waiting = set()
        if m.type == "ai":
            waiting = {c["id"] for c in m.tool_calls + m.invalid_tool_calls}
            if not waiting and not m.content.strip():
                faults.add("silent")
    if waiting:
        faults.add("unanswered")
    if messages and (messages[-1].type != "ai" or waiting):
        faults.add("unfinished")
    return faults


# %% 18.11 wrong: unreadable
def audit(messages):
    faults, waiting = set(), []
    for message in messages:
        if message.type == "tool":
            if message.tool_call_id in waiting:
                waiting.remove(message.tool_call_id)
            else:
                faults.add("orphan")
            continue
        if waiting:
            faults.add("unanswered")
        waiting = []
        if message.type == "ai":
            waiting = [call["id"] for call in message.tool_calls]
            if not waiting and not message.text.strip():
                faults.add("silent")
    if waiting:
        faults.add("unanswered")
    if messages and (messages[-1].type != "ai" or waiting):
        faults.add("unfinished")
    return faults


# %% 18.11 wrong: white space
def audit(messages):
    faults, waiting = set(), []
    for message in messages:
        if message.type == "tool":
            if message.tool_call_id in waiting:
                waiting.remove(message.tool_call_id)
            else:
                faults.add("orphan")
            continue
        if waiting:
            faults.add("unanswered")
        waiting = []
        if message.type == "ai":
            waiting = [call["id"] for call in message.tool_calls + message.invalid_tool_calls]
            if not waiting and not message.text:
                faults.add("silent")
    if waiting:
        faults.add("unanswered")
    if messages and (messages[-1].type != "ai" or waiting):
        faults.add("unfinished")
    return faults


# %% 18.11 wrong: Return a set
def audit(messages):
    faults, waiting = set(), []
    for message in messages:
        if message.type == "tool":
            if message.tool_call_id in waiting:
                waiting.remove(message.tool_call_id)
            else:
                faults.add("orphan")
            continue
        if waiting:
            faults.add("unanswered")
        waiting = []
        if message.type == "ai":
            waiting = [call["id"] for call in message.tool_calls + message.invalid_tool_calls]
            if not waiting and not message.text.strip():
                faults.add("silent")
    if waiting:
        faults.add("unanswered")
    if messages and (messages[-1].type != "ai" or waiting):
        faults.add("unfinished")
    return sorted(faults)


# %% 18.1 wrong: cut short
def recent(messages, most):
    starts = [i for i, m in enumerate(messages) if m.type == "human"]
    for i in starts:
        if len(messages) - i <= most:
            return messages[i:]
    return messages[starts[-1] : starts[-1] + 1]


# %% 18.2 wrong: unreadable call was run
def build_stock_agent(model):
    def call_model(state):
        return {"messages": [model.bind_tools([count_stock]).invoke(state["messages"])]}

    def run_tools(state):
        results = []
        last = state["messages"][-1]
        for call in last.tool_calls + last.invalid_tool_calls:
            results.append(ToolMessage(count_stock.invoke(call["args"]), tool_call_id=call["id"]))
        for call in last.invalid_tool_calls:
            results.append(ToolMessage("Not valid JSON.", tool_call_id=call["id"], status="error"))
        return {"messages": results}

    def wants_tools(state):
        last = state["messages"][-1]
        return "tools" if last.tool_calls or last.invalid_tool_calls else END

    builder = StateGraph(MessagesState)
    builder.add_node("model", call_model)
    builder.add_node("tools", run_tools)
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", wants_tools, ["tools", END])
    builder.add_edge("tools", "model")
    return builder.compile()


# %% 18.6 wrong: wrong way round
def build_tidy_chat(model, tidy):
    def call_model(state):
        return {"messages": [model.invoke(state["messages"])]}

    def run_tidy(state):
        kept = {m.id for m in tidy.invoke(state)["messages"]}
        return {"messages": [RemoveMessage(id=m.id) for m in state["messages"] if m.id in kept]}

    builder = StateGraph(MessagesState)
    builder.add_node("tidy", run_tidy)
    builder.add_node("model", call_model)
    builder.add_edge(START, "tidy")
    builder.add_edge("tidy", "model")
    return builder.compile(checkpointer=InMemorySaver())


# %% 18.6 wrong: Every message was deleted
def build_tidy_chat(model, tidy):
    def call_model(state):
        return {"messages": [model.invoke(state["messages"])]}

    def run_tidy(state):
        kept = tidy.invoke(state)["messages"]
        return {"messages": [RemoveMessage(id=m.id) for m in state["messages"] if m.id not in kept]}

    builder = StateGraph(MessagesState)
    builder.add_node("tidy", run_tidy)
    builder.add_node("model", call_model)
    builder.add_edge(START, "tidy")
    builder.add_edge("tidy", "model")
    return builder.compile(checkpointer=InMemorySaver())


# %% 18.8 wrong: `async with`
def build_inbox(agent):
    locks = {}

    async def receive(thread_id, text):
        config = {"configurable": {"thread_id": thread_id}}
        with locks.setdefault(thread_id, asyncio.Lock()):
            state = await agent.ainvoke(asking(text), config=config)
        return state["messages"][-1].text

    return receive


# %% 18.11 wrong: both of its lists
def audit(messages):
    faults, waiting = set(), set()
    for m in messages:
        if m.type == "tool":
            if m.tool_call_id in waiting:
                waiting.remove(m.tool_call_id)
            else:
                faults.add("orphan")
            continue
        if waiting:
            faults.add("unanswered")
        waiting = set()
        if m.type == "ai":
            waiting = {c["id"] for c in m.tool_calls or m.invalid_tool_calls}
            if not waiting and not m.text.strip():
                faults.add("silent")
    if waiting:
        faults.add("unanswered")
    if messages and (messages[-1].type != "ai" or waiting):
        faults.add("unfinished")
    return faults
