"""What the desk has to say to a question, before contacts and notices are put around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from shared.conversations.messages import Source
from shared.core.models import Classification, Model, Tier
from shared.search import Quote, Result
from shared.text import markdown


class Quotation(Model):
    """A search's `Quote`, in a form that can be cached and stored. Its text is the source's `passage`."""

    source: Source
    heading: str
    line: str
    passage_ids: list[int]
    continues: bool
    dated: str

    @classmethod
    def of(cls, quote: Quote) -> Self:
        return cls.model_validate(vars(quote) | {"source": source_of(quote.result, quote.text)})


@dataclass(frozen=True)
class ModelReply:
    """A model's whole reply, and the passages that it was shown."""

    fields: dict[str, Any]
    passages: Sequence[Result]


class Answer(Model):
    text: str = ""  # Empty when the question is not covered.
    sources: list[Source] = []
    quotations: list[Quotation] = []  # What the text is made of, when no model wrote it.
    choices: list[Quotation] = []  # Only when there is no text.
    suggestions: list[str] = []
    classification: Classification = "informational"
    title: str | None = None
    on_topic: bool = True
    small_talk: bool = False  # The rules took it for a question, and the model did not.
    model_declined: bool = False  # A model read the passages and found no answer in them.
    quoted: bool = False
    tier: Tier = 1

    @property
    def answered(self) -> bool | None:
        """None when the message was no question."""
        return None if self.small_talk else bool(self.text)

    def quoting(self, quotations: list[Quotation]) -> Self:
        if not (quotations := _not_struck_out(quotations)):
            return self
        sources: dict[str, Source] = {}
        for each in quotations:
            sources.setdefault(each.source.id, each.source)
        return self.model_copy(
            update={
                "text": "\n\n".join(each.source.passage for each in quotations),
                "sources": list(sources.values()),
                "quotations": quotations,
                "quoted": True,
                "on_topic": True,
            }
        )

    def offering(self, quotes: Sequence[Quote]) -> Self:
        """With these as choices. They take the place of suggestions, which would be a second list to read."""
        choices = _not_struck_out([*map(Quotation.of, quotes)])
        return self.model_copy(update={"choices": choices, "suggestions": []}) if choices else self


def _not_struck_out(quotations: list[Quotation]) -> list[Quotation]:
    return [each for each in quotations if each.source.passage]


def source_of(result: Result, passage: str | None = None) -> Source:
    fields = {name: getattr(result, name) for name in Source.model_fields if name != "passage"}
    return Source(**fields, passage=markdown.without_struck(passage or result.text).strip())
