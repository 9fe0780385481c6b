"""Offering a report for the public map, withdrawing it, and the map's feed."""

from datetime import date
from typing import Annotated, Literal
from uuid import UUID

from pydantic import AfterValidator, Field

from shared.core.errors import NotFound, Problem
from shared.core.models import Model
from shared.features.civic.letters.letter import Letter
from shared.features.civic.reports import Report, Summary, of_conversation, refuse_personal_details
from shared.members.members import Member
from shared.services import Services
from shared.text.tokeniser import words

FEED_LENGTH = 3000  # Even with the longest summaries, this fits in a platform's response.

# Three decimals are about 110 m. Rounded on arrival, so the exact position reaches no statement or log.
_Rounded = Annotated[float, AfterValidator(lambda degrees: round(degrees, 3))]

_FEED = """
    select json_build_object('type', 'FeatureCollection', 'features', array(
        select json_build_object(
            'type', 'Feature', 'id', id,
            'geometry', json_build_object('type', 'Point', 'coordinates', array[longitude, latitude]),
            'properties', json_build_object('summary', summary, 'date', (consented_at at time zone %s)::date))
        from helpdesk.reports where status = 'approved' order by consented_at desc, id limit %s))::text
"""


class SharedReport(Summary):
    latitude: Annotated[_Rounded, Field(ge=-90, le=90)]
    longitude: Annotated[_Rounded, Field(ge=-180, le=180)]
    consent: Literal[True] = Field(description="The member agrees that this becomes public.")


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
    refuse_personal_details(shared.summary)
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


def _names_sender(summary: str, member: Member, letter: Letter) -> bool:
    signed = letter.sender.partition("\n")[0].partition(",")[0]
    names = (" ".join(words(name or "")) for name in (member.name, member.email, signed))
    return any(name and f" {name} " in f" {' '.join(words(summary))} " for name in names)


async def withdraw(services: Services, conversation_id: UUID) -> None:
    await services.db.run("delete from helpdesk.reports where conversation_id = %s", (conversation_id,))


async def feed(services: Services) -> str:
    """A `FeatureCollection` as JSON. Anybody may ask for it, and Postgres writes it several times faster."""
    text: str = await services.db.value(_FEED, (services.desk.time_zone.key, FEED_LENGTH))
    return text
