# %% 11.1 right
DAYS = {"standard": 5, "express": 1}


@tool(description="The days that a delivery takes.")
def delivery_days(speed: Literal["express", "standard"], abroad: bool = False):
    return DAYS[speed] + 7 * abroad


# %% 11.1 wrong: two words
DAYS = {"standard": 5, "express": 1}


@tool
def delivery_days(speed: str, abroad: bool = False) -> int:
    """How many days a delivery takes, at a given speed, at home or abroad."""
    return DAYS[speed] + (7 if abroad else 0)


# %% 11.1 wrong: no longer optional
DAYS = {"standard": 5, "express": 1}


@tool
def delivery_days(speed: Literal["standard", "express"], abroad: bool) -> int:
    """How many days a delivery takes, at a given speed, at home or abroad."""
    return DAYS[speed] + (7 if abroad else 0)


# %% 11.1 wrong: as `bool`
DAYS = {"standard": 5, "express": 1}


@tool
def delivery_days(speed: Literal["standard", "express"], abroad=False) -> int:
    """How many days a delivery takes, at a given speed, at home or abroad."""
    return DAYS[speed] + (7 if abroad else 0)


# %% 11.2 right
def run_calls(message, tools):
    def answer(call):
        if call["name"] not in tools:
            return ToolMessage(call["name"] + "?", tool_call_id=call["id"], status="error")
        try:
            return tools[call["name"]].invoke(call)
        except (ValidationError, ToolException) as error:
            return ToolMessage(repr(error), tool_call_id=call["id"], status="error")

    return [answer(call) for call in message.tool_calls]


# %% 11.2 wrong: Catch only
def run_calls(message, tools):
    """One result for each call, whether the call works or not."""
    results = []
    for call in message.tool_calls:
        try:
            if call["name"] not in tools:
                raise ToolException(f"There is no tool {call['name']}.")
            result = tools[call["name"]].invoke(call["args"])
            results.append(ToolMessage(result, tool_call_id=call["id"]))
        except Exception as error:
            results.append(ToolMessage(str(error), tool_call_id=call["id"], status="error"))
    return results


# %% 11.2 wrong: A `ValidationError` got out
def run_calls(message, tools):
    """One result for each call, whether the call works or not."""
    results = []
    for call in message.tool_calls:
        try:
            if call["name"] not in tools:
                raise ToolException(f"There is no tool {call['name']}.")
            result = tools[call["name"]].invoke(call["args"])
            results.append(ToolMessage(result, tool_call_id=call["id"]))
        except ToolException as error:
            results.append(ToolMessage(str(error), tool_call_id=call["id"], status="error"))
    return results


# %% 11.2 wrong: A call has no result
def run_calls(message, tools):
    """One result for each call, whether the call works or not."""
    results = []
    for call in message.tool_calls[:1]:
        try:
            if call["name"] not in tools:
                raise ToolException(f"There is no tool {call['name']}.")
            result = tools[call["name"]].invoke(call["args"])
            results.append(ToolMessage(result, tool_call_id=call["id"]))
        except (ToolException, ValidationError) as error:
            results.append(ToolMessage(str(error), tool_call_id=call["id"], status="error"))
    return results


# %% 11.2 wrong: to each failure
def run_calls(message, tools):
    """One result for each call, whether the call works or not."""
    results = []
    for call in message.tool_calls:
        try:
            if call["name"] not in tools:
                raise ToolException(f"There is no tool {call['name']}.")
            result = tools[call["name"]].invoke(call["args"])
            results.append(ToolMessage(result, tool_call_id=call["id"]))
        except (ToolException, ValidationError) as error:
            results.append(ToolMessage(str(error), tool_call_id=call["id"]))
    return results


# %% 11.2 wrong: A made-up tool
def run_calls(message, tools):
    """One result for each call, whether the call works or not."""
    results = []
    for call in message.tool_calls:
        try:
            if call["name"] not in tools:
                print(f"There is no tool {call['name']}.")
            result = tools[call["name"]].invoke(call["args"])
            results.append(ToolMessage(result, tool_call_id=call["id"]))
        except (ToolException, ValidationError) as error:
            results.append(ToolMessage(str(error), tool_call_id=call["id"], status="error"))
    return results


