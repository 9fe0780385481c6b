"""Measures each embedding model once, since no two models share a range of cosines.

Search compares a question with passages, and grouping compares it with other questions. A model embeds the
two kinds of text differently, so each comparison has its own measurement.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import combinations
from operator import mul
from statistics import fmean
from typing import TypeVar

from shared.ai.embedder import Embedder, Embedding
from shared.services import Services
from shared.text.grammar import rules

_UNDERSTOOD = 0.7  # The share of a language's probe questions that must find their passage.

# A question, the same in other words, and another on the same subject.
_QUESTION_PROBES = [
    ("How much does it cost to send a parcel?", "What do you charge for posting a package?",
     "My parcel never arrived"),
    ("When does the library close?", "library opening hours",
     "Can children join the library?"),
    ("I forgot my password.", "How do I reset my password?",
     "How do I change my user name?"),
    ("Where can I buy a train ticket?", "how to book train tickets",
     "Is there food on the train?"),
    ("Can I keep a dog in my flat?", "Are pets allowed in the flats?",
     "Who repairs the lift in my flat?"),
    ("Why is there no water today?", "The water supply has stopped",
     "How do I pay my water bill?"),
    ("How can I borrow money?", "Do you give loans?",
     "How do I open a bank account?"),
    ("Is there parking at the clinic?", "Where do I leave my car at the clinic?",
     "Is the clinic open on Sunday?"),
    ("Can I get my money back for a course?", "course refund policy",
     "When does the next course start?"),
    ("What papers do I need to get married?", "Which documents are required for marriage?",
     "Can we hire a wedding hall?"),
]  # fmt: skip

_PROBED = (
    "insert into helpdesk.probed_languages select %(model)s, unnest(%(tried)s::text[]) on conflict do nothing"
)
_UNTRIED = """
select array(select unnest(%(tried)s::text[]) except select unnest(c.languages)
             except select language from helpdesk.probed_languages p where p.model = c.model)
from helpdesk.calibrations c where model = %(model)s
"""
_UNDERSTANDS = """
update helpdesk.calibrations
set languages = array(select distinct unnest(languages || %(understood)s::text[]))
where model = %(model)s
"""

_SMALLEST_DIVISOR = 0.001
# So many unrelated questions are averaged in, so that the first few do not decide the usual cosine.
_EXTRA_QUESTIONS = 8


@dataclass(frozen=True)
class Calibration:
    model: str
    unrelated: float  # The usual cosine of a question and a passage about something else.
    related: float  # The usual cosine of a question and its answer.
    languages: list[str]  # The languages that the model understands.

    def scale(self, cosines: Sequence[float]) -> list[float]:
        """0 for an unrelated text and 1 for a usual answer, whatever the model."""
        zero, unit = self.unrelated, self.related - self.unrelated
        return [(cosine - zero) / unit for cosine in cosines]


@dataclass(frozen=True)
class QuestionCalibration:
    """The usual cosine of two questions that are unrelated, share only their subject, or ask the same."""

    model: str
    unrelated: float
    different: float
    same: float

    def meanings(self, cosines: Mapping[str, float], total: float, count: int) -> dict[str, float]:
        """About 0 for a different question and 1 for the same. All `count` cosines add up to `total`.

        On a desk with one subject every question is near every other, so only the excess counts.
        """
        usual = (total + _EXTRA_QUESTIONS * self.unrelated) / (count + _EXTRA_QUESTIONS)
        stretch = max(1, (1 - self.unrelated) / max(1 - usual, _SMALLEST_DIVISOR))
        distances = {key: (1 - cosine) * stretch for key, cosine in cosines.items()}
        return {
            key: (1 - distance - self.different) / (self.same - self.different)
            for key, distance in distances.items()
            if 1 - distance > self.different
        }


_Measured = TypeVar("_Measured", Calibration, QuestionCalibration)


async def calibrate(services: Services, embedder: Embedder) -> Calibration:
    async def take() -> Calibration:
        measured = await _probe(services, embedder, services.desk.languages)
        await services.db.run(_PROBED, {"model": embedder.model, "tried": _with_probes(services)})
        return measured

    return await _once(services, "calibrations", Calibration, embedder, take)


async def try_new_languages(services: Services, embedder: Embedder) -> None:
    """A language that is added after the model was measured would otherwise never be searched by meaning."""
    given = {"model": embedder.model, "tried": _with_probes(services)}
    if new := await services.db.value(_UNTRIED, given):
        understood = (await _probe(services, embedder, new)).languages
        async with services.db.transaction() as connection:
            await connection.execute("update helpdesk.knowledge set version = version + 1")
            await connection.execute(_UNDERSTANDS, given | {"understood": understood})
            await connection.execute(_PROBED, given)


def _with_probes(services: Services) -> list[str]:
    return [each for each in services.desk.languages if rules(services.desk, each).get("probe_questions")]


async def _probe(services: Services, embedder: Embedder, languages: list[str]) -> Calibration:
    questions = {each: rules(services.desk, each).get("probe_questions", []) for each in ("en", *languages)}
    return await measure(embedder, questions, rules(services.desk, "en")["probe_passages"])


async def calibrate_questions(services: Services, embedder: Embedder) -> QuestionCalibration:
    return await _once(
        services, "question_scales", QuestionCalibration, embedder, lambda: measure_questions(embedder)
    )


async def _once(
    services: Services,
    table: str,
    kind: type[_Measured],
    embedder: Embedder,
    take: Callable[[], Awaitable[_Measured]],
) -> _Measured:
    """The model's stored measurement. If there is none, it is taken and stored."""
    if row := await services.db.one(f"select * from helpdesk.{table} where model = %s", [embedder.model]):
        return kind(**row)
    measured = await take()
    await services.db.run(
        f"insert into helpdesk.{table} values (%s, %s, %s, %s) on conflict do nothing", astuple(measured)
    )
    return measured


