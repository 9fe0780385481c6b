"""Finding conversations by the words of their messages, or by their member's name or address."""

from uuid import UUID

from shared.core.database import Row
from shared.services import Services
from shared.text.tokeniser import search_words

_LATEST = 1500

_NAMED = """
select array(
    select id from helpdesk.member_directory
    where strpos(lower(email), lower(%(search)s)) > 0 or strpos(
        helpdesk.unaccented(name), (select helpdesk.unaccented(%(search)s))) > 0
) as named, array_to_string(helpdesk.word_queries(%(search)s), ' & ') as query
"""

# A common word fills the page from the latest conversations, without reading every one that holds it.
_AMONG_LATEST = """
select id from (
    select id, member_id, updated_at from helpdesk.conversations c
    where {condition} order by {order} limit %(latest)s
) c
where member_id = any (%(named)s::uuid[]) or (
    select words @@ nullif(%(query)s, '')::tsquery
    from helpdesk.conversation_words where conversation_id = c.id)
limit %(count)s
"""

_AMONG_ALL = """
with found as materialized (
    select conversation_id as id from helpdesk.conversation_words
    where words @@ nullif(%(query)s, '')::tsquery
    union select id from helpdesk.conversations where member_id = any (%(named)s::uuid[])
)
select id from found, lateral (
    select updated_at, urgent_at from helpdesk.conversations c where c.id = found.id and {condition} offset 0
) c order by {order} limit %(count)s
"""

# The message that holds the most of the words, and the member's own before a reply that repeats them.
MATCH = """(
    select content from (
        select content, role, position, (
            select count(*) from unnest((select helpdesk.word_queries(%(search)s))) word
            where words @@ word::tsquery
        ) as held
        from helpdesk.messages,
             lateral (select array_to_tsvector(helpdesk.plain_words(content)) as words offset 0) its
        where conversation_id = c.id and role <> 'system' order by position desc limit 100
    ) latest
    where held > 0 order by held desc, role = 'user' desc, position desc limit 1)"""


async def first(services: Services, condition: str, order: str, values: Row, count: int) -> list[UUID]:
    """The first `count` conversations that meet `condition` and match `values["search"]`."""
    [read] = await services.db.all(_NAMED, values)
    values = values | read | {"latest": _LATEST, "count": count}
    for sql in (_AMONG_LATEST, _AMONG_ALL):
        rows = await services.db.all(sql.format(condition=condition, order=order), values)
        if len(rows) == count:
            break
    return [row["id"] for row in rows]


def excerpt(content: str, search: str) -> str:
    """A message from just before the first word that was searched for."""
    wanted, said = tuple(search_words(search)), content.split()
    holds = (any(one.startswith(wanted) for one in search_words(word)) for word in said)
    at = next((at for at, held in enumerate(holds) if held), 0)
    start = max(at - 4, 0)
    return ("… " * bool(start) + " ".join(said[start:]))[:200]
