"""Short ways to write articles and ask for them."""

from shared.knowledge.article import Article, Scope
from shared.search import Query, search, texts_to_embed


def article(id, content, title=None, language="en", **fields):
    return Article(id=id, title=title or id.capitalize(), content=content, language=language, **fields)


async def find(services, text, language="en", history=(), audience="members", regions=(), **options):
    query = Query(text, language, history)
    texts = texts_to_embed(services.desk, query)
    vectors = await services.embedder.embed_questions(texts) if services.embedder else None
    return await search(services, query, Scope(audience, regions, services.today), vectors, **options)


def ids(found):
    return [result.id for result in found.results]
