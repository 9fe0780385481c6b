"""One search: parse the message, retrieve, rank the candidates, and quote the answer or offer choices."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice, zip_longest

from shared.ai.embedder import Embedding
from shared.ai.failures import AIFailure
from shared.core import log
from shared.members.scope import Scope
from shared.search import quote, ranker, snapshot
from shared.search.candidates import Matches
from shared.search.question import ParsedQuestion, Query
from shared.search.ranker import Ranking
from shared.search.results import Found, Quote, Quotes
from shared.search.retrieval import retrieve
from shared.search.snapshot import Snapshot
from shared.services import Services

CHOICES = 3
_EVENTS = 5
_FOR_A_PROMPT = 400  # Passages.
_FAIR = 0.2
_CLEAR = 0.75  # With this much confidence, no other region is searched.


@dataclass(frozen=True)
class Request:
    """A query, read against the knowledge base as it stands."""

    query: Query
    scope: Scope
    snapshot: Snapshot
    questions: list[ParsedQuestion]

    @property
    def to_embed(self) -> list[str]:
        return [text for question in self.questions for text in question.to_embed]


async def prepare(services: Services, query: Query, scope: Scope, version: int | None = None) -> Request:
    """Knowing the knowledge base's `version` saves a round trip."""
    kept = await snapshot.current(services, scope, version)
    return Request(query, scope, kept, kept.parser.parse(query))


async def search(
    services: Services, request: Request, vectors: Sequence[Embedding] | None, *, limit: int = 5
) -> Found:
    """`vectors` are those of `request.to_embed`."""
    by_text = dict(zip(request.to_embed, vectors or (), strict=False))
    parts = await asyncio.gather(
        *(
            _anywhere(services, request, question, [by_text[text] for text in question.to_embed if by_text])
            for question in request.questions
        )
    )
    found = parts[0] if len(parts) == 1 else _both(*parts)
    return replace(found, results=found.results[:limit])


async def _anywhere(
    services: Services, request: Request, question: ParsedQuestion, vectors: list[Embedding]
) -> Found:
    """In the reader's regions, and in others only if those have nothing as good."""
    scope, kept = request.scope, request.snapshot
    matches = await retrieve(services, kept, question, vectors, scope, regions=scope.regions)
    local = await _rank(services, request, matches, elsewhere=False)
    if local.confidence >= _CLEAR or not scope.regions:
        return local
    if not kept.whole:
        matches = await retrieve(services, kept, question, vectors, scope, regions=())
    anywhere = await _rank(services, request, matches, elsewhere=True)
    if local.answerable and anywhere.confidence < local.confidence + 0.15:
        return local
    if anywhere.answerable or not local.results:
        return anywhere
    others = [result for result in anywhere.results if result.other_region]
    return replace(local, results=local.results + others, rankings=local.rankings + anywhere.rankings)


