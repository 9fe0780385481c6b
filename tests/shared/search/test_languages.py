import pytest

from shared import desk as desks
from shared.search import Query, texts_to_embed
from shared.search.query import written_in
from tests.knowledge import find, ids


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Member fee engzat nge?", "lus"),
        ("annual membership renewal fees engzat", "lus"),
        ("refund theih", "lus"),
        ("inkhawm hun", "lus"),
        ("pawisa", "lus"),
        ("How much is it?", "en"),
        ("When is Chapchar Kut?", "en"),
        ("I need plate info", "en"),
        ("rent a car", "en"),
        ("withdraw", "en"),
    ],
)
def test_the_message_tells_its_language_whatever_the_conversation_is_in(text, language):
    bma = desks.load("bma")
    assert {written_in(bma, text, expected) for expected in bma.languages} == {language}
    assert texts_to_embed(bma, Query(text, "en")) == texts_to_embed(bma, Query(text, "lus"))


@pytest.mark.parametrize("text", ["hall man", "Lalrinpuia", "500", ""])
def test_a_message_that_could_be_either_is_in_the_conversations_language(text):
    assert [written_in(desks.load("bma"), text, expected) for expected in ("en", "lus")] == ["en", "lus"]


async def test_the_conversations_language_changes_the_text_shown_and_not_the_verdict(
    services, every_way, desk
):
    for text in ("Member fee engzat nge?", "membership fees"):
        english, mizo = [await find(services, text, language) for language in ("en", "lus")]
        assert (ids(english)[0], english.answerable) == ("fees", True)
        assert (ids(english), english.confidence) == (ids(mizo), mizo.confidence)