# %% 11.2 wrong: plain list
def run_calls(message, tools):
    """One result for each call, whether the call works or not."""
    results = []
    for call in message.tool_calls:
        try:
            if call["name"] not in tools:
                raise ToolException(f"There is no tool {call['name']}.")
            result = tools[call["name"]].invoke(call["args"])
            results.append(ToolMessage(result, tool_call_id=call["id"]))
        except (ToolException, ValidationError) as error:
            results.append(ToolMessage(str(error), tool_call_id=call["id"], status="error"))
    return {"messages": results}


# %% 11.2 wrong: parameter `tools`
def run_calls(message, tools):
    """One result for each call, whether the call works or not."""
    results = []
    for call in message.tool_calls:
        try:
            if call["name"] not in TOOLS:
                raise ToolException(f"There is no tool {call['name']}.")
            result = TOOLS[call["name"]].invoke(call["args"])
            results.append(ToolMessage(result, tool_call_id=call["id"]))
        except (ToolException, ValidationError) as error:
            results.append(ToolMessage(str(error), tool_call_id=call["id"], status="error"))
    return results


# %% 11.3 right
def mend(messages):
    mended, waiting = [], []
    for message in [*messages, None]:
        if isinstance(message, ToolMessage):
            waiting.remove(message.tool_call_id)
        else:
            mended += [ToolMessage("Unknown.", tool_call_id=id, status="error") for id in waiting]
            waiting = [call["id"] for call in getattr(message, "tool_calls", [])]
        mended.append(message)
    return mended[:-1]


# %% 11.3 wrong: wrong place
def mend(messages):
    """The history, with a result for each call that lacks one."""
    answered = {message.tool_call_id for message in messages if message.type == "tool"}
    mended = list(messages)
    for message in messages:
        if message.type == "ai":
            for call in message.tool_calls:
                if call["id"] not in answered:
                    text = "This call was cut short. It may or may not have done its work."
                    mended.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return mended


# %% 11.3 wrong: already has one
def mend(messages):
    """The history, with a result for each call that lacks one."""
    answered = {message.tool_call_id for message in messages if message.type == "tool"}
    mended = []
    for message in messages:
        mended.append(message)
        if message.type == "ai":
            for call in message.tool_calls:
                if True:
                    text = "This call was cut short. It may or may not have done its work."
                    mended.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return mended


# %% 11.3 wrong: still has no result
def mend(messages):
    """The history, with a result for each call that lacks one."""
    answered = {message.tool_call_id for message in messages if message.type == "tool"}
    mended = []
    for message in messages:
        mended.append(message)
        if message.type == "ai":
            for call in message.tool_calls[:1]:
                if call["id"] not in answered:
                    text = "This call was cut short. It may or may not have done its work."
                    mended.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return mended


# %% 11.3 wrong: Test the message's
def mend(messages):
    """The history, with a result for each call that lacks one."""
    answered = {message.tool_call_id for message in messages if message.type == "tool"}
    mended = []
    for message in messages:
        mended.append(message)
        if message.tool_calls:
            for call in message.tool_calls:
                if call["id"] not in answered:
                    text = "This call was cut short. It may or may not have done its work."
                    mended.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return mended


# %% 11.3 wrong: Keep every message
def mend(messages):
    return [message for message in messages if not getattr(message, "tool_calls", None)]


# %% 11.4 right
@tool
def list_orders(runtime: ToolRuntime[Login]) -> list[str]:
    """List the customer's orders."""
    return [id for id in ORDERS if ORDERS[id]["customer"] == runtime.context.customer]


# %% 11.4 right, with a bare annotation
@tool
def list_orders(runtime: ToolRuntime) -> str:
    """List the ids of the customer's orders."""
    customer = runtime.context.customer
    ids = [id for id, order in ORDERS.items() if order["customer"] == customer]
    return ", ".join(ids) or "No orders."


# %% 11.4 wrong: still choose the customer
@tool
def list_orders(customer: str, runtime: ToolRuntime[Login]) -> str:
    """List the ids of the customer's orders."""
    customer = runtime.context.customer
    ids = [id for id, order in ORDERS.items() if order["customer"] == customer]
    return ", ".join(ids) or "No orders."


# %% 11.4 wrong: Annotate it
@tool
def list_orders(runtime) -> str:
    """List the ids of the customer's orders."""
    customer = runtime.context.customer
    ids = [id for id, order in ORDERS.items() if order["customer"] == customer]
    return ", ".join(ids) or "No orders."


# %% 11.4 wrong: not the orders of the login
@tool
def list_orders(runtime: ToolRuntime[Login]) -> str:
    """List the ids of the customer's orders."""
    customer = "customer-1"
    ids = [id for id, order in ORDERS.items() if order["customer"] == customer]
    return ", ".join(ids) or "No orders."


