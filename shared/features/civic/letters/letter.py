"""The letter: what it says, apart from how it looks."""

import datetime
import re
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, ConfigDict, Field

from shared.conversations.messages import Source
from shared.core.desk import Desk
from shared.core.models import Language, Model, Text
from shared.knowledge.article import ArticleId
from shared.text.unicode import normalised

MAX_RULES = 5

Needed = Literal["sender", "recipient", "subject", "place", "facts", "action"]
NEEDED: tuple[Needed, ...] = get_args(Needed)
"""What a finished letter must have. A request may rest on no rule."""

# Pasted text brings these along, and no font can show them.
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u00ad\u200b\u202a-\u202e\u2060-\u2069\ufeff]")


def _lines(text: str) -> str:
    lines = (" ".join(_UNSEEN.sub("", line).split()) for line in text.splitlines())
    return normalised("NFC", re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip())


def one_line(text: str) -> str:
    return " ".join(_lines(text).split())


Line = Annotated[Text, Field(max_length=200), AfterValidator(one_line)]
Address = Annotated[Text, Field(max_length=400), AfterValidator(_lines)]
Paragraphs = Annotated[Text, Field(max_length=4000), AfterValidator(_lines)]


class Rule(Model):
    """An article as it was when the letter cited it."""

    id: str
    title: str
    kind: str | None = None
    number: str | None = None
    valid_from: datetime.date | None = None
    other_region: str | None = Field(
        default=None, description="The name of its region, if that is not the member's."
    )

    @classmethod
    def of(cls, desk: Desk, source: Source) -> Self:
        region = desk.regions.get(source.region or "")
        return cls(
            id=source.id,
            title=source.title,
            kind=source.details.get("kind"),
            number=source.details.get("number"),
            valid_from=source.valid_from,
            other_region=(region.name if region else source.region) if source.other_region else None,
        )


class Written(Model):
    """The fields that are free text. An empty one is missing."""

    sender: Address = Field(default="", description="The name, and on further lines any address.")
    recipient: Address = ""
    subject: Line = ""
    place: Line = Field(default="", description="Where the matter is.")
    facts: Paragraphs = ""
    action: Paragraphs = Field(default="", description="What the recipient is asked to do.")


class Letter(Written):
    language: Language
    date: datetime.date
    rules: list[Rule] = Field(default=[], max_length=MAX_RULES)

    @property
    def missing(self) -> list[Needed]:
        return [name for name in NEEDED if not getattr(self, name)]


class LetterEdit(Written):
    """Only the fields that are given change. Emptying one hands it back to the assistant."""

    model_config = ConfigDict(extra="forbid")

    language: Language | None = None
    date: datetime.date | None = None
    rules: list[ArticleId] | None = Field(
        None,
        max_length=MAX_RULES,
        description="Ids of articles that this conversation has cited, or that a search for it has found.",
    )
