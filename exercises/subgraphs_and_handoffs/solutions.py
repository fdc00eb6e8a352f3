# %% 14.1
class WeightIn(TypedDict):
    weight: int


class ChargesOut(TypedDict):
    charges: Annotated[list[int], operator.add]


builder = StateGraph(Parcel, input_schema=WeightIn, output_schema=ChargesOut)
shipping = in_line(builder, choose_rate=choose_rate, add_postage=add_postage).compile()


# %% 14.2
class Quotes(TypedDict):
    couriers: list[str]
    weight: int
    prices: Annotated[list[tuple], operator.add]
    best: str | None


def build_quotes(ask):
    def ask_each(state):
        jobs = [{"courier": name, "weight": state["weight"]} for name in state["couriers"]]
        return [Send("quote", job) for job in jobs] or "pick"

    def quote(job):
        try:
            return {"prices": [(job["courier"], ask(job["courier"], job["weight"]))]}
        except ConnectionError:
            return {}

    def pick(state):
        prices = dict(state["prices"])
        return {"best": min(prices, key=prices.get, default=None)}  # the first of equal prices

    builder = StateGraph(Quotes)
    builder.add_node("quote", quote)
    builder.add_node("pick", pick)
    builder.add_conditional_edges(START, ask_each, ["quote", "pick"])
    builder.add_edge("quote", "pick")
    return builder.compile()


# %% 14.3
class Paid(TypedDict):
    paid: Annotated[list[str], operator.add]


class Claims(Paid):
    claims: list[dict]


class Claim(Paid):
    id: str
    amount: int
    approved: bool


def build_claims(pay):
    def decide(state):
        if state["amount"] < 50:
            return {"approved": True}
        return {"approved": interrupt({"id": state["id"], "amount": state["amount"]}) is True}

    def settle(state):
        if not state["approved"]:
            return {}
        pay(state["id"], state["amount"])
        return {"paid": [state["id"]]}

    def send_each(state):
        return [Send("claim", claim) for claim in state["claims"]]

    builder = StateGraph(Claims)
    builder.add_node("claim", in_line(StateGraph(Claim), decide=decide, settle=settle).compile())
    builder.add_conditional_edges(START, send_each, ["claim"])
    return builder.compile(checkpointer=InMemorySaver())


# %% 14.4
class Supervision(MessagesState):
    runs: int
    chosen: str


def build_supervisor(choose, subagents):
    def begin(state):
        return {"runs": 0}  # the checkpointer has kept the last turn's count

    def supervisor(state):
        if state["runs"] < 3 and (name := choose(state["messages"])) in subagents:
            return Command(update={"chosen": name}, goto="work")
        return Command(goto=END)

    def work(state):
        result = subagents[state["chosen"]].invoke({"messages": state["messages"]}, config=LIMIT)
        return {"messages": [result["messages"][-1]], "runs": state["runs"] + 1}

    builder = in_line(StateGraph(Supervision), begin=begin, supervisor=supervisor)
    builder.add_node("work", work)
    builder.add_edge("work", "supervisor")
    return builder.compile(checkpointer=InMemorySaver())


# %% 14.5
SUBJECTS = {
    "front": "anything else",
    "orders": "where an order is, its status",
    "billing": "refunds, invoices, payment",
}
MAY_CALL = {"front": ["orders", "billing"], "orders": ["front"], "billing": ["front"]}


def handoffs_this_turn(messages):
    """Count the handoffs since the customer last spoke."""
    count = 0
    for message in reversed(messages):
        if message.type == "human":
            break
        if message.type == "ai":  # a reply without a tool call would have ended the turn
            count += 1
    return count


def agent_node(model, others):
    """A node that runs one agent, unless this turn has had too many handoffs."""
    agent = create_agent(model, tools=[handoff_to(other, SUBJECTS[other]) for other in others])

    def run(state):
        if handoffs_this_turn(state["messages"]) > 2:
            sorry = AIMessage("Sorry, we could not find the right agent for you.")
            return {"messages": [sorry], "active": "front"}
        return agent.invoke({"messages": state["messages"]}, config=LIMIT)

    return run


def build_team(models):
    builder = StateGraph(Team)
    for name, others in MAY_CALL.items():
        builder.add_node(name, agent_node(models[name], others))
    builder.add_conditional_edges(START, lambda state: state.get("active", "front"), list(MAY_CALL))
    return builder.compile(checkpointer=InMemorySaver())
