"""The ways a model call fails, in our own terms."""


class AIFailure(Exception):
    """No usable result. The message is safe to log: it never holds a member's text."""


class Outage(AIFailure):
    """The service is at fault, so the next request would probably fail too."""

    def __init__(self, cause: str, *, transient: bool = False, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.transient = transient
        self.retry_after = retry_after


class Retired(Outage):
    """The model id no longer exists."""

    def __init__(self, model: str) -> None:
        super().__init__(f"model {model} was not found")
        self.model = model


class Rejected(AIFailure):
    """This one request is at fault (a safety block, a bad image), which says nothing of the service."""
