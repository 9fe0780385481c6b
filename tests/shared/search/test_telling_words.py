from shared.knowledge import store
from tests.knowledge import article, find, ids


async def test_a_subject_that_no_article_has_costs_more_than_an_idle_word(services, desk):
    idle, telling = [await find(services, f"{word} hall hire") for word in ("need", "trampoline")]
    assert idle.answerable
    assert idle.confidence > telling.confidence + 0.02


async def test_an_articles_category_is_among_its_words(services, desk):
    await store.save(services, [article("inn", "It has 14 rooms.", "The Ropewalk", category="lodging")])
    found = await find(services, "lodging")
    assert (ids(found)[0], found.answerable) == ("inn", True)
