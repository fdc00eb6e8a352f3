"""What a model raises."""

from helpers.language import N_

MALFORMED = N_("The model's answer was malformed: it does not fit the structure asked for.")


class ModelError(RuntimeError):
    """A model could not answer. The message names the cause and the cure, and never a key."""


class PassingModelError(ModelError, ConnectionError):
    """A failure that may pass. A default `RetryPolicy` retries it, as any `ConnectionError`."""
