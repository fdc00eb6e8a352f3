"""Each section takes the place of a starter, and so may use the names that the lesson defines."""

# %% 7.1
builder = StateGraph(Case).add_sequence([classify, policy]).add_edge(START, "classify")
builder.add_node(answer).add_node(approve).add_node(act).add_edge("approve", "act")
routes = {"reply": "answer", "ask": "approve", "pay": "act", "escalate": "act"}
builder.add_conditional_edges("policy", lambda state: state["route"], routes)
my_desk = builder.compile(checkpointer=InMemorySaver())


# %% 7.2
def claim(db, interrupt_id, reviewer):
    insert = "INSERT INTO decisions VALUES (?, ?) ON CONFLICT DO NOTHING"
    return db.execute(insert, (interrupt_id, reviewer)).rowcount == 1


# %% 7.3
def refund_key(state):
    return f"refund:{state['ticket_id']}"