# %% 11.4 wrong: not the orders of the login
@tool
def list_orders(runtime: ToolRuntime[Login]) -> str:
    """List the ids of the customer's orders."""
    customer = runtime.context
    ids = [id for id, order in ORDERS.items() if order["customer"] == customer]
    return ", ".join(ids) or "No orders."


# %% 11.5 right
class Complaint(BaseModel):
    problem: Literal["other", "late", "broken"]
    order_id: str | None = None


def triage(model, text, customer):
    agent = create_agent(model, response_format=Complaint)
    complaint = agent.invoke(asking(text))["structured_response"]
    try:
        describe_order(complaint.order_id, customer)
    except ToolException:
        return "ask"
    if complaint.problem == "other":
        return "person"
    return "returns" if complaint.problem == "broken" else "courier"


# %% 11.5 wrong: does not allow `None`
class Complaint(BaseModel):
    """What went wrong, and with which order."""

    order_id: str = Field(description="The order's id, if the customer gave one.")
    problem: Literal["broken", "late", "other"]


def triage(model, text, customer):
    complaint = model.with_structured_output(Complaint).invoke(text)
    order = ORDERS.get(complaint.order_id)
    if order is None or order["customer"] != customer:
        return "ask"
    return {"broken": "returns", "late": "courier", "other": "person"}[complaint.problem]


# %% 11.5 wrong: three words
class Complaint(BaseModel):
    """What went wrong, and with which order."""

    order_id: str | None = Field(description="The order's id, if the customer gave one.")
    problem: str


def triage(model, text, customer):
    complaint = model.with_structured_output(Complaint).invoke(text)
    order = ORDERS.get(complaint.order_id)
    if order is None or order["customer"] != customer:
        return "ask"
    return {"broken": "returns", "late": "courier", "other": "person"}[complaint.problem]


# %% 11.5 wrong: not one of this customer's
class Complaint(BaseModel):
    """What went wrong, and with which order."""

    order_id: str | None = Field(description="The order's id, if the customer gave one.")
    problem: Literal["broken", "late", "other"]


def triage(model, text, customer):
    complaint = model.with_structured_output(Complaint).invoke(text)
    order = ORDERS.get(complaint.order_id)
    if order is None:
        return "ask"
    return {"broken": "returns", "late": "courier", "other": "person"}[complaint.problem]


# %% 11.5 wrong: not in `ORDERS`
class Complaint(BaseModel):
    """What went wrong, and with which order."""

    order_id: str | None = Field(description="The order's id, if the customer gave one.")
    problem: Literal["broken", "late", "other"]


def triage(model, text, customer):
    complaint = model.with_structured_output(Complaint).invoke(text)
    order = ORDERS[complaint.order_id]
    if order is None or order["customer"] != customer:
        return "ask"
    return {"broken": "returns", "late": "courier", "other": "person"}[complaint.problem]


# %% 11.5 wrong: asked for words
class Complaint(BaseModel):
    """What went wrong, and with which order."""

    order_id: str | None = Field(description="The order's id, if the customer gave one.")
    problem: Literal["broken", "late", "other"]


def triage(model, text, customer):
    complaint = model.invoke(text)
    order = ORDERS.get(complaint.order_id)
    if order is None or order["customer"] != customer:
        return "ask"
    return {"broken": "returns", "late": "courier", "other": "person"}[complaint.problem]


# %% 11.5 wrong: these two fields
class Complaint(BaseModel):
    """What went wrong, and with which order."""

    order_id: str | None = Field(description="The order's id, if the customer gave one.")
    problem: Literal["broken", "late", "other"]


def triage(model, text, customer):
    complaint = model.with_structured_output(Enquiry).invoke(text)
    order = ORDERS.get(complaint.order_id)
    if order is None or order["customer"] != customer:
        return "ask"
    return {"broken": "returns", "late": "courier", "other": "person"}[complaint.problem]


