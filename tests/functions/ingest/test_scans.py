"""Photos and scans become drafts."""

from io import BytesIO

import pytest
from PIL import Image, ImageDraw, ImageFont

from infra.local import ocr
from tests.stand_ins.gemini import Act

PICNIC = Act('{"text": "# Picnic\\n\\nThe picnic costs ₹200 for each adult."}')


def notice(kind="JPEG", fee=200):
    picture = Image.new("RGB", (1000, 600), "white")
    draw = ImageDraw.Draw(picture)
    draw.text((60, 50), "Annual Picnic", "black", ImageFont.load_default(72))
    lines = f"The bus leaves the hall at 7 am.\nIt costs Rs {fee} for each adult."
    draw.multiline_text((60, 220), lines, "black", ImageFont.load_default(40), spacing=16)
    picture.save(saved := BytesIO(), kind)
    return saved.getvalue()


async def send(admin, name, data):
    return (await admin.request("POST", "/ingest", files={"file": (name, data)})).json()["files"][0]


@pytest.mark.parametrize(("name", "kind"), [("IMG_1.jpg", "JPEG"), ("scan.pdf", "PDF")])
async def test_the_model_reads_a_scan_once_into_a_draft(gemini, admin, services, name, kind):
    gemini.usually, data = PICNIC, notice(kind)
    [article] = (await send(admin, name, data))["articles"]
    path = f"/admin/articles/{article['id']}"
    opened = (await admin.get(path)).json()
    assert (article["title"], opened["unconfirmed_pages"], opened["texts"][0]["active"]) == (
        "Picnic",
        1,
        False,
    )
    assert (await admin.get(f"{path}/scans/1")).content.startswith(b"\xff\xd8")
    assert await services.db.value("select sum(tokens) from helpdesk.token_use") > 0

    assert (await send(admin, name, data))["articles"][0]["status"] == "unchanged"
    assert [len(each.images) for each in gemini.generations] == [1]
    [other] = (await send(admin, name, notice(kind, 300)))["articles"]
    assert other["id"] != article["id"]
    change = {"ids": [article["id"]], "set": {"active": True}}
    assert (await admin.request("POST", "/admin/articles", json=change)).json() == {"changed": 0, "drafts": 1}


async def test_past_the_days_tokens_no_model_is_asked(gemini, admin, services):
    await services.db.run("select helpdesk.spend_tokens(%s, %s)", (services.today, 10**9))
    assert "Try later" in (await send(admin, "a.jpg", notice()))["error"]
    assert gemini.generations == []


async def test_ocr_stands_in_for_a_failing_model(gemini, admin, services):
    gemini.usually, services.ocr = Act(status=503), lambda jpeg: "The bus leaves at 7 am."
    assert (await send(admin, "bus.png", notice("PNG")))["articles"][0]["title"] == "Bus"
    services.ocr = lambda jpeg: ""
    assert "No writing" in (await send(admin, "tree.jpg", notice()))["error"]


async def test_with_nothing_to_read_it_the_refusal_says_what_to_do(admin):
    assert "helpdesk ingest" in (await send(admin, "a.jpg", notice()))["error"]
    assert "Save it as JPEG" in (await send(admin, "a.heic", b"not a picture"))["error"]


def test_tesseracts_words_become_lines_and_its_guesses_nothing():
    def table(confidence):
        words = [
            (1, 1, 60, "Picnic"),
            (2, 1, 30, "At"),
            (2, 1, 30, '"7"'),
            (2, 2, 30, "Rs"),
            (2, 2, 30, "200"),
        ]
        rows = [f"{block}\t1\t{line}\t{height}\t{confidence}\t{text}" for block, line, height, text in words]
        return "\n".join(["block_num\tpar_num\tline_num\theight\tconf\ttext", "1\t1\t1\t9\t-1\t", *rows])

    assert ocr.as_markdown(table(90)) == '# Picnic\n\nAt "7"\nRs 200'
    assert ocr.as_markdown(table(70)).endswith("Rs [?]200")
    assert ocr.as_markdown(table(90).replace("200", "%200")).endswith("Rs [?]200")
    assert ocr.as_markdown(table(20)) == ""
