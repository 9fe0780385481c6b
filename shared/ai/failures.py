"""The ways a model call fails, in our own terms."""

from typing import Literal

Reason = Literal["key", "credit", "limit", "retired", "down", "slow", "refused", "unusable"]
"""What went wrong, as far as the remedy differs."""

# By HTTP status.
REASONS: dict[int, Reason] = {401: "key", 402: "credit", 403: "key", 404: "retired", 429: "limit"}


class AIFailure(Exception):
    """No usable result. The message is safe to log: it never holds a member's text."""

    reason: Reason | None = None  # None when the failure says nothing about the model's health.


class Outage(AIFailure):
    """The service is at fault, so the next request would probably fail too."""

    def __init__(self, cause: str, reason: Reason = "down", *, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.reason = reason
        self.retry_after = retry_after  # In seconds, if the service said.

    @property
    def transient(self) -> bool:
        """The same call may well work if it is made again at once."""
        return self.reason == "down" and self.retry_after is None


class Rejected(AIFailure):
    """This request got no reply, and the next may. With a `reason`, a wrong setting could be why."""

    def __init__(self, cause: str, reason: Literal["refused", "unusable"] | None = None) -> None:
        super().__init__(cause)
        self.reason = reason


class Overran(Rejected):
    """The model was still writing when its time or its tokens ran out. What it had written may be sound."""
