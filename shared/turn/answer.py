"""What the desk has to say to a question, before contacts and notices are put around it."""

from typing import Self

from shared.conversations.messages import Classification, Source, Tier
from shared.core.models import Model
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


class Answer(Model):
    text: str = ""  # Empty when the question is not covered.
    sources: list[Source] = []
    quotations: list[Quotation] = []  # What the text is made of, when no model wrote it.
    choices: list[Quotation] = []  # Only when there is no text.
    suggestions: list[str] = []
    classification: Classification = "informational"
    title: str | None = None
    on_topic: bool = True
    small_talk: bool = False  # Which the rules missed and the model saw.
    quoted: bool = False
    tier: Tier = 1

    def quoting(self, quotations: list[Quotation]) -> Self:
        if not (quotations := _standing(quotations)):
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

    def offering(self, quotes: list[Quote]) -> Self:
        """With these as choices. They take the place of suggestions, which would be a second list to read."""
        choices = _standing([*map(Quotation.of, quotes)])
        return self.model_copy(update={"choices": choices, "suggestions": []}) if choices else self


def _standing(quotations: list[Quotation]) -> list[Quotation]:
    """Those that are not wholly struck out."""
    return [each for each in quotations if each.source.passage]


def source_of(result: Result, passage: str | None = None) -> Source:
    fields = {name: getattr(result, name) for name in Source.model_fields if name != "passage"}
    return Source(**fields, passage=markdown.without_struck(passage or result.text).strip())
