"""What is sent to members. It is queued first, so that a failed send is retried with the same words."""

import asyncio
from datetime import timedelta
from uuid import UUID

from psycopg.types.json import Jsonb

from shared.alerts import whatsapp
from shared.alerts.outcome import SendResult, guarded
from shared.alerts.whatsapp.sender import (
    NO_ANSWER,
    PASSING,
    WINDOW_CLOSED,
    Content,
    Recipient,
    Sender,
    Template,
)
from shared.conversations.handover import notify
from shared.conversations.whatsapp import markup
from shared.core import log
from shared.core.database import Row
from shared.services import Services

WINDOW = timedelta(hours=24)
SECONDS = 8
_PAUSE_SECONDS = 0.3
_EXCERPT_CHARACTERS = 500
_HELD = "They have not written for 24 hours, so WhatsApp takes this only when they write again."
_CAPPED = "Today's limit of WhatsApp messages is reached. This goes tomorrow."

_TAKE = """
    with taken as (
        update helpdesk.whatsapp_outbox
        set taken_until = %(now)s + interval '2 minutes', attempt = gen_random_uuid()
        where id = (select id from helpdesk.whatsapp_outbox
                    where chat_id = %(chat)s and status = 'queued' and id > %(after)s
                      and coalesce(taken_until <= %(now)s, true)
                    order by id limit 1 for update skip locked)
        returning *)
    select taken.*, chat.number, chat.user_id, chat.stopped, chat.wrote_at,
           m.role, m.content as words, helpdesk.staff_name(m.author_id) as author,
           coalesce(writer.guest or writer.id = helpdesk.whatsapp_owner(chat), writer.id is null) as theirs
    from taken join helpdesk.whatsapp_chats chat on chat.id = taken.chat_id
    left join helpdesk.messages m on m.id = taken.message_id
    left join helpdesk.conversations c on c.id = taken.conversation_id
    left join helpdesk.members writer on writer.id = c.member_id
"""

# The member has written, so what was held for them can go.
_RELEASE = """
    update helpdesk.whatsapp_outbox o set status = 'queued', detail = null, queued_at = %(now)s
    from helpdesk.whatsapp_chats chat
    where chat.id = %(chat)s and o.chat_id = chat.id and o.status = 'held'
      and chat.wrote_at > %(now)s - %(window)s
"""

# WhatsApp refused a message as outside the window. Record that, unless the member has written since.
_CLOSE_WINDOW = """
    update helpdesk.whatsapp_chats set wrote_at = least(wrote_at, %(now)s - %(window)s)
    where id = %(chat_id)s and wrote_at <= %(queued_at)s
"""

# A report may come before the send has been recorded, so they are stored and applied at both moments.
_APPLY_REPORTS = """
    with changed as (
        update helpdesk.whatsapp_outbox o
        set status = case when r.read then 'read' when r.status = 'delivered' then 'delivered'
                          when r.code = any(%(again)s) then 'queued' else 'failed' end,
            detail = r.detail, attempt = null,
            provider_id = case when r.code = any(%(again)s) then null else o.provider_id end
        from helpdesk.whatsapp_receipts r
        where r.provider_id = %(id)s and o.provider_id = r.provider_id and o.status <> 'read'
        returning o.*, r.code),
    seen as (
        update helpdesk.conversations c set read_through = greatest(read_through, m.position)
        from changed join helpdesk.messages m on m.id = changed.message_id
        where c.id = m.conversation_id and changed.status = 'read')
    select chat_id, queued_at from changed where status = 'queued' and code = any(%(closed)s)
"""


async def queue(
    services: Services,
    chat: UUID,
    key: str,
    content: Content,
    *,
    conversation: UUID | None = None,
    pressing: bool = False,
) -> None:
    """Does nothing if the chat has had a message with this key."""
    await services.db.run(
        """insert into helpdesk.whatsapp_outbox (chat_id, key, conversation_id, content, pressing, queued_at)
           values (%s, %s, %s, %s, %s, %s) on conflict do nothing""",
        (chat, key, conversation, Jsonb(content.model_dump()), pressing, services.now()),
    )


async def send(services: Services, chat: UUID) -> int:
    """Send what is queued for a chat, in order, and return how many messages WhatsApp took."""
    sender, sent, after = whatsapp.sender(services.settings), 0, 0
    await services.db.run(_RELEASE, {"chat": chat, "now": services.now(), "window": WINDOW})
    while sender and (
        row := await services.db.one(_TAKE, {"chat": chat, "after": after, "now": services.now()})
    ):
        after = row["id"]
        outcome = await _send_one(services, sender, row)
        if outcome and outcome.status == "queued":  # The rest would fail too, or overtake it.
            break
        sent += bool(outcome and outcome.status == "accepted")
    return sent


async def send_for(services: Services, escalation: UUID) -> None:
    """Send what staff have just written in an escalation, if its conversation is on WhatsApp."""
    if chat := await services.db.value(
        """select whatsapp_chat_id from helpdesk.conversations
           where id = (select conversation_id from helpdesk.escalations where id = %s)""",
        (escalation,),
    ):
        await send(services, chat)


async def confirm(services: Services, attempt: UUID, provider_id: str) -> None:
    """A report shows that an attempt went, though its request may have had no answer."""
    await services.db.run(
        """update helpdesk.whatsapp_outbox
           set status = 'sent', provider_id = %s, detail = null, taken_until = null
           where attempt = %s and status = 'queued'""",
        (provider_id, attempt),
    )


