"""The reply that a search leads to when no model writes one, without a conversation."""

from pydantic import Field

from shared import markdown
from shared.chat import answering, choices, composing
from shared.messages import Choice, Source
from shared.models import Model
from shared.search import Found
from shared.services import Services


class Preview(Model):
    content: str = Field(description="Markdown.")
    html: str
    answered: bool
    sources: list[Source]
    choices: list[Choice]
    suggestions: list[str]


def of(services: Services, found: Found, language: str) -> Preview:
    answer = answering.from_search(found, language)
    content = composing.outcome(services, language, answer)
    return Preview(
        content=content,
        html=markdown.to_html(content),
        answered=bool(answer.text),
        sources=answer.sources,
        choices=[*choices.offer(services.desk, answer.choices)],
        suggestions=answer.suggestions,
    )
