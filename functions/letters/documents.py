"""Searching the documents, and the region whose rules come first."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from functions.letters import editing
from functions.letters.guards import own_conversation, require
from shared.conversations.messages import Source
from shared.core.errors import Problem
from shared.core.models import FilledText, Model, Text
from shared.http import Call
from shared.members import members
from shared.members.members import scope_of
from shared.search import Query
from shared.text import markdown
from shared.turn.answer import source_of
from shared.turn.answering import look_up


class Search(Model):
    query: Annotated[FilledText, Field(max_length=500)]
    conversation_id: UUID | None = Field(
        None, description="Lets this conversation's letter cite the matches."
    )


class DocumentMatch(Source):
    html: str = Field(description="`passage` rendered from Markdown.")


class DocumentMatches(Model):
    matches: list[DocumentMatch] = Field(description="The best first.")
    sure: bool = Field(description="False when these are only the nearest.")


class RegionChoice(Model):
    region: Text | None


class OwnRegion(RegionChoice):
    changeable: bool = Field(description="False when the region comes from a host app's tables.")


async def search_documents(call: Call, body: Search) -> DocumentMatches:
    """List the articles that match, without writing an answer. It costs no message."""
    services, letter = call.services, body.conversation_id
    require(services.desk.features.letters if letter else services.desk.features.search)
    if letter:
        await own_conversation(call, letter)
    found = await look_up(services, Query(body.query, call.language), scope_of(services, call.member))
    results = found.results if found.answerable or found.on_topic else []
    matches = [
        DocumentMatch(**dict(each), html=markdown.to_html(each.passage)) for each in map(source_of, results)
    ]
    if letter:
        await editing.note_retrieved(services, letter, [match.id for match in matches])
    return DocumentMatches(matches=matches, sure=found.answerable)


async def read_region(call: Call) -> OwnRegion:
    """Read the caller's region."""
    require(bool(call.services.desk.regions))
    changeable = call.member.guest or not await members.from_host_tables(call.services)
    return OwnRegion(region=call.member.region, changeable=changeable)


async def choose_region(call: Call, body: RegionChoice) -> OwnRegion:
    """Set the caller's region to one of the desk's, or to none."""
    if not (await read_region(call)).changeable:
        raise Problem(409, "region_fixed")
    if body.region is not None and body.region not in call.services.desk.regions:
        raise Problem(400, "region_unknown")
    await members.set_region(call.services, call.member.id, body.region)
    return OwnRegion(region=body.region, changeable=True)
