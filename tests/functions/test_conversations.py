import pytest

from functions.admin import erasure
from shared.knowledge import store
from tests.conftest import ARTICLES
from tests.stand_ins.gemini import says

pytestmark = pytest.mark.usefixtures("articles")


async def test_conversations_are_listed_latest_first_in_pages(free):
    ids = [await free.start() for _ in range(3)]
    free.conversation = ids[0]
    await free.ask("How much is membership?")
    first = (await free.get("/chat/conversations", limit=2)).json()
    rest = (await free.get("/chat/conversations", limit=2, offset=first["next_offset"])).json()
    assert [each["id"] for each in first["conversations"] + rest["conversations"]] == [ids[0], ids[2], ids[1]]
    assert "₹500" in first["conversations"][0]["preview"]
    assert rest["next_offset"] is None


async def test_somebody_elses_conversation_is_not_found(free, paid):
    await free.ask("How much is membership?")
    paid.conversation = free.conversation
    path = f"/chat/conversations/{free.conversation}"
    responses = [await paid.get(path), await paid.request("DELETE", path), await paid.send("hello")]
    assert [response.status_code for response in responses] == [404, 404, 404]
    assert len(await free.messages()) == 2


async def test_deleting_a_conversation_gives_no_quota_back(free):
    await free.ask("How much is membership?")
    path = f"/chat/conversations/{free.conversation}"
    assert (await free.request("DELETE", path)).status_code == 204
    assert (await free.get(path)).status_code == 404
    assert await free.used() == 1


async def test_an_edited_or_deleted_article_leaves_every_answer_at_once(services, free, paid):
    assert "₹500" in (await free.ask("How much is membership?"))["content"]
    await store.save(services, [ARTICLES[0].model_copy(update={"content": "Membership costs ₹650 a year."})])
    assert "₹650" in (await paid.ask("How much is membership?"))["content"]
    await store.delete(services, "fees")
    await paid.start()
    assert "₹" not in (await paid.ask("How much is membership?"))["content"]


# What holds nothing of any member's. A new table must either cascade from a member or be named here.
NOBODYS = {
    "sign_in_codes",  # Only keyed hashes, for a day.
    "probed_languages",
    *("sources", "source_pages", "source_articles"),
    *("migrations", "desk", "cron_runs", "token_use", "day_counts", "whatsapp_receipts", "whatsapp_use"),
    *("articles", "article_versions", "passages", "vectors", "calibrations", "knowledge", "outdated_texts"),
    *(
        "wordings",
        "wording_questions",
        "question_scales",
        "imports",
        "import_conflicts",
        "deleted_phrasings",
        "imported_phrasings",
        "removed_phrasings",
        "scans",
        "article_words",
        "saved_replies",
        "dismissed_findings",
    ),
}


async def test_every_table_of_members_data_cascades_from_the_member(services):
    rows = await services.db.all(
        """with recursive erased(oid) as (
               select 'helpdesk.members'::regclass::oid
               union select conrelid from pg_constraint join erased on confrelid = erased.oid
               where confdeltype = 'c'
           )
           select relname from pg_class
           where relnamespace = 'helpdesk'::regnamespace and relkind = 'r'
             and oid not in (select oid from erased)"""
    )
    assert {row["relname"] for row in rows} == NOBODYS


async def test_erasing_leaves_nothing_of_a_member_in_postgres_or_redis(
    gemini, services, person, paid, admin, cron
):
    leaver = await person(name="Zzleaver", email="zzleaver@example.org", plan="paid")
    gemini.script = [says("Zzleaver, it costs ₹500 a year."), says("", answered=False, topic="ours")]
    reply = await leaver.ask("I am Zzleaver. How much is membership?")
    await leaver.ask("Can Zzleaver get a gym discount?")
    await leaver.ask("Zzleaver's father is in hospital")
    feedback = {"helpful": False, "correction": "Zzleaver disagrees"}
    await leaver.request("PUT", f"/chat/messages/{reply['message_id']}/feedback", json=feedback)
    await leaver.post("/chat/escalate", {"conversation_id": leaver.conversation, "reason": "Zzleaver"})
    await cron("maintain")
    await paid.ask("When is the office open?")

    async def traces():
        marks = ("zzleaver", str(leaver.id), leaver.conversation)
        tables = await services.db.all("select tablename from pg_tables where schemaname = 'helpdesk'")
        places = {
            row["tablename"]: await services.db.value(
                f"select string_agg(t::text, '') from helpdesk.{row['tablename']} t"
            )
            for row in tables
        }
        for key in await services.redis.command("KEYS", "*"):
            plain = await services.redis.command("TYPE", key) == "string"
            places[key] = key + (await services.redis.command("GET", key) if plain else "")
        return {
            place for place, text in places.items() if any(mark in (text or "").lower() for mark in marks)
        }

    assert await traces() >= {"members", "messages", "turns", "feedback", "escalations"}
    assert await erasure.erase(services, leaver.id)
    assert await traces() == set()
    assert len(await paid.messages()) == 2
