"""The result of one attempt to send an alert."""

from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Literal

from shared.core import log

Channel = Literal["whatsapp", "email"]
Fault = Literal["key", "sender", "trial", "credit", "limit", "down", "bounced", "address", "opt_in", "other"]
"""Why an attempt failed, as far as the remedy differs. `trial` means that MAIL_FROM is not set."""

_DETAIL_CHARACTERS = 200


@dataclass(frozen=True)
class SendResult:
    # `queued` is a failure that is worth another try.
    status: Literal["accepted", "queued", "failed", "not_set_up"]
    detail: str | None = None
    fault: Fault | None = None
    provider_id: str | None = None
    code: str | None = None  # The vendor's, for a failure.
    may_arrive: bool = False  # Time ran out, perhaps after the provider had taken it.


async def guarded(attempt: Awaitable[SendResult]) -> SendResult:
    try:
        return await attempt
    except Exception as error:  # Such as a key that cannot go in a header. The other channel must still run.
        log.failure("alert_failed", error)
        return SendResult("queued", f"It could not be sent: {type(error).__name__}.", "other")


def detail(*parts: object) -> str:
    """A provider's explanation, made fit to store and show."""
    text = ": ".join(str(part) for part in parts if part)
    return "".join(filter(str.isprintable, text[:_DETAIL_CHARACTERS]))
