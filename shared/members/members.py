"""Members, their plans and their staff roles."""

from datetime import date
from typing import Annotated, Literal
from uuid import UUID

from psycopg.types.json import Jsonb
from pydantic import AfterValidator, Field

from shared.core.errors import Invalid, NotFound, Problem
from shared.core.models import Model, Text
from shared.members.auth import Caller
from shared.members.scope import Scope
from shared.services import Services

Plan = Literal["free", "paid"]
StaffRole = Literal["volunteer", "admin"]
Email = Annotated[Text, Field(pattern=r"^[^@\s<>,;]+@[^@\s<>,;]+\.[^@\s<>,;]+$", max_length=254)]
WhatsApp = Annotated[
    str,
    Field(pattern=r"^\+?[1-9][0-9 ()-]{7,22}$", description="With the country code."),
    AfterValidator(lambda number: "".join(filter(str.isdigit, number))),
]


class Member(Model):
    """The caller, as the database knows them today."""

    id: UUID
    name: str | None
    email: str | None
    region: str | None
    paid: bool
    guest: bool
    points: int
    role: StaffRole | None
    # `helpdesk.membership` decides these. Clients go by `guest` and `paid`.
    plan: Literal["guest", "free", "paid"] = Field(exclude=True)
    audience: Literal["guests", "members"] = Field(exclude=True)


class Membership(Model):
    """When saving, `id` or `email` says whose, and only the fields that are given change."""

    id: UUID | None = None
    email: Email | None = None
    name: Annotated[Text, Field(max_length=200)] | None = None
    plan: Plan = "free"
    paid_until: date | None = None
    region: Annotated[Text, Field(max_length=100)] | None = None


class MemberEntry(Membership):
    """A line of the members list."""

    role: StaffRole | None = None
    whatsapp: WhatsApp | None = None


ADMIT = "helpdesk.admit(%(id)s, %(email)s, %(email_proven)s, %(guest)s, %(today)s, %(now)s)"


def admit_parameters(services: Services, caller: Caller) -> dict[str, object]:
    return {**vars(caller), "today": services.today, "now": services.now()}


async def admit(services: Services, caller: Caller) -> Member:
    return Member(**await services.db.value(f"select {ADMIT}", admit_parameters(services, caller)))


def newcomer(audience: Literal["guests", "members"] = "guests", region: str | None = None) -> Member:
    """Somebody who is not in the database: a guest with no session yet, or the asker of an admin's trial."""
    guest = audience == "guests"
    return Member(
        id=UUID(int=0),
        name=None,
        email=None,
        region=region,
        paid=False,
        guest=guest,
        points=0,
        role=None,
        plan="guest" if guest else "free",
        audience=audience,
    )


def scope_of(services: Services, member: Member) -> Scope:
    return Scope(member.audience, services.desk.lineage(member.region), services.today)


async def from_host_tables(services: Services) -> bool:
    """Whether the operator has pointed `member_directory` at another app's tables."""
    return bool(
        await services.db.value(
            """select exists (
                   select from pg_rewrite rule join pg_depend used on used.objid = rule.oid
                   where rule.ev_class = 'helpdesk.member_directory'::regclass
                     and used.refclassid = 'pg_class'::regclass
                     and used.refobjid not in (rule.ev_class, 'helpdesk.members'::regclass))"""
        )
    )


async def page(
    services: Services, search: str = "", *, staff_only: bool = False, limit: int = 50, offset: int = 0
) -> list[MemberEntry]:
    rows = await services.db.all(
        """select m.id, coalesce(d.email, s.email, m.email) as email, coalesce(d.name, s.name) as name,
                  coalesce(d.plan, 'free') as plan, d.paid_until, d.region, s.role, s.whatsapp
           from helpdesk.members m
           left join helpdesk.member_directory d on d.id = m.id
           left join helpdesk.staff s on s.member_id = m.id
           where not m.guest and (s.role is not null or not %(staff_only)s)
             and strpos(lower(concat_ws(' ', d.name, d.email, s.name, m.email, m.id)), lower(%(search)s)) > 0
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
        """select m.id, m.email, m.name, m.plan, m.paid_until, m.region, s.role, s.whatsapp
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


async def save(services: Services, *entries: MemberEntry) -> list[UUID]:
    """Add or change members, all or none."""
    hosted = await from_host_tables(services)
    for entry in entries:
        if entry.id is None and entry.email is None:
            raise Invalid("A member needs an e-mail address or an id.")
        if hosted and entry.model_fields_set & {"plan", "paid_until", "region"}:
            raise Invalid(
                "Plans and regions come from the host app's tables. Change them there.", "read_only"
            )
        if entry.region is not None and entry.region not in services.desk.regions:
            raise Invalid(f"{entry.region!r} is not one of the regions in desk.toml.")
    given = Jsonb([entry.model_dump(mode="json", exclude_unset=True) for entry in entries])
    rows = await services.db.all(
        "select helpdesk.save_member(entry) as id from jsonb_array_elements(%s) entry", (given,)
    )
    return [row["id"] for row in rows]


async def set_region(services: Services, id: UUID, region: str | None) -> None:
    await services.db.run("update helpdesk.members set region = %s where id = %s", (region, id))
