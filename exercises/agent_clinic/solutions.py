"""Each section takes the place of a starter, and so may use the names that the lesson defines."""


# %% 18.1
def recent(messages, most):
    kept = trim_messages(messages, max_tokens=most, token_counter=len, start_on="human")
    if kept:
        return kept
    # The newest turn alone exceeds the limit.
    start = max(place for place, message in enumerate(messages) if message.type == "human")
    return messages[start:]


# %% 18.2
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
        last = state["messages"][-1]
        return "tools" if last.tool_calls or last.invalid_tool_calls else END

    builder = StateGraph(MessagesState)
    builder.add_node("model", call_model)
    builder.add_node("tools", run_tools)
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", wants_tools, ["tools", END])
    builder.add_edge("tools", "model")
    return builder.compile()


# %% 18.3
class Shopping(AgentState):
    basket: Annotated[list, operator.add]


@tool
def add_to_basket(item: str, runtime: ToolRuntime) -> Command:
    """Put one item in the customer's basket."""
    return result_of(runtime, f"Added: {item}.", basket=[item])  # only the new item


def build_shopper(model):
    return create_agent(model, [add_to_basket], state_schema=Shopping, checkpointer=InMemorySaver())


# %% 18.4
class Refunding(AgentState):
    refused: Annotated[list, operator.add]  # the ids of the orders that were rejected


def build_refunder(model, pay):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]):
        """Refund an amount on an order, if a reviewer agrees."""
        if order_id in runtime.state["refused"]:
            return result_of(runtime, "This refund was rejected. Do not ask again.", status="error")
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


# %% 18.5
@tool
def read_manual(product: str, question: str, runtime: ToolRuntime) -> str:
    """Search the manual of one product, such as lamp or sofa."""
    found = runtime.store.search(("manuals", product), query=question, limit=2)
    pages = [item.value["text"] for item in found]
    return "\n".join(pages) or "The manual has nothing on that."


# %% 18.6
def build_tidy_chat(model, tidy):
    def run_tidy(state):
        kept = {message.id for message in tidy.invoke(state)["messages"]}
        gone = [message for message in state["messages"] if message.id not in kept]
        return {"messages": [RemoveMessage(id=message.id) for message in gone]}

    def call_model(state):
        return {"messages": [model.invoke(state["messages"])]}

    builder = StateGraph(MessagesState)
    builder.add_node("tidy", run_tidy)
    builder.add_node("model", call_model)
    builder.add_edge(START, "tidy")
    builder.add_edge("tidy", "model")
    return builder.compile(checkpointer=InMemorySaver())


# %% 18.7
def build_team(front_model, billing_model, pay):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount on an order."""
        pay(runtime.context.customer, order_id, amount)
        return "The refund is paid."

    approval = HumanInTheLoopMiddleware(interrupt_on={"refund": True})
    billing = create_agent(billing_model, tools=[refund], middleware=[approval])

    @tool
    def ask_billing(request: str) -> str:
        """Pass a request about money to the billing subagent."""
        return billing.invoke(asking(request))["messages"][-1].text

    return create_agent(front_model, [ask_billing], checkpointer=InMemorySaver())


# %% 18.8
def build_inbox(agent):
    locks = {}  # one for each conversation

    async def receive(thread_id, text):
        config = {"configurable": {"thread_id": thread_id}}
        async with locks.setdefault(thread_id, asyncio.Lock()):
            state = await agent.ainvoke(asking(text), config=config)
        return state["messages"][-1].text

    return receive


# %% 18.9
def build_speaker(model):
    def reply(state):
        answer = model.invoke(state["messages"])
        answer.name = "support"  # the same message, so the same id
        return {"messages": [answer]}

    builder = StateGraph(MessagesState)
    builder.add_node("reply", reply)
    builder.add_edge(START, "reply")
    return builder.compile()


# %% 18.10
def build_returns(price_of, pay):
    @task
    def look_up(item):
        return price_of(item)  # what a task returns is saved

    @task
    def send(ticket, total):
        pay(ticket, total)  # the ticket is the idempotency key

    @entrypoint(checkpointer=InMemorySaver())
    def returns(claim):
        prices = [look_up(item).result() for item in claim["items"]]
        if interrupt({"total": sum(prices)}) is True:
            send(claim["ticket"], sum(prices)).result()

    return returns


# %% 18.11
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
    return faults
