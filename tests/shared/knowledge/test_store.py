import asyncio
from datetime import date

import pytest

from functions.admin.knowledge import listing, recovery
from functions.conversations.articles import text_in_scope
from shared.core.errors import Invalid, NotFound
from shared.knowledge import indexer, phrasings, store
from shared.members.scope import Scope
from tests.knowledge import article, find, ids
from tests.stand_ins.embedder import BagOfWords

LONG = "\n\n".join(f"## Rule {n}\n\nMembers follow rule number {n}." for n in range(6))


async def count(services, table):
    return await services.db.value(f"select count(*) from helpdesk.{table}")


async def version(services):
    return await services.db.value("select version from helpdesk.knowledge")


async def test_saving_twice_changes_nothing_and_shortening_leaves_no_tail(services):
    rules = article("rules", LONG, tags=["a"], details={"kind": "Law"}, valid_from=date(2020, 1, 1))
    assert [saved.status for saved in await store.save(services, [rules])] == ["created"]
    before = await count(services, "passages"), await version(services)
    assert [saved.status for saved in await store.save(services, [rules])] == ["unchanged"]
    assert (await count(services, "passages"), await version(services)) == before
    assert [saved.status for saved in await store.save(services, [article("rules", "Be kind.")])] == [
        "updated"
    ]
    assert await count(services, "passages") == await count(services, "vectors") == 2


async def test_old_text_is_gone_from_search_as_soon_as_a_change_returns(services):
    await store.save(services, [article("parking", "Parking costs ₹20.")])
    assert (await find(services, "parking")).results[0].text == "Parking costs ₹20."
    await store.save(services, [article("parking", "Parking is free.")])
    assert (await find(services, "parking")).results[0].text == "Parking is free."
    await store.save(services, [article("parking", "Parking is free.", active=False)])
    assert ids(await find(services, "parking")) == []
    await store.save(services, [article("parking", "Parking is free.")])
    assert ids(await find(services, "parking")) == ["parking"]
    await store.delete(services, "parking")
    assert ids(await find(services, "parking")) == []


async def test_an_interrupted_save_leaves_the_old_version_whole(services, monkeypatch):
    await store.save(services, [article("rules", LONG)])
    before = await count(services, "passages")

    async def crash(*_):
        raise asyncio.CancelledError

    monkeypatch.setattr(indexer, "_add", crash)
    with pytest.raises(asyncio.CancelledError):
        await store.save(services, [article("rules", "Be kind.")])
    assert (await store.get(services, "rules"))[0].content == LONG
    assert await count(services, "passages") == before
    assert await store.versions(services, "rules") == []


async def test_simultaneous_saves_leave_one_whole_version(services):
    await asyncio.gather(*(store.save(services, [article("rules", f"Text {n}.")]) for n in range(6)))
    (stored,) = await store.get(services, "rules")
    assert (await find(services, "rules")).results[0].text == stored.content
    assert len(await store.versions(services, "rules")) == 5


async def test_only_changed_passages_are_embedded(services):
    services.embedder = embedder = BagOfWords()
    await store.save(services, [article("rules", LONG)])
    embedder.passages.clear()
    await store.save(services, [article("rules", f"A new opening.\n\n{LONG}", category="general")])
    assert embedder.passages == ["Rules A new opening."]


async def test_a_missing_language_is_detected_and_a_repeated_id_refused(services):
    mizo = article("a", "Member man chu kum khatah ₹500 a ni a, office-ah pek tur a ni.", language=None)
    assert (await store.save(services, [mizo]))[0].language == "lus"
    with pytest.raises(Invalid, match="Two articles"):
        await store.save(services, [article("b", "One."), article("b", "Two.")])
    assert await count(services, "articles") == 1


async def test_a_replaced_or_deleted_text_can_be_restored(services):
    await store.save(
        services, [article("fees", "₹400.", tags=["money"]), article("fees", "Cheng 400.", language="lus")]
    )
    await store.save(services, [article("fees", "₹500.")])
    await store.delete(services, "fees", "en")
    assert [one.language for one in await store.get(services, "fees")] == ["lus"]
    versions = await store.versions(services, "fees")
    assert [one.article.content for one in versions] == ["₹500.", "₹400."]
    await recovery.restore(services, "fees", versions[1].version)
    restored = (await store.get(services, "fees"))[0]
    assert (restored.content, restored.tags) == ("₹400.", ["money"])
    with pytest.raises(NotFound):
        await recovery.restore(services, "other", versions[1].version)


async def test_members_read_what_is_in_scope_in_their_language_or_another(services):
    await store.save(
        services, [article("fees", "₹500."), article("old", "Over.", valid_until=date(2020, 1, 1))]
    )
    members, guests = (Scope(audience, (), services.today) for audience in ("members", "guests"))
    assert (await text_in_scope(services, "fees", "lus", members)).language == "en"
    for id, scope in (("fees", guests), ("old", members), ("none", members)):
        with pytest.raises(NotFound):
            await text_in_scope(services, id, "en", scope)


async def test_a_linked_phrasing_leads_to_its_article_through_edits_until_unlinked(services, articles):
    await store.link(services, "office", ["When can I drop by?", " When can  I drop by? "])
    await store.save(
        services, [article("office", "Saturdays."), article("office", "Inrinni.", language="lus")]
    )
    await store.delete(services, "office", "en")
    found = await find(services, "when can i drop by")
    assert found.answerable and ids(found)[0] == "office"
    assert "drop" not in repr(found.results)
    assert await phrasings.linked(services, "office") == ["When can I drop by?"]
    await phrasings.unlink(services, "office", ["When can I drop by?"])
    assert not (await find(services, "when can i drop by")).answerable


async def test_the_list_is_paged_by_id_and_searched_without_accents(services, articles):
    first = await listing.page(services, limit=2)
    assert (first.total, len(first.articles)) == (3, 2)
    assert len((await listing.page(services, offset=2)).articles) == 1
    (fees,) = (await listing.page(services, "CHHUNG 5,000")).articles
    assert [text.language for text in fees.texts] == ["en", "lus"]
    assert [one.id for one in (await listing.page(services, category="events")).articles] == ["football"]
