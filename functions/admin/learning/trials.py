"""Lets an admin put a question to the chat's own search, and see the reply that it leads to."""

from typing import Literal

from pydantic import Field

from functions.admin.learning import preview
from shared.core.models import FilledText, Language, Model, Text
from shared.members.members import newcomer, scope_of
from shared.search import Query
from shared.services import Services
from shared.text.detect import language_of
from shared.turn import answering
from shared.turn.context import Earlier


class EarlierTurn(Model):
    role: Text = Field("user", description="`user` for the member; any other is a reply.")
    content: Text


class Trial(Model):
    question: FilledText
    language: Language | None = Field(None, description="Detected when not given.")
    history: list[EarlierTurn | Text] | None = Field(None, description="A string is a member's message.")
    audience: Literal["members", "guests"] = "members"
    region: Text | None = None
    reply: Literal["written", "quoted"] | None = Field(
        None,
        description="Also give the member's reply: `written` by a model if one can, or `quoted` without.",
    )


class Hit(Model):
    id: str
    title: str
    language: str
    category: str | None
    text: str = Field(description="The passage that matched best.")


class TrialResult(Model):
    answerable: bool
    confidence: float
    language: str
    results: list[Hit]
    reply: preview.Preview | None


async def search(services: Services, trial: Trial) -> TrialResult:
    history = [
        ("user", turn) if isinstance(turn, str) else (turn.role, turn.content) for turn in trial.history or []
    ]
    language = trial.language or language_of(services.desk, trial.question)
    member = newcomer(trial.audience, trial.region)
    found = await answering.look_up(
        services, Query(trial.question, language, history), scope_of(services, member)
    )
    reply = None
    if trial.reply:
        earlier = [
            Earlier(
                role="user" if role == "user" else "assistant", content=text, answered=None, suggestions=[]
            )
            for role, text in history
        ]
        reply = await preview.of(
            services, member, trial.question, language, earlier, written=trial.reply == "written"
        )
    return TrialResult(
        answerable=found.answerable,
        confidence=found.confidence,
        language=language,
        results=[Hit(**vars(result)) for result in found.results],
        reply=reply,
    )
