"""Short ways to write articles and ask for them."""

from shared.knowledge.article import Article
from shared.members.scope import Scope
from shared.search import Query, prepare, search


def article(id, content, title=None, language="en", **fields):
    return Article(id=id, title=title or id.capitalize(), content=content, language=language, **fields)


async def find(services, text, language="en", history=(), audience="members", regions=(), version=None):
    scope = Scope(audience, regions, services.today)
    request = await prepare(services, Query(text, language, history), scope, version)
    vectors = await services.embedder.embed_questions(request.to_embed) if services.embedder else None
    return await search(services, request, vectors)


def ids(found):
    return [result.id for result in found.results]