async def measure(embedder: Embedder, questions: dict[str, list[str]], passages: list[str]) -> Calibration:
    answers = await embedder.embed_passages([("", passage) for passage in passages])
    cosines = {
        language: [
            [_cosine(question, answer) for answer in answers]
            for question in await embedder.embed_questions(texts)
        ]
        for language, texts in questions.items()
        if len(texts) == len(passages)
    }
    languages = [
        language
        for language, rows in cosines.items()
        if sum(row.index(max(row)) == n for n, row in enumerate(rows)) >= _UNDERSTOOD * len(rows)
    ]
    count = len(passages)
    related = sum(row[n] for n, row in enumerate(cosines["en"])) / count
    unrelated = (sum(map(sum, cosines["en"])) - related * count) / (count * (count - 1))
    if "en" not in languages or related - unrelated < _SMALLEST_DIVISOR:
        # Dividing by a gap that is only noise would magnify the noise.
        related = unrelated + max((1 - unrelated) / 2, _SMALLEST_DIVISOR)
    return Calibration(embedder.model, unrelated, related, languages)


async def measure_questions(embedder: Embedder) -> QuestionCalibration:
    vectors = await embedder.embed_questions([text for probe in _QUESTION_PROBES for text in probe])
    questions = vectors[::3]
    same = _mean_cosine(zip(questions, vectors[1::3], strict=True))
    different = _mean_cosine(zip(questions, vectors[2::3], strict=True))
    # A model that hardly tells them apart must not have its noise magnified.
    same = max(same, different + max((1 - different) / 3, _SMALLEST_DIVISOR))
    return QuestionCalibration(embedder.model, _mean_cosine(combinations(questions, 2)), different, same)


def _cosine(one: Embedding, other: Embedding) -> float:
    """Embeddings are unit vectors, so this is their dot product."""
    return float(sum(map(mul, one, other)))


def _mean_cosine(pairs: Iterable[tuple[Embedding, Embedding]]) -> float:
    return fmean(_cosine(one, other) for one, other in pairs)
