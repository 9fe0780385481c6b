"""Articles as the console lists, opens and saves them."""

from uuid import UUID

from pydantic import AwareDatetime, Field

from shared.database import Row
from shared.errors import Invalid, Problem
from shared.knowledge import listing, phrasings, store
from shared.knowledge.article import Article
from shared.learning import wordings
from shared.learning.wordings import ApprovedWording
from shared.models import Language, Model, Text
from shared.paging import Paging
from shared.services import Services

_MARKS = """
select id,
    array(select language from helpdesk.outdated_texts o where o.id = listed.id order by 1) as outdated,
    (select count(*) from helpdesk.wordings w
     where w.article_id = listed.id and w.fingerprint <> helpdesk.fingerprint(listed.id)
    ) as suspended_wordings
from unnest(%s::text[]) as listed (id)
"""

_DELETED = """
select id, max(version) as latest, (array_agg(article ->> 'title' order by version desc))[1] as title
from helpdesk.article_versions v where not exists (select from helpdesk.articles a where a.id = v.id)
group by id order by latest desc limit 100
"""

_LAST_VERSIONS = """
select max(version) as version from helpdesk.article_versions v
where id = %s and not exists (select from helpdesk.articles a where (a.id, a.language) = (v.id, v.language))
group by language
"""


class Filter(Paging):
    words: Text = Field("", max_length=200)
    category: Text | None = Field(None, max_length=100)


class MarkedArticle(listing.Listed):
    outdated: list[str] = Field(description="Languages that were left as they were when another changed.")
    suspended_wordings: int


class ArticleList(Model):
    total: int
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
    phrasings: list[str] = Field(description="Ways of asking that lead to it.")
    wordings: list[ApprovedWording]
    fingerprint: str | None = Field(description="Changes whenever a title or text does.")


class EditedText(Article):
    language: Language
    updated_at: AwareDatetime | None = Field(
        None, description="That of the text which was edited, or null for a new one."
    )


class Edit(Model):
    texts: list[EditedText] = Field(min_length=1, max_length=20)


class EarlierText(store.Version):
    author_name: str | None


class EarlierTexts(Model):
    versions: list[EarlierText]


async def page(services: Services, wanted: Filter) -> ArticleList:
    found = await listing.page(
        services, wanted.words, category=wanted.category, limit=wanted.limit, offset=wanted.offset
    )
    marks = {row["id"]: row for row in await services.db.all(_MARKS, [[one.id for one in found.articles]])}
    articles = [MarkedArticle(**vars(one) | marks[one.id]) for one in found.articles]
    next_offset = wanted.next_offset(range(wanted.offset, found.total))
    return ArticleList(total=found.total, articles=articles, next_offset=next_offset)


async def deleted(services: Services) -> DeletedArticles:
    return DeletedArticles.model_validate({"articles": await services.db.all(_DELETED)})


async def read(services: Services, id: str) -> OpenedArticle:
    # Read first, so that it is never newer than the texts which the admin then approves a wording for.
    fingerprint = await services.db.value("select helpdesk.fingerprint(%s)", [id])
    return OpenedArticle(
        id=id,
        texts=await store.get(services, id),
        outdated=(await services.db.all(_MARKS, [[id]]))[0]["outdated"],
        phrasings=await phrasings.linked(services, id),
        wordings=await wordings.of_article(services, id),
        fingerprint=fingerprint,
    )


async def save(services: Services, id: str, edit: Edit, author: UUID) -> None:
    """Refuses with a 409 if one of these texts is no longer the one that was edited."""
    if any(text.id != id for text in edit.texts):
        raise Invalid("Every text must have the id that the address names.")

    def refuse_to_overwrite(rows: list[Row]) -> None:
        current = {row["language"]: row["updated_at"] for row in rows}
        if any(current.get(text.language) != text.updated_at for text in edit.texts):
            raise Problem(409, "changed_meanwhile", "Somebody has changed this article since you opened it.")

    await store.save(services, edit.texts, author=author, check=refuse_to_overwrite)


async def undelete(services: Services, id: str, author: UUID) -> None:
    for row in await services.db.all(_LAST_VERSIONS, [id]):
        await store.restore(services, id, row["version"], author=author)


async def confirm_current(services: Services, id: str, language: str) -> None:
    await services.db.run(
        "delete from helpdesk.outdated_texts where id = %s and language = %s", [id, language]
    )


async def versions(services: Services, id: str) -> EarlierTexts:
    found = await store.versions(services, id)
    staff = await services.db.all("select member_id, coalesce(name, email) as name from helpdesk.staff")
    names = {row["member_id"]: row["name"] for row in staff}
    return EarlierTexts(
        versions=[EarlierText(**vars(one), author_name=names.get(one.author)) for one in found]
    )
