"""Alerts and their channels."""

from uuid import UUID

from pydantic import Field, ValidationError

from functions.admin.alerting import alert_log, bounces, gupshup
from shared.alerts import sending
from shared.core import log
from shared.core.models import Model
from shared.core.paging import Paging
from shared.features.status import reach
from shared.http import Call
from shared.members import auth

_FALLBACK_SECONDS = 4


class Test(Model):
    staff_id: UUID | None = Field(None, description="By default, the caller.")


async def read_channels(call: Call) -> reach.Channels:
    """Read which alert channels are set up, whom they reach, and what stops them."""
    return await reach.channels(call.services)


async def list_alerts(call: Call, query: Paging) -> alert_log.AlertPage:
    """List alerts with the state of each delivery, the latest first."""
    return await alert_log.page(call.services, query)


async def send_test_alert(call: Call, body: Test) -> alert_log.Alert:
    """Send one of the staff a test alert on both channels."""
    return await alert_log.send_test(call.services, body.staff_id or call.member.id)


async def hear_from_gupshup(call: Call) -> None:
    """Take Gupshup's delivery reports. Needs GUPSHUP_CALLBACK_SECRET, as `?secret=` or the bearer token."""
    services = call.services
    secret = call.request.query_params.get("secret") or call.token
    if not auth.matches(secret, services.settings.gupshup_callback_secret):
        raise auth.SignedOut
    try:
        callback = gupshup.Callback.model_validate_json(await call.request.body())
    except ValidationError:  # Gupshup posts all kinds of event here, and repeats any that is refused.
        log.event("callback_ignored")
        return
    for alert in await gupshup.take(services, callback):
        await sending.send(services, alert, _FALLBACK_SECONDS)


async def hear_from_resend(call: Call) -> None:
    """Take Resend's reports of what became of an e-mail, signed with RESEND_WEBHOOK_SECRET."""
    body = await call.request.body()
    if not bounces.is_signed(call.services.settings, body, call.request.headers):
        raise auth.SignedOut
    try:
        event = bounces.EmailEvent.model_validate_json(body)
    except ValidationError:  # An event about something other than an e-mail.
        log.event("callback_ignored")
        return
    await bounces.take(call.services, event)
