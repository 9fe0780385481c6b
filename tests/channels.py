"""Fixtures for alerts. Asking for `resend`, `smtp` or `gupshup` sets that channel up."""

from functools import partial

import pytest

from tests.stand_ins import gupshup as gupshup_stand_in
from tests.stand_ins import resend as resend_stand_in
from tests.stand_ins import smtp as smtp_stand_in
from tests.stand_ins import whatsapp as whatsapp_stand_in
from tests.stand_ins.server import serving

CALLBACK_SECRET = "callback-secret"
OPERATOR = "operator@example.org"


def configure(services, **settings):
    services.settings = services.settings.model_copy(update=settings)


@pytest.fixture(scope="session")
def resend_server():
    stand_in = resend_stand_in.ResendStandIn()
    with serving(stand_in.app) as stand_in.url:
        yield stand_in


@pytest.fixture(scope="session")
def gupshup_server():
    stand_in = gupshup_stand_in.GupshupStandIn()
    with serving(stand_in.app) as stand_in.url:
        yield stand_in


@pytest.fixture
def patience(monkeypatch):
    """On a busy machine, a stand-in may take longer than the desk gives the real service."""
    for name in (
        "shared.conversations.handover.notify.SECONDS",
        "functions.maintain.reminders._SEND_SECONDS",
        "functions.escalate.main._ALERT_SECONDS",
        "functions.admin.whatsapp.reports._FALLBACK_SECONDS",
        "functions.admin.alerting.alert_log._TEST_SECONDS",
    ):
        monkeypatch.setattr(name, 30)


@pytest.fixture
async def no_weekly_email(services):
    """Otherwise a test that moves the clock would get one more e-mail when it is run before a Monday."""
    await services.db.run("update helpdesk.desk set reported_through = '2999-12-31'")


@pytest.fixture
def resend(services, resend_server, patience, no_weekly_email):
    resend_server.reset()
    configure(
        services,
        resend_api_key=resend_stand_in.KEY,
        resend_api_url=resend_server.url,
        resend_from="Desk <desk@example.org>",
        operator_email=OPERATOR,
    )
    return resend_server


@pytest.fixture
def smtp(services, patience):
    with smtp_stand_in.running() as server:
        configure(services, smtp_url=server.url, mail_from=smtp_stand_in.SENDER, operator_email=OPERATOR)
        yield server


@pytest.fixture
def gupshup(services, gupshup_server, patience):
    gupshup_server.reset()
    configure(
        services,
        gupshup_api_key=gupshup_stand_in.KEY,
        gupshup_api_url=gupshup_server.url,
        gupshup_app_name=gupshup_stand_in.APP,
        gupshup_source=gupshup_stand_in.SOURCE,
        gupshup_template_id=gupshup_stand_in.TEMPLATE,
        gupshup_callback_secret=CALLBACK_SECRET,
    )
    return gupshup_server


@pytest.fixture(scope="session")
def meta_server():
    server = whatsapp_stand_in.WhatsAppStandIn()
    with serving(server.app) as server.url:
        yield server


@pytest.fixture
def meta(services, meta_server, patience):
    meta_server.reset()
    configure(
        services,
        whatsapp_token=whatsapp_stand_in.TOKEN,
        whatsapp_phone_number_id=whatsapp_stand_in.NUMBER_ID,
        whatsapp_app_secret=whatsapp_stand_in.SECRET,
        whatsapp_verify_token=whatsapp_stand_in.VERIFY,
        whatsapp_api_url=meta_server.url,
        whatsapp_number="917000000000",
    )
    return meta_server


@pytest.fixture
def phones(client, meta, clock):
    return partial(whatsapp_stand_in.Phone, client, meta, clock)


@pytest.fixture
def report(client):
    """Posts a delivery report, as Gupshup does."""

    async def post(body):
        response = await client.post("/hooks/gupshup", params={"secret": CALLBACK_SECRET}, json=body)
        assert response.status_code == 204, response.text

    return post


@pytest.fixture
async def on_call(person):
    """An admin with an address on each channel."""
    return await person(name="Mawii", email="mawii@example.org", role="admin", whatsapp="+91 98765 43210")


@pytest.fixture
def escalate():
    """Has a member ask for a person. The reply gains `path`, the escalation's address for staff."""

    async def request(member, reason=None):
        body = {"conversation_id": member.conversation or await member.start(), "reason": reason}
        response = await member.post("/chat/escalate", body)
        assert response.status_code == 200, response.text
        return response.json() | {"path": f"/admin/escalations/{response.json()['escalation_id']}"}

    return request
