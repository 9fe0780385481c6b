"""What the desk has to say to a question, before contacts and notices are put around it."""

from shared.messages import Classification, Source, Tier
from shared.models import Model
from shared.search import Result


class Answer(Model):
    text: str = ""  # Empty when the question is not covered.
    sources: list[Source] = []
    suggestions: list[str] = []
    classification: Classification = "informational"
    title: str | None = None
    on_topic: bool = True
    small_talk: bool = False  # Which the rules missed and the model saw.
    quoted: bool = False
    tier: Tier = 1


def source_of(result: Result, passage: str | None = None) -> Source:
    fields = {name: getattr(result, name) for name in Source.model_fields if name != "passage"}
    return Source(**fields, passage=passage or result.text)
