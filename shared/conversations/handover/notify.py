"""What a turn and the crons tell people. Calls are brief, safe to repeat, and outlast a failed channel."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from shared.alerts import email, sending, texts
from shared.alerts.outcome import guarded
from shared.core.errors import DatabaseDown, RedisDown
from shared.services import Services

SECONDS = 2
# Alerts are throttled in alerts.sql. These limit only the operator's e-mails while Postgres is down.
_UNSAVED_GAP = timedelta(minutes=10)
_UNSAVED_PER_HOUR = 12

# The member's key is set only once Resend has accepted an e-mail about them.
_CLAIM_UNSAVED = """
if redis.call('EXISTS', KEYS[1]) == 1 then return 'sent' end
local count = redis.call('INCR', KEYS[2])
if count == 1 then redis.call('EXPIRE', KEYS[2], 3600) end
return count <= tonumber(ARGV[1]) and 'send' or 'too many'
"""


async def urgent(services: Services, conversation_id: UUID, message_id: UUID) -> bool:
    """Send the alert that saving an urgent message queued, and say whether staff have been told."""
    with suppress(DatabaseDown):
        rows = await services.db.all(
            """select a.id from helpdesk.alerts a
               join helpdesk.conversations c on c.member_id = a.member_id and c.id = %(conversation)s
               where a.kind = 'urgent' and (
                   a.message_id = %(message)s
                   or a.id in (select id from helpdesk.recent_urgent_alerts(c.member_id, %(now)s)))""",
            {"conversation": conversation_id, "message": message_id, "now": services.now()},
        )
        alerts = [row["id"] for row in rows]
        await asyncio.gather(*(sending.send(services, alert, SECONDS) for alert in alerts))
        return await sending.reached_somebody(services, alerts)
    return False


async def member_wrote(services: Services, conversation_id: UUID, message_id: UUID) -> None:
    """Send the alert, if any, that saving a message to staff queued."""
    with suppress(DatabaseDown):
        alert = await services.db.value(
            """select id from helpdesk.alerts
               where conversation_id = %s and message_id = %s and kind = 'member_wrote' and due_at <= %s""",
            (conversation_id, message_id, services.now()),
        )
        if alert:
            await sending.send(services, alert, SECONDS)


async def urgent_unsaved(services: Services, member_id: UUID, text: str) -> bool:
    """With Postgres down the staff list is out of reach, so the operator gets the message."""
    settings = services.settings
    if not (settings.operator_email and email.is_set_up(settings)):
        return False
    sent = f"helpdesk:unsaved:{member_id}"
    with suppress(RedisDown):
        claim = await services.redis.script(_CLAIM_UNSAVED, [sent, "helpdesk:unsaved"], [_UNSAVED_PER_HOUR])
        if claim != "send":
            return bool(claim == "sent")
    attempt = email.send(
        settings,
        [settings.operator_email],
        f"{services.desk.name}: URGENT message, not saved",
        f"The database is down, so this urgent message is not in the console.\n\n"
        f"Member id: {member_id}\n\n{texts.quote(text)}",
        # With Redis down as well, this key is the throttle.
        key=f"{sent}:{services.now().timestamp() // _UNSAVED_GAP.seconds:.0f}",
        seconds=SECONDS,
    )
    outcome = await guarded(attempt)
    if outcome.status == "accepted":
        with suppress(RedisDown):
            await services.redis.command("SET", sent, 1, "EX", _UNSAVED_GAP.seconds)
    return outcome.status == "accepted"


async def tell_operator(services: Services, key: str, subject: str, text: str) -> bool:
    """E-mail the operator once for a key, and say whether that e-mail has been accepted, now or before."""
    if not (services.settings.operator_email and email.is_set_up(services.settings)):
        return False
    await services.db.run(
        """with alert as (
               insert into helpdesk.alerts (kind, key, subject, body, due_at)
               values ('operator', %s, %s, %s, %s) on conflict (key) do nothing returning id, due_at)
           insert into helpdesk.deliveries (alert_id, channel, address, status, next_try_at)
           select id, 'email', %s, 'queued', due_at from alert""",
        (key, subject, text, services.now(), services.settings.operator_email),
    )
    alert = await services.db.value("select id from helpdesk.alerts where key = %s", (key,))
    await sending.send(services, alert, SECONDS)
    return await sending.reached_somebody(services, [alert])
