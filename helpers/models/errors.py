"""What a model raises."""

from helpers.language import N_

MALFORMED = N_("The model's answer was malformed: it does not fit the structure asked for.")


class ModelError(RuntimeError):
    """A model could not answer. The message names the cause and the fix, and never a key."""


class TemporaryModelError(ModelError, ConnectionError):
    """A retry may succeed. A default `RetryPolicy` retries it, because it is a `ConnectionError`."""
