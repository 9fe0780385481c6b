import asyncio

import pytest

from shared.ai import local_reranker
from shared.ai.failures import AIFailure
from shared.ai.local_reranker import LocalReranker
from tests.knowledge import find

QUESTION = "How many people live in Berlin?"
ANSWER = "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers."


async def test_the_cross_encoder_gives_the_scores_on_its_model_card():
    right, wrong = await LocalReranker().score(
        [(QUESTION, ANSWER), (QUESTION, "Berlin is well known for its museums.")]
    )
    assert (right.log_odds, wrong.log_odds) == pytest.approx((8.61, -4.32), abs=0.3)
    assert right.cosine > wrong.cosine


async def test_a_crowd_is_not_kept_waiting(monkeypatch):
    monkeypatch.setattr(local_reranker, "_MOST_WAITING", 2)
    reranker = LocalReranker()
    scored = await asyncio.gather(
        *(reranker.score([(QUESTION, ANSWER)]) for _ in range(3)), return_exceptions=True
    )
    assert [isinstance(one, AIFailure) for one in scored] == [False, False, True]


async def test_search_answers_when_the_reranker_cannot(services, desk):
    class Missing:
        async def score(self, pairs):
            raise AIFailure("it could not be loaded")

    services.reranker = Missing()
    assert (await find(services, "When is the office open?")).answer[0].result.id == "office"
