"""From a question to a letter and the map, on the civic desk."""

import asyncio
from urllib.parse import unquote

import pypdfium2
import pytest
from PIL import ExifTags, Image
from playwright.async_api import expect
from starlette.responses import Response

from tests.browser.member import answers, ask, button, choose, send
from tests.desk import until
from tests.letters import FIELDS, attached, picture, share, write
from tests.stand_ins.gemini import Act

pytestmark = [pytest.mark.settings(HELPDESK_DESK="civic"), pytest.mark.usefixtures("samples")]

HERE = {"latitude": -6.2087634, "longitude": 106.845599}


@pytest.fixture
async def tiles(services, serving):
    """Points the desk at a tile server on this machine, and yields the paths that it was asked for."""
    asked = []

    async def app(scope, receive, send):
        asked.append(scope["path"])
        await Response(picture("PNG", (256, 256), "#dfe8d8"), media_type="image/png")(scope, receive, send)

    async with serving(app) as url:
        links = services.desk.links.model_copy(update={"map_tiles": url + "/{z}/{x}/{y}.png"})
        services.desk = services.desk.model_copy(update={"links": links})
        yield asked


def drafts(**letter):
    return Act({"answered": False, "sources_used": [], "response": "", "for_letter": True, "letter": letter})


@pytest.fixture
def file(tmp_path):
    """Puts a file on disk, since Playwright takes seconds to pass megabytes from memory."""

    def save(name, data):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def phone_photo():
    """Over the limit on an upload, and lying on its side."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return picture(size=(3000, 2000), exif=exif).ljust(7_000_000, b"\0")


async def add_photos(page, label, *files):
    async with page.expect_file_chooser() as chooser:
        await button(page, label).click()
    await (await chooser.value).set_files(files)


async def open_letter(visit, person, **options):
    page = await visit(f"/?conversation={person.conversation}", person, **options)
    await page.locator(".letter-chip").click()
    return page


async def test_the_whole_walk_in_indonesian(file, gemini, visit, accessible, person, admin, tiles):
    budi = await person(name="Budi Santoso")
    permissions = ["geolocation", "clipboard-read", "clipboard-write"]
    page = await visit("/", budi, locale="id-ID", geolocation=HERE, permissions=permissions)
    await expect(page.get_by_text("Saya bukan pengacara")).to_be_visible()

    await choose(page, "Wilayah Anda")
    await page.get_by_label("Pilih wilayah Anda").select_option("kabupaten-misal")
    await accessible(page)
    await button(page, "Simpan").click()

    await choose(page, "Cari dokumen")
    await page.get_by_role("searchbox").fill("tetangga berisik musik keras")
    await button(page, "Cari").click()
    await expect(page.locator(".matches > li").first).to_contain_text("Wilayah lain: Kecamatan Umpama Utara")
    await accessible(page)
    await button(page, "Tutup").click()

    await add_photos(page, "Tambah foto", file("sungai.jpg", picture(size=(800, 600))))
    answer = await ask(page, "Ada truk membuang sampah ke sungai setiap malam. Berapa dendanya?")
    await expect(answer.locator(".sources")).to_contain_text("CONTOH-")
    await expect(answer.locator(".sources")).to_contain_text("sejak")
    assert len(gemini.generations[-1].images) == 1

    await ask(page, "Tolong buatkan surat pengaduan")
    await expect(page.locator(".letter-chip")).to_be_hidden()
    facts = "Setiap malam sebuah truk membuang sampah ke sungai."
    gemini.script = [
        drafts(subject="Sampah di sungai", facts=facts, facts_quote="truk membuang sampah", rules=[1])
    ]
    await button(page, "Ya").click()
    await expect(answers(page).last).to_contain_text("Di mana lokasinya?")
    await expect(page.locator(".letter-chip")).to_contain_text("2 belum diisi")
    gemini.script = [
        drafts(place="Jembatan Melati", action="Mohon dihentikan.", action_quote="minta dihentikan")
    ]
    await ask(page, "Di Jembatan Melati, saya minta dihentikan")
    await expect(page.locator(".letter-chip")).to_contain_text("Siap")
    await accessible(page)

    await page.locator(".letter-chip").click()
    paper = page.locator(".paper")
    await expect(paper).to_contain_text(facts)
    await button(page, "Ubah").click()
    await page.get_by_label("Penerima").fill("Kepala Dinas Lingkungan\nProvinsi Nusa Contoh")
    await accessible(page)
    await button(page, "Simpan").click()
    await expect(paper).to_contain_text("Kepala Dinas Lingkungan")
    await page.get_by_role("button", name="Ganti").click()
    await page.get_by_role("searchbox").fill("hak mengadu dan dijawab")
    await expect(button(page, "Kutip peraturan ini").first).to_be_visible()
    await button(page, "Cari").click()
    await page.locator(".matches > li", has_text="CONTOH-12/2021").get_by_text("Kutip peraturan ini").click()
    await expect(paper).to_contain_text("CONTOH-12/2021")
    await accessible(page)

    async with page.expect_download() as download:
        await button(page, "Unduh PDF").click()
    letter, _photo = pypdfium2.PdfDocument(await (await download.value).path())
    assert (await paper.inner_text()).split() == letter.get_textpage().get_text_bounded().replace(
        "•", ""
    ).split()
    await button(page, "Salin untuk WhatsApp").click()
    await expect(page.get_by_text("Tersalin")).to_be_visible()
    assert "*Perihal: Sampah di sungai*" in await page.evaluate("navigator.clipboard.readText()")

    await button(page, "Bagikan ke peta").click()
    await button(page, "Gunakan lokasi saya").click()
    await expect(page.get_by_text("Sekitar -6.209, 106.846")).to_be_visible()
    await page.get_by_label("Ringkasan untuk umum").fill("Sampah <b>dibuang</b> ke sungai")
    await button(page, "Bagikan").click()
    assert (await admin.get("/admin/reports")).json()["reports"] == []
    await page.get_by_role("checkbox").check()
    await accessible(page)
    await button(page, "Bagikan").click()
    await expect(page.get_by_text("menunggu persetujuan")).to_be_visible()

    public = await visit("/map", locale="id-ID")
    await expect(public.get_by_text("Belum ada laporan")).to_be_visible()
    console = await visit("/admin#/reports", admin)
    await console.get_by_role("link", name="Conversation", exact=True).click()
    await expect(console.get_by_role("img", name="Photo 1")).to_be_visible()
    await console.get_by_role("button", name="Read the letter").click()
    await expect(console.locator(".paper")).to_contain_text(facts)
    await accessible(console)
    await button(console, "Close").click()
    await console.go_back()
    await expect(button(console, "Approve")).to_be_visible()
    await accessible(console)
    await button(console, "Edit").click()
    await console.get_by_label("Public summary").fill("Sampah <b>dibuang</b> ke sungai Contoh")
    await button(console, "Save").click()
    await expect(console.get_by_role("dialog")).to_have_count(0)
    await button(console, "Approve").click()
    await expect(console.get_by_text("Nothing is waiting")).to_be_visible()

    await public.reload()
    await expect(public.locator(".report")).to_contain_text("Sampah <b>dibuang</b> ke sungai Contoh")
    await expect(public.locator("a[href$='openstreetmap.org/copyright']")).to_contain_text("OpenStreetMap")
    await until(lambda: "/15/26109/16950.png" in tiles)
    await accessible(public)

    await button(page, "Tarik laporan").click()
    await expect(page.get_by_text("sudah ditarik")).to_be_visible()
    await public.reload()
    await expect(public.get_by_text("Belum ada laporan")).to_be_visible()


async def test_a_photo_is_shrunk_and_a_failed_upload_can_be_retried(visit, accessible, free, file):
    await free.start("en")
    page = await visit(f"/?conversation={free.conversation}", free)
    held = asyncio.Queue()
    await page.route("**/photos?*", held.put_nowait, times=1)
    await add_photos(
        page,
        "Add photos",
        file("river.jpg", phone_photo()),
        file("huge.jpg", bytes(5 * 2**20 + 1)),
        file("moving.gif", picture("GIF")),
        file("fake.jpg", b"not a picture"),
    )
    await expect(page.get_by_role("progressbar", name="Sending river.jpg")).to_be_visible()
    await (await held.get()).abort()
    await expect(page.locator(".upload .problem")).to_contain_text(
        ["could not be reached", "over 5 MB", "Only JPEG", "Only JPEG"]
    )
    await accessible(page)
    async with page.expect_request_finished(lambda request: "/photos?" in request.url) as retried:
        await button(page, "Try again").click()
    assert int(await (await retried.value).header_value("content-length")) < 2_000_000
    ((width, height),) = [(photo["width"], photo["height"]) for photo in (await attached(free))["photos"]]
    assert height == pytest.approx(1.5 * width, abs=2)

    await expect(await ask(page, "What is the fine for dumping rubbish?")).to_contain_text("were not read")
    await page.reload()
    await button(page, "Photo 1").click()
    await button(page, "Remove").click()
    await expect(button(page, "Photo 1")).to_be_hidden()
    assert (await attached(free))["photos"] == []


async def test_a_guest_with_no_ai_fills_the_form_by_hand_and_loses_no_typing(visit):
    page = await visit("/?language=en")
    await choose(page, "Write a letter")
    await expect(page.get_by_role("dialog").locator("form button")).to_have_text(["I'll fill it in"])
    await button(page, "I'll fill it in").click()
    labels = ["Your name and address", "Subject", "Place", "What happened", "What you ask for"]
    for label, text in zip(labels, FIELDS.values(), strict=True):
        await page.get_by_label(label).fill(text)
    await page.keyboard.press("Escape")
    await expect(page.get_by_text("changes that are not saved")).to_be_visible()
    await page.reload()
    await page.locator(".letter-chip").click()
    await button(page, "Edit").click()
    await expect(page.get_by_label("What happened")).to_have_value(FIELDS["facts"])
    await button(page, "Save").click()
    await expect(page.locator(".paper")).to_contain_text(FIELDS["facts"])
    await button(page, "Edit").click()
    await page.get_by_label("Place").fill("Second thoughts")
    await button(page, "Cancel").click()
    assert "Second thoughts" not in await page.evaluate("JSON.stringify(localStorage)")

    await page.evaluate("navigator.clipboard.writeText = () => Promise.reject(); 0")
    await button(page, "Copy for WhatsApp").click()
    await expect(page.get_by_text("could not be copied")).to_be_visible()
    link = unquote(await page.get_by_role("link", name="Open in WhatsApp").get_attribute("href"))
    assert link.startswith("https://wa.me/?text=From:\nLalṭanpuii") and FIELDS["facts"] in link

    await button(page, "Discard the letter").click()
    await button(page, "Discard the letter").last.click()
    await expect(page.locator(".letter-chip")).to_be_hidden()
    await expect(page.get_by_role("dialog")).to_have_count(0)


async def test_on_a_wide_screen_the_preview_grows_beside_the_conversation(gemini, visit, accessible, free):
    page = await visit("/?language=en", free, viewport={"width": 1366, "height": 768})
    await ask(page, "A lorry dumps rubbish in the river")
    await expect(button(page, "Choose your region")).to_be_visible()
    gemini.script = [
        drafts(facts="A lorry dumps rubbish.", facts_quote="lorry dumps"),
        drafts(place="Old Bridge"),
    ]
    await choose(page, "Write a letter")
    await button(page, "Draft it for me").click()
    paper = page.get_by_role("complementary", name="Your letter").locator(".paper")
    await expect(paper).to_contain_text("A lorry dumps rubbish.")
    await send(page, "At the old bridge")
    await expect(paper).to_contain_text("Place: Old Bridge")
    await accessible(page)

    await choose(page, "New conversation")
    await expect(page.locator(".paper, .letter-chip:visible")).to_have_count(0)


async def test_denying_the_location_cancels_sharing(visit, free):
    await write(free, **FIELDS)
    page = await open_letter(visit, free, permissions=[])
    await button(page, "Share on the map").click()
    await button(page, "Use my location").click()
    await expect(page.get_by_text("Nothing was shared")).to_be_visible()
    assert (await attached(free))["report"] is None


async def test_the_map_lists_reports_when_tiles_cannot_load(visit, accessible, free, admin, tiles):
    for number in range(3):
        await free.start("en")
        await write(free, **FIELDS)
        report = (await share(free, summary=f"Report {number}", latitude=-6.2 + number / 50)).json()
        await admin.post(f"/admin/reports/{report['id']}/approve")
    page = await visit(None)
    await page.route("**/*.png", lambda route: route.abort())
    await page.goto("/map?language=en")
    await expect(page.get_by_text("The street map is not available")).to_be_visible()
    await expect(page.locator(".report")).to_contain_text(["Report 2", "Report 1", "Report 0"])
    await page.locator(".pin").last.click()
    await expect(page.locator(".report[aria-current]")).to_contain_text("Report 0")
    await accessible(page)
