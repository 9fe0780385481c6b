"""Members and staff."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from functions.admin import directory, staff
from shared.core.models import Model, Text
from shared.core.paging import Paging
from shared.http import Call
from shared.members import members, sessions


class MemberFilter(Paging):
    search: Annotated[Text, Field(max_length=200)] = ""


class MemberPage(Model):
    members: list[members.MemberEntry]
    read_only: bool = Field(description="Plans and regions come from the host app's tables.")
    next_offset: int | None


class MemberForm(members.Membership):
    new: bool = Field(False, description="Refuse to replace anything of a member who has this address.")


class SavedMember(Model):
    id: UUID


class StaffList(Model):
    staff: list[staff.Colleague]


async def list_members(call: Call, query: MemberFilter) -> MemberPage:
    """List members by name."""
    found = await directory.page(
        call.services, query.search.strip(), limit=query.limit + 1, offset=query.offset
    )
    return MemberPage(
        members=found[: query.limit],
        read_only=await members.from_host_tables(call.services),
        next_offset=query.next_offset(found),
    )


async def save_member(call: Call, body: MemberForm) -> SavedMember:
    """Add a member, or change one's plan. Changing their name or address takes their `id`."""
    entry = members.MemberEntry(**body.model_dump(exclude_unset=True, exclude={"new"}))
    if not body.id and (listed := await directory.listed_at(call.services, body.email)):
        lost = directory.losses(listed, entry)
        if "name" in lost or (body.new and lost):
            raise directory.AlreadyListed(listed, lost, "Find them in the list, and change them there.")
    return SavedMember(id=await staff.save_membership(call.services, entry))


async def erase_member(call: Call, id: UUID) -> None:
    """Erase a member and everything of theirs, for good."""
    await staff.erase(call.services, id)


async def end_sessions(call: Call, id: UUID) -> None:
    """Sign a member out of the desk's own sign-in on every device."""
    await sessions.end_all(call.services, id)


async def list_staff(call: Call) -> StaffList:
    """List the staff."""
    return StaffList(staff=await staff.everybody(call.services))


async def save_staff(call: Call, body: staff.Appointment) -> staff.Colleague:
    """Appoint somebody, or change their role and where their alerts go."""
    return await staff.appoint(call.services, body)


async def remove_staff(call: Call, id: UUID) -> None:
    """Take somebody off the staff. They stay a member."""
    await staff.remove(call.services, id)
