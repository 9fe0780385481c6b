"""A message, as clients see it."""

from datetime import date, datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BeforeValidator, Field, computed_field

from shared.core.models import Classification, Model, Text, Tier
from shared.text import markdown

NO_CHOICE = "none"


class Source(Model):
    id: str
    title: str
    category: Annotated[str, BeforeValidator(lambda name: name or "")] = Field(
        "", description="May be empty."
    )
    language: str
    passage: str = Field(description="The part of the article that was found.")
    url: str | None = None
    sample: bool = False
    region: str | None = None
    other_region: bool = Field(False, description="The rule is not that of the member's own region.")
    valid_from: date | None = None
    details: dict[str, str] = {}


class Choice(Model):
    id: str
    label: str = Field(description="The article's title, and after ` › ` the heading. Plain text.")
    preview: str = Field(description="The line that matches the question. Plain text.")


class Feedback(Model):
    helpful: bool | None = None
    correction: Annotated[Text, Field(max_length=2000)] | None = None


class Message(Model):
    id: UUID
    role: Literal["user", "assistant", "staff", "system"]
    content: str
    language: str
    created_at: datetime
    classification: Classification | None = None
    answered: bool | None = Field(None, description="Null unless this is the reply to a question.")
    quoted: bool = False
    tier: Tier | None = None
    sources: list[Source] = []
    suggestions: list[str] = []
    choices: list[Choice] = Field([], description="On a reply that was unsure: the passages that it offered.")
    choice: str | None = Field(None, description="On the reply to a choice: its id, or `none`.")
    author: str | None = Field(None, description="On a staff reply: the name of whoever wrote it.")
    feedback: Feedback | None = Field(None, description="On an answer: what the member said of it.")

    @computed_field(description="`content` rendered from Markdown; null for what the member typed.")  # type: ignore[prop-decorator]
    @property
    def html(self) -> str | None:
        return None if self.role == "user" else markdown.to_html(self.content)
