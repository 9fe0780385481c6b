"""Takes articles as JSON, or files in a form."""

from typing import Annotated

from pydantic import BeforeValidator, Field, ValidationError

from shared.errors import Invalid
from shared.http import Call, Function
from shared.importing.batch import ArticleResult, FileResult, import_files
from shared.importing.files import uploaded
from shared.importing.reading import MAX_ARTICLES
from shared.knowledge import store
from shared.knowledge.article import Article
from shared.knowledge.vectors import backfill
from shared.models import Model, explain

# As a `knowledge_base` table has them. Ignoring `is_active` would publish what was withdrawn.
_COLUMNS = {"is_active": "active", "source_url": "url"}


def _in_our_terms(row: object) -> object:
    if not isinstance(row, dict):
        return row
    numbered = {"id": str(row["id"])} if type(row.get("id")) is int else {}
    return {ours: row[theirs] for theirs, ours in _COLUMNS.items() if theirs in row} | row | numbered


class IngestRequest(Model):
    articles: list[Annotated[Article, BeforeValidator(_in_our_terms)]] = Field(
        min_length=1, max_length=MAX_ARTICLES
    )


class IngestReply(Model):
    articles: list[ArticleResult]
    files: list[FileResult]


async def ingest_articles(call: Call) -> IngestReply:
    """Add or replace articles. Send JSON, or a multipart form with one or more parts named `file`."""
    if call.request.headers.get("content-type", "").lower().startswith("multipart/"):
        return await _from_files(call)
    try:
        articles = IngestRequest.model_validate_json(await call.request.body()).articles
    except ValidationError as error:
        raise Invalid(f"{explain(error)}.", "invalid_request") from None
    saved = await store.save(call.services, articles, author=call.member.id)
    results = [ArticleResult(**vars(each), title=a.title) for each, a in zip(saved, articles, strict=True)]
    return IngestReply(articles=results, files=[])


async def _from_files(call: Call) -> IngestReply:
    async with call.files() as parts:
        files = [uploaded(part.filename or "", part.file.read) for part in parts]
        results = (await import_files(call.services, files, author=call.member.id)).files
    if all(result.error for result in results):
        problem = Invalid(
            " ".join(f"{result.name}: {result.error}" for result in results[:5]), "file_refused"
        )
        problem.extra["files"] = results
        raise problem
    await backfill(call.services, store.EMBEDDING_SECONDS)
    return IngestReply(articles=[article for result in results for article in result.articles], files=results)


app = Function("ingest", ingest_articles)
ingest = app.target
