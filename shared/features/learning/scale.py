"""Measures how an embedding model scores two questions, since no two models share a range of cosines."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from itertools import combinations
from operator import mul
from statistics import fmean

from shared.ai.embedder import Embedder, Embedding
from shared.services import Services

# A question, the same in other words, and another on the same subject.
_PROBES = [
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

_LEAST = 0.001
_IMAGINED_QUESTIONS = 8  # Unrelated ones, which keep the first few from deciding what is usual.


@dataclass(frozen=True)
class Scale:
    """The usual cosine of two questions that are unrelated, share only their subject, or ask the same."""

    model: str
    unrelated: float
    different: float
    same: float

    def meanings(self, cosines: Mapping[str, float], total: float, count: int) -> dict[str, float]:
        """About 0 for a different question and 1 for the same. All `count` cosines add up to `total`.

        On a desk with one subject every question is near every other, so only the excess counts.
        """
        usual = (total + _IMAGINED_QUESTIONS * self.unrelated) / (count + _IMAGINED_QUESTIONS)
        stretch = max(1, (1 - self.unrelated) / max(1 - usual, _LEAST))
        distances = {key: (1 - cosine) * stretch for key, cosine in cosines.items()}
        return {
            key: (1 - distance - self.different) / (self.same - self.different)
            for key, distance in distances.items()
            if 1 - distance > self.different
        }


async def of(services: Services, embedder: Embedder) -> Scale:
    row = await services.db.one("select * from helpdesk.question_scales where model = %s", [embedder.model])
    if row:
        return Scale(**row)
    scale = await measure(embedder)
    await services.db.run(
        "insert into helpdesk.question_scales values (%s, %s, %s, %s) on conflict do nothing", astuple(scale)
    )
    return scale


async def measure(embedder: Embedder) -> Scale:
    vectors = await embedder.embed_questions([text for probe in _PROBES for text in probe])
    questions = vectors[::3]
    same = _mean_cosine(zip(questions, vectors[1::3], strict=True))
    different = _mean_cosine(zip(questions, vectors[2::3], strict=True))
    # A model that hardly tells them apart must not have its noise magnified.
    same = max(same, different + max((1 - different) / 3, _LEAST))
    return Scale(embedder.model, _mean_cosine(combinations(questions, 2)), different, same)


def _mean_cosine(pairs: Iterable[tuple[Embedding, Embedding]]) -> float:
    return fmean(sum(map(mul, one, other)) for one, other in pairs)
