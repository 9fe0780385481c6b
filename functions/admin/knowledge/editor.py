"""Articles as the console lists, opens and saves them."""

from uuid import UUID

from pydantic import AwareDatetime, Field

from functions.admin.knowledge import listing
from functions.admin.learning import wordings
from functions.admin.learning.wordings import ApprovedWording
from shared.core.errors import Invalid, Problem
from shared.core.models import Language, Model, Text
from shared.core.paging import Paging
from shared.knowledge import phrasings, store
from shared.knowledge.article import Article
from shared.knowledge.vectors import backfill
from shared.services import Services

_MARKS = """
select id,
    (select count(*) from helpdesk.scans s where s.article_id = listed.id and not exists (
        select from helpdesk.articles a where a.id = listed.id and (a.active or 'active' = any (a.edited))
    )) as unconfirmed_pages,
    array(select language from helpdesk.outdated_texts o where o.id = listed.id order by 1) as outdated,
    (select count(*) from helpdesk.wordings w
     where w.article_id = listed.id and w.fingerprint <> helpdesk.fingerprint(listed.id)
    ) as suspended_wordings
from unnest(%s::text[]) as listed (id)
"""

_DELETED = """
select id, max(version) as latest, (array_agg(article ->> 'title' order by version desc))[1] as title
from helpdesk.article_versions v where not exists (select from helpdesk.articles a where a.id = v.id)
group by id order by latest desc
"""

_UNCONFIRMED = "The pages of the scan that it was read from, until an admin has switched it on."


class ArticleFilter(Paging):
    words: Text = Field("", max_length=200)
    category: Text | None = Field(None, max_length=100)


class MarkedArticle(listing.ListedArticle):
    outdated: list[str] = Field(description="Languages that were left as they were when another changed.")
    suspended_wordings: int
    unconfirmed_pages: int = Field(description=_UNCONFIRMED)


class ArticleList(Model):
    total: int
    conflicts: int = Field(description="Imports that wait for an admin to choose.")
    guests_read_nothing: bool
    articles: list[MarkedArticle]
    next_offset: int | None


class DeletedArticle(Model):
    id: str
    title: str


class DeletedArticles(Model):
    articles: list[DeletedArticle]


class OpenedArticle(Model):
    id: str
    texts: list[store.Stored]
    outdated: list[str] = Field(description="Languages that were left as they were when another changed.")
    conflicts: int = Field(description="Imports of it that wait for an admin to choose.")
    unconfirmed_pages: int = Field(description=_UNCONFIRMED)
    phrasings: list[str] = Field(description="Ways of asking that lead to it.")
    wordings: list[ApprovedWording]
    fingerprint: str | None = Field(description="Changes whenever a title or text does.")


class EditedText(Article):
    language: Language
    updated_at: AwareDatetime | None = Field(
        None, description="That of the text which was edited, or null for a new one."
    )


class ArticleEdit(Model):
    texts: list[EditedText] = Field(min_length=1, max_length=20)


class EarlierText(store.Version):
    author_name: str | None


class EarlierTexts(Model):
    versions: list[EarlierText]


async def page(services: Services, wanted: ArticleFilter) -> ArticleList:
    found = await listing.page(
        services, wanted.words, category=wanted.category, limit=wanted.limit, offset=wanted.offset
    )
    marks = {row["id"]: row for row in await services.db.all(_MARKS, [[one.id for one in found.articles]])}
    articles = [MarkedArticle(**vars(one) | marks[one.id]) for one in found.articles]
    next_offset = wanted.next_offset(range(wanted.offset, found.total))
    conflicts = await services.db.value("select count(*) from helpdesk.import_conflicts")
    return ArticleList(
        total=found.total,
        conflicts=conflicts,
        guests_read_nothing=await listing.guests_read_nothing(services),
        articles=articles,
        next_offset=next_offset,
    )


async def unconfirmed(services: Services, ids: list[str]) -> set[str]:
    """The articles that were read from a scan and are still drafts."""
    return {row["id"] for row in await services.db.all(_MARKS, [ids]) if row["unconfirmed_pages"]}


async def deleted(services: Services) -> DeletedArticles:
    return DeletedArticles.model_validate({"articles": await services.db.all(_DELETED)})


async def read(services: Services, id: str) -> OpenedArticle:
    # Read first, so that it is never newer than the texts which the admin then approves a wording for.
    fingerprint = await services.db.value("select helpdesk.fingerprint(%s)", [id])
    [marks] = await services.db.all(_MARKS, [[id]])
    return OpenedArticle(
        id=id,
        texts=await store.get(services, id),
        outdated=marks["outdated"],
        unconfirmed_pages=marks["unconfirmed_pages"],
        conflicts=await services.db.value(
            "select count(*) from helpdesk.import_conflicts where id = %s", [id]
        ),
        phrasings=await phrasings.linked(services, id),
        wordings=await wordings.of_article(services, id),
        fingerprint=fingerprint,
    )


async def save(services: Services, id: str, edit: ArticleEdit, author: UUID) -> None:
    """Refuses with a 409 if one of these texts is no longer the one that was edited."""
    if any(text.id != id for text in edit.texts):
        raise Invalid("Every text must have the id that the address names.")

    async with store.writing(services) as connection:
        stored = {text["language"]: text for text in await store.texts(connection, [id])}
        if not stored and await store.deleted_texts(connection, [id]):
            raise Problem(409, "deleted", "A deleted article has this id. Restore it, or choose another id.")
        if any(stored.get(text.language, {}).get("updated_at") != text.updated_at for text in edit.texts):
            raise Problem(409, "changed_meanwhile", "Somebody has changed this article since you opened it.")
        rows = [
            row | {"edited": store.edited_by_hand(row, stored.get(row["language"]))}
            for row in store.as_rows(services, edit.texts)
        ]
        _, passage_ids = await store.write(services, connection, rows, author)
    await backfill(services, store.EMBEDDING_SECONDS, passage_ids=passage_ids)


async def versions(services: Services, id: str) -> EarlierTexts:
    found = await store.versions(services, id)
    staff = await services.db.all("select member_id, coalesce(name, email) as name from helpdesk.staff")
    names = {row["member_id"]: row["name"] for row in staff}
    return EarlierTexts(
        versions=[EarlierText(**vars(one), author_name=names.get(one.author)) for one in found]
    )
