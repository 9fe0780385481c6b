"""What a member does with a letter by hand: change its fields and rules, take it, or discard it."""

from uuid import UUID

from psycopg.types.json import Jsonb

from shared.conversations.messages import Source
from shared.core.database import Connection
from shared.core.errors import NotFound, Problem
from shared.features.civic.letters.drafts import STORED, LetterDraft, find, from_stored
from shared.features.civic.letters.letter import Letter, LetterEdit, Rule
from shared.members.scope import Scope
from shared.services import Services

_RETRIEVED = """
    select distinct on (a.id) a.id, a.title, a.language, a.region, a.valid_from, a.details
    from helpdesk.articles a, helpdesk.letters l
    where l.conversation_id = %(id)s and a.id = any(%(wanted)s)
      and helpdesk.in_scope(a, %(audience)s, %(today)s)
      and (a.id = any(l.retrieved) or exists (
          select from helpdesk.messages m
          where m.conversation_id = %(id)s
            and m.sources @> jsonb_build_array(jsonb_build_object('id', a.id))))
    order by a.id, a.language = %(language)s desc
"""


async def read(services: Services, conversation_id: UUID) -> LetterDraft:
    if draft := await find(services, conversation_id):
        return draft
    raise NotFound


async def finished(services: Services, conversation_id: UUID) -> LetterDraft:
    draft = await read(services, conversation_id)
    if draft.missing:
        problem = Problem(409, "letter_unfinished")
        problem.extra["missing"] = draft.missing
        raise problem
    return draft


async def edit(services: Services, scope: Scope, conversation_id: UUID, change: LetterEdit) -> LetterDraft:
    given = change.model_dump(exclude_unset=True, exclude_none=True)
    async with services.db.transaction() as connection:
        cursor = await connection.execute(f"{STORED} for no key update", {"id": conversation_id})
        if (row := await cursor.fetchone()) is None:
            raise NotFound
        before = Letter(**row["letter"])
        if change.rules is not None:
            given["rules"] = await _rules(services, connection, scope, conversation_id, before, change.rules)
            await _log_swap(services, connection, conversation_id, before.rules, given["rules"])
        letter = Letter(**(dict(before) | given)).model_dump(mode="json")
        edited = sorted(name for name in {*row["edited"], *given} if given.get(name) != "")
        await connection.execute(
            """update helpdesk.letters set letter = %s, edited = %s,
                   retrieved = array(select distinct unnest(retrieved || %s::text[]))
               where conversation_id = %s""",
            (Jsonb(letter), edited, [rule.id for rule in before.rules], conversation_id),
        )
    return from_stored(services.desk, letter, edited, row["photos"])


async def _rules(
    services: Services, connection: Connection, scope: Scope, id: UUID, letter: Letter, wanted: list[str]
) -> list[Rule]:
    """A client names rules only by id: what the letter says of them comes from the articles."""
    cursor = await connection.execute(
        _RETRIEVED, {"id": id, "wanted": wanted, "language": letter.language, **vars(scope)}
    )
    known = {rule.id: rule for rule in letter.rules}
    for row in await cursor.fetchall():
        elsewhere = scope.is_elsewhere(row["region"])
        known.setdefault(row["id"], Rule.of(services.desk, Source(**row, passage="", other_region=elsewhere)))
    if not known.keys() >= set(wanted):
        raise Problem(400, "letter_rule")
    return [known[id] for id in dict.fromkeys(wanted)]


async def _log_swap(
    services: Services, connection: Connection, conversation_id: UUID, before: list[Rule], after: list[Rule]
) -> None:
    """A rule that a member takes out was the wrong one to cite, which staff should know."""
    removed = [f"“{rule.title}” ({rule.id})" for rule in before if rule not in after]
    added = [f"“{rule.title}” ({rule.id})" for rule in after if rule not in before]
    if removed:
        instead = f", and cited {', '.join(added)} instead" if added else ""
        await connection.execute(
            "insert into helpdesk.feedback (conversation_id, correction, created_at) values (%s, %s, %s)",
            (conversation_id, f"Took {', '.join(removed)} out of a letter{instead}.", services.now()),
        )


async def note_retrieved(services: Services, conversation_id: UUID, article_ids: list[str]) -> None:
    await services.db.run(
        """update helpdesk.letters set retrieved = array(select distinct unnest(retrieved || %s::text[]))
           where conversation_id = %s""",
        (article_ids, conversation_id),
    )


async def discard(services: Services, conversation_id: UUID) -> None:
    """Its report on the map goes with it."""
    await services.db.run("delete from helpdesk.letters where conversation_id = %s", (conversation_id,))
