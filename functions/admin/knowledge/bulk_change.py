"""One change to several articles."""

from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from functions.admin.knowledge import editor, listing
from shared.core.errors import Problem
from shared.core.models import Model, Text
from shared.knowledge import store
from shared.knowledge.article import ArticleId, Label
from shared.services import Services


class Matching(Model):
    words: Text = Field("", max_length=200)
    category: Text | None = Field(None, max_length=100)
    total: int = Field(ge=0, le=100_000, description="As the list gave it. If it differs now, that is a 409.")


class BulkSettings(Model):
    """Those that are left out stay as they are."""

    active: bool = True
    public: bool = False
    category: Label | None = None


class BulkChange(Model):
    ids: list[ArticleId] = Field([], max_length=1000)
    matching: Matching | None = Field(None, description="In place of `ids`: all that this search lists.")
    set: BulkSettings = BulkSettings()
    delete: bool = False

    @model_validator(mode="after")
    def _is_one_change(self) -> Self:
        if bool(self.ids) == bool(self.matching) or self.delete == bool(self.set.model_fields_set):
            raise ValueError("give either ids or matching, and either set or delete")
        return self


class Changed(Model):
    changed: int
    drafts: int = Field(description="Scans that stay off, since each must be checked against its picture.")


async def change(services: Services, wanted: BulkChange, author: UUID) -> Changed:
    settings = wanted.set.model_dump(exclude_unset=True)
    ids = await _listed(services, wanted.matching) if wanted.matching else wanted.ids
    drafts = await editor.unconfirmed(services, ids) if settings.get("active") else set()
    async with store.writing(services) as connection:
        texts = await store.texts(connection, [id for id in ids if id not in drafts])
        if wanted.delete:
            await store.remove(services, connection, texts)
        else:
            texts = [text for text in texts if text | settings != text]
            rows = [
                text | settings | {"edited": store.edited_by_hand(text | settings, text)} for text in texts
            ]
            await store.write(services, connection, rows, author)
    return Changed(changed=len({text["id"] for text in texts}), drafts=len(drafts))


async def _listed(services: Services, search: Matching) -> list[str]:
    page = await listing.page(services, search.words, category=search.category, limit=search.total)
    if page.total != search.total:
        raise Problem(409, "changed_meanwhile", "The list has changed since you opened it. Select again.")
    return [article.id for article in page.articles]
