"""The one round trip of a search: cosines, and from a large knowledge base the likely passages too."""

from collections import defaultdict
from dataclasses import dataclass
from operator import mul

from pgvector import HalfVector

from shared.ai.embedder import Embedding
from shared.database import Row
from shared.knowledge import vectors
from shared.knowledge.article import Scope
from shared.knowledge.calibration import Calibration
from shared.search.index import Index
from shared.search.library import Library, index_rows, texts_sql
from shared.search.matching import Matching, Meaning
from shared.search.reading import Question, Reading
from shared.services import Services

# How many rows of the keyword index one search may read. The rarest terms go first.
_MESSAGE_POSTINGS = 3000
_EARLIER_POSTINGS = 1000

_COSINES = """
select array_agg(passage_id) as ids, array_agg(-(embedding <#> %(vector)b)) as cosines
from helpdesk.vectors where model = %(model)s
"""

_LIKELY = f"""
with likely as (
    select * from helpdesk.likely_passages(
        %(vector)b, %(model)s, %(terms)s, %(now)s, %(earlier)s,
        %(audience)s, %(today)s, %(regions)s, %(count)s
    )
)
select array_agg(id) filter (where cosine is not null) as ids,
    array_agg(cosine) filter (where cosine is not null) as cosines,
    (select json_agg(texts order by id, language) from ({texts_sql("likely")}) texts) as texts
from likely
"""


@dataclass(frozen=True)
class _Probe:
    """The question's vector, and how to read its cosines."""

    vector: Embedding
    calibration: Calibration
    usual: float
    understood: bool

    def meaning(self, index: Index, row: Row) -> Meaning:
        zero, unit = self.calibration.unrelated, self.calibration.related - self.calibration.unrelated
        cosines = zip(row["ids"] or [], row["cosines"] or [], strict=True)
        passages = {
            index.place_of[id]: (cosine - zero) / unit for id, cosine in cosines if id in index.place_of
        }
        return Meaning(passages, (self.usual - zero) / unit, self.understood)


async def gather(
    services: Services,
    library: Library,
    question: Question,
    embeddings: list[Embedding] | None,
    scope: Scope,
    *,
    regions: tuple[str, ...],
    count: int,
) -> Matching:
    """With `regions`, a large knowledge base gives nothing that belongs to another."""
    probe = _probe(library, question, embeddings)
    if library.whole and not probe:
        return Matching(library.index, question, None)
    parameters: Row = {
        "vector": probe and HalfVector(probe.vector),
        "model": probe and probe.calibration.model,
    }
    if not library.whole:
        parameters |= _terms(library, question)
        parameters |= {
            "audience": scope.audience,
            "today": scope.today,
            "regions": list(regions),
            "count": count,
        }
    async with services.db.connection() as connection:
        cursor = await vectors.cursor(connection).execute(_COSINES if library.whole else _LIKELY, parameters)
        (row,) = await cursor.fetchall()
    index = library.index if library.whole else Index(services.desk, index_rows(row["texts"]), library.index)
    return Matching(index, question, probe.meaning(index, row) if probe else None)


def _probe(library: Library, question: Question, embeddings: list[Embedding] | None) -> _Probe | None:
    calibration = library.calibration
    if not (embeddings and calibration and library.centre):
        return None
    as_typed = question.grammar.language in calibration.languages
    vector = embeddings[0 if as_typed else -1]
    if not vectors.usable(vector):
        return None
    usual = sum(map(mul, vector, library.centre))
    understood = as_typed and not question.mistyped and library.understood
    return _Probe(vector, calibration, usual, understood)


def _terms(library: Library, question: Question) -> Row:
    now = _rarest(library, question.message, _MESSAGE_POSTINGS)
    earlier = _rarest(library, [reading for text in question.earlier for reading in text], _EARLIER_POSTINGS)
    terms = sorted(now.keys() | earlier)
    return {
        "terms": terms,
        "now": [now.get(term, 0.0) for term in terms],
        "earlier": [earlier.get(term, 0.0) for term in terms],
    }


def _rarest(library: Library, readings: list[Reading], postings: float) -> dict[str, float]:
    """Terms and phrases with their worth, as many as the sample suggests will fit that many postings."""
    candidates = []
    for reading in readings:
        shelf = library.index.shelves[reading.shelf]
        for word in reading.meant:
            for form, trust in word.forms:
                seen = len(shelf.occurrences(form))
                candidates.append((trust * shelf.rarity(form), seen, form))
    chosen: dict[str, float] = defaultdict(float)
    for worth, seen, form in sorted(candidates, reverse=True):
        if form not in chosen and (not chosen or seen / library.share <= postings):
            postings -= seen / library.share
            chosen[form] = worth
    return chosen
