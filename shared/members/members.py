"""Members, their plans and their staff roles."""

from datetime import date
from typing import Annotated, Literal
from uuid import UUID

from psycopg.types.json import Jsonb
from pydantic import AfterValidator, Field

from shared.core.errors import Invalid
from shared.core.models import Model, Text
from shared.members.auth import Caller, SignedOut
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
    whatsapp: WhatsApp | None = None


class MemberEntry(Membership):
    """A line of the members list."""

    role: StaffRole | None = None


# The caller as a `Member`, or null if their session has ended.
ADMIT = """case when %(session)s::uuid is null
    then helpdesk.admit(%(id)s, %(email)s, %(email_proven)s, %(guest)s, %(today)s, %(now)s)
    else helpdesk.admit_session(%(session)s, %(today)s, %(now)s) end"""


def admit_parameters(services: Services, caller: Caller) -> dict[str, object]:
    return {**vars(caller), "today": services.today, "now": services.now()}


async def admit(services: Services, caller: Caller) -> Member:
    member = await services.db.value(f"select {ADMIT}", admit_parameters(services, caller))
    if member is None:
        raise SignedOut
    return Member(**member)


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
