"""Measures an embedding model once, so that search need not know the range of its cosines."""

from dataclasses import astuple, dataclass
from operator import mul

from shared.ai.embedder import Embedder
from shared.services import Services
from shared.text.words import rules

_UNDERSTOOD = 0.7  # The share of a language's probe questions that must find their passage.


@dataclass(frozen=True)
class Calibration:
    model: str
    unrelated: float  # The usual cosine of a question and a passage about something else.
    related: float  # The usual cosine of a question and its answer.
    languages: list[str]  # Those it understands.

    def scale(self, cosine: float) -> float:
        """0 for an unrelated text and 1 for a usual answer, whatever the model."""
        return (cosine - self.unrelated) / (self.related - self.unrelated)


async def calibrate(services: Services, embedder: Embedder) -> Calibration:
    if row := await services.db.one("select * from helpdesk.calibrations where model = %s", [embedder.model]):
        return Calibration(**row)
    questions = {
        language: rules(services.desk, language).get("probe_questions", [])
        for language in ("en", *services.desk.languages)
    }
    calibration = await measure(embedder, questions, rules(services.desk, "en")["probe_passages"])
    await services.db.run(
        "insert into helpdesk.calibrations values (%s, %s, %s, %s) on conflict do nothing",
        astuple(calibration),
    )
    return calibration


async def measure(embedder: Embedder, questions: dict[str, list[str]], passages: list[str]) -> Calibration:
    answers = await embedder.embed_passages([("", passage) for passage in passages])
    cosines = {
        language: [
            [sum(map(mul, question, answer)) for answer in answers]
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
    if "en" not in languages or related - unrelated < 0.001:
        # Dividing by a gap that is only noise would magnify the noise.
        related = unrelated + max((1 - unrelated) / 2, 0.001)
    return Calibration(embedder.model, unrelated, related, languages)
