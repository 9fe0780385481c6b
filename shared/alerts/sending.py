"""Sending what is queued. Claiming a delivery sets its next try, so a crash or an overlap loses nothing."""

import asyncio
import hashlib
import time
from collections import defaultdict
from collections.abc import Awaitable, Sequence
from uuid import UUID

from shared.alerts import email, letterhead, receipts, texts, whatsapp
from shared.alerts.outcome import SendResult, guarded
from shared.core import log
from shared.core.database import Row
from shared.services import Services

# The pause doubles from a minute, so the last try falls within the day that Resend remembers a key.
MAX_ATTEMPTS = 11

_ALERT = """
    select a.*, c.language, m.guest, coalesce(message.content, e.reason) as words,
           (select name from helpdesk.member_directory where id = a.member_id limit 1) as name,
           array(select jsonb_build_array(people, content)
                 from helpdesk.alert_questions q join helpdesk.messages asked on asked.id = q.message_id
                 where alert_id = a.id order by people desc, position) as questions,
           coalesce(case a.kind
               when 'escalation' then e.status in ('pending', 'acknowledged')
               when 'assigned' then e.status in ('pending', 'acknowledged')
               when 'reminder' then e.closed_at is null and e.waiting_since is not null
               when 'urgent' then c.id is not null
               when 'unread_reply' then message.position > c.read_through
               when 'member_wrote' then e.status = 'acknowledged' and not exists (
                   select from helpdesk.messages
                   where conversation_id = c.id and role = 'staff' and position > message.position)
               else true end, false) as needed
    from helpdesk.alerts a
    left join helpdesk.members m on m.id = a.member_id
    left join helpdesk.conversations c on c.id = a.conversation_id
    left join helpdesk.escalations e on e.id = a.escalation_id
    left join helpdesk.messages message on message.id = a.message_id
    where a.id = %s
"""

_CLAIM = """
    update helpdesk.deliveries
    set attempts = attempts + 1, first_tried_at = coalesce(first_tried_at, %(now)s),
        next_try_at = %(now)s + interval '1 minute' * 2 ^ attempts
    where alert_id = %(alert)s and status = 'queued' and next_try_at <= %(now)s
    returning *, exists (
        select from helpdesk.deliveries other
        where other.alert_id = deliveries.alert_id and other.staff_id = deliveries.staff_id
          and other.status in ('accepted', 'delivered') and other.channel = 'email') as emailed
"""

_REACHED = """
    select exists (
        select from helpdesk.deliveries d
        where alert_id = any(%s)
          and (status = 'delivered' or status = 'accepted' and 'bounced' is distinct from (
            select fault from helpdesk.deliveries earlier
            where (earlier.staff_id, earlier.address) = (d.staff_id, d.address)
              and earlier.tried_at < d.tried_at
            order by earlier.tried_at desc limit 1)))
"""


async def send(services: Services, alert_id: UUID, seconds: float) -> int:
    """Try an alert's deliveries that are due, and return how many deliveries a channel accepted."""
    alert = await services.db.one(_ALERT, (alert_id,))
    if alert is None:
        return 0
    if not alert["needed"]:
        await _set_all(services, alert_id, "queued", "cancelled")
        return 0
    if not (whatsapp.is_set_up(services.settings) and whatsapp.hears_back(services.settings)):
        # Without the callback we would never hear that WhatsApp had failed.
        await _set_all(services, alert_id, "standby", "queued")

    deadline = time.monotonic() + seconds
    # A WhatsApp that hangs must leave time for the e-mail that stands in for it.
    falls_back = alert["kind"] in ("escalation", "assigned", "member_wrote")
    accepted = await _send_due(services, alert, seconds / 2 if falls_back else seconds, seconds)
    if falls_back:
        left = max(deadline - time.monotonic(), seconds / 2)
        accepted += await _send_due(services, alert, left, left)
    return accepted


async def reached_somebody(services: Services, alert_ids: Sequence[UUID]) -> bool:
    """Resend accepts e-mail for an address that has bounced and sends none, so that does not count."""
    return bool(await services.db.value(_REACHED, (list(alert_ids),)))


async def _send_due(services: Services, alert: Row, whatsapp_seconds: float, email_seconds: float) -> int:
    claimed = await services.db.all(_CLAIM, {"alert": alert["id"], "now": services.now()})
    said = texts.of(services, alert)
    tries: list[Awaitable[int]] = []
    # Resend takes two requests a second, so those who are due together share one e-mail, retries included.
    together: dict[object, list[Row]] = defaultdict(list)
    for delivery in sorted(claimed, key=lambda delivery: delivery["address"]):
        if delivery["channel"] == "email":
            together[delivery["first_tried_at"]].append(delivery)
        else:
            tries.append(_by_whatsapp(services, delivery, said, whatsapp_seconds))
    most = email.most_recipients(services.settings)
    for group in together.values():
        for start in range(0, len(group), most):
            tries.append(_by_email(services, group[start : start + most], said, email_seconds))
    return sum(await asyncio.gather(*tries))


async def _by_whatsapp(services: Services, delivery: Row, said: texts.Texts, seconds: float) -> int:
    if delivery["attempts"] > 1 and delivery["emailed"]:  # WhatsApp has no idempotency key to stop a double.
        return await _record(
            services, [delivery], SendResult("failed", delivery["detail"], delivery["fault"])
        )
    attempt = whatsapp.send(services.settings, delivery["address"], said.parameters, seconds=seconds)
    outcome = await guarded(attempt)
    accepted = await _record(services, [delivery], outcome)
    if accepted:
        await receipts.apply(services, outcome.provider_id)
    return accepted


async def _by_email(services: Services, group: Sequence[Row], said: texts.Texts, seconds: float) -> int:
    started = time.monotonic()
    key = hashlib.sha256(" ".join(sorted(str(each["id"]) for each in group)).encode()).hexdigest()
    to = list(dict.fromkeys(each["address"] for each in group))
    html = letterhead.around(services, said.body)
    outcome = await guarded(
        email.send(services.settings, to, said.subject, said.body, key=key, seconds=seconds, html=html)
    )
    if outcome.status == "failed" and len(group) > 1:  # One mistyped address must not cost the others theirs.
        left = seconds - (time.monotonic() - started)
        return sum(await asyncio.gather(*(_by_email(services, [each], said, left) for each in group)))
    return await _record(services, group, outcome)


async def _record(services: Services, deliveries: Sequence[Row], outcome: SendResult) -> int:
    if outcome.status in ("queued", "failed"):
        log.event("alert_not_sent", "WARNING", channel=deliveries[0]["channel"], status=outcome.status)
    await services.db.run(
        """update helpdesk.deliveries
           set status = case when %(status)s = 'queued' and attempts >= %(most)s then 'failed'
                             else %(status)s end,
               detail = %(detail)s, fault = %(fault)s, provider_id = %(provider_id)s,
               tried_at = case when %(status)s <> 'not_set_up' then %(now)s end
           where id = any(%(ids)s)""",
        {
            **vars(outcome),
            "most": MAX_ATTEMPTS,
            "now": services.now(),
            "ids": [each["id"] for each in deliveries],
        },
    )
    return len(deliveries) if outcome.status == "accepted" else 0


async def _set_all(services: Services, alert_id: UUID, old: str, new: str) -> None:
    await services.db.run(
        "update helpdesk.deliveries set status = %s where alert_id = %s and status = %s", (new, alert_id, old)
    )