async def apply_reports(services: Services, provider_id: str) -> None:
    values = {"again": [*WINDOW_CLOSED, *PASSING], "closed": list(WINDOW_CLOSED), "id": provider_id}
    if refused := await services.db.one(_APPLY_REPORTS, values):
        await _close_window(services, refused)
        await send(services, refused["chat_id"])


async def _close_window(services: Services, refused: Row) -> None:
    await services.db.run(_CLOSE_WINDOW, refused | {"now": services.now(), "window": WINDOW})


async def _send_one(services: Services, sender: Sender, row: Row) -> SendResult | None:
    """None if it was not tried."""
    if not row["theirs"]:
        await _record(services, row, "failed", "This number is no longer the member's.")
    elif row["stopped"] and not row["pressing"]:
        await _record(services, row, "failed", "They sent STOP, so nothing goes to them on WhatsApp.")
    # The assistant's reply is tried once even if the window seems closed, since a refusal costs nothing.
    elif row["wrote_at"] <= services.now() - WINDOW and (row["message_id"] or row["detail"]):
        await _hold(services, sender, row)
    elif not await _spend(services, 1, pressing=row["pressing"]):
        await _record(services, row, "queued", _CAPPED)
    else:
        outcome = await _try(services, sender, row, _content(row), str(row["attempt"]))
        if outcome.provider_id:
            await confirm(services, row["attempt"], outcome.provider_id)
            await apply_reports(services, outcome.provider_id)
        elif outcome.code in WINDOW_CLOSED:
            await _close_window(services, row)
            await _hold(services, sender, row)
        # A message that got no answer stays taken for a while, in case a report says that it went.
        elif outcome.code != NO_ANSWER:
            again = outcome.status == "queued" or outcome.fault in ("key", "credit")
            await _record(services, row, "queued" if again else "failed", outcome.detail)
        return outcome
    return None


async def _try(
    services: Services, sender: Sender, row: Row, what: Content | Template, attempt: str = ""
) -> SendResult:
    to = Recipient(row["number"], row["user_id"])
    outcome = await guarded(sender.send(to, what, SECONDS, attempt))
    if outcome.status == "queued" and outcome.code != NO_ANSWER:
        await asyncio.sleep(_PAUSE_SECONDS)
        outcome = await guarded(sender.send(to, what, SECONDS, attempt))
    if outcome.status != "accepted":
        log.event("whatsapp_not_sent", "WARNING", fault=outcome.fault, code=outcome.code)
        if outcome.code != NO_ANSWER:
            await _spend(services, -1, pressing=True)
    return outcome


async def _hold(services: Services, sender: Sender, row: Row) -> None:
    """Outside the window. One template a day tells the member that a person has replied."""
    if row["role"] == "system":  # It would be out of date by the time that they wrote.
        return await _record(services, row, "failed", _HELD)
    told = await services.db.value(
        "select templated_at > greatest(wrote_at, %s) from helpdesk.whatsapp_chats where id = %s",
        (services.now() - WINDOW, row["chat_id"]),
    )
    if told or row["role"] != "staff":
        return await _record(services, row, "held", _HELD)
    if not sender.templates["reply"]:
        return await _record(services, row, "held", f"{_HELD} No template is set up to tell them.")
    if not await _spend(services, 1):
        return await _record(services, row, "queued", _CAPPED)
    excerpt = markup.cut(" ".join(markup.of(row["words"]).split()), _EXCERPT_CHARACTERS) or "…"
    outcome = await _try(services, sender, row, Template("reply", [services.desk.name, excerpt]))
    if outcome.status == "queued" and outcome.code != NO_ANSWER:
        return await _record(services, row, "queued", outcome.detail)
    if outcome.status == "failed":
        return await _record(services, row, "held", f"{_HELD} They could not be told: {outcome.detail}")
    await services.db.run(
        "update helpdesk.whatsapp_chats set templated_at = %s where id = %s", (services.now(), row["chat_id"])
    )
    return await _record(services, row, "held", f"{_HELD} A template with its first words was sent.")


def _content(row: Row) -> Content:
    if row["content"]:
        return Content(**row["content"])
    text = markup.of(row["words"]) or row["words"]
    signed = f"*{row['author']}*\n{text}" if row["author"] else text
    # Staff can type no more than fits, but a name or a rewritten table makes it longer.
    fitting = (each for each in (signed, text) if markup.length(each) <= markup.TEXT_CHARACTERS)
    return Content(text=next(fitting, row["words"]))


async def _spend(services: Services, messages: int, *, pressing: bool = False) -> bool:
    """Count a message against the day's cap, and say whether it may go."""
    cap = services.desk.limits.whatsapp_per_day
    allowed = await services.db.run(
        """insert into helpdesk.whatsapp_use as used
           select %(day)s, %(count)s where %(pressing)s or %(cap)s > 0
           on conflict (day) do update set sent = used.sent + excluded.sent
           where %(pressing)s or used.sent < %(cap)s""",
        {"day": services.today, "count": messages, "pressing": pressing, "cap": cap},
    )
    if not allowed:
        await notify.tell_operator(
            services,
            f"whatsapp cap {services.today}",
            "today's WhatsApp limit is reached",
            f"The desk has sent its {cap} WhatsApp messages for today. Urgent replies still go, and others "
            "wait until tomorrow. To allow more, raise whatsapp_per_day in desk.toml.",
        )
    return bool(allowed)


async def _record(services: Services, row: Row, status: str, detail: str | None) -> None:
    await services.db.run(
        """update helpdesk.whatsapp_outbox set status = %s, detail = %s, taken_until = null
           where id = %s and status = 'queued'""",
        (status, detail, row["id"]),
    )
