"""Takes articles as JSON, or files in a form."""

from typing import Annotated

from pydantic import BeforeValidator, Field, ValidationError

from functions.ingest.importing import values
from functions.ingest.importing.batch import FileResult, warnings_of
from functions.ingest.importing.files import uploaded
from functions.ingest.importing.reading import MAX_ARTICLES
from functions.ingest.intake import take_in
from functions.ingest.merge import API, Imported, ImportedText, importing
from functions.ingest.sources import handlers as sources
from shared.core.desk import WebAddress
from shared.core.errors import Invalid
from shared.core.models import Model, explain
from shared.http import Call, Function, Route
from shared.http.routes import ARTICLES_BYTES
from shared.knowledge import store
from shared.knowledge.article import Article
from shared.knowledge.vectors import backfill, passages_of

# As a `knowledge_base` table has them. Ignoring `is_active` would publish what was withdrawn.
_COLUMNS = {"is_active": "active", "source_url": "url"}


def _in_our_terms(row: object) -> object:
    if not isinstance(row, dict):
        return [] if row is None else row  # Null is as wrong as a list. Here it marks a deleted row.
    if (deleted_at := row.get("deleted_at")) and not values.is_blank(str(deleted_at)):
        return None
    numbered = {"id": str(row["id"])} if type(row.get("id")) is int else {}
    return {ours: row[theirs] for theirs, ours in _COLUMNS.items() if theirs in row} | row | numbered


class IngestRequest(Model):
    articles: list[Annotated[Article | None, BeforeValidator(_in_our_terms)]] = Field(
        min_length=1, max_length=MAX_ARTICLES
    )


class Options(Model):
    replace: bool = Field(False, description="Also replace what was changed or deleted in the desk.")
    base_url: WebAddress | None = Field(None, description="Where the Markdown pages are published.")


class IngestReply(Model):
    articles: list[Imported]
    files: list[FileResult]
    warnings: list[str] = Field(default=[], description="About articles that were sent as JSON.")
    passed_over: list[str] = Field(default=[], description="Code, empty pages and a site's pictures.")


async def ingest_articles(call: Call, query: Options) -> IngestReply:
    """Add or update articles. Send JSON, or a multipart form with one or more parts named `file`."""
    is_form = call.request.headers.get("content-type", "").lower().startswith("multipart/")
    reply = await (_from_files if is_form else _from_json)(call, query)
    # Only its own passages, so that an upload never waits behind an earlier import's.
    ids = [article.id for article in reply.articles + [one for file in reply.files for one in file.articles]]
    await backfill(call.services, store.EMBEDDING_SECONDS, passage_ids=await passages_of(call.services, ids))
    return reply


async def _from_json(call: Call, options: Options) -> IngestReply:
    try:
        articles = IngestRequest.model_validate_json(await call.request.body()).articles
    except ValidationError as error:
        raise Invalid(f"{explain(error)}.", "invalid_request") from None
    async with importing(call.services, author=call.member.id, replace=options.replace) as run:
        saved = await run.save(API, [ImportedText(article) for article in articles if article])
    warnings = warnings_of(saved)
    if deleted := values.some(f"entry {n}" for n, article in enumerate(articles, 1) if article is None):
        warnings.append(f"Left out as deleted: {deleted}.")
    return IngestReply(articles=saved.articles, files=[], warnings=warnings)


async def _from_files(call: Call, options: Options) -> IngestReply:
    async with call.files() as parts:
        files = [uploaded(part.filename or "", part.file.read) for part in parts]
        outcome = await take_in(
            call.services,
            files,
            base_url=options.base_url or "",
            author=call.member.id,
            replace=options.replace,
        )
    results = outcome.files
    if results and all(result.error for result in results):
        problem = Invalid(
            " ".join(f"{result.name}: {result.error}" for result in results[:5]), "file_refused"
        )
        problem.extra["files"] = results
        raise problem
    articles = [article for result in results for article in result.articles]
    return IngestReply(articles=articles, files=results, passed_over=outcome.passed_over)


app = Function(
    "ingest",
    Route("POST", "/ingest", "admin", ingest_articles, ARTICLES_BYTES, takes_files=True),
    Route("GET", "/admin/sources", "admin", sources.list_sources),
    Route("POST", "/admin/sources", "admin", sources.add_source),
    Route("GET", "/admin/sources/{id}", "admin", sources.read_source),
    Route("PATCH", "/admin/sources/{id}", "admin", sources.change_source),
    Route("DELETE", "/admin/sources/{id}", "admin", sources.remove_source),
    Route("POST", "/admin/sources/{id}/sync", "admin", sources.sync_source),
    Route("GET", "/cron/ingest", "cron", sources.run_sync),
)
ingest = app.target
