"""One search, from question to results."""

from collections import defaultdict
from dataclasses import replace

from shared.ai.embedder import Embedding
from shared.knowledge.article import Scope
from shared.search import library
from shared.search.query import Query
from shared.search.results import Found, Result
from shared.search.signals import gather
from shared.services import Services

_WEIGHTS = {
    "message words in passage": 4, "message words in article": 4, "message words in title": 1.5,
    "message pairs in passage": 2, "message meaning in passage": 3, "message meaning in title": 1, "number": 5,
    "asked words in article": 1.5, "replied words in passage": 2,
}  # fmt: skip


async def search(
    services: Services,
    query: Query,
    scope: Scope,
    vectors: list[Embedding] | None,
    *,
    version: int | None = None,
    limit: int = 5,
) -> Found:
    kept = await library.library(services, scope, version)
    index, closeness = kept.index, {}
    if vectors and services.embedder and (scale := kept.calibrations.get(services.embedder.model)):
        for cosines in await library.cosines(services, scale.model, vectors[:1]):
            closeness["message"] = {
                number: (cosines[id] - scale.unrelated) / (scale.related - scale.unrelated)
                for number, id in enumerate(index.passage_ids)
                if id in cosines
            }
    signals = gather(index, query, closeness)
    scores = dict.fromkeys(range(len(index.articles)), 0.0)
    by_passage: dict[int, float] = defaultdict(float)
    for name, weight in _WEIGHTS.items():
        for article, value in signals.articles[name].items():
            scores[article] += weight * value
        for passage, value in signals.passages[name.removesuffix(" in passage")].items():
            by_passage[passage] += weight * value
    results = []
    for article in sorted(scores, key=lambda article: -scores[article])[:limit]:
        texts = index.articles[article]
        text = texts.get(query.language) or next(iter(texts.values()))
        best = sorted(text.passages, key=lambda passage: -by_passage[passage])
        results.append(index.result(text, best, other_region=_elsewhere(text.row["region"], scope)))
    top = max(scores.values(), default=0)
    confidence = top / (top + (4.5 if closeness else 2.5))
    return Found(confidence >= 0.5, confidence, results, on_topic=confidence >= 0.3)


async def whole_base(
    services: Services, scope: Scope, language: str, max_tokens: int, *, version: int | None = None
) -> list[Result] | None:
    index = (await library.library(services, scope, version)).index
    results = []
    for texts in index.articles:
        text = texts.get(language) or next(iter(texts.values()))
        result = index.result(text, text.passages, other_region=_elsewhere(text.row["region"], scope))
        results.append(replace(result, sections=(index.joined(text.passages),)))
    return results if sum(len(result.sections[0]) for result in results) <= 4 * max_tokens else None


def _elsewhere(region: str | None, scope: Scope) -> bool:
    return bool(region and scope.regions and region not in scope.regions)
