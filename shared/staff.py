"""Who is on the staff. The console can never leave a desk without an admin."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from shared import erasure, members
from shared.errors import NotFound, Problem
from shared.models import FilledText, Model
from shared.services import Services


class Appointment(Model):
    """`id` says whom to change. Without it, `email` says whom to appoint, signed in yet or not."""

    id: UUID | None = None
    name: Annotated[FilledText, Field(max_length=200)] = Field(description="Members see it on replies.")
    email: members.Email
    whatsapp: members.WhatsApp | None = None
    role: members.StaffRole


class Colleague(Model):
    id: UUID
    name: str | None
    email: str | None
    whatsapp: str | None
    role: members.StaffRole
    awaited: bool = Field(description="They have not signed in yet.")


async def everybody(services: Services) -> list[Colleague]:
    rows = await services.db.all(
        """select m.id, coalesce(s.name, m.name) as name, coalesce(s.email, m.email) as email,
                  s.whatsapp, s.role, m.awaited
           from helpdesk.staff s join helpdesk.members m on m.id = s.member_id order by 2, 3"""
    )
    return [Colleague(**row) for row in rows]


async def appoint(services: Services, appointment: Appointment) -> Colleague:
    if appointment.id:
        await identify(services, appointment.id, appointment.email)
    id = appointment.id or (await members.save(services, members.Entry(email=appointment.email)))[0]
    if appointment.role != "admin":
        await _step_down(services, id)
    [saved] = await members.save(services, members.Entry(id=id, **appointment.model_dump(exclude={"id"})))
    return next(each for each in await everybody(services) if each.id == saved)


async def remove(services: Services, id: UUID) -> None:
    """They stay a member, and their escalations go back to nobody."""
    await _step_down(services, id)
    if not await services.db.run("delete from helpdesk.staff where member_id = %s", (id,)):
        raise NotFound


async def erase(services: Services, id: UUID) -> None:
    await _step_down(services, id)
    if not await erasure.erase(services, id):
        raise NotFound


async def identify(services: Services, id: UUID | None, email: str | None) -> UUID | None:
    """The member that a form is about, or None for somebody new. No two members get the same address."""
    if id:
        await members.find(services, str(id))
        unchanged = "select true from helpdesk.members where id = %s and lower(email) = lower(%s)"
        if await services.db.value(unchanged, (id, email)):
            return id
    try:
        holder = await members.find(services, email) if email else None
    except NotFound:
        holder = None
    if id and holder not in (None, id):
        raise Problem(409, "address_taken", f"Another member already has the address {email}.")
    return id or holder


async def _step_down(services: Services, id: UUID) -> None:
    """Make an admin a volunteer. The locks stop two admins from removing each other at once."""
    async with services.db.transaction() as connection:
        cursor = await connection.execute(
            """select m.id, m.awaited from helpdesk.staff s join helpdesk.members m on m.id = s.member_id
               where s.role = 'admin' order by m.id for no key update of s"""
        )
        # One who has never signed in may be no more than a mistyped address.
        if [row["id"] for row in await cursor.fetchall() if not row["awaited"]] == [id]:
            raise Problem(
                409, "last_admin", "This is the only admin. Appoint another, and have them sign in, first."
            )
        await connection.execute("update helpdesk.staff set role = 'volunteer' where member_id = %s", (id,))
