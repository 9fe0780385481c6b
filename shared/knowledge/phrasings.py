"""Ways of asking that lead search to an article, or to one of its passages. No member is ever shown them.

Phrasings belong to an id, so each of its languages has them all. The chosen passage belongs to a language.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from shared.core.database import Connection, Row
from shared.core.desk import Desk
from shared.knowledge import indexer
from shared.knowledge.article import MAX_PHRASING_CHARACTERS, Article
from shared.services import Services

Key = tuple[str, str]
"""An article's id and language."""

Phrasings = dict[str, str | None]
"""Each phrasing with the text of its chosen passage, or None for wherever search finds best."""

_STORED = """
select article_id, language, jsonb_object_agg(text, leads_to) as phrasings from helpdesk.passages
where article_id = any (%s) and kind = 'phrasing' group by article_id, language
"""

_CHOOSE = """
update helpdesk.passages p set leads_to = chosen.leads_to
from json_populate_recordset(null::helpdesk.passages, %s) chosen
where p.kind = 'phrasing'
    and (p.article_id, p.language, p.text) = (chosen.article_id, chosen.language, chosen.text)
"""

_REMOVE = "delete from helpdesk.passages where article_id = %s and kind = 'phrasing' and text = any (%s)"

_UNLINK = f"""
with removed as ({_REMOVE} returning article_id, md5(text))
insert into helpdesk.removed_phrasings select distinct * from removed on conflict do nothing
"""

_UNLINKED = """
select id, text from unnest(%s::text[], %s::text[]) as listed (id, text)
where (id, md5(text)) in (table helpdesk.removed_phrasings)
"""

_REMEMBER = """
insert into helpdesk.imported_phrasings
select * from json_populate_recordset(null::helpdesk.imported_phrasings, %s)
on conflict (article_id, language) do update set listed = excluded.listed, added = excluded.added
"""

# A different article that happens to take a deleted one's id shares neither title nor text with it.
_DELETED = """
select a.id, a.language, d.phrasings, coalesce(d.leads_to -> a.language, '{}') as leads_to
from helpdesk.articles a join helpdesk.deleted_phrasings d on d.article_id = a.id
where (a.id, a.language) in (select * from unnest(%s::text[], %s::text[])) and exists (
    select from helpdesk.article_versions v
    where v.id = a.id and (v.article ->> 'title' = a.title or v.article ->> 'content' = a.content)
)
"""


@dataclass
class PhrasingChange:
    """What is to happen to the phrasings of one text."""

    add: list[str] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    choose: Phrasings = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.add or self.remove or self.choose)


def tidy(texts: Iterable[str]) -> list[str]:
    tidied = (" ".join(text.split())[:MAX_PHRASING_CHARACTERS].rstrip() for text in texts)
    return list(dict.fromkeys(filter(None, tidied)))


def listed_in(article: Article) -> Phrasings | None:
    """None when the article says nothing of phrasings, which is not the same as saying that it has none."""
    if article.phrasings is None and not article.chosen_passages:
        return None
    chosen = {text: passage.text for passage in article.chosen_passages for text in tidy(passage.phrasings)}
    return dict.fromkeys(tidy(article.phrasings or [])) | chosen


def as_fields(phrasings: Phrasings) -> Row:
    """The fields of an `Article` that list these phrasings."""
    by_passage = defaultdict(list)
    for text, passage in phrasings.items():
        by_passage[passage].append(text)
    chosen = [{"text": passage, "phrasings": texts} for passage, texts in by_passage.items() if passage]
    return {"phrasings": list(phrasings) or None, "chosen_passages": chosen}


async def stored(connection: Connection, ids: Iterable[str]) -> dict[Key, Phrasings]:
    rows = await (await connection.execute(_STORED, [list(ids)])).fetchall()
    return {(row["article_id"], row["language"]): dict(sorted(row["phrasings"].items())) for row in rows}


async def linked(services: Services, article_id: str) -> list[str]:
    sql = "select distinct text from helpdesk.passages where article_id = %s and kind = 'phrasing' order by 1"
    return [row["text"] for row in await services.db.all(sql, [article_id])]


async def unlink(services: Services, article_id: str, texts: Iterable[str]) -> None:
    await services.db.run(_UNLINK, [article_id, tidy(texts)])


