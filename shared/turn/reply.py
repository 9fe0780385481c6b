"""What a turn gives back, on any channel."""

from datetime import datetime
from uuid import UUID

from pydantic import ConfigDict, Field

from shared.conversations.contacts import ShownContact
from shared.conversations.messages import Choice, Source
from shared.core.models import Classification, Model, Tier
from shared.members.quota import RateLimit


class TurnReply(Model):
    model_config = ConfigDict(extra="allow")  # For each feature's `reply_fields`.

    message_id: UUID = Field(description="The reply's id; during a hand-over, that of the member's message.")
    content: str = Field(description="Markdown.")
    html: str
    language: str
    language_asked_for: bool = Field(False, description="The message asked for that language in words.")
    created_at: datetime
    classification: Classification
    answered: bool = Field(description="False when the desk has no answer, or only `choices`.")
    quoted: bool = Field(False, description="The answer is an article's own words.")
    tier: Tier
    sources: list[Source] = []
    suggestions: list[str] = []
    choices: list[Choice] = Field([], description="Up to three passages that may answer the question.")
    choice: str | None = Field(None, description="On the reply to a choice: its id, or `none`.")
    contacts: list[ShownContact] = Field([], description="Given when urgent or not answered.")
    can_escalate: bool = False
    with_staff: bool = Field(False, description="A person has the conversation: `content` is only a receipt.")
    saved: bool = Field(True, description="False when the database is down. The turn was not charged.")
    title: str | None = Field(None, description="The conversation's title.")
    remaining_messages: int
    rate_limit: RateLimit
