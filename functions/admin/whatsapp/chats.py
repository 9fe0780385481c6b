"""Who is writing, and in which of their conversations."""

import hmac
from dataclasses import dataclass
from uuid import UUID

from functions.admin.whatsapp.envelope import Message
from shared.conversations.whatsapp import linking
from shared.core.database import Row
from shared.members import auth, members
from shared.members.auth import Caller
from shared.members.members import Member
from shared.services import Services

# A chat has no "new conversation", so one begins after a day's silence, unless staff are still involved.
_LATEST = """
    select id, language, coalesce(with_staff_until > %(now)s, false) as with_staff,
           updated_at > %(now)s - interval '1 day'
           or exists (select from helpdesk.escalations where conversation_id = c.id and closed_at is null)
           or exists (select from helpdesk.whatsapp_outbox
                      where conversation_id = c.id and status = 'held') as goes_on
    from helpdesk.conversations c where whatsapp_chat_id = %(chat)s and member_id = %(member)s
    order by updated_at desc limit 1
"""


@dataclass(frozen=True)
class Chat:
    id: UUID
    member: Member
    stopped: bool
    linked: bool
    address: str  # A keyed hash of the number, for the guests' limits.
    latest: Row | None  # Their last conversation here.

    @property
    def caller(self) -> Caller:
        return Caller(self.member.id, guest=self.member.guest)

    def is_stranger(self, services: Services) -> bool:
        """No member, at a desk without guests. Staff who take their conversation over still hear them."""
        return self.member.guest and not auth.guests_allowed(services) and not self.with_staff

    def may_ask_for_person(self, services: Services) -> bool:
        return services.desk.handover.allows(self.member.plan) and not self.is_stranger(services)

    @property
    def with_staff(self) -> bool:
        return bool(self.latest and self.latest["with_staff"])


async def of(services: Services, message: Message) -> Chat:
    now = services.now()
    row = await services.db.one(
        "select * from helpdesk.whatsapp_chat(%s, %s, %s, %s, %s)",
        (
            message.number or None,
            message.user_id or None,
            linking.code_in(message.words),
            min(message.sent_at, now),
            now,
        ),
    )
    assert row
    member = await members.admit(services, Caller(row["member_id"]))
    latest = await services.db.one(_LATEST, {"chat": row["id"], "member": member.id, "now": now})
    # Anybody who holds the phone can write from it, so it never stands for a staff role.
    member.role = None
    return Chat(row["id"], member, row["stopped"], row["linked"], address_of(services, message), latest)


def address_of(services: Services, message: Message) -> str:
    writer = f"{services.today} {message.number or message.user_id}"
    return hmac.new(services.settings.helpdesk_secret.encode(), writer.encode(), "sha256").hexdigest()[:32]


async def conversation(services: Services, chat: Chat, language: str, *, any_age: bool = False) -> UUID:
    """The conversation that goes on, or a new one in the language of the last."""
    values = {"chat": chat.id, "member": chat.member.id, "now": services.now()}
    async with services.db.transaction() as connection:
        # Two messages that come together must not start one each.
        await connection.execute(
            "select from helpdesk.whatsapp_chats where id = %(chat)s for no key update", values
        )
        latest = await (await connection.execute(_LATEST, values)).fetchone()
        if not (latest and (any_age or latest["goes_on"])):
            cursor = await connection.execute(
                """insert into helpdesk.conversations
                       (member_id, whatsapp_chat_id, language, created_at, updated_at)
                   values (%(member)s, %(chat)s, %(language)s, %(now)s, %(now)s) returning id""",
                values | {"language": latest["language"] if latest else language},
            )
            [latest] = await cursor.fetchall()
    id: UUID = latest["id"]
    return id


async def switch(services: Services, chat: Chat, message: Message, *, stopped: bool) -> bool:
    """STOP or START, unless a later one came first. Says whether it changed anything."""
    newest = await services.db.run(
        """update helpdesk.whatsapp_chats set stopped = %(stopped)s, switched_at = %(at)s
           where id = %(chat)s and coalesce(switched_at <= %(at)s, true)""",
        {"chat": chat.id, "stopped": stopped, "at": message.sent_at},
    )
    return bool(newest) and stopped != chat.stopped
