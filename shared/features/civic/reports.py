"""Reports on the public map: shared by a member, approved by staff, and shown with no name or photo."""

from datetime import date, datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import AfterValidator, Field

from shared.core.errors import NotFound, Problem
from shared.core.models import Model, Text
from shared.core.paging import Paging
from shared.features.civic import personal_details
from shared.features.civic.letters.letter import Letter, one_line
from shared.members.members import Member
from shared.services import Services
from shared.text.tokeniser import words

FEED_LENGTH = 3000  # Even with the longest summaries, this fits in a platform's response.

Status = Literal["pending", "approved", "rejected"]

# Three decimals are about 110 m. Rounded on arrival, so the exact position reaches no statement or log.
_Rounded = Annotated[float, AfterValidator(lambda degrees: round(degrees, 3))]

_REPORT = "id, conversation_id, summary, latitude, longitude, status, consented_at"

_FEED = """
    select json_build_object('type', 'FeatureCollection', 'features', array(
        select json_build_object(
            'type', 'Feature', 'id', id,
            'geometry', json_build_object('type', 'Point', 'coordinates', array[longitude, latitude]),
            'properties', json_build_object('summary', summary, 'date', (consented_at at time zone %s)::date))
        from helpdesk.reports where status = 'approved' order by consented_at desc, id limit %s))::text
"""


class Summary(Model):
    summary: Annotated[Text, AfterValidator(one_line), Field(min_length=1, max_length=300)]


class SharedReport(Summary):
    latitude: Annotated[_Rounded, Field(ge=-90, le=90)]
    longitude: Annotated[_Rounded, Field(ge=-180, le=180)]
    consent: Literal[True] = Field(description="The member agrees that this becomes public.")


class Report(Model):
    id: UUID
    conversation_id: UUID
    summary: str
    latitude: float
    longitude: float
    status: Status
    consented_at: datetime


class ReportFilter(Paging):
    status: Status = "pending"


class ReportPage(Model):
    reports: list[Report]
    next_offset: int | None


class Point(Model):
    type: Literal["Point"] = "Point"
    coordinates: tuple[float, float] = Field(description="Longitude, then latitude.")


class Properties(Model):
    summary: str
    date: date


class MapPoint(Model):
    type: Literal["Feature"] = "Feature"
    id: UUID
    geometry: Point
    properties: Properties


class FeatureCollection(Model):
    type: Literal["FeatureCollection"] = "FeatureCollection"
    features: list[MapPoint]


async def share(
    services: Services, member: Member, conversation_id: UUID, letter: Letter, shared: SharedReport
) -> Report:
    """A changed report waits for approval again; the same one sent twice stays as it is."""
    if _names_sender(shared.summary, member, letter):
        raise Problem(400, "report_names_you")
    _refuse_personal_details(shared.summary)
    await services.db.run(
        """insert into helpdesk.reports as r (conversation_id, summary, latitude, longitude, consented_at)
           select conversation_id, %(summary)s, %(latitude)s, %(longitude)s, %(now)s
           from helpdesk.letters where conversation_id = %(conversation)s for key share
           on conflict (conversation_id) do update
           set id = excluded.id, summary = excluded.summary, latitude = excluded.latitude,
               longitude = excluded.longitude, status = 'pending', consented_at = excluded.consented_at
           where (r.summary, r.latitude, r.longitude)
              <> (excluded.summary, excluded.latitude, excluded.longitude)""",
        {"conversation": conversation_id, "now": services.now(), **shared.model_dump()},
    )
    if report := await of_conversation(services, conversation_id):
        return report
    raise NotFound


async def reword(services: Services, id: UUID, summary: str) -> Report:
    """It gets a new id, so that nobody approves it on the strength of the words it had before."""
    _refuse_personal_details(summary)
    return await _change(services, id, "id = gen_random_uuid(), summary = %s", summary)


def _refuse_personal_details(summary: str) -> None:
    if found := personal_details.find(summary):
        raise Problem(400, "report_personal", found=found)


def _names_sender(summary: str, member: Member, letter: Letter) -> bool:
    signed = letter.sender.partition("\n")[0].partition(",")[0]
    names = (" ".join(words(name or "")) for name in (member.name, member.email, signed))
    return any(name and f" {name} " in f" {' '.join(words(summary))} " for name in names)


async def of_conversation(services: Services, conversation_id: UUID) -> Report | None:
    row = await services.db.one(
        f"select {_REPORT} from helpdesk.reports where conversation_id = %s", (conversation_id,)
    )
    return Report(**row) if row else None


async def withdraw(services: Services, conversation_id: UUID) -> None:
    await services.db.run("delete from helpdesk.reports where conversation_id = %s", (conversation_id,))


async def page(services: Services, wanted: ReportFilter) -> ReportPage:
    """The latest first."""
    rows = await services.db.all(
        f"""select {_REPORT} from helpdesk.reports where status = %s
            order by consented_at desc, id limit %s offset %s""",
        (wanted.status, wanted.limit + 1, wanted.offset),
    )
    return ReportPage(
        reports=[Report(**row) for row in rows[: wanted.limit]], next_offset=wanted.next_offset(rows)
    )


async def decide(services: Services, id: UUID, status: Status) -> Report:
    return await _change(services, id, "status = %s", status)


async def _change(services: Services, id: UUID, assignment: str, value: str) -> Report:
    row = await services.db.one(
        f"update helpdesk.reports set {assignment} where id = %s returning {_REPORT}", (value, id)
    )
    if row is None:
        raise NotFound("That report has been changed or withdrawn.")
    return Report(**row)


async def feed(services: Services) -> str:
    """A `FeatureCollection` as JSON. Anybody may ask for it, and Postgres writes it several times faster."""
    text: str = await services.db.value(_FEED, (services.desk.time_zone.key, FEED_LENGTH))
    return text
