"""Asks questions through the search that members get, in a scratch database or a desk's own."""

import secrets
import tempfile
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from infra.evaluation.sets import LabelledQuestion
from infra.migrate import migrate
from shared import search
from shared.ai.failures import AIFailure
from shared.core.errors import Invalid
from shared.core.settings import Settings
from shared.knowledge import store
from shared.knowledge.article import Article
from shared.knowledge.vectors import backfill, backlog
from shared.members.scope import Scope
from shared.search import Found, Query
from shared.search.results import CHARACTERS_A_TOKEN
from shared.services import Services
from shared.text.detect import language_of
from shared.turn import answering, composing, prompting

_EMBEDDING_SECONDS = 3600


@dataclass(frozen=True)
class Observation:
    """What a member is shown for one question when no model writes, and what a model would be given."""

    question: LabelledQuestion
    found: list[str]  # Article ids, best first.
    confidence: float
    answer: str  # Empty unless something was given as the answer.
    right: bool
    choices: list[bool]  # For each choice offered, whether it is right.
    in_prompt: bool
    prompt_tokens: float
    milliseconds: float

    @property
    def reached(self) -> bool:
        return self.right or any(self.choices)

    @property
    def wrong(self) -> bool:
        return bool(self.answer) and not self.right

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


async def ask(services: Services, questions: Sequence[LabelledQuestion]) -> list[Observation]:
    outcomes = []
    for question, query in zip(questions, await queries(services, questions), strict=True):
        found, milliseconds = await _search(services, query)
        reply = answering.from_search(found, query.language)
        answer = composing.outcome(services, query.language, reply) if reply.text else ""
        passages = prompting.first_passages(found, _scope(services))
        prompt = "\n\n".join(map(prompting.as_text, passages))
        outcomes.append(
            Observation(
                question,
                [result.id for result in found.results],
                found.confidence,
                answer,
                question.is_met_by(answer, [source.id for source in reply.sources]),
                [question.is_met_by(one.source.passage, [one.source.id]) for one in reply.choices],
                question.is_met_by(prompt, [passage.id for passage in passages]),
                len(prompt) / CHARACTERS_A_TOKEN,
                milliseconds,
            )
        )
    return outcomes


async def queries(services: Services, questions: Sequence[LabelledQuestion]) -> list[Query]:
    """A set that says what replies need is about this desk's replies, so its history is asked again too."""
    replay, made = any(question.needs for question in questions), []
    for question in questions:
        language = question.language or language_of(services.desk, question.question)
        history: list[tuple[str, str]] = []
        for turn in question.history:
            if not replay:
                history.append((turn.role, turn.content))
            elif turn.role == "user":
                found, _ = await _search(services, Query(turn.content, language, tuple(history)))
                history += [("user", turn.content), *(("assistant", quote.text) for quote in found.answer)]
        made.append(Query(question.question, language, history))
    return made


def _scope(services: Services) -> Scope:
    return Scope("members", (), services.today)


async def _search(services: Services, query: Query) -> tuple[Found, float]:
    """With the milliseconds that it took, embedding the question aside."""
    start = time.perf_counter()
    request = await search.prepare(services, query, _scope(services))
    prepared = time.perf_counter()
    try:
        vectors = await services.embedder.embed_questions(request.to_embed) if services.embedder else None
    except AIFailure as failure:
        raise Invalid(f"The questions could not be embedded: {failure}") from None
    start += time.perf_counter() - prepared
    return await search.search(services, request, vectors), 1000 * (time.perf_counter() - start)
