"""Asks questions through the search that members get, in a scratch database or a desk's own."""

import secrets
import tempfile
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from infra.evaluation.sets import Question
from infra.migrate import migrate
from shared.ai.embedder import MAX_BATCH, Embedding
from shared.ai.failures import AIFailure
from shared.errors import Invalid
from shared.knowledge import store
from shared.knowledge.article import Article, Scope
from shared.knowledge.vectors import backfill, backlog
from shared.language.detect import language_of
from shared.search import Query, quote, search, texts_to_embed
from shared.services import Services
from shared.settings import Settings

_EMBEDDING_SECONDS = 3600


@dataclass(frozen=True)
class Outcome:
    question: Question
    found: list[str]  # Ids, best first.
    answerable: bool
    confidence: float
    milliseconds: float
    quote: str
    passage: str  # The first result's best passage and what follows it.

    @property
    def right(self) -> bool:
        return self.within(1)

    def within(self, places: int) -> bool:
        return not set(self.found[:places]).isdisjoint(self.question.articles)


@contextmanager
def scratch_database() -> Iterator[str]:
    from infra.local.postgres import postgres

    with (
        tempfile.TemporaryDirectory(prefix="helpdesk-eval-") as folder,
        postgres(Path(folder), secrets.token_hex(16), durable=False) as url,
    ):
        migrate(url)
        yield url


@asynccontextmanager
async def scratch_desk(settings: Settings) -> AsyncIterator[Services]:
    with scratch_database() as url:
        services = Services(settings.model_copy(update={"database_url": url}))
        try:
            yield services
        finally:
            await services.close()


async def load(scratch: Services, articles: Sequence[Article]) -> None:
    """Make these the only articles."""
    await scratch.db.run("truncate helpdesk.articles cascade")
    await store.save(scratch, articles, seconds=0)
    await embed_all(scratch)


async def embed_all(scratch: Services) -> None:
    await backfill(scratch, _EMBEDDING_SECONDS)
    if missing := await backlog(scratch):
        raise Invalid(f"{missing} passages could not be embedded. Try again, or use --embeddings none.")
    await scratch.db.run("analyze")


async def ask(services: Services, questions: Sequence[Question]) -> list[Outcome]:
    queries = [one.query(one.language or language_of(services.desk, one.question)) for one in questions]
    scope = Scope("members", (), services.today)
    version = await services.db.value("select version from helpdesk.knowledge")
    outcomes = []
    for question, query, vectors in zip(questions, queries, await embed(services, queries), strict=True):
        start = time.perf_counter()
        found = await search(services, query, scope, vectors, version=version)
        milliseconds = 1000 * (time.perf_counter() - start)
        quoted = passage = ""
        if found.results:
            first, quoted = found.results[0], quote(services.desk, query, found).text
            passage = first.text + first.sections[0].partition(first.text)[2]
        ids = [result.id for result in found.results]
        outcomes.append(
            Outcome(question, ids, found.answerable, found.confidence, milliseconds, quoted, passage)
        )
    return outcomes


async def embed(services: Services, queries: Sequence[Query]) -> list[list[Embedding] | None]:
    if services.embedder is None:
        return [None] * len(queries)
    wanted = [texts_to_embed(services.desk, query) for query in queries]
    texts, vectors = list(dict.fromkeys(text for one in wanted for text in one)), list[Embedding]()
    try:
        for start in range(0, len(texts), MAX_BATCH):
            vectors += await services.embedder.embed_questions(texts[start : start + MAX_BATCH])
    except AIFailure as failure:
        raise Invalid(f"The questions could not be embedded: {failure}") from None
    by_text = dict(zip(texts, vectors, strict=True))
    return [[by_text[text] for text in one] for one in wanted]
