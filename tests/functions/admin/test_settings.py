import random
import re
from io import BytesIO

import httpx
import pytest
from PIL import Image, ImageDraw, PngImagePlugin

from functions.web import files
from infra.site import Site
from shared.core import palette
from shared.http.routes import PREFIX
from shared.knowledge import store
from shared.services import Services
from tests import desk
from tests.conftest import ARTICLES
from tests.stand_ins.whatsapp import Phone

SITE = "https://www.choir.example.org"


async def change(admin, was=None, **values):
    was = was or (await admin.get("/admin/settings")).json()
    return await admin.request("PATCH", "/admin/settings", json={"set": values, "was": was})


async def upload(admin, data, **query):
    return await admin.request("POST", "/admin/settings/logo", files={"file": ("a.png", data)}, params=query)


def png(picture, **options):
    picture.save(output := BytesIO(), "PNG", **options)
    return output.getvalue()


@pytest.fixture
async def elsewhere(services, clock):
    """A client of another instance of the same desk."""
    other = Services(services.settings, clock)
    transport = httpx.ASGITransport(Site(other))
    async with httpx.AsyncClient(transport=transport, base_url=f"http://desk{PREFIX}") as client:
        client.services = other
        yield client
    await other.close()


async def test_another_instance_s_turn_has_the_changes_with_no_further_round_trip(
    admin, free, elsewhere, gemini, articles, monkeypatch
):
    await change(admin, name="  Hill\nChoir {x} ", allowed_origins=["WWW.Choir.example.org:443/about?a"])
    await free.start()
    statements, connection = [], elsewhere.services.db.connection
    monkeypatch.setattr(elsewhere.services.db, "connection", lambda: statements.append(1) or connection())
    free.client = elsewhere
    body = {"conversation_id": free.conversation, "message": "Hello"}
    response = await free.post("/chat/message", body, headers={"Origin": SITE})
    assert response.headers["Access-Control-Allow-Origin"] == SITE
    assert len(statements) == 2
    await free.ask("How much is the membership fee?")
    assert "Hill Choir {x}" in gemini.generations[0].instruction


async def test_sites_and_guests_are_let_in_and_shut_out_on_every_instance(admin, client, elsewhere, clock):
    await change(admin, guests=True, allowed_origins=[SITE])
    started = (await client.post("/chat/start", json={})).json()
    guest = desk.Person(elsewhere, None, started["guest_token"], started["conversation_id"])
    await guest.ask("Hello")
    assert SITE in (await elsewhere.get("http://desk/")).headers["Content-Security-Policy"]

    await change(admin, guests=False, allowed_origins=[])
    assert (await guest.send("Hello")).status_code in (401, 404)
    clock.advance(seconds=3)
    preflight = await elsewhere.options("/chat/message", headers={"Origin": SITE})
    assert "Access-Control-Allow-Origin" not in preflight.headers
    assert (await elsewhere.post("/chat/start", json={})).status_code == 401


async def test_a_stale_form_replaces_nothing(admin):
    opened = (await admin.get("/admin/settings")).json()
    for _ in range(2):
        assert (await change(admin, opened, name="First")).status_code == 200
    assert (await change(admin, opened, name="Second", colour="#ff0000")).status_code == 409
    assert (await change(admin, opened, time_zone="Europe/Oslo")).json() == opened | {
        "name": "First",
        "time_zone": "Europe/Oslo",
    }
    first = (await upload(admin, png(Image.new("RGB", (9, 9), "red")))).json()["logo"]
    assert (await upload(admin, png(Image.new("RGB", (9, 9), "blue")))).status_code == 409
    assert (await change(admin, opened, logo=None)).status_code == 409
    assert (await admin.get("/admin/settings")).json()["logo"] == first


async def test_bad_values_are_refused(admin, free):
    sites = ["*", "*.example.org", "a.org; script-src", "ftp://a.org", "a.org:x", "me@a.org", "", "a b.org"]
    bad = [{"allowed_origins": [site]} for site in sites] + [
        {"time_zone": z} for z in ("Mars", "../x", "Asia")
    ]
    before = (await admin.get("/admin/settings")).json()
    for values in [*bad, {"name": " "}, {"name": None}, {"colour": "red;}"}, {"logo": "x"}, {"folder": "/"}]:
        assert (await change(admin, **values)).status_code == 400, values
    assert (await change(free, before, name="Mine")).status_code == 403
    assert (await admin.get("/admin/settings")).json() == before


