"""One search, from question to results."""

from dataclasses import replace

from shared.ai.embedder import Embedding
from shared.knowledge.article import Scope
from shared.search import judging
from shared.search.gathering import gather
from shared.search.index import Index, Text
from shared.search.library import library
from shared.search.matching import Matching
from shared.search.query import Query
from shared.search.quoting import quote
from shared.search.results import CHARACTERS_A_TOKEN, Found, Quote, Result
from shared.services import Services

SHORTLIST = 15
_SURE = 0.75
_NEAREST_REGION = 1.5  # Added to a score: enough to settle a near tie, not to lift a poor match.


async def search(
    services: Services,
    query: Query,
    scope: Scope,
    vectors: list[Embedding] | None,
    *,
    version: int | None = None,
    limit: int = 5,
) -> Found:
    """`vectors` are those of `texts_to_embed`. Knowing the knowledge base's `version` saves a round trip."""
    kept = await library(services, scope, version)
    question = kept.readers.read(query)
    size = max(limit, SHORTLIST)
    matching = await gather(services, kept, question, vectors, scope, regions=scope.regions, count=size)
    local = _rank(matching, query.language, scope, limit, elsewhere=False)
    if local.answer:
        local.answer[0] = replace(local.answer[0], text=quote(services.desk, query, local).text)
    if local.confidence >= _SURE or not scope.regions:
        return local
    if not kept.whole:
        matching = await gather(services, kept, question, vectors, scope, regions=(), count=size)
    anywhere = _rank(matching, query.language, scope, limit, elsewhere=True)
    if local.answerable and anywhere.confidence < local.confidence + 0.15:
        return local
    if anywhere.answerable:
        return anywhere
    others = [result for result in anywhere.results if result.other_region]
    return replace(local if local.results else anywhere, results=(local.results + others)[:limit])


async def whole_base(
    services: Services, scope: Scope, language: str, max_tokens: int, *, version: int | None = None
) -> list[Result] | None:
    """Every article in scope with its whole text, the reader's regions first. None if they do not fit."""
    kept = await library(services, scope, version)
    if not kept.whole:
        return None
    if language not in kept.whole_texts:
        kept.whole_texts[language] = [_whole(kept.index, texts, language) for texts in kept.index.articles]
    results = kept.whole_texts[language]
    if sum(len(one.title) + len(one.sections[0]) for one in results) > max_tokens * CHARACTERS_A_TOKEN:
        return None
    results = [replace(one, other_region=True) if scope.is_elsewhere(one.region) else one for one in results]
    return sorted(results, key=lambda one: (one.other_region, -_nearness(one.region, scope)))


def _whole(index: Index, texts: dict[str, Text], language: str) -> Result:
    text = texts.get(language) or _in_desk_order(index, texts)[0]
    return replace(index.result(text, text.body[:1], other_region=False), sections=(index.joined(text.body),))


def _rank(matching: Matching, language: str, scope: Scope, limit: int, *, elsewhere: bool) -> Found:
    index = matching.index
    allowed = [
        article
        for article, texts in enumerate(index.articles)
        if elsewhere
        or not scope.regions
        or not all(scope.is_elsewhere(text.region) for text in texts.values())
    ]
    articles = matching.shortlist(allowed, max(limit, SHORTLIST))
    if not articles:
        return Found(False, 0, [], on_topic=False)
    shortlist = judging.examine(matching, articles)
    verdict = judging.judge(shortlist, judging.shipped()[shortlist.case])
    scores = {
        article: score + max(_nearness(text.region, scope) for text in index.articles[article].values())
        for article, score in zip(articles, verdict.scores, strict=True)
    }
    ranked = sorted(articles, key=scores.__getitem__, reverse=True)[:limit]
    texts = [_text_to_show(matching, article, language) for article in ranked]
    results = [
        index.result(text, matching.worth_reading(text), other_region=scope.is_elsewhere(text.region))
        for text in texts
    ]
    ids = {place: id for id, place in index.place_of.items()}
    quotes = []
    for text, result in list(zip(texts, results, strict=True))[:3]:
        place = matching.worth_reading(text)[0]
        line = " ".join(result.text.split())[:120]
        quotes.append(Quote(result.text, result, index.passages[place].heading, line, (ids[place],)))
    sure = verdict.confidence >= 0.5
    return Found(
        sure,
        verdict.confidence,
        results,
        verdict.on_topic,
        quotes[:1] if sure else [],
        quotes if verdict.confidence >= 0.15 else [],
        (matching, texts[0]),
    )


def _text_to_show(matching: Matching, article: int, language: str) -> Text:
    """The reader's language, unless the other text is the one that says it."""
    texts = matching.index.articles[article]
    words = {
        text.row["language"]: max(matching.words.get(passage, 0) for passage in text.body)
        for text in _in_desk_order(matching.index, texts)
    }
    if language in words:
        words[language] = 2 * words[language] + 0.25
    return texts[max(words, key=words.__getitem__)]


def _in_desk_order(index: Index, texts: dict[str, Text]) -> list[Text]:
    return [
        texts[language] for language in dict.fromkeys([*index.desk.languages, *texts]) if language in texts
    ]


def _nearness(region: str | None, scope: Scope) -> float:
    regions = scope.regions
    return _NEAREST_REGION * (1 - regions.index(region) / len(regions)) if region in regions else 0