async def _rank(services: Services, request: Request, matches: Matches, *, elsewhere: bool) -> Found:
    index, scope, language = matches.index, request.scope, request.query.language
    allowed = {
        article
        for article, texts in enumerate(index.articles)
        if elsewhere or not all(scope.is_elsewhere(text.region) for text in texts.values())
    }
    if not (ordered := matches.best_first(allowed)):
        return Found()
    listed = ranker.shortlist(matches, matches.candidates(ordered), language, scope)
    if services.reranker and ranker.can_rerank(matches, listed):
        try:
            with log.stage("rerank"):
                count = ranker.RERANKED * 2 // (1 + len(request.questions))
                listed = await ranker.reranked(services.reranker, matches, listed, count)
        except AIFailure as failure:
            log.event("not_reranked", "WARNING", cause=str(failure))
    model = ranker.shipped()[listed.case]
    ranking = ranker.rank(listed, model)
    events = _events(matches, ordered, language)
    answers = [quote.excerpt(matches, next(iter(ranking.passages)), quote.ANSWER_CHARACTERS)]
    verdict = ranker.judge(ranking, answers[0].whole, model)
    # The desk suggested a starter itself, so the member is not asked to choose among fair answers.
    is_fair = verdict.covered >= 0.5 and verdict.answers >= _FAIR
    if is_fair and any(request.query.text in one for one in index.desk.starters.values()):
        verdict = replace(verdict, answers=1)
    if events:
        verdict = ranker.Verdict(1, 1, 1, True)
        answers = [quote.excerpt(matches, place, quote.ANSWER_CHARACTERS // 2) for place in events[:_EVENTS]]
        answers[-1] = replace(answers[-1], continues=len(events) > _EVENTS)
    is_near = max(verdict.near, verdict.answers) >= 0.5
    ranked = [*events, *ranking.passages]
    best_of = {index.text_of[place].article: place for place in reversed(ranked)}
    articles = [index.text_of[place].article for place in events] + ranking.articles
    rest = ordered[:_FOR_A_PROMPT]
    if len(index.postings) > 1:
        rest = [matches.shown(place, language) for place in rest]
    return Found(
        verdict.covered,
        [index.result(best_of[article], scope) for article in dict.fromkeys(articles)],
        verdict.on_topic,
        Quotes(quote.as_quote(matches, one, scope) for one in answers) if verdict.answers >= 0.5 else [],
        Quotes(islice(_distinct(_choices(matches, ranking, scope)), CHOICES)) if is_near else [],
        [(index, list(dict.fromkeys(chain(ranked, rest))))],
    )


def _choices(matches: Matches, ranking: Ranking, scope: Scope) -> Iterator[Quote]:
    """With one to spare, in case two say the same."""
    cut = cache(lambda place: quote.excerpt(matches, place, quote.CHOICE_CHARACTERS))
    for place in ranker.apart(ranking, lambda place: cut(place).whole, CHOICES + 1):
        yield quote.as_quote(matches, cut(place), scope)


def _events(matches: Matches, ordered: list[int], language: str) -> list[int]:
    """For "What's on this weekend?": a passage of each article that has something then, soonest first."""
    if not matches.question.constraints.only_days:
        return []
    days = {place: day for place in ordered if place in matches.words and (day := matches.day_of(place))}
    first: dict[int, int] = {}
    for place in sorted(days, key=days.__getitem__):
        first.setdefault(matches.index.text_of[place].article, matches.shown(place, language))
    return list(first.values())


def _both(first: Found, second: Found) -> Found:
    """An answer to only one of two questions would pass for the whole, so then both get choices."""
    choices = [*filter(None, chain(*zip_longest(first.choices, second.choices)))]
    if first.choices and second.choices and choices[0].result.id == choices[1].result.id:
        choices[:2] = [_joined(*choices[:2])]
    results = {one.id: one for one in filter(None, chain(*zip_longest(first.results, second.results)))}
    return Found(
        max(first.confidence, second.confidence),
        list(results.values()),
        first.on_topic or second.on_topic,
        [*_distinct([*first.answer, *second.answer])] if first.answer and second.answer else [],
        [*_distinct(choices)][:CHOICES],
        first.rankings + second.rankings,
    )


def _joined(one: Quote, other: Quote) -> Quote:
    """Two parts of one article as one choice, without the paragraphs that they share."""
    paragraphs = dict.fromkeys(f"{one.text}\n\n{other.text}".split("\n\n"))
    return replace(
        one,
        text="\n\n".join(paragraphs),
        passage_ids=tuple(dict.fromkeys(one.passage_ids + other.passage_ids)),
        continues=one.continues or other.continues,
    )


def _distinct(quotes: Iterable[Quote]) -> Iterator[Quote]:
    """Pages repeat one another, and two questions may have one answer."""
    kept: list[Quote] = []
    for one in quotes:
        if not any(one.text in other.text for other in kept):
            kept.append(one)
            yield one
