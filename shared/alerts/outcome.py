"""What a channel said to one attempt."""

from dataclasses import dataclass
from typing import Literal

_DETAIL_CHARACTERS = 200


@dataclass(frozen=True)
class Outcome:
    # `queued` is a failure that is worth another try.
    status: Literal["accepted", "queued", "failed", "not_set_up"]
    detail: str | None = None
    provider_id: str | None = None


def detail(*parts: object) -> str:
    """A provider's explanation, made fit to store and show."""
    text = ": ".join(str(part) for part in parts if part)
    return "".join(filter(str.isprintable, text[:_DETAIL_CHARACTERS]))
