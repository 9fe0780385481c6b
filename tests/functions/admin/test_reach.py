"""Status goes by what became of the last alerts, not by which settings are filled in."""

import asyncio

import pytest

from tests.channels import configure
from tests.desk import until
from tests.stand_ins.resend import OWNER, WEBHOOK_SECRET

LAL = "lal@example.org"


@pytest.fixture
async def status(admin, person, resend, services):
    """How many of the two staff can be reached, how many have been, and all that is said to be wrong."""
    configure(services, resend_webhook_secret=WEBHOOK_SECRET)
    volunteer = await person(name="Lal", email=LAL, role="volunteer")

    async def read():
        channels = (await volunteer.get("/admin/alerts/channels")).json()
        said = " ".join(f"{each['problem']} {each['remedy']}" for each in channels["troubles"])
        return channels["reachable_staff"], channels["reached_staff"], said

    return read


async def test_a_refused_key_reaches_nobody_until_an_alert_gets_through(status, admin, services, client):
    assert await status() == (2, 0, "")
    key = services.settings.resend_api_key
    configure(services, resend_api_key="revoked")
    await admin.post("/admin/alerts/test", {})
    reachable, _, said = await status()
    assert (reachable, "RESEND_API_KEY" in said) == (0, True)
    assert (await client.get("/health")).json()["status"] == "degraded"
    configure(services, resend_api_key=key)
    await admin.post("/admin/alerts/test", {})
    assert await status() == (2, 1, "")
    assert (await client.get("/health")).json()["status"] == "ok"


@pytest.mark.parametrize(
    ("trouble", "words", "reachable_later"),
    [("unverified", "MAIL_FROM", 0), ("quota", "allowance", 2), ("down", "did not answer", 2)],
)
async def test_only_a_fault_that_passes_is_forgotten(
    status, admin, resend, clock, trouble, words, reachable_later
):
    resend.script = [trouble]
    await admin.post("/admin/alerts/test", {})
    reachable, _, said = await status()
    assert (reachable, words in said) == (0, True)
    clock.advance(days=2)
    assert (await status())[0] == reachable_later


async def test_without_a_sender_only_the_accounts_owner_is_reached(status, person, paid, escalate, services):
    await person(email=OWNER, role="volunteer")
    configure(services, resend_from="")
    reachable, _, said = await status()
    assert (reachable, "MAIL_FROM" in said) == (0, True)
    await escalate(paid)
    assert (await status())[:2] == (1, 1)


@pytest.mark.parametrize("event", ["bounced", "suppressed", "complained"])
async def test_an_address_that_resend_gives_up_on_is_named(
    status, client, resend, paid, escalate, admin, event
):
    await escalate(paid)
    for name, address in [(event, LAL), ("delivered", LAL), ("delivered", "admin@example.org")]:
        assert (await client.post("/hooks/resend", **resend.event(name, address))).status_code == 204
    reachable, _, said = await status()
    assert (reachable, said.startswith("Lal gets no e-mail")) == (1, True)
    [alert] = (await admin.get("/admin/alerts")).json()["alerts"]
    assert [each["status"] for each in alert["deliveries"]] == ["delivered", "failed"]


async def test_a_member_is_not_told_that_a_bounced_address_was_notified(
    client, resend, services, on_call, paid, escalate
):
    configure(services, resend_webhook_secret=WEBHOOK_SECRET)
    await on_call.post("/admin/alerts/test", {})
    await client.post("/hooks/resend", **resend.event("bounced", "mawii@example.org"))
    assert not (await escalate(paid))["notified"]


async def test_only_resend_can_report_a_bounce(status, client, resend, paid, escalate, services):
    await escalate(paid)
    event = resend.event("bounced", LAL)
    assert (
        await client.post("/hooks/resend", **event | {"content": event["content"] + " "})
    ).status_code == 401
    assert (await client.post("/hooks/resend", content=event["content"])).status_code == 401
    configure(services, resend_webhook_secret="")
    assert (await client.post("/hooks/resend", **event)).status_code == 401
    assert await status() == (2, 2, "")


async def test_a_report_that_overtakes_its_email_is_asked_for_again(status, client, resend, admin):
    event = resend.event("suppressed", "admin@example.org", "not-saved-yet")
    assert (await client.post("/hooks/resend", **event)).status_code == 204  # Such as a sign-in code's.
    resend.script = ["hang"]
    sending = asyncio.create_task(admin.post("/admin/alerts/test", {}))
    await until(lambda: resend.requests)
    assert (await client.post("/hooks/resend", **event)).status_code == 409
    sending.cancel()


async def test_a_number_that_is_not_on_whatsapp_reaches_nobody(on_call, gupshup, report):
    await on_call.post("/admin/alerts/test", {})
    await report(gupshup.sent[0].report("failed"))
    channels = (await on_call.get("/admin/alerts/channels")).json()
    assert channels["reachable_staff"] == 0
    assert [each["problem"] for each in channels["troubles"]] == ["Mawii's WhatsApp number does not work."]


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        (None, "WHATSAPP_TOKEN"),
        (132001, "WHATSAPP_ALERT_TEMPLATE"),
        (131042, "way to pay"),
        (503, "Meta did"),
    ],
)
async def test_a_fault_at_meta_is_not_laid_to_gupshup(services, on_call, meta, refusal, words):
    if refusal is None:
        configure(services, whatsapp_token="revoked")
    meta.script = [refusal]
    await on_call.post("/admin/alerts/test", {})
    [trouble] = (await on_call.get("/admin/alerts/channels")).json()["troubles"]
    said = f"{trouble['problem']} {trouble['remedy']}"
    assert words in said and "gupshup" not in said.lower()
