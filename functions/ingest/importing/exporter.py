"""Every article as a Markdown file that imports back identically."""

import re
from hashlib import sha256

from functions.ingest.importing import values
from shared.knowledge import phrasings
from shared.knowledge.article import Article
from shared.services import Services

_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


async def export(services: Services) -> dict[str, Article]:
    """Each file's name, and the article that `markdown.write` is to put in it."""
    rows = await services.db.all("select * from helpdesk.articles order by id, language")
    async with services.db.transaction() as connection:
        taught = await phrasings.stored(connection, {row["id"] for row in rows})
    articles = (
        Article.model_validate(row | phrasings.as_fields(taught.get((row["id"], row["language"]), {})))
        for row in rows
    )
    return {file_name(article): article for article in articles}


def file_name(article: Article) -> str:
    """Safe on any disk, and different for ids that differ only in case or punctuation."""
    stem = values.slug(article.id).encode()[:150].decode(errors="ignore")
    if stem != article.id or _RESERVED_ON_WINDOWS.fullmatch(stem):
        stem = f"{stem}_{sha256(article.id.encode()).hexdigest()[:8]}"
    return f"{stem}.{article.language}.md"
