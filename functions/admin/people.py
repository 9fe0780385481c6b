"""Members, staff, and the desk's contacts."""

from datetime import date
from typing import Annotated
from uuid import UUID

from pydantic import Field

from shared import contacts, members
from shared.desk import Contact
from shared.errors import Invalid
from shared.handover import staff
from shared.http import Call
from shared.models import Model, Text
from shared.paging import Paging


class MemberFilter(Paging):
    search: Annotated[Text, Field(max_length=200)] = ""


class MemberPage(Model):
    members: list[members.Entry]
    read_only: bool = Field(description="Plans and regions come from the host app's tables.")
    next_offset: int | None


class Membership(Model):
    """`id` or `email` says whose, and only the fields that are sent change."""

    id: UUID | None = None
    email: members.Email | None = None
    name: Annotated[Text, Field(max_length=200)] | None = None
    plan: members.Plan = "free"
    paid_until: date | None = None
    region: Annotated[Text, Field(max_length=100)] | None = None


class Saved(Model):
    id: UUID


class StaffList(Model):
    staff: list[staff.Colleague]


class Contacts(Model):
    contacts: list[Contact] = Field(min_length=1, max_length=20)


async def list_members(call: Call, query: MemberFilter) -> MemberPage:
    """List members by name."""
    found = await members.page(
        call.services, query.search.strip(), limit=query.limit + 1, offset=query.offset
    )
    return MemberPage(
        members=found[: query.limit],
        read_only=await members.from_host_tables(call.services),
        next_offset=query.next_offset(found),
    )


async def save_member(call: Call, body: Membership) -> Saved:
    """Add a member, or change one's plan."""
    known = await staff.identify(call.services, body.id, body.email)
    entry = members.Entry(id=known, **body.model_dump(exclude_unset=True, exclude={"id"}))
    [id] = await members.save(call.services, entry)
    return Saved(id=id)


async def erase_member(call: Call, id: UUID) -> None:
    """Erase a member and everything of theirs, for good."""
    await staff.erase(call.services, id)


async def list_staff(call: Call) -> StaffList:
    """List the staff."""
    return StaffList(staff=await staff.everybody(call.services))


async def save_staff(call: Call, body: staff.Appointment) -> staff.Colleague:
    """Appoint somebody, or change their role and where their alerts go."""
    return await staff.appoint(call.services, body)


async def remove_staff(call: Call, id: UUID) -> None:
    """Take somebody off the staff. They stay a member."""
    await staff.remove(call.services, id)


async def read_contacts(call: Call) -> Contacts:
    """Read the contacts that members are given, in every language."""
    return Contacts.model_construct(contacts=await contacts.read(call.services))


async def save_contacts(call: Call, body: Contacts) -> Contacts:
    """Replace the contacts that members are given."""
    for number, contact in enumerate(body.contacts, 1):
        if not all(0 < len(label.strip()) <= 100 and label.isprintable() for label in contact.label.values()):
            raise Invalid(f"Contact {number} needs a name of one line and at most 100 characters.")
        if not (contact.phone or contact.email or contact.url):
            raise Invalid(f"Contact {number} needs a phone number, an e-mail address or a link.")
    await contacts.save(call.services, body.contacts)
    return await read_contacts(call)
