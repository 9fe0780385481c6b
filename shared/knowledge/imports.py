"""What each source last said of a text, and merging that with what is stored."""

import json
from collections.abc import Mapping

from pydantic import ValidationError

from shared.core.database import Connection, Row
from shared.core.errors import Invalid
from shared.knowledge import store
from shared.knowledge.article import Article
from shared.services import Services

_REMEMBER = """
insert into helpdesk.imports select * from json_populate_recordset(null::helpdesk.imports, %s)
on conflict (id, language, origin) do update
set (said, apart, imported_at) = (excluded.said, excluded.apart, excluded.imported_at)
"""


def changes(said: Row, last_said: Row | None, stored: Row) -> Row:
    """The fields that the source has changed, to something that the desk does not have."""
    current = store.as_json(stored)
    new = {name: value for name, value in said.items() if (name, value) not in (last_said or {}).items()}
    return {name: value for name, value in new.items() if value != current[name]}


def merged(stored: Row, said: Row, taken: Row, *, afresh: bool = False) -> Row:
    """The stored text with some of what a source said. `afresh` keeps none of its settings."""
    names = {"id": stored["id"], "language": stored["language"]}
    try:
        article = Article.model_validate(names | said if afresh else stored | taken)
    except ValidationError:
        raise Invalid(
            f'"{stored["id"]}" would end before it begins. Give both valid_from and valid_until.'
        ) from None
    fields = article.model_dump(mode="json")
    edited = [] if afresh else [n for n in stored["edited"] if n not in said or fields[n] != said[n]]
    return article.model_dump() | {"origin": stored["origin"], "edited": edited}


async def note_copies(services: Services, copies: Mapping[str, Article]) -> None:
    """Texts were written out to these origins. Importing one later brings only what was changed in it."""
    records = [
        {"id": text.id, "language": text.language, "origin": origin, "said": store.as_json(vars(text))}
        | {"apart": False, "imported_at": services.now()}
        for origin, text in copies.items()
    ]
    async with store.writing(services) as connection:
        await remember(connection, records)


async def remember(connection: Connection, records: list[Row]) -> None:
    if records:
        await connection.execute(_REMEMBER, [as_json(records)])


def as_json(rows: list[Row]) -> str:
    return json.dumps(rows, default=str, ensure_ascii=False)
