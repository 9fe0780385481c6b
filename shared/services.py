"""Everything outside the process, as one object that is passed to whatever needs it."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cache, cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any
from uuid import UUID

from shared.ai.embedder import Embedder
from shared.ai.generator import Generator
from shared.ai.reranker import Reranker
from shared.core import desk as desks
from shared.core import garbage
from shared.core.database import Database
from shared.core.settings import HostedModel, Settings

if TYPE_CHECKING:
    from shared.ai.gemini import Gemini
    from shared.ai.health import ModelHealth
    from shared.ai.openai_compatible import OpenAICompatible
    from shared.core.redis import Redis


def _now() -> datetime:
    return datetime.now(UTC)


@cache
def _import_gemini() -> type["Gemini"]:
    with garbage.loading():  # The SDK defines a thousand classes.
        from shared.ai.gemini import Gemini
    return Gemini


@dataclass
class Services:
    """Clients are made, and their libraries imported, on first use: a function pays only for its own."""

    settings: Settings
    now: Callable[[], datetime] = _now
    # As last read from Postgres, so that they can still be given when it is down.
    edited_contacts: list[desks.Contact] | None = None
    # The settings changed in the console, as last read. `desk` has them applied.
    edits: Mapping[str, Any] = field(default_factory=dict)
    edits_read_at: datetime | None = None
    # How each model stood when last seen, by its id.
    model_health: dict[str, "ModelHealth"] = field(default_factory=dict)
    # Members whom Redis rate-limited lately. Their next message is checked before any work starts.
    refused: deque[UUID] = field(default_factory=lambda: deque(maxlen=200))
    # Gives the text in a JPEG. Only a desk on a machine of its own has one.
    ocr: Callable[[bytes], str] | None = None
    _loading: asyncio.Future[Any] | None = field(default=None, init=False)

    @cached_property
    def desk(self) -> desks.Desk:
        return desks.load(self.settings.helpdesk_desk)

    @cached_property
    def db(self) -> Database:
        return Database(self.settings.database_url)

    @cached_property
    def redis(self) -> "Redis":
        from shared.core.redis import Redis

        return Redis(self.settings.upstash_redis_rest_url, self.settings.upstash_redis_rest_token)

    @cached_property
    def _gemini(self) -> "Gemini":
        return _import_gemini()(self.settings)

    @cached_property
    def _openai(self) -> "OpenAICompatible":
        from shared.ai.openai_compatible import OpenAICompatible

        return OpenAICompatible(self.settings)

    def _adapter(self, model: HostedModel) -> "Gemini | OpenAICompatible":
        return self._gemini if model.vendor == "Gemini" else self._openai

    @cached_property
    def generators(self) -> dict[str, Generator]:
        """The adapter that calls each of the settings' writing models, by the model's id."""
        return {id: self._adapter(model) for id, model in self.settings.writing_models.items()}

    @cached_property
    def embedder(self) -> Embedder | None:
        if self.settings.helpdesk_embeddings == "local":
            from shared.ai.minilm import MiniLM

            return MiniLM()
        if self.settings.helpdesk_embeddings == "multilingual":
            from shared.ai.multilingual import Multilingual

            return Multilingual()
        return self._adapter(model) if (model := self.settings.embedding_model) else None

    @cached_property
    def reranker(self) -> Reranker | None:
        """None on a host without the `local` extra, such as a deployed function."""
        if self.settings.helpdesk_reranker == "none" or not find_spec("onnx"):
            return None
        from shared.ai.local_reranker import LocalReranker

        return LocalReranker()

    @property
    def today(self) -> date:
        return self.desk.day(self.now())

    def load_clients(self) -> Awaitable[object]:
        """Starts loading in a thread, so that a new instance can talk to Postgres meanwhile.

        Await it before a deadline for Redis or a model runs, or a slow start would pass for their outage.
        """
        if self._loading is None or (self._loading.done() and self._loading.exception()):
            loop = asyncio.get_running_loop()
            self._loading = loop.run_in_executor(None, self._load_clients)
        return asyncio.shield(self._loading)

    def _load_clients(self) -> None:
        from shared.core import certificates

        if self.settings.hosted_models:
            certificates.trusted()  # First, since OpenSSL reads them while the turn's own thread runs.
        _ = self.redis, self.generators

    async def close(self) -> None:
        if self._loading:
            await asyncio.wait([self._loading])
        self._loading = None
        vars(self).pop("generators", None)
        for name in ("db", "redis", "_gemini", "_openai"):
            if client := vars(self).pop(name, None):
                await client.close()
