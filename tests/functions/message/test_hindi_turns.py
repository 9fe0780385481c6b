from shared.text import wording
from tests.stand_ins.gemini import says


async def test_a_member_is_answered_and_helped_in_the_script_that_they_type(services, articles, gemini, paid):
    services.desk = services.desk.model_copy(update={"languages": ["en", "hi", "hi-Latn"]})
    gemini.usually = says("सदस्यता का शुल्क ₹९,८७६ है।")
    reply = await paid.ask("membership का शुल्क कितना है?")
    assert reply["language"] == "hi"
    assert "९,८७६" not in reply["content"]

    await paid.start()
    reply = await paid.ask("mere papa behosh ho gaye hain")
    assert (reply["language"], reply["classification"]) == ("hi-Latn", "urgent")
    assert wording.of(services.desk, "hi-Latn")("chat.urgent") in reply["content"]
