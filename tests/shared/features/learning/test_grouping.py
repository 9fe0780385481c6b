import math

import pytest

from functions.maintain import learning
from shared.ai.embedder import DIMENSIONS
from shared.features.learning.grouping import Gaps, Phrasing
from shared.knowledge.calibration import (
    _QUESTION_PROBES,
    QuestionCalibration,
)

ASKED = ["Where can I find lodging?", "Any rooms to rent?", "How do I renew my passport?"]


class Embedder:
    """Knows that the first two of `ASKED` mean the same. No two of its cosines are below `floor`."""

    def __init__(self, floor):
        self.floor, self.model, self.axes = floor, f"floor {floor}", {}
        self.subjects = {text: probe for probe in _QUESTION_PROBES for text in probe}
        self.meanings = {probe[1]: probe[0] for probe in _QUESTION_PROBES} | {ASKED[1]: ASKED[0]}

    async def embed_questions(self, texts):
        return [self.vector(text) for text in texts]

    def vector(self, text):
        meaning = self.meanings.get(text, text)
        parts = {("subject", self.subjects.get(text, meaning)): 0.4, ("meaning", meaning): 0.35, text: 0.25}
        values = [math.sqrt(self.floor)] + [0.0] * (DIMENSIONS - 1)
        for part, share in parts.items():
            values[self.axes.setdefault(part, len(self.axes) + 1)] = math.sqrt(share * (1 - self.floor))
        return values


@pytest.fixture
async def asked(person):
    for question in ASKED:
        await (await person()).ask(question)


async def people(admin):
    return [gap["people"] for gap in (await admin.get("/admin/gaps")).json()["gaps"]]


@pytest.mark.parametrize("floor", [0, 0.85])
async def test_questions_that_share_no_word_are_grouped_on_any_scale_of_cosines(
    asked, admin, services, floor
):
    services.embedder = Embedder(floor)
    assert await people(admin) == [2, 1]


async def test_lone_questions_find_their_gap_once_there_is_a_model(asked, admin, services):
    assert await people(admin) == [1, 1, 1]
    services.embedder = Embedder(0.5)
    await learning.run(services, 10)
    assert await people(admin) == [2, 1]


def test_a_chain_of_near_questions_does_not_join_two_subjects():
    gaps = Gaps([])
    ids = [
        gaps.place(Phrasing(terms, list(terms), False), {}) for terms in ("abc", "bcd", "cde", "def", "efg")
    ]
    assert ids[0] == ids[1] != ids[-1]


def test_nearness_that_every_question_shares_does_not_count():
    measured = QuestionCalibration("model", unrelated=0.1, different=0.4, same=0.7)
    assert measured.meanings({"other": 0.7}, total=0.1 * 100, count=100) == {"other": pytest.approx(1)}
    assert measured.meanings({"other": 0.7}, total=0.65 * 100, count=100) == {}
