"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""


# %% 0.1 right
def sign(state):
    return dict(answer=f"{state['answer']} (Support desk)")


# %% 0.1 wrong: not the bare value
def sign(state):
    return state["answer"] + " (Support desk)"


# %% 0.1 wrong: Compare the spaces
def sign(state):
    return {"answer": state["answer"] + "(Support desk)"}


# %% 0.1 wrong: old answer is lost
def sign(state):
    return {"answer": "Yes. (Support desk)"}


# %% 0.1 wrong: only the key that changes
def sign(state):
    return state | {"answer": state["answer"] + " (Support desk)"}
