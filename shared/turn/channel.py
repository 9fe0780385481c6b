"""What the turn needs from the web chat, a messaging app or any other way of reaching the desk."""

from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

from shared.members.auth import Caller
from shared.turn.reply import TurnReply


@dataclass(frozen=True)
class Origin:
    """Who wrote, and in which of their conversations."""

    caller: Caller
    conversation_id: UUID
    address: str | None = None  # A keyed hash of a guest's network address or number, for the guests' limits.


class Channel(Protocol):
    """One is made for each message. A refusal does not come here: `turn.take` raises it as a `Problem`."""

    @property
    def caller(self) -> Caller:
        """Who wrote, as far as can be told while Postgres is down."""

    async def origin(self, language: str) -> Origin:
        """It may look the member up, and find their conversation or start one in this language."""

    def show(self, text: str) -> None:
        """The checked text so far, which a later call may replace. A channel that cannot edit ignores it."""

    async def send(self, reply: TurnReply) -> None:
        """The whole reply, once it is saved. A retry of the message sends the same `message_id` again."""