# %% 11.6 right
def build_tracker(model, parcels):
    @tool
    def list_parcels(runtime: ToolRuntime[Login]) -> list[str]:
        """List the parcels."""
        return [id for id in parcels if parcels[id]["customer"] == runtime.context.customer]

    @tool
    def track_parcel(parcel_id: str, runtime: ToolRuntime[Login]) -> str:
        """Track a parcel."""
        if parcels.get(parcel_id, {}).get("customer") != runtime.context.customer:
            raise ToolException("Not found.")
        return f"It is in {parcels[parcel_id]['place']}."

    tools = [list_parcels, track_parcel]

    def call_model(state):
        types = [message.type for message in reversed(state["messages"])]
        if types[: types.index("human")].count("ai") == 4:
            return {"messages": [AIMessage("I give up.")]}
        return {"messages": [model.bind_tools(tools).invoke(state["messages"])]}

    builder = StateGraph(MessagesState, context_schema=Login)
    builder.add_node("model", call_model)
    builder.add_node("tools", ToolNode(tools, handle_tool_errors=ToolException))
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", tools_condition, ["tools", END])
    builder.add_edge("tools", "model")
    return builder.compile(checkpointer=InMemorySaver())


# %% 11.6 wrong: Check whose it is
def build_tracker(model, parcels):
    """An agent that tells customers where their own parcels are."""

    def own_ids(runtime):
        customer = runtime.context.customer
        return [id for id, parcel in parcels.items() if parcel["customer"] == customer]

    @tool
    def list_parcels(runtime: ToolRuntime[Login]) -> str:
        """List the ids of the customer's parcels."""
        return ", ".join(own_ids(runtime)) or "No parcels."

    @tool
    def track_parcel(parcel_id: str, runtime: ToolRuntime[Login]) -> str:
        """Find where one of the customer's parcels is now."""
        if parcel_id not in parcels:
            raise ToolException(f"You have no parcel {parcel_id}.")
        return parcels[parcel_id]["place"]

    return create_agent(
        model,
        tools=[list_parcels, track_parcel],
        middleware=[ToolErrorMiddleware(tell_the_model), ModelCallLimitMiddleware(run_limit=4)],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 11.6 wrong: ended the run
def build_tracker(model, parcels):
    """An agent that tells customers where their own parcels are."""

    def own_ids(runtime):
        customer = runtime.context.customer
        return [id for id, parcel in parcels.items() if parcel["customer"] == customer]

    @tool
    def list_parcels(runtime: ToolRuntime[Login]) -> str:
        """List the ids of the customer's parcels."""
        return ", ".join(own_ids(runtime)) or "No parcels."

    @tool
    def track_parcel(parcel_id: str, runtime: ToolRuntime[Login]) -> str:
        """Find where one of the customer's parcels is now."""
        if parcel_id not in own_ids(runtime):
            raise ToolException(f"You have no parcel {parcel_id}.")
        return parcels[parcel_id]["place"]

    return create_agent(
        model,
        tools=[list_parcels, track_parcel],
        middleware=[ModelCallLimitMiddleware(run_limit=4)],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 11.6 wrong: A refusal must be
def build_tracker(model, parcels):
    """An agent that tells customers where their own parcels are."""

    def own_ids(runtime):
        customer = runtime.context.customer
        return [id for id, parcel in parcels.items() if parcel["customer"] == customer]

    @tool
    def list_parcels(runtime: ToolRuntime[Login]) -> str:
        """List the ids of the customer's parcels."""
        return ", ".join(own_ids(runtime)) or "No parcels."

    @tool
    def track_parcel(parcel_id: str, runtime: ToolRuntime[Login]) -> str:
        """Find where one of the customer's parcels is now."""
        if parcel_id not in own_ids(runtime):
            return "No such parcel."
        return parcels[parcel_id]["place"]

    return create_agent(
        model,
        tools=[list_parcels, track_parcel],
        middleware=[ToolErrorMiddleware(tell_the_model), ModelCallLimitMiddleware(run_limit=4)],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 11.6 wrong: refusals differ
def build_tracker(model, parcels):
    """An agent that tells customers where their own parcels are."""

    def own_ids(runtime):
        customer = runtime.context.customer
        return [id for id, parcel in parcels.items() if parcel["customer"] == customer]

    @tool
    def list_parcels(runtime: ToolRuntime[Login]) -> str:
        """List the ids of the customer's parcels."""
        return ", ".join(own_ids(runtime)) or "No parcels."

    @tool
    def track_parcel(parcel_id: str, runtime: ToolRuntime[Login]) -> str:
        """Find where one of the customer's parcels is now."""
        if parcel_id not in own_ids(runtime):
            raise ToolException("Not yours." if parcel_id in parcels else "Unknown.")
        return parcels[parcel_id]["place"]

    return create_agent(
        model,
        tools=[list_parcels, track_parcel],
        middleware=[ToolErrorMiddleware(tell_the_model), ModelCallLimitMiddleware(run_limit=4)],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 11.6 wrong: not the thread
def build_tracker(model, parcels):
    """An agent that tells customers where their own parcels are."""

    def own_ids(runtime):
        customer = runtime.context.customer
        return [id for id, parcel in parcels.items() if parcel["customer"] == customer]

    @tool
    def list_parcels(runtime: ToolRuntime[Login]) -> str:
        """List the ids of the customer's parcels."""
        return ", ".join(own_ids(runtime)) or "No parcels."

    @tool
    def track_parcel(parcel_id: str, runtime: ToolRuntime[Login]) -> str:
        """Find where one of the customer's parcels is now."""
        if parcel_id not in own_ids(runtime):
            raise ToolException(f"You have no parcel {parcel_id}.")
        return parcels[parcel_id]["place"]

    return create_agent(
        model,
        tools=[list_parcels, track_parcel],
        middleware=[ToolErrorMiddleware(tell_the_model), ModelCallLimitMiddleware(thread_limit=4)],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 11.6 wrong: four times
def build_tracker(model, parcels):
    """An agent that tells customers where their own parcels are."""

    def own_ids(runtime):
        customer = runtime.context.customer
        return [id for id, parcel in parcels.items() if parcel["customer"] == customer]

    @tool
    def list_parcels(runtime: ToolRuntime[Login]) -> str:
        """List the ids of the customer's parcels."""
        return ", ".join(own_ids(runtime)) or "No parcels."

    @tool
    def track_parcel(parcel_id: str, runtime: ToolRuntime[Login]) -> str:
        """Find where one of the customer's parcels is now."""
        if parcel_id not in own_ids(runtime):
            raise ToolException(f"You have no parcel {parcel_id}.")
        return parcels[parcel_id]["place"]

    return create_agent(
        model,
        tools=[list_parcels, track_parcel],
        middleware=[ToolErrorMiddleware(tell_the_model)],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 11.6 wrong: a checkpointer
def build_tracker(model, parcels):
    """An agent that tells customers where their own parcels are."""

    def own_ids(runtime):
        customer = runtime.context.customer
        return [id for id, parcel in parcels.items() if parcel["customer"] == customer]

    @tool
    def list_parcels(runtime: ToolRuntime[Login]) -> str:
        """List the ids of the customer's parcels."""
        return ", ".join(own_ids(runtime)) or "No parcels."

    @tool
    def track_parcel(parcel_id: str, runtime: ToolRuntime[Login]) -> str:
        """Find where one of the customer's parcels is now."""
        if parcel_id not in own_ids(runtime):
            raise ToolException(f"You have no parcel {parcel_id}.")
        return parcels[parcel_id]["place"]

    return create_agent(
        model,
        tools=[list_parcels, track_parcel],
        middleware=[ToolErrorMiddleware(tell_the_model), ModelCallLimitMiddleware(run_limit=4)],
        context_schema=Login,
    )


# %% 11.4 harmless
# The task sets no wording for an empty list.
# ', '.join(ids) or 'No orders.' => ', '.join(ids)


# %% 11.5 harmless
# The task asks for no description.
# Field(description="The order's id, if the customer gave one.") => Field()


# %% 11.6 harmless
# The task sets no wording for an empty list.
# ', '.join(own_ids(runtime)) or 'No parcels.' => ', '.join(own_ids(runtime))
# A `Login` object reaches the tools without `context_schema=` too.
# create_agent(model, ...ext_schema=Login, checkpointer=InMemorySaver()) => create_agent(model, ...re(run_limit=4)], checkpointer=InMemorySaver())


# %% 11.1 right
DAYS = {"standard": 5, "express": 1}


def days(speed: Literal["express", "standard"], abroad: bool = False) -> str:
    """Delivery time in days."""
    return str(DAYS[speed] + (7 if abroad else 0))


delivery_days = tool(days)


# %% 11.2 wrong: without looking it up
def run_calls(message, tools):
    results = []
    for call in message.tool_calls:
        if call["name"] not in tools:
            results.append(
                ToolMessage(f"No tool {call['name']}", tool_call_id=call["id"], status="error")
            )
        try:
            results.append(
                ToolMessage(tools[call["name"]].invoke(call["args"]), tool_call_id=call["id"])
            )
        except (ValidationError, ToolException) as e:
            results.append(ToolMessage(str(e), tool_call_id=call["id"], status="error"))
    return results


# %% 11.4 wrong: `Login` was read with brackets
@tool
def list_orders(runtime: ToolRuntime[Login]) -> str:
    """List the ids of the customer's orders."""
    ids = [id for id, order in ORDERS.items() if order["customer"] == runtime.context["customer"]]
    return ", ".join(ids) or "No orders."


# %% 11.4 wrong: `Login` is a class
@tool
def list_orders(runtime: ToolRuntime[Login]) -> str:
    """List the ids of the customer's orders."""
    ids = [id for id, order in ORDERS.items() if order["customer"] == Login.customer]
    return ", ".join(ids) or "No orders."


# %% 11.1 wrong: only one string
DAYS = {"standard": 5, "express": 1}


@tool
def delivery_days(speed: Literal["standard, express"], abroad: bool = False) -> int:
    """Say how many days a delivery takes."""
    return DAYS[speed] + (7 if abroad else 0)


# %% 11.1 wrong: has a default
DAYS = {"standard": 5, "express": 1}


@tool
def delivery_days(speed: Literal["standard", "express"] = "standard", abroad: bool = False) -> int:
    """Say how many days a delivery takes."""
    return DAYS[speed] + (7 if abroad else 0)


# %% 11.2 wrong: as a tuple
def run_calls(message, tools):
    out = []
    for call in message.tool_calls:
        if call["name"] not in tools:
            out.append(
                ToolMessage(f"No tool {call['name']}", tool_call_id=call["id"], status="error")
            )
            continue
        try:
            out.append(
                ToolMessage(tools[call["name"]].invoke(call["args"]), tool_call_id=call["id"])
            )
        except ValidationError or ToolException as e:
            out.append(ToolMessage(str(e), tool_call_id=call["id"], status="error"))
    return out


# %% 11.3 wrong: at the very end
def mend(messages):
    out, waiting = [], []

    def fill():
        out.extend(
            ToolMessage("No result; it may have run.", tool_call_id=i, status="error")
            for i in waiting
        )
        waiting.clear()

    for m in messages:
        if isinstance(m, ToolMessage):
            if m.tool_call_id in waiting:
                waiting.remove(m.tool_call_id)
        else:
            fill()
            if isinstance(m, AIMessage):
                waiting.extend(c["id"] for c in m.tool_calls)
        out.append(m)
    return out


# %% 11.3 wrong: wrong place
def mend(messages):
    out, waiting = [], []

    def fill():
        out.extend(
            ToolMessage("No result; it may have run.", tool_call_id=i, status="error")
            for i in waiting
        )
        waiting.clear()

    for m in messages:
        if isinstance(m, ToolMessage):
            if m.tool_call_id in waiting:
                waiting.remove(m.tool_call_id)
        else:
            if m.type == "human":
                fill()
            if isinstance(m, AIMessage):
                waiting.extend(c["id"] for c in m.tool_calls)
        out.append(m)
    fill()
    return out


# %% 11.5 wrong: not a Pydantic class
@dataclass
class Complaint:
    """A complaint."""

    order_id: str | None
    problem: Literal["broken", "late", "other"]


def triage(model, text, customer):
    c = model.with_structured_output(Complaint).invoke(text)
    if c.order_id not in ORDERS or ORDERS[c.order_id]["customer"] != customer:
        return "ask"
    return {"broken": "returns", "late": "courier", "other": "person"}[c.problem]


# %% 11.6 wrong: does not have ended the run
def build_tracker(model, parcels):
    @tool
    def list_parcels(runtime: ToolRuntime[Login]) -> str:
        """List the customer's parcels."""
        return (
            ", ".join(i for i, p in parcels.items() if p["customer"] == runtime.context.customer)
            or "None."
        )

    @tool
    def track_parcel(parcel_id: str, runtime: ToolRuntime[Login]) -> str:
        """Where a parcel is."""
        p = parcels.get(parcel_id)
        if p is None or p["customer"] != runtime.context.customer:
            raise ValueError(f"You have no parcel {parcel_id}.")
        return p["place"]

    tools = [list_parcels, track_parcel]
    return create_agent(
        model,
        tools=tools,
        middleware=[ToolErrorMiddleware(tell_the_model), ModelCallLimitMiddleware(run_limit=4)],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 11.4 wrong: Compare whole ids
@tool
def list_orders(runtime: ToolRuntime[Login]) -> str:
    """List the ids of the customer's orders."""
    return (
        ", ".join(i for i, o in ORDERS.items() if o["customer"] in runtime.context.customer)
        or "No orders."
    )
