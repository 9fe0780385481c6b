"""Bringing back a deleted article, or an earlier text of one."""

from uuid import UUID

from shared.core.database import Connection, Row
from shared.core.errors import NotFound, Problem
from shared.knowledge import store
from shared.knowledge.vectors import backfill
from shared.services import Services

# The console sets these for all of an article's languages at once.
_SETTINGS = ("category", "region", "valid_from", "valid_until", "public", "active", "sample")

_TWIN = """
select title from helpdesk.articles
where id <> %(id)s and (language, title, content) = (%(language)s, %(title)s, %(content)s)
    and region is not distinct from %(region)s and active and updated_at >= %(removed_at)s
"""


async def undelete(services: Services, id: str, author: UUID | None = None) -> None:
    """Bring back the texts that the last deletion took, as they were. A live article is left alone."""
    async with store.writing(services) as connection:
        if await store.texts(connection, [id]):
            return
        deleted = await store.deleted_texts(connection, [id])
        if not deleted:
            raise NotFound(f"No article has the id {id!r}.")
        texts = [text for text in deleted if text["removal"] == deleted[-1]["removal"]]
        for text in texts:
            await _refuse_a_twin(connection, text)
            if text["retired"]:  # Otherwise the next import would retire it again without asking.
                text["edited"] = sorted({*text["edited"], "title", "content"})
        together = {(id, text["language"]) for text in texts}
        _, passage_ids = await store.write(services, connection, texts, author, together)
    await backfill(services, store.EMBEDDING_SECONDS, passage_ids=passage_ids)


async def restore(services: Services, id: str, version: int, author: UUID | None = None) -> None:
    """Bring back one language's earlier words. The article keeps today's settings."""
    async with store.writing(services) as connection:
        sql = "select * from helpdesk.article_versions where id = %s and version = %s"
        found = await (await connection.execute(sql, [id, version])).fetchone()
        if found is None:
            raise NotFound(f"Article {id!r} has no version {version}.")
        text = store.from_version(found)
        live = await store.texts(connection, [id])
        current = next((one for one in live if one["language"] == text["language"]), None)
        if live:
            text |= {name: (current or live[0])[name] for name in _SETTINGS}
        else:
            await _refuse_a_twin(connection, text)
        if current:
            text["origin"] = current["origin"]
        elif any(one["updated_at"] > text["removed_at"] for one in live):
            text["outdated"] = True
        text["edited"] = store.edited_by_hand(text, current)
        _, passage_ids = await store.write(services, connection, [text], author)
    await backfill(services, store.EMBEDDING_SECONDS, passage_ids=passage_ids)


async def _refuse_a_twin(connection: Connection, text: Row) -> None:
    if twin := await (await connection.execute(_TWIN, text)).fetchone():
        message = f'The same text has since been added as "{twin["title"]}". Delete that article first.'
        raise Problem(409, "already_there", message)
