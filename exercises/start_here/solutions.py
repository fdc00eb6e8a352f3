"""Each section takes the place of a starter, and so may use the names that the lesson defines."""


# %% 0.1
def sign(state):
    return {"answer": state["answer"] + " (Support desk)"}
