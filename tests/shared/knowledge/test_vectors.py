import asyncio

from shared.ai.failures import Outage
from shared.knowledge import store
from shared.knowledge.vectors import backfill, backlog
from shared.text.grammar import rules
from tests.knowledge import article, find, ids
from tests.stand_ins.embedder import BagOfWords
from tests.stand_ins.gemini import HANG, Act


def many(count):
    return [article(f"notice-{n}", f"Text of notice {n}.") for n in range(count // 2)]


async def test_an_import_cut_off_by_429_resumes_with_nothing_lost_or_doubled(services, gemini):
    await store.save(services, many(2))
    await store.save(services, many(502), seconds=0)
    gemini.reset()
    gemini.embedding_script = [Act(), Act(), Act(status=429)]
    assert await backfill(services, 30) == 200  # The wait that the service asks for does not fit.
    assert await backlog(services) == 300
    assert await backfill(services, 30) == 300
    assert await backlog(services) == 0
    assert len(gemini.embeddings) == 6


async def test_backfill_waits_as_long_as_it_is_told(services):
    class Limited(BagOfWords):
        opens = None

        async def embed_passages(self, texts):
            now = asyncio.get_running_loop().time()
            if self.opens is None:
                self.opens = now + 0.2
                raise Outage("429", "limit", retry_after=0.2)
            assert now >= self.opens
            return await super().embed_passages(texts)

    services.embedder = Limited()
    await store.save(services, many(4))
    assert await backlog(services) == 0


async def test_articles_are_stored_and_found_while_embedding_hangs(services, gemini):
    gemini.embedding_usually = HANG
    await store.save(services, [article("parking", "Parking is free.")], seconds=0.3)
    assert await backlog(services) == 2
    gemini.reset()
    assert (await find(services, "is parking free")).answerable
    assert await backfill(services, 30) == 2


async def test_one_refused_passage_holds_up_no_other(services, clock):
    services.embedder = embedder = BagOfWords(refuses="notice 7.")
    await store.save(services, many(120))
    assert await backlog(services) == 1
    embedder.refuses = None
    clock.advance(minutes=5)
    assert await backfill(services, 30) == 1


async def test_overlapping_runs_embed_each_passage_once(services):
    services.embedder = embedder = BagOfWords()
    await store.save(services, many(2))
    await store.save(services, many(302), seconds=0)
    embedder.passages.clear()
    assert sum(await asyncio.gather(*(backfill(services, 30) for _ in range(3)))) == 300
    assert len(embedder.passages) == len(set(embedder.passages)) == 300


async def test_a_new_model_never_meets_old_vectors_and_replaces_them(services, articles):
    without = await find(services, "When is the office open?")
    services.embedder = BagOfWords("old")
    total = await backfill(services, 30)
    assert (await find(services, "When is the office open?")).confidence != without.confidence
    services.embedder = BagOfWords("new")
    assert await find(services, "When is the office open?") == without
    assert await backlog(services) == await backfill(services, 30) == total
    assert ids(await find(services, "When is the office open?"))[0] == "office"


async def test_an_article_that_awaits_its_vectors_is_not_hidden_by_the_rest(services, articles):
    services.embedder = BagOfWords()
    await backfill(services, 30)
    await store.save(services, [article("parking", "Parking at the office is free.")], seconds=0)
    found = await find(services, "Is there parking at the office?")
    assert found.answerable and ids(found)[0] == "parking"


async def test_a_language_that_is_added_later_is_tried_once(services):
    class Bilingual(BagOfWords):
        asked = 0

        async def embed_questions(self, texts):
            self.asked += 1
            answers = rules(services.desk, "en")["probe_passages"]
            return await super().embed_questions(answers if "पुस्तकालय" in texts[1] else texts)

    services.embedder = Bilingual()
    await store.save(services, many(2))
    services.desk = services.desk.model_copy(update={"languages": ["en", "lus", "hi", "hi-Latn"]})
    await backfill(services, 30)
    assert await services.db.value("select languages from helpdesk.calibrations") == ["hi"]
    asked = services.embedder.asked
    await backfill(services, 30)
    assert services.embedder.asked == asked
