"""The one round trip of a search: cosines, and from a large knowledge base the likely passages too."""

from collections import defaultdict
from collections.abc import Sequence
from operator import mul

from pgvector import HalfVector

from shared.ai.embedder import Embedding
from shared.core.database import Row
from shared.knowledge import vectors
from shared.knowledge.calibration import Calibration
from shared.members.scope import Scope
from shared.search.candidates import Matches, Meaning
from shared.search.index import Index
from shared.search.question import Expanded, ParsedQuestion
from shared.search.snapshot import Snapshot, index_rows, texts_sql
from shared.services import Services

_SEEDS = 20
# How many rows of the keyword index one search may read. The rarest terms go first.
_MESSAGE_POSTINGS = 3000
_EARLIER_POSTINGS = 1000

_COSINES = """
select array_agg(passage_id) as ids, array_agg(-(embedding <#> %(vector)b)) as cosines,
    array_agg(-(embedding <#> %(in_context)b)) as in_context
from helpdesk.vectors where model = %(model)s
"""

_LIKELY = f"""
with likely as (
    select l.*, p.leads_to, p.questions
    from helpdesk.likely_passages(
        %(vector)b, %(model)s, %(terms)s, %(now)s, %(earlier)s,
        %(audience)s, %(today)s, %(regions)s, {_SEEDS}
    ) l, lateral (select leads_to, questions from helpdesk.passages where id = l.id offset 0) p
)
select *, (select json_agg(texts order by id, language) from ({texts_sql("likely")}) texts) as texts
from ({_COSINES} and passage_id = any (array(select id from likely where matchable))) cosines
"""


async def retrieve(
    services: Services,
    snapshot: Snapshot,
    question: ParsedQuestion,
    embeddings: Sequence[Embedding],
    scope: Scope,
    *,
    regions: tuple[str, ...],
) -> Matches:
    """With `regions`, a large knowledge base gives nothing that belongs to another."""
    calibration, centre = snapshot.calibration, snapshot.centre
    if not (calibration and centre and all(map(vectors.usable, embeddings))):
        embeddings = ()
    taught = snapshot.profiles.cosines(question.words)
    if snapshot.whole and not embeddings:
        return Matches(snapshot.index, question, None, taught)
    vector, in_context, *_ = *map(HalfVector, embeddings), None, None
    parameters: Row = {"vector": vector, "in_context": in_context, "model": vector and snapshot.key[2]}
    if not snapshot.whole:
        parameters |= _terms(snapshot, question)
        parameters |= {"audience": scope.audience, "today": scope.today, "regions": list(regions)}
    async with services.db.connection() as connection:
        cursor = await vectors.cursor(connection).execute(_COSINES if snapshot.whole else _LIKELY, parameters)
        (row,) = await cursor.fetchall()
    index = (
        snapshot.index if snapshot.whole else Index(services.desk, index_rows(row["texts"]), snapshot.index)
    )
    meaning = None
    if embeddings and calibration and centre:
        meaning = Meaning(
            _scaled(index, calibration, row["ids"], row["cosines"]),
            _scaled(index, calibration, row["ids"], row["in_context"]) if in_context else {},
            calibration.scale([sum(map(mul, embeddings[0], centre))])[0],
            question.understood and snapshot.understood,
        )
    return Matches(index, question, meaning, taught)


def _scaled(
    index: Index, calibration: Calibration, ids: list[int] | None, cosines: list[float] | None
) -> dict[int, float]:
    places, pairs = index.place_of, zip(ids or [], calibration.scale(cosines or []), strict=True)
    return {places[id]: value for id, value in pairs if id in places}


def _terms(snapshot: Snapshot, question: ParsedQuestion) -> Row:
    now = _rarest(snapshot, question.message, _MESSAGE_POSTINGS)
    earlier = _rarest(snapshot, [one for turn in question.earlier for one in turn], _EARLIER_POSTINGS)
    terms = sorted(now.keys() | earlier)
    return {
        "terms": terms,
        "now": [now.get(term, 0.0) for term in terms],
        "earlier": [earlier.get(term, 0.0) for term in terms],
    }


def _rarest(snapshot: Snapshot, texts: list[Expanded], room: float) -> dict[str, float]:
    """Terms and phrases with their worth, as many as the sample suggests will fit `room` postings."""
    candidates = []
    for text in texts:
        postings = snapshot.index.postings[text.language]
        for word in text.meant:
            for form, trust in word.forms:
                candidates.append((trust * postings.rarity(form), len(postings.occurrences(form)), form))
    chosen: dict[str, float] = defaultdict(float)
    for worth, seen, form in sorted(candidates, reverse=True):
        if form not in chosen and (not chosen or seen / snapshot.share <= room):
            room -= seen / snapshot.share
            chosen[form] = worth
    return chosen
