"""Alerts and their channels."""

from uuid import UUID

from pydantic import Field, ValidationError

from functions.admin.alerting import alert_log, bounces, reach
from shared.core import log
from shared.core.models import Model
from shared.core.paging import Paging
from shared.http import Call
from shared.members import auth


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
