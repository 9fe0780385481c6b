"""Who is on the staff. The console can never leave a desk without an admin."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from functions.admin import directory, erasure
from shared.core.database import Connection
from shared.core.errors import NotFound, Problem
from shared.core.models import FilledText, Model
from shared.members import members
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
    awaited: bool = Field(description="They have not signed in through this mailbox yet.")


async def everybody(services: Services) -> list[Colleague]:
    rows = await services.db.all(
        """select m.id, coalesce(s.name, m.name) as name, coalesce(s.email, m.email) as email,
                  s.whatsapp, s.role, s.awaited
           from helpdesk.staff s join helpdesk.members m on m.id = s.member_id order by 2, 3"""
    )
    return [Colleague(**row) for row in rows]


async def appoint(services: Services, appointment: Appointment) -> Colleague:
    id = await identify(services, appointment.id, appointment.email)
    id = id or (await members.save(services, members.MemberEntry(email=appointment.email)))[0]
    details = appointment.model_dump(exclude={"id"})
    before = await _colleague(services, id)
    async with services.db.transaction() as connection:
        if appointment.role != "admin" or (before and _moves(before.email, appointment.email)):
            await _keep_an_admin(connection, id)
        if before and not appointment.id:
            listed = members.MemberEntry.model_construct(**before.model_dump(exclude={"awaited"}))
            if lost := directory.losses(listed, members.MemberEntry(**details)):
                raise directory.AlreadyListed(listed, lost, "Edit them on the Staff screen instead.")
        if (before.email != appointment.email) if before else appointment.id:
            await connection.execute("select helpdesk.readdress(%s, %s)", (id, appointment.email))
        await connection.execute(
            """with named as (update helpdesk.members set name = %(name)s where id = %(id)s and name is null)
               insert into helpdesk.staff (member_id, role, name, email, whatsapp)
               values (%(id)s, %(role)s, %(name)s, %(email)s, %(whatsapp)s)
               on conflict (member_id) do update
               set (role, name, email, whatsapp) = (%(role)s, %(name)s, %(email)s, %(whatsapp)s)""",
            {"id": id, **details},
        )
    if saved := await _colleague(services, id):
        return saved
    raise NotFound


async def _colleague(services: Services, id: UUID) -> Colleague | None:
    return next((each for each in await everybody(services) if each.id == id), None)


async def save_membership(services: Services, entry: members.MemberEntry) -> UUID:
    """Add or change a member. An address that is given with their id becomes theirs."""
    await identify(services, entry.id, entry.email)
    colleague = await _colleague(services, entry.id) if entry.id else None
    if colleague and entry.email and _moves(colleague.email, entry.email):
        async with services.db.transaction() as connection:
            await _keep_an_admin(connection, colleague.id)
    [id] = await members.save(services, entry)
    return id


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
        await directory.find(services, str(id))
        unchanged = "select true from helpdesk.members where id = %s and lower(email) = lower(%s)"
        if await services.db.value(unchanged, (id, email)):
            return id
    try:
        holder = await directory.find(services, email) if email else None
    except NotFound:
        holder = None
    if id and holder not in (None, id):
        raise Problem(409, "address_taken", f"Another member already has the address {email}.")
    return id or holder


def _moves(old: str | None, new: str) -> bool:
    """Whether a role goes to another mailbox. Filling in a missing address moves nothing."""
    return old is not None and old.lower() != new.lower()


async def _step_down(services: Services, id: UUID) -> None:
    """Make an admin a volunteer."""
    async with services.db.transaction() as connection:
        await _keep_an_admin(connection, id)
        await connection.execute("update helpdesk.staff set role = 'volunteer' where member_id = %s", (id,))


async def _keep_an_admin(connection: Connection, leaving: UUID) -> None:
    """The locks stop two admins from removing each other at once."""
    cursor = await connection.execute(
        """select member_id, awaited from helpdesk.staff
           where role = 'admin' order by member_id for no key update"""
    )
    # One who has never signed in may be no more than a mistyped address.
    if [row["member_id"] for row in await cursor.fetchall() if not row["awaited"]] == [leaving]:
        raise Problem(
            409, "last_admin", "This is the only admin. Appoint another, and have them sign in, first."
        )
