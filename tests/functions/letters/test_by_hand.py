import pypdfium2
import pytest

from tests.letters import FIELDS, at, attached, edit, picture, refusal, upload, write

pytestmark = pytest.mark.settings(HELPDESK_DESK="civic")


def pages(response):
    assert response.headers["content-type"] == "application/pdf", response.text
    return list(pypdfium2.PdfDocument(response.content))


def text_of(pages):
    return " ".join(" ".join(page.get_textpage().get_text_bounded() for page in pages).split())


async def find(person, query):
    body = {"query": query, "conversation_id": person.conversation}
    return [match["id"] for match in (await person.post("/chat/search", body)).json()["matches"]]


async def test_there_is_no_draft_without_agreement(free):
    await free.start()
    for body in ({}, {"agreed": False}):
        assert (await free.post(at(free, "letter"), body)).status_code == 400
    assert (await edit(free, subject="Rubbish")).status_code == 404
    assert (await attached(free))["draft"] is None


async def test_a_new_draft_holds_only_what_the_desk_knows(free, services):
    draft = await write(free)
    assert draft["missing"] == ["subject", "place", "facts", "action"]
    assert (draft["letter"]["sender"], draft["letter"]["date"]) == ("Free Member", str(services.today))
    assert next(block["text"] for block in draft["preview"] if block["missing"]) == "Subject: [Subject]"
    assert draft["whatsapp"] is None
    assert refusal(await free.get(at(free, "letter/pdf"))) == (409, "letter_unfinished")


async def test_a_letter_with_no_question_can_be_found_again_and_editing_it_counts_as_use(free, clock, cron):
    await write(free, **FIELDS)
    clock.advance(days=350)
    await cron("maintain")
    assert (await free.get(f"/chat/conversations/{free.conversation}")).json()["deletes_at"]
    await edit(free, place="Elsewhere")
    (listed,) = (await free.get("/chat/conversations")).json()["conversations"]
    assert (listed["preview"], listed["deletes_at"]) == ("You started a letter.", None)
    assert len(await free.messages()) == 1


async def test_starting_again_loses_nothing(free):
    assert await write(free, **FIELDS) == await write(free)


@pytest.mark.parametrize(
    "fault",
    [
        {"date": "31 May"},
        {"facts": "a" * 4001},
        {"place": "\0"},
        {"language": "fr"},
        {"fact": "a"},
        {"rules": ["x"]},
    ],
)
async def test_a_broken_edit_is_not_stored(free, fault):
    before = await write(free, **FIELDS)
    assert (await edit(free, subject="Changed", **fault)).status_code == 400
    assert (await attached(free))["draft"] == before


async def test_preview_pdf_and_whatsapp_say_the_same(free, samples):
    await upload(free, picture(size=(300, 900)))
    await write(
        free, **FIELDS | {"action": "Stop <b>it</b> & <img src='x'/> {now}.\n\nT\u0323ha"}, language="en"
    )
    draft = (await edit(free, rules=(await find(free, "sampah sungai"))[:1])).json()

    letter, photos = pages(await free.get(at(free, "letter/pdf")))
    for block in draft["preview"]:
        assert " ".join(block["text"].split()) in text_of([letter])
        assert block["text"] in draft["whatsapp"]
    for text in ("₹5,000", "Lalṭanpuii Râlte", "Ṭha", "<b>it</b>", "CONTOH-", "in force from", "enclosed: 1"):
        assert text in text_of([letter])
    assert [type(each) for each in photos.get_objects()].count(pypdfium2.PdfImage) == 1
    assert "*Subject: Rubbish in the river*" in draft["whatsapp"]


async def test_the_longest_letter_runs_over_pages(free):
    await write(free, **FIELDS | {"facts": "line\n" * 790 + "THE END", "action": "W" * 4000})
    text = text_of(pages(await free.get(at(free, "letter/pdf"))))
    assert ("THE END" in text, text.count("W")) == (True, 4000)


async def test_devanagari_is_printed_with_its_letters_joined(free):
    async def width_of(word):
        await write(free, **FIELDS | {"sender": f"{word}\nPDF-फ़ाइल <b>"})
        [page] = pages(await free.get(at(free, "letter/pdf")))
        assert "<b>" in text_of([page])
        *_, signature = (each for each in page.get_objects() if isinstance(each, pypdfium2.PdfTextObj))
        left, _, right, _ = signature.get_bounds()
        return right - left

    # Joined, क and ष make the one letter क्ष.
    assert await width_of("क्ष") < 0.7 * await width_of("कष")


async def test_a_character_that_cannot_be_printed_is_named(free):
    draft = await write(free, **FIELDS | {"place": "ಕ\u200b"})
    response = await free.get(at(free, "letter/pdf"))
    assert refusal(response) == (409, "letter_characters")
    assert ": ಕ." in response.json()["error"]["message"]
    assert "ಕ" in draft["whatsapp"]


async def test_only_a_retrieved_rule_can_be_cited_and_a_swap_is_feedback(free, admin, samples):
    await write(free)
    assert refusal(await edit(free, rules=["noise"])) == (400, "letter_rule")
    cited = (await free.ask("How do I replace a lost ID card?"))["sources"][0]["id"]
    assert (await edit(free, rules=[cited])).status_code == 200
    assert (await admin.get("/admin/feedback", show="all")).json()["feedback"] == []

    assert "noise" in await find(free, "loud noise at night")
    for _ in range(2):
        (rule,) = (await edit(free, rules=["noise"])).json()["letter"]["rules"]
    assert (rule["id"], rule["number"][:7]) == ("noise", "CONTOH-")
    (feedback,) = (await admin.get("/admin/feedback")).json()["feedback"]
    assert f"({cited}) out of a letter" in feedback["correction"]
    assert feedback["correction"].endswith("(noise) instead.")


async def test_a_rule_that_was_deleted_since_the_search_cannot_be_cited(free, admin, samples):
    await write(free)
    await find(free, "loud noise at night")
    await admin.request("DELETE", "/admin/articles/noise")
    assert refusal(await edit(free, rules=["noise"])) == (400, "letter_rule")


async def test_a_letter_is_its_owners_and_staff_may_read_it(free, paid, admin):
    draft = await write(free, **FIELDS)
    paid.conversation = free.conversation
    responses = [
        await paid.post(at(paid, "letter"), {"agreed": True}),
        await edit(paid, subject="Mine"),
        await paid.get(at(paid, "letter/pdf")),
        await paid.request("DELETE", at(paid, "letter")),
        await paid.post("/chat/search", {"query": "noise", "conversation_id": paid.conversation}),
    ]
    assert {response.status_code for response in responses} == {404}
    path = f"/admin/conversations/{free.conversation}/attachments"
    assert (await paid.get(path)).status_code == 403
    assert (await admin.get(path)).json()["draft"] == draft


async def test_a_desk_without_letters_starts_none(free, switch_off):
    switch_off("letters")
    assert "Shall I start" not in (await free.ask("Please write a letter", language="en"))["content"]
    assert (await free.post(at(free, "letter"), {"agreed": True})).status_code == 404
