"""Runs every question up to the point where weights come in, and keeps the signals."""

from dataclasses import dataclass

from infra.evaluation import asking
from shared.knowledge.article import Scope
from shared.search import judging
from shared.search.finding import SHORTLIST
from shared.search.gathering import gather
from shared.search.library import library
from shared.search.quoting import excerpts_of
from shared.settings import Settings
from tests.benchmarks.search import variants
from tests.benchmarks.search.embedders import Remembering


@dataclass
class Example:
    set: str
    kind: str
    embedded: bool
    covered: bool
    off_topic: bool
    shortlist: judging.Shortlist
    right: list[bool]  # For each article of the shortlist.
    excerpts: list[tuple[dict, bool]]  # Of the right article: signals, and whether it holds the answer.


async def collect(folder):
    examples = []
    async with asking.scratch_desk(Settings()) as services:
        services.embedder = Remembering()
        strays = None
        for name, articles, kinds in variants.everything(folder):
            await asking.load(services, articles)
            strays = strays or {question.question for question in kinds["off-topic"]}
            for kind, questions in kinds.items():
                print(f"{name}, {kind}: {len(questions)}", flush=True)
                examples += [one async for one in _examples(services, name, kind, questions, strays)]
    return examples


async def _examples(services, name, kind, questions, strays):
    scope = Scope("members", (), services.today)
    kept = await library(services, scope, None)
    queries = [question.query("en") for question in questions]
    for question, query, vectors in zip(
        questions, queries, await asking.embed(services, queries), strict=True
    ):
        read = kept.readers.read(query)
        for embedded in (True, False):
            given = vectors if embedded else None
            matching = await gather(services, kept, read, given, scope, regions=(), count=SHORTLIST)
            articles = matching.shortlist(range(len(matching.index.articles)), SHORTLIST)
            texts = [next(iter(matching.index.articles[article].values())) for article in articles]
            right = [text.row["id"] in question.articles for text in texts]
            excerpts = []
            if kind == "plain" and question.answer and any(right):
                span = " ".join(question.answer.split())
                for text, signals in excerpts_of(matching, texts[right.index(True)], query):
                    excerpts.append((signals, span in " ".join(text.split())))
            shortlist = judging.examine(matching, articles)
            off_topic = question.question in strays or kind.endswith("off-topic")
            yield Example(
                name, kind, embedded, bool(question.articles), off_topic, shortlist, right, excerpts
            )
