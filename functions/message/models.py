"""What the web chat sends, and what comes back."""

from typing import Annotated
from uuid import UUID

from pydantic import ConfigDict, Field

from shared.core.models import FilledText, Language, Model
from shared.turn.incoming import MAX_CHARACTERS
from shared.turn.reply import TurnReply


class Question(Model):
    conversation_id: UUID
    message: Annotated[FilledText, Field(max_length=MAX_CHARACTERS)]
    language: Language | None = Field(default=None, description="Switches the conversation to this language.")
    choice: Annotated[FilledText, Field(max_length=64)] | None = Field(
        default=None,
        description="The id of a choice offered in this conversation, with its label as `message`; "
        "or `none` for none of the latest ones. It is free.",
    )


class Reply(TurnReply):
    model_config = ConfigDict(extra="ignore")

    points: int = Field(0, description="Earned by this message.")
    has_letter: bool = Field(False, description="The conversation has a letter, which may have changed.")
