"""What is known once a turn has begun. No step changes it."""

import time
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal
from uuid import UUID

from shared.conversations import contacts
from shared.core.models import Model
from shared.members.members import Member, scope_of
from shared.members.quota import Usage
from shared.members.scope import Scope
from shared.search import Query
from shared.services import Services
from shared.text import wording
from shared.turn import cache
from shared.turn.incoming import ParsedMessage


class Earlier(Model):
    role: Literal["user", "assistant", "staff"]
    content: str
    answered: bool | None
    suggestions: list[str]
    chosen_for: str | None = None  # The question that this passage was chosen as the answer to.


class LedgerEntry(Model):
    """What the ledger says of a turn."""

    status: Literal["begun", "running", "finished", "to_staff", "over_quota"]
    member: Member
    language: str
    used: int = 0  # Of the quota, today.
    kind: str | None = None
    fresh: bool = False  # This request saved the message, so it is no retry.
    title: str | None = None
    turn_id: UUID | None = None
    question_id: UUID | None = None
    reply: dict[str, Any] | None = None
    states: dict[str, dict[str, Any]] = {}  # By the name of each feature that has one.
    # Only once begun.
    summary: str | None = None
    history: list[Earlier] = []
    knowledge_version: int = 0
    tokens_today: int = 0
    asked_lately: bool = False

    @property
    def usage(self) -> Usage:
        return Usage(plan=self.member.plan, used=self.used)

    @property
    def personal(self) -> bool:
        """A feature holds something of the member's that the answer must take into account."""
        return any(state.get("personal") for state in self.states.values())


@dataclass(frozen=True)
class Turn:
    services: Services
    conversation_id: UUID
    message: ParsedMessage
    entry: LedgerEntry
    started: float  # By `time.monotonic`.

    @property
    def text(self) -> str:
        return self.message.text

    @property
    def language(self) -> str:
        # A desk may have dropped a language since the conversation began.
        stored = self.entry.language
        return stored if stored in self.services.desk.languages else self.message.language

    @property
    def say(self) -> wording.Wording:
        return wording.of(self.services.desk, self.language)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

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
    def cache_keys(self) -> tuple[str, str] | None:
        """None unless the answer would be the same for anybody in this scope."""
        entry, services = self.entry, self.services
        personal = entry.history or entry.summary or entry.personal or self.message.is_urgent()
        if personal or not (services.settings.ai_cache_ttl_sec and services.settings.ai_cache_max_size):
            return None
        desk = services.desk.name, services.desk.persona, contacts.known(services)
        return cache.keys(self.message.digest, self.language, self.scope, entry.knowledge_version, desk)
