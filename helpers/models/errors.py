"""The one error that a model raises."""


class ModelError(RuntimeError):
    """A model could not answer. The message names the cause and the cure, and never a key."""
