from shared.ai.minilm import MiniLM
from shared.knowledge import store
from tests.knowledge import article, find

PETS = "## Animals\n\nOnly guide animals may come inside."
MEETUP = f"The meetup is on the second Saturday of each month.\n\n{PETS}\n\n## Food\n\nTea is served."


async def test_a_phrasing_gives_exactly_the_passage_that_was_chosen(services, every_way, desk):
    await store.save(services, [article("meetup", MEETUP)])
    await store.link(services, "meetup", ["Can I bring my dog to the meetup?"], leads_to={"en": PETS})
    for content in (MEETUP, MEETUP.replace("inside", "inside the hall")):
        await store.save(services, [article("meetup", content)])
        [quote] = (await find(services, "can i bring my dog to the meetup")).answer
        assert "guide animals" in quote.text and "Saturday" not in quote.text and "Tea" not in quote.text


async def test_a_few_phrasings_carry_over_to_other_wordings(services, desk):
    services.embedder = MiniLM()
    await store.save(services, [article("meetup", MEETUP)])
    taught = ["Can I bring my dog to the meetup?", "is my cat welcome", "are pets allowed"]
    await store.link(services, "meetup", taught, leads_to={"en": PETS})
    found = await find(services, "may i bring my puppy")
    assert (found.answer or found.choices)[0].heading == "Animals"
    assert "Saturday" in (await find(services, "When is the meetup?")).answer[0].text
