"""Runs every question up to the point where weights come in, and keeps its candidates' features."""

from dataclasses import dataclass, replace

import numpy as np

from infra.evaluation import asking
from shared import search
from shared.core.settings import Settings
from shared.members.scope import Scope
from shared.search import quote, ranker
from shared.search.retrieval import retrieve
from tests.benchmarks.search import regression, variants
from tests.benchmarks.search.models import Remembering, RememberingReranker


@dataclass
class Example:
    set: str
    kind: str
    question: object
    off_topic: bool
    listed: ranker.Shortlist  # Without its rows, which are kept as a matrix.
    names: list[str]
    matrix: np.ndarray
    # For each candidate:
    in_article: np.ndarray  # It is from a right article.
    holds: np.ndarray  # It has the answer itself.
    answers: list[tuple[list[int], bool, int]]  # Its quote: the passages, whether it is right, its length.
    choices: list[tuple[list[int], bool, int]]

    @property
    def covered(self):
        return bool(self.question.articles)

    @property
    def shortlist(self):
        return replace(
            self.listed, rows=[dict(zip(self.names, row, strict=True)) for row in self.matrix.tolist()]
        )

    def columns(self, names):
        padded = np.pad(self.matrix, ((0, 0), (0, 1)))
        places = {name: place for place, name in enumerate(self.names)}
        return padded[:, [places.get(name, -1) for name in names]]


async def collect(folder, *, rerank=True, only=None):
    examples = []
    async with asking.scratch_desk(Settings(helpdesk_reranker="none")) as services:
        services.embedder, reranker = Remembering(), RememberingReranker() if rerank else None
        strays = {one.question for one in variants.sets.read_folder(folder / "off-topic").questions}
        for name, articles, kinds in variants.everything(folder):
            if only and name not in only:
                continue
            await asking.load(services, articles)
            for kind, questions in kinds.items():
                for question, query in zip(questions, await asking.queries(services, questions), strict=True):
                    off_topic = question.question in strays or kind.endswith("off-topic")
                    # Reranking every variant of the public sets would take an hour.
                    is_variant = name in variants.ENGLISH and kind not in ("plain", "spliced")
                    found = _shortlists(services, query, None if is_variant else reranker)
                    examples += [
                        Example(name, kind, question, off_topic, *_labelled(question, *one))
                        async for one in found
                    ]
            print(name, len(examples), flush=True)
    return examples


async def _shortlists(services, query, reranker):
    scope = Scope("members", (), services.today)
    request = await search.prepare(services, query, scope)
    if len(request.questions) > 1:  # The labels are for both questions together.
        return
    for vectors in (await services.embedder.embed_questions(request.to_embed), ()):
        matches = await retrieve(services, request.snapshot, request.questions[0], vectors, scope, regions=())
        places = matches.candidates(matches.best_first(range(len(matches.index.articles))))
        listed, quotes = ranker.shortlist(matches, places, query.language, scope), {}
        yield matches, listed, quotes
        if reranker and ranker.can_rerank(matches, listed):
            yield matches, await ranker.reranked(reranker, matches, listed, ranker.RERANKED), quotes


def _labelled(question, matches, listed, quotes):
    index = matches.index
    if question.answer:  # Some spans are longer than any quote.
        question = question.model_copy(update={"answer": " ".join(question.answer.split()[:8])})
    ids = [index.text_of[place].row["id"] for place in listed.shown]
    in_article = np.isin(ids, question.articles)
    parts = [question.model_copy(update={"needs": [need]}) for need in question.needs] or [question]
    holds = [
        any(part.is_met_by(index.passages[place].readable, [id]) for part in parts)
        for place, id in zip(listed.shown, ids, strict=True)
    ]

    def quoted(place, id, characters):
        if not (question.needs or question.answer or not question.articles):
            return [place], id in question.articles, len(index.plain[place])
        if (place, characters) not in quotes:
            cut = quote.excerpt(matches, place, characters)
            text = quote.text_of(matches, cut)
            quotes[place, characters] = cut.whole, question.is_met_by(text, [id]), len(text)
        return quotes[place, characters]

    names = sorted({name for row in listed.rows for name in row})
    return (
        replace(listed, rows=[]),
        names,
        regression.matrix(listed.rows, names).astype(np.float32),
        in_article,
        np.array(holds),
        *(
            [quoted(place, id, characters) for place, id in zip(listed.shown, ids, strict=True)]
            for characters in (quote.ANSWER_CHARACTERS, quote.CHOICE_CHARACTERS)
        ),
    )
