"""All that is known about one turn."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal
from uuid import UUID

from shared.ai.prompt import Tokens
from shared.conversations import contacts
from shared.conversations.messages import Source
from shared.core.models import Model
from shared.core.services import Services
from shared.features.civic.letters import asking
from shared.knowledge.article import Scope
from shared.members.auth import Caller
from shared.members.members import Member, scope_of
from shared.search import Query, Result
from shared.text import wording
from shared.text.intent import Intent
from shared.turn import cache, digest
from shared.turn.choices import Pick
from shared.turn.reply import Question
from shared.turn.stream import Stream


class Earlier(Model):
    role: Literal["user", "assistant", "staff"]
    content: str
    answered: bool | None
    suggestions: list[str]
    chosen_for: str | None = None  # The question that this passage was chosen as the answer to.


class Approved(Model):
    content: str
    source: Source


class Entry(Model):
    """What the ledger says of a turn."""

    outcome: Literal["begun", "running", "finished", "to_staff", "over_quota"]
    fresh: bool  # This request saved the message, so it is no retry.
    member: Member
    language: str
    title: str | None
    turn_id: UUID | None
    question_id: UUID | None
    kind: str | None
    reply: dict[str, Any] | None
    points: int
    spent: list[str]
    refunded: list[str]
    attachments: dict[str, Any] | None
    # Only once begun.
    summary: str | None = None
    history: list[Earlier] = []
    knowledge_version: int = 0
    tokens_today: int = 0
    approved: Approved | None = None
    asked_lately: bool = False


@dataclass
class Turn:
    services: Services
    caller: Caller
    question: Question
    key: str
    address: str | None  # A guest's, hashed.
    intent: Intent
    language: str  # A guess until the ledger gives the conversation's.
    stream: Stream
    urgent: bool  # The model may raise this, never lower it.
    entry: Entry = field(init=False)
    pick: Pick | None = None  # The message takes a choice, or turns them down.
    drafted: tuple[dict[str, Any], Sequence[Result]] | None = None  # A model's reply, and what it was shown.
    tokens: Tokens = field(default_factory=dict)
    started: float = field(default_factory=lambda: asyncio.get_running_loop().time())

    @property
    def text(self) -> str:
        return self.question.message

    @property
    def say(self) -> wording.Wording:
        return wording.of(self.services.desk, self.language)

    @property
    def seconds(self) -> float:
        return asyncio.get_running_loop().time() - self.started

    @cached_property
    def digest(self) -> str:
        # To greet again on the same day, in whatever words, is to repeat oneself.
        kind = self.intent.kind
        return digest.of(self.text if kind == "question" else f"\n{kind}\n{self.services.today}")

    @cached_property
    def wish(self) -> asking.Wish:
        return asking.read(self.services.desk, self.text, self.intent)

    @cached_property
    def scope(self) -> Scope:
        return scope_of(self.services, self.entry.member)

    @cached_property
    def query(self) -> Query:
        history: list[tuple[str, str]] = []
        for earlier in self.entry.history:
            # A member may go back to an earlier question's choices, and that makes it the subject again.
            if earlier.chosen_for and history[-1:] != [("user", earlier.chosen_for)]:
                history.append(("user", earlier.chosen_for))
            # "I don't know", the contacts and choices that were only offered say nothing of the subject.
            if earlier.answered is not False:
                history.append(("user" if earlier.role == "user" else "assistant", earlier.content))
        return Query(self.text, self.language, history)

    @cached_property
    def approved(self) -> Approved | None:
        approved = self.entry.approved
        if approved is None or self.entry.attachments:
            return None
        return approved if approved.source.region in (None, *self.scope.regions) else None

    @cached_property
    def cache_keys(self) -> tuple[str, str] | None:
        """None unless the answer would be the same for anybody in this scope."""
        entry, services = self.entry, self.services
        personal = entry.history or entry.summary or entry.attachments or self.urgent
        if personal or not (services.settings.ai_cache_ttl_sec and services.settings.ai_cache_max_size):
            return None
        desk = services.desk.name, services.desk.persona, contacts.known(services)
        return cache.keys(self.digest, self.language, self.scope, entry.knowledge_version, desk)
