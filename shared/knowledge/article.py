"""An article: one text in one language."""

from datetime import date
from typing import Annotated, Self

from pydantic import Field, model_validator

from shared.core.desk import WebAddress
from shared.core.models import FilledText, Language, Model, Text

MAX_CHARACTERS = 2_000_000
MAX_PHRASING_CHARACTERS = 2000

ArticleId = Annotated[FilledText, Field(max_length=200)]
Label = Annotated[FilledText, Field(max_length=100)]
PassageText = Annotated[FilledText, Field(max_length=20_000)]
_Phrasings = list[Annotated[Text, Field(max_length=MAX_PHRASING_CHARACTERS)]]


class ChosenPassage(Model):
    text: PassageText = Field(description="The article's passage that shares most words with this is quoted.")
    phrasings: _Phrasings


class Article(Model):
    """The text of one id in one language. `content` is Markdown."""

    id: ArticleId
    title: Annotated[FilledText, Field(max_length=500)]
    content: Annotated[FilledText, Field(max_length=MAX_CHARACTERS)]
    language: Language | None = Field(None, description="Detected when not given.")
    category: Label | None = None
    tags: list[Label] = Field([], max_length=50)
    url: WebAddress | None = None
    region: Label | None = None
    valid_from: date | None = None
    valid_until: date | None = None
    public: bool = Field(False, description="Guests may read it.")
    active: bool = True
    sample: bool = False
    details: dict[Label, Annotated[Text, Field(max_length=500)]] = Field(
        {},
        max_length=20,
        description="Shown with a citation: a rule's kind and number, a place's latitude and longitude.",
    )
    # These two come in with a text but are stored apart from it, so no dump or version of it holds them.
    phrasings: _Phrasings | None = Field(
        default=None, exclude=True, description="Ways of asking that lead to it. An admin's own are kept."
    )
    chosen_passages: list[ChosenPassage] = Field(
        default=[], exclude=True, description="Phrasings that lead to one passage."
    )
    # An export carries these, so that another desk withholds the text too. Otherwise the store sets them.
    stale_figures: list[Annotated[Text, Field(max_length=2000)]] = Field(
        default=[], exclude=True, description="What it says that a newer translation no longer does."
    )

    @model_validator(mode="after")
    def _dates_in_order(self) -> Self:
        if self.valid_from and self.valid_until and self.valid_until < self.valid_from:
            raise ValueError("valid_until is before valid_from")
        return self
