"""How long the dashboard and the gaps take through the API, with 1,000 and with 100,000 conversations.

    python -m tests.benchmarks.learning

Each figure is the median of five requests, in process, with Postgres on the same machine.
Embeddings are random and take no time, so the figures are the desk's own share.
"""

import math
import random
import time
from datetime import timedelta
from functools import partial

from functions.maintain import learning
from shared.ai.embedder import DIMENSIONS
from shared.knowledge import store
from shared.knowledge.article import Article
from tests.benchmarks.timing import compare_sizes, median_ms

# A year of conversations with three questions each. One question in ten is missed, and each missed
# phrasing is asked about six times. One answer in ten is rated, and one conversation in twenty escalated.
FILL = """
set session_replication_role = replica;
select setseed(0);
insert into helpdesk.members (id) select md5('m' || n)::uuid from generate_series(0, {size} / 5) n;
create temporary table asked as
select n, turn, md5('c' || n)::uuid as conversation, md5('m' || n / 5)::uuid as member,
    md5('q' || n || turn || ' ' || n)::uuid as id, md5('r' || n || turn || ' ' || n)::uuid as reply,
    now() - (n + random()) * interval '365 days' / {size} as at, random() > 0.1 as answered,
    (random() * {size} / 20)::int as phrasing, (random() ^ 3 * 199)::int as article,
    case when random() < 0.6 then 'en' else 'lus' end as language
from generate_series({size} - 1, 0, -1) n, generate_series(1, 3) turn order by at;
insert into helpdesk.conversations (id, member_id, language, created_at, updated_at)
select conversation, member, language, at, at from asked where turn = 1;
insert into helpdesk.messages (id, conversation_id, role, content, language, created_at, kind, digest)
select id, conversation, 'user',
    concat_ws(' ', 'Is there', phrasing / 3, phrasing / 3 + 10000, phrasing + 20000),
    'en', at, 'question', md5(phrasing::text) from asked;
insert into helpdesk.messages
    (id, conversation_id, role, content, language, created_at, question_id, answered, tier, sources)
select reply, conversation, 'assistant', repeat('word ', 60), language, at, id, answered,
    1 + (random() < 0.1)::int,
    case when answered then jsonb_build_array(jsonb_build_object(
        'id', 'article-' || article, 'category', 'category-' || article % 8, 'passage', repeat('word ', 100),
        'title', 'Fees', 'language', 'en'
    )) else '[]' end
from asked;
insert into helpdesk.turns
    (member_id, idempotency_key, day, allowance, started_at, lease_until, finished, milliseconds, tokens)
select member, id, at::date, 'quota', at, at, true, 700 + random() ^ 4 * 3000,
    jsonb_build_object(case when random() < 0.9 then 'gemini-3.5-flash-lite' else 'gemini-helium' end,
        '{{3000, 200}}'::int[])
from asked;
insert into helpdesk.feedback (conversation_id, message_id, helpful, created_at)
select conversation, reply, random() > 0.15, at from asked where answered and random() < 0.1;
insert into helpdesk.escalations (conversation_id, status, created_at, first_reply_at, closed_at)
select conversation, 'resolved', at, at + random() * interval '3 hours', at
from asked where turn = 1 and n % 20 = 0;
reset session_replication_role;
analyze
"""


class RandomEmbedder:
    model = "random"

    async def embed_questions(self, texts):
        vectors = [[random.random() - 0.5 for _ in range(DIMENSIONS)] for _ in texts]
        return [[value / size for value in one] for one in vectors for size in [math.hypot(*one)]]


async def measure(services, admin, size):
    db = services.db
    await store.save(
        services, [Article(id=f"article-{n}", title=f"Title {n}", content="word " * 400) for n in range(200)]
    )
    services.embedder = RandomEmbedder()
    await db.run(FILL.format(size=size))
    start = time.perf_counter()
    await learning.run(services, 600)
    figures = {"Grouping a year's gaps at once (one run)": (time.perf_counter() - start) * 1000}
    await db.run("vacuum analyze")

    async def timed(name, path, before=None):
        figures[name] = await median_ms(partial(admin.get, path), before and partial(db.run, before), runs=5)

    year = f"first={services.today - timedelta(days=364)}"
    uncount = "truncate helpdesk.day_counts"
    await timed("Dashboard, a year that was never counted", f"/admin/dashboard?{year}", uncount)
    await timed("Dashboard, a year", f"/admin/dashboard?{year}")
    await timed("Dashboard, 30 days", "/admin/dashboard")
    await timed("CSV, a year", f"/admin/dashboard.csv?{year}")
    await timed("Gaps", "/admin/gaps")
    first = (await admin.get("/admin/gaps")).json()["gaps"][0]["id"]
    await timed("One gap", f"/admin/gaps/{first}")
    forget = "delete from helpdesk.gap_questions where digest = md5('7')"
    await timed("Gaps, with a new phrasing to group", "/admin/gaps", forget)
    await timed("Articles, searching 200", "/admin/articles?words=title")
    return figures


if __name__ == "__main__":
    compare_sizes(measure)