async def apply(connection: Connection, desk: Desk, changes: Mapping[Key, PhrasingChange]) -> list[int]:
    """Returns the ids of the passages that now need a vector."""
    adding: dict[str, list[str]] = defaultdict(list)
    for (id, _), change in changes.items():
        if change.add:
            adding[id] += change.add
        if change.remove:
            await connection.execute(_REMOVE, [id, change.remove])
    texts = defaultdict(list)
    if adding:
        sql = "select * from helpdesk.articles where id = any (%s)"
        for row in await (await connection.execute(sql, [list(adding)])).fetchall():
            texts[row["id"]].append(row)
    passage_ids = []
    for id, added in adding.items():
        passage_ids += await indexer.add_phrasings(connection, desk, texts[id], added)
    chosen = [
        {"article_id": id, "language": language, "text": text, "leads_to": passage}
        for (id, language), change in changes.items()
        for text, passage in change.choose.items()
    ]
    if chosen:
        await connection.execute(_CHOOSE, [json.dumps(chosen, ensure_ascii=False)])
    return passage_ids


async def _plan_import(
    connection: Connection, listed: Mapping[Key, Phrasings]
) -> tuple[dict[Key, PhrasingChange], list[Row]]:
    """What each source has changed since it was last imported, and the rows that remember this import.

    So a phrasing that an admin removed stays away, and one that an admin added is never removed.
    """
    if not listed:
        return {}, []
    ids = list({id for id, _ in listed})
    now = await stored(connection, ids)
    sql = "select * from helpdesk.imported_phrasings where article_id = any (%s)"
    rows = await (await connection.execute(sql, [ids])).fetchall()
    last = {(row["article_id"], row["language"]): row for row in rows}
    present, imported, still_listed = (defaultdict[str, set[str]](set) for _ in range(3))
    for (id, _), texts in now.items():
        present[id].update(texts)
    for (id, _), row in last.items():
        imported[id].update(row["added"])
    for (id, _), texts in ({key: row["listed"] for key, row in last.items()} | dict(listed)).items():
        still_listed[id].update(texts)

    pairs = [(id, text) for (id, _), texts in listed.items() for text in texts]
    cursor = await connection.execute(_UNLINKED, [[id for id, _ in pairs], [text for _, text in pairs]])
    unlinked = {(row["id"], row["text"]) async for row in cursor}

    changes, remembered = {}, []
    for (id, language), new in listed.items():
        old = last.get((id, language), {}).get("listed", {})
        if new == old:
            continue
        chosen = now.get((id, language), {})
        add = [text for text in new if text not in present[id] and (id, text) not in unlinked]
        changes[id, language] = PhrasingChange(
            add,
            remove=sorted((old.keys() & imported[id] & present[id]) - still_listed[id]),
            # A passage that an admin has chosen since the last import takes precedence.
            choose={
                text: passage
                for text, passage in new.items()
                if passage != old.get(text) == chosen.get(text) and (text in present[id] or text in add)
            },
        )
        added = sorted({*add, *(imported[id] & new.keys())})
        remembered.append({"article_id": id, "language": language, "listed": new, "added": added})
    return changes, remembered


async def follow_import(
    connection: Connection, desk: Desk, listed: Mapping[Key, Phrasings]
) -> tuple[set[Key], list[int]]:
    """Returns the texts whose phrasings changed, and the passages that now need a vector."""
    changes, remembered = await _plan_import(connection, listed)
    if remembered:
        await connection.execute(_REMEMBER, [json.dumps(remembered, ensure_ascii=False)])
    return {key for key, change in changes.items() if change}, await apply(connection, desk, changes)


async def copy(connection: Connection, desk: Desk, successors: Mapping[Key, Key]) -> None:
    """Give each text's phrasings to the text that takes its place, which keeps any that it has."""
    ids = {id for pair in successors.items() for id, _ in pair}
    now, changes = await stored(connection, ids), dict[Key, PhrasingChange]()
    for old, new in successors.items():
        lacking = {text: to for text, to in now.get(old, {}).items() if text not in now.get(new, {})}
        change = changes.setdefault(new, PhrasingChange())
        change.add += lacking
        change.choose |= lacking
    await apply(connection, desk, changes)


async def bring_back(connection: Connection, desk: Desk, created: list[Key], live: set[str]) -> list[int]:
    """Give texts that return after a deletion what they had. The ids in `live` never lost their phrasings."""
    if not created:
        return []
    rows = await (await connection.execute(_DELETED, list(map(list, zip(*created, strict=True))))).fetchall()
    changes = {
        (row["id"], row["language"]): PhrasingChange(
            add=[] if row["id"] in live else row["phrasings"], choose=row["leads_to"]
        )
        for row in rows
    }
    return await apply(connection, desk, changes)
