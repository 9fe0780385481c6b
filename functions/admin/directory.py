"""The list of members, as an admin looks through it."""

from datetime import date
from uuid import UUID

from shared.core.errors import NotFound, Problem
from shared.members.members import MemberEntry
from shared.services import Services


async def page(
    services: Services, search: str = "", *, staff_only: bool = False, limit: int = 50, offset: int = 0
) -> list[MemberEntry]:
    rows = await services.db.all(
        """select m.id, coalesce(d.email, s.email, m.email) as email, coalesce(d.name, s.name) as name,
                  coalesce(d.plan, 'free') as plan, d.paid_until, d.region, s.role, m.whatsapp
           from helpdesk.members m
           left join helpdesk.member_directory d on d.id = m.id
           left join helpdesk.staff s on s.member_id = m.id
           where not m.guest and (s.role is not null or not %(staff_only)s)
             and strpos(lower(concat_ws(' ', d.name, d.email, s.name, m.email, m.id, m.whatsapp)),
                        lower(%(search)s)) > 0
           order by 3, 2, 1 limit %(limit)s offset %(offset)s""",
        {"search": search, "staff_only": staff_only, "limit": limit, "offset": offset},
    )
    return [MemberEntry.model_construct(**row) for row in rows]  # A host's tables need not meet our checks.


async def find(services: Services, id_or_email: str) -> UUID:
    try:
        value = str(UUID(id_or_email))
        statement = """select id from helpdesk.members where id = %(value)s
                       union select id from helpdesk.member_directory where id = %(value)s"""
    except ValueError:
        value, statement = id_or_email, "select helpdesk.member_at(%(value)s)"
    found: UUID | None = await services.db.value(statement, {"value": value})
    if found is None:
        raise NotFound(f"There is no member {id_or_email}.")
    return found


async def listed_at(services: Services, email: str | None) -> MemberEntry | None:
    row = await services.db.one(
        """select m.id, m.email, m.name, m.plan, m.paid_until, m.region, s.role, m.whatsapp
           from helpdesk.members m left join helpdesk.staff s on s.member_id = m.id
           where m.id = helpdesk.member_at(%s)""",
        (email,),
    )
    return MemberEntry.model_construct(**row) if row else None


def losses(listed: MemberEntry, added: MemberEntry) -> list[str]:
    """What adding somebody would replace of the member who has that address. A longer plan loses nothing."""
    given = added.model_dump(exclude_unset=True)
    lost: list[str] = [
        name
        for name in ("name", "region", "role", "whatsapp")
        if (old := getattr(listed, name)) and name in given and str(given[name]).casefold() != old.casefold()
    ]
    after = listed.model_copy(update=given)
    shorter = after.plan == "free" or (after.paid_until or date.max) < (listed.paid_until or date.max)
    return [*lost, "plan"] if listed.plan == "paid" and shorter else lost


class AlreadyListed(Problem):
    def __init__(self, listed: MemberEntry, lost: list[str], remedy: str) -> None:
        who = listed.name or "a member"
        message = (
            f"{listed.email} is already listed, as {who}. This would replace their {' and '.join(lost)}."
        )
        super().__init__(409, "already_listed", f"{message} {remedy}")
        self.extra["id"] = listed.id
