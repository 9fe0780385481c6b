"""Articles as the console lists, opens and saves them."""

from uuid import UUID

from pydantic import AwareDatetime, Field

from shared.database import Row
from shared.errors import Invalid, Problem
from shared.knowledge import listing, store
from shared.knowledge.article import Article
from shared.models import Language, Model, Text
from shared.services import Services

_MARKS = """
SELECT id,
    ARRAY(SELECT language FROM helpdesk.outdated_texts o WHERE o.id = listed.id ORDER BY 1) AS outdated,
    (SELECT count(*) FROM helpdesk.wordings w
     WHERE w.article_id = listed.id AND w.fingerprint <> helpdesk.fingerprint(listed.id)) AS suspended_wordings
FROM unnest(%s::text[]) AS listed (id)
"""

_DELETED = """
SELECT id, max(version) AS latest, (array_agg(article ->> 'title' ORDER BY version DESC))[1] AS title
FROM helpdesk.article_versions v WHERE NOT EXISTS (SELECT FROM helpdesk.articles a WHERE a.id = v.id)
GROUP BY id ORDER BY latest DESC LIMIT 100
"""


class Filter(Model):
    words: Text = Field("", max_length=200)
    category: Text | None = Field(None, max_length=100)
    limit: int = Field(30, ge=1, le=200)
    offset: int = Field(0, ge=0, le=10_000_000)


class MarkedArticle(listing.Listed):
    outdated: list[str] = Field(description="Languages that were left as they were when another changed.")
    suspended_wordings: int


class ArticleList(Model):
    total: int
    articles: list[MarkedArticle]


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
    return ArticleList(total=found.total, articles=articles)


async def deleted(services: Services) -> DeletedArticles:
    return DeletedArticles.model_validate({"articles": await services.db.all(_DELETED)})


async def read(services: Services, id: str) -> OpenedArticle:
    texts = await store.get(services, id)
    [marks] = await services.db.all(_MARKS, [[id]])
    return OpenedArticle(
        id=id, texts=texts, outdated=marks["outdated"], phrasings=await store.linked(services, id)
    )


async def save(services: Services, id: str, edit: Edit, author: UUID) -> None:
    """Refuses with a 409 if one of these texts is no longer the one that was edited."""
    if any(text.id != id for text in edit.texts):
        raise Invalid("Every text must have the id that the address names.")

    def refuse_to_overwrite(rows: list[Row]) -> None:
        current = {row["language"]: row["updated_at"] for row in rows}
        if any(current.get(text.language) != text.updated_at for text in edit.texts):
            raise Problem(409, "changed_meanwhile", "Somebody has changed this article since you opened it.")

    refuse_to_overwrite(await services.db.all("SELECT * FROM helpdesk.articles WHERE id = %s", [id]))
    await store.save(services, edit.texts, author=author)


async def confirm_current(services: Services, id: str, language: str) -> None:
    await services.db.run(
        "DELETE FROM helpdesk.outdated_texts WHERE id = %s AND language = %s", [id, language]
    )


async def versions(services: Services, id: str) -> EarlierTexts:
    found = await store.versions(services, id)
    staff = await services.db.all("SELECT member_id, coalesce(name, email) AS name FROM helpdesk.staff")
    names = {row["member_id"]: row["name"] for row in staff}
    return EarlierTexts(
        versions=[EarlierText(**vars(one), author_name=names.get(one.author)) for one in found]
    )
