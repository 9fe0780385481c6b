import asyncio
import base64
import subprocess
import sys
from io import BytesIO

from PIL import Image

from functions.letters import album
from tests.letters import at, attached, picture, refusal, upload
from tests.stand_ins.gemini import Act


def different(count, padding=0):
    return [picture(size=(40 + number, 40)) + bytes(padding) for number in range(count)]


async def test_only_the_owner_and_staff_can_fetch_a_photo(free, paid, person, client):
    path = f"/chat/photos/{(await upload(free, picture('PNG'))).json()['id']}"
    own = await free.get(path)
    assert (own.headers["content-type"], Image.open(BytesIO(own.content)).size) == ("image/jpeg", (64, 48))
    assert (await (await person(role="volunteer")).get(path)).content == own.content
    assert (await paid.get(path)).status_code == 404
    assert (await paid.request("DELETE", path)).status_code == 404
    assert (await client.get(path)).status_code == 401

    paid.conversation = free.conversation
    assert (await upload(paid, picture("PNG"))).status_code == 404
    assert (await attached(paid))["error"]["code"] == "not_found"


async def test_of_many_uploads_at_once_exactly_five_are_kept(free):
    await free.start()
    responses = await asyncio.gather(*(upload(free, data) for data in different(8)))
    assert [refusal(each) for each in responses if each.is_error] == [(409, "photo_count")] * 3
    photos = (await attached(free))["photos"]
    assert len(photos) == 5

    assert (await free.request("DELETE", f"/chat/photos/{photos[0]['id']}")).status_code == 204
    assert (await upload(free)).status_code == 200


async def test_a_retried_upload_is_stored_once_even_at_the_limit(free):
    ids = [(await upload(free, data)).json()["id"] for data in different(5)]
    assert (await upload(free, different(5)[-1])).json()["id"] == ids[-1]


async def test_five_megabytes_each_and_twenty_in_all(free):
    for size in (5 * 2**20, 9_000_000):
        assert refusal(await upload(free, picture() + bytes(size))) == (413, "photo_size")
    responses = [await upload(free, data) for data in different(5, padding=5_000_000)]
    assert [response.status_code for response in responses[:4]] == [200] * 4
    assert refusal(responses[4]) == (409, "photo_total")


async def test_the_desk_and_each_member_have_a_ceiling(free, paid, limits, monkeypatch):
    monkeypatch.setattr(album, "MAX_PER_MEMBER", 1)
    await upload(free)
    await free.start()
    assert refusal(await upload(free)) == (409, "photo_share")
    limits(photo_storage_mb=0)
    assert refusal(await upload(paid)) == (409, "photo_storage")


async def test_a_file_is_judged_by_content_and_refused_in_the_conversations_language(free):
    await free.start("lus")
    response = await upload(free, b"<svg xmlns='http://www.w3.org/2000/svg'/>", "photo.jpg")
    assert refusal(response) == (415, "photo_format")
    assert "thlalâk" in response.json()["error"]["message"]
    assert (await upload(free, picture("WEBP"), "notes.txt")).status_code == 200
    assert refusal(await free.post(f"/chat/conversations/{free.conversation}/photos", {}))[0] == 400


async def test_a_broken_form_is_refused(free):
    await free.start()
    headers = {"Content-Type": "multipart/form-data"}
    assert (await free.request("POST", at(free, "photos"), headers, content=picture())).status_code == 400


async def test_photos_go_with_their_conversation(free, services):
    await upload(free)
    await free.request("DELETE", f"/chat/conversations/{free.conversation}")
    assert await services.db.value("select count(*) from helpdesk.photos") == 0


async def test_photos_go_to_the_model_and_keep_the_turn_out_of_the_cache(gemini, articles, free, paid):
    await paid.ask("How much is life membership?")
    id = (await upload(free)).json()["id"]
    reply = await free.ask("How much is life membership?")
    assert "photos" not in reply["content"]
    (image,) = gemini.generations[1].images
    assert base64.urlsafe_b64decode(image["data"]) == (await free.get(f"/chat/photos/{id}")).content


async def test_in_tier_2_the_reply_says_that_photos_were_not_read(gemini, articles, free):
    gemini.usually = Act(status=500)
    await upload(free)
    reply = await free.ask("How much is life membership?")
    assert (reply["tier"], reply["quoted"]) == (2, True)
    assert reply["content"].endswith("Your photos are saved, but were not read for this answer.")


async def test_a_desk_without_evidence_takes_no_photos(free, switch_off):
    switch_off("evidence")
    assert (await upload(free)).status_code == 404


def test_the_message_function_imports_no_image_or_pdf_library():
    code = "import sys, functions.message.main; print({'PIL', 'reportlab'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
