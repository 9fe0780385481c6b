"""Deleting what has been idle past the desk's retention, after notice."""

import time
from uuid import UUID

import psycopg

from shared.core import log
from shared.http.runs import Counts
from shared.services import Services

_BATCH = 500

_CUT_OFF = "%(now)s - make_interval(months => %(months)s)"

_NOT_WITH_STAFF = """c.urgent_at is null and not exists (
    select from helpdesk.escalations e
    where e.conversation_id = c.id and e.status in ('pending', 'acknowledged'))
"""

# However late this runs, the member has the full thirty days.
_GIVE_NOTICE = f"""
update helpdesk.conversations
set deletes_at = greatest(updated_at + make_interval(months => %(months)s), %(now)s + interval '30 days')
where id = any (array(
    select id from helpdesk.conversations c
    where deletes_at is null and updated_at <= {_CUT_OFF} + interval '30 days' and {_NOT_WITH_STAFF}
    for no key update skip locked
))
"""

_DUE = f"deletes_at <= %(now)s and updated_at <= {_CUT_OFF} and {_NOT_WITH_STAFF}"

_FORGET_TURNS = f"delete from helpdesk.turns where day < {_CUT_OFF} and question_id is null"

# A guest cannot come back once their session has run out. Deleting them would also delete a trace that
# staff have yet to see, and their STOP on WhatsApp.
_FORGET_GUESTS = """
delete from helpdesk.members m where guest and created_at < %(now)s - interval '31 days'
  and not exists (select from helpdesk.conversations where member_id = m.id)
  and not exists (select from helpdesk.deleted_conversations where member_id = m.id and handled_at is null)
  and not exists (select from helpdesk.whatsapp_chats where member_id = m.id and stopped)
"""

# The limits on sign-in codes count those of the last day.
_FORGET_SIGN_INS = """
with codes as (delete from helpdesk.sign_in_codes where created_at < %(now)s - interval '1 day')
delete from helpdesk.sessions where expires_at < %(now)s
"""


async def run(services: Services, seconds: float) -> Counts:
    db, deadline = services.db, time.monotonic() + seconds
    when = {"now": services.now(), "months": services.desk.limits.retention_months}
    noticed, deleted, after = await db.run(_GIVE_NOTICE, when), 0, UUID(int=0)
    while time.monotonic() < deadline and (
        rows := await db.all(
            f"""select id from helpdesk.conversations c where {_DUE} and id > %(after)s
                order by id limit {_BATCH}""",
            when | {"after": after},
        )
    ):
        deleted += await _delete(services, [row["id"] for row in rows], when)
        after = rows[-1]["id"]
    await db.run(_FORGET_TURNS, when)
    await db.run(_FORGET_GUESTS, when)
    await db.run(_FORGET_SIGN_INS, when)
    return {"given_notice": noticed, "deleted": deleted}


async def _delete(services: Services, ids: list[UUID], when: dict[str, object]) -> int:
    try:
        return await services.db.run(
            f"""delete from helpdesk.conversations where id = any (array(
                    select id from helpdesk.conversations c where id = any (%(ids)s) and {_DUE}
                    for update skip locked))""",
            when | {"ids": ids},
        )
    except psycopg.Error as error:
        if len(ids) > 1:  # Narrow the batch down to the row that fails.
            half = len(ids) // 2
            return await _delete(services, ids[:half], when) + await _delete(services, ids[half:], when)
        log.failure("deletion_failed", error, conversation=ids[0])
        return 0