async def test_only_a_logo_s_pixels_are_kept_and_all_of_them_show(admin, client):
    script = "<script>alert(1)</script>"
    wide = Image.new("RGBA", (900, 300))
    ImageDraw.Draw(wide).rectangle((50, 50, 850, 250), fill="white")
    (notes := PngImagePlugin.PngInfo()).add_text("note", script)
    svg = f'<svg xmlns="http://www.w3.org/2000/svg">{script}</svg>'.encode()
    for refused in (
        svg,
        b"",
        png(wide)[:200],
        png(Image.new("RGBA", (9, 9))),
        png(Image.new("1", (6000, 6000))),
    ):
        assert (await upload(admin, refused)).status_code == 400

    await upload(admin, png(wide, pnginfo=notes) + script.encode())
    served = await client.get("http://desk/logo")
    assert served.headers["Content-Type"] == "image/png"
    assert b"script" not in served.content
    logo = Image.open(BytesIO(served.content)).convert("RGBA")
    assert logo.getpixel((84, 84))[0] > 240
    assert max(logo.getpixel((84, 20))[:3] + logo.getpixel((4, 84))[:3]) < 60

    await change(admin, logo=None, colour="#1560bd")
    assert "#1560bd" in (await client.get("http://desk/logo")).text


def test_any_colour_keeps_its_contrast_in_both_themes():
    def luminance(colour):
        digits = colour[1:] if len(colour) == 7 else "".join(2 * digit for digit in colour[1:])
        parts = (byte / 255 for byte in bytes.fromhex(digits))
        linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts)
        return sum(c * weight for c, weight in zip(linear, (0.2126, 0.7152, 0.0722), strict=True)) + 0.05

    pick = random.Random(1)
    corners = [f"#{r}{g}{b}" for r in ("00", "ff") for g in ("00", "ff") for b in ("00", "ff")]
    pairs = [("accent", behind) for behind in ("page", "surface", "sunken", "accent-soft", "on-accent")]
    pairs += [(text, "accent-soft") for text in ("text", "muted", "danger")]
    base = files.read("lib/base.css").split("@media")[:2]
    for colour in corners + [f"#{pick.randrange(2**24):06x}" for _ in range(300)]:
        for usual, own in zip(base, palette.of(colour).css.split("@media"), strict=True):
            theme = dict(re.findall(r"--([\w-]+):(#\w+)", usual + own))
            for pair in pairs:
                darker, lighter = sorted(luminance(theme[name]) for name in pair)
                assert lighter / darker >= 4.5, (colour, pair)


async def test_e_mails_have_the_name_logo_and_colour(admin, resend):
    await change(admin, name="Hill <b>Choir", colour="#1560bd")
    logo = (await upload(admin, png(Image.new("RGB", (9, 9), "red")))).json()["logo"]
    await admin.post("/admin/alerts/test")
    [mail] = resend.sent
    assert "Hill <b>Choir" in mail["subject"]
    for part in (">Hill &lt;b&gt;Choir<", "#1560bd", f'src="https://desk.example.org/logo?{logo}"'):
        assert part in mail["html"]


async def test_another_instance_gives_the_hand_over_s_terms_as_they_were_changed(admin, elsewhere):
    await change(admin, open_to="everybody")
    assert (await elsewhere.get("/chat/escalate")).json()["plans"] == ["guest", "free", "paid"]


@pytest.mark.parametrize(
    "guests",
    [
        pytest.param(True, marks=pytest.mark.settings(HELPDESK_DESK="bma")),
        pytest.param(False, marks=pytest.mark.settings(HELPDESK_DESK="concierge")),
    ],
)
async def test_another_instance_knows_whether_guests_are_let_in_on_whatsapp(
    admin, services, meta, elsewhere, clock, guests
):
    await store.save(services, [ARTICLES[0].model_copy(update={"public": True})])
    await change(admin, guests=guests)
    answer = await Phone(elsewhere, meta, clock, "919800000001").ask("How much is annual membership?")
    assert ("₹500" in answer.text) == guests
