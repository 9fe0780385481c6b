"""Managing articles."""

import asyncio
from typing import Annotated

from pydantic import Field
from starlette.responses import Response

from functions.admin.disagreements import findings
from functions.admin.knowledge import bulk_change, conflicts, editor, recovery
from functions.admin.learning import trials
from shared.core.errors import NotFound
from shared.core.models import Language, Model, Text
from shared.http import Call
from shared.knowledge import store
from shared.knowledge.article import MAX_CHARACTERS
from shared.text import markdown


class OneLanguage(Model):
    only: Language | None = Field(None, description="Only this language's text; otherwise all.")


class MarkdownBody(Model):
    content: Text = Field(max_length=MAX_CHARACTERS)


class RenderedMarkdown(Model):
    html: str


async def list_articles(call: Call, query: editor.ArticleFilter) -> editor.ArticleList:
    """List or search the articles, the last changed first."""
    return await editor.page(call.services, query)


async def list_deleted_articles(call: Call) -> editor.DeletedArticles:
    """List the deleted articles, the latest first, which can be restored from their versions."""
    return await editor.deleted(call.services)


async def open_article(call: Call, id: str) -> editor.OpenedArticle:
    """Read an article in every language."""
    return await editor.read(call.services, id)


async def save_article(call: Call, id: str, body: editor.ArticleEdit) -> editor.OpenedArticle:
    """Save texts of an article, unless somebody changed one of them meanwhile (409)."""
    await editor.save(call.services, id, body, call.member.id)
    return await editor.read(call.services, id)


async def delete_article(call: Call, id: str, query: OneLanguage) -> None:
    """Delete an article."""
    await store.delete(call.services, id, query.only)


async def restore_article(call: Call, id: str) -> editor.OpenedArticle:
    """Bring back a deleted article, in the languages that it last had."""
    await recovery.undelete(call.services, id, call.member.id)
    return await editor.read(call.services, id)


async def confirm_text_current(call: Call, id: str, language: Language) -> None:
    """Say that a text is still right, though another language changed."""
    await store.confirm_current(call.services, id, language)


async def list_versions(call: Call, id: str) -> editor.EarlierTexts:
    """List an article's earlier texts, the newest first."""
    return await editor.versions(call.services, id)


async def restore_version(
    call: Call, id: str, version: Annotated[int, Field(ge=1, lt=2**63)]
) -> editor.OpenedArticle:
    """Bring back an earlier text, with today's settings. The one it replaces becomes a version."""
    await recovery.restore(call.services, id, version, call.member.id)
    return await editor.read(call.services, id)


async def list_conflicts(call: Call) -> conflicts.Conflicts:
    """List up to 20 of the oldest imports that wait because they would undo a change made in the desk."""
    return await conflicts.waiting(call.services)


async def resolve_conflict(
    call: Call, conflict: Annotated[int, Field(ge=1, lt=2**63)], body: conflicts.Resolution
) -> None:
    """Choose between the desk's text and its source's. A text that is replaced stays in the history."""
    await conflicts.resolve(call.services, conflict, body, call.member.id)


async def preview_markdown(call: Call, body: MarkdownBody) -> RenderedMarkdown:
    """Render Markdown as members will see it."""
    return RenderedMarkdown(html=await asyncio.to_thread(markdown.to_html, body.content))


async def try_question(call: Call, body: trials.Trial) -> trials.TrialResult:
    """Run the chat's own search, and show what it found and, if asked, the member's reply."""
    return await trials.search(call.services, body)


async def change_articles(call: Call, body: bulk_change.BulkChange) -> bulk_change.Changed:
    """Change the settings of several articles, or delete them, in every language."""
    return await bulk_change.change(call.services, body, call.member.id)


async def read_scan(call: Call, id: str, page: Annotated[int, Field(ge=1, le=1000)]) -> Response:
    """Fetch a page of the scan that an article was read from, as a JPEG."""
    sql = "select jpeg from helpdesk.scans where article_id = %s and page = %s"
    if not (row := await call.services.db.one(sql, (id, page))):
        raise NotFound
    return Response(row["jpeg"], media_type="image/jpeg")


async def list_disagreements(call: Call) -> findings.DisagreementList:
    """List articles in use that disagree with each other or the contacts, or whose dates have all passed."""
    return await findings.current(call.services)


async def dismiss_disagreement(call: Call, key: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]) -> None:
    """Say that nothing is wrong. It is listed again if one of its figures changes."""
    await findings.dismiss(call.services, key)
