"""The sessions of the desk's own sign-in. `helpdesk.admit_session` checks one on each request."""

from datetime import datetime, timedelta
from uuid import UUID

from pydantic import Field

from shared.core.models import Model
from shared.members import auth
from shared.members.members import Member
from shared.services import Services

LIFE = timedelta(days=90)


class Session(Model):
    token: str = Field(description="To send as the bearer token from now on.")
    expires_at: datetime
    member: Member


async def begin(services: Services, proven_mailbox: str) -> Session:
    until = services.now() + LIFE
    opened = await services.db.value(
        "select helpdesk.open_session(%s, %s, %s, %s)",
        (proven_mailbox, until, services.today, services.now()),
    )
    member = Member(**opened["member"])
    token = auth.session_token(services, member.id, UUID(opened["session"]), until)
    return Session(token=token, expires_at=until, member=member)


async def end(services: Services, session: UUID | None) -> None:
    await services.db.run("delete from helpdesk.sessions where id = %s", (session,))


async def end_all(services: Services, member: UUID) -> int:
    return await services.db.run("delete from helpdesk.sessions where member_id = %s", (member,))
