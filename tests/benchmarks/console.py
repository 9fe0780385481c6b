"""How long the console's lists take through the API, on a small desk and on one of 100,000 conversations.

    python -m tests.benchmarks.console

Each figure is the median of nine requests, in process, with Postgres on the same machine.
"""

from functools import partial
from hashlib import md5

from tests.benchmarks.timing import compare_sizes, median_ms

# A message has 40 words out of 20,000, the nth commonest being used about 1/n as often as the first.
# Five conversations to a member and six messages to each. One in five was escalated, one in five has
# feedback, and one in a hundred is still open or urgent.
FILL = """
set session_replication_role = replica;
insert into helpdesk.members (id, name, email, plan)
select md5('m' || n)::uuid, 'Member ' || md5(n::text), 'member' || n || '@example.org', 'paid'
from generate_series(0, {size} / 5) n;
create temporary table numbered as
select n, md5('c' || n)::uuid as id, now() - n * interval '5 minutes' as at from generate_series(1, {size}) n;
insert into helpdesk.conversations (id, member_id, language, title, created_at, updated_at, urgent_at,
                                    message_count)
select id, md5('m' || n / 5)::uuid, 'en', 'About ' || md5(n::text), at, at,
       case when n % 100 = 1 then at end, 6
from numbered;
insert into helpdesk.messages (id, conversation_id, role, content, language, created_at)
select md5(n || ' ' || turn)::uuid, id, (array['assistant', 'user'])[turn % 2 + 1],
       (select translate(string_agg(left(md5(floor(20000 ^ random())::text), 6), ' '),
                         '0123456789', 'ghijklmnop')
        from generate_series(1, 40) where n + turn > 0), 'en', at
from numbered, generate_series(1, 6) turn order by n desc, turn;
insert into helpdesk.escalations (conversation_id, status, priority, created_at, closed_at)
select id, case when n % 100 = 0 then 'pending' else 'resolved' end, n % 3 + 1, at,
       case when n % 100 > 0 then at end
from numbered where n % 5 = 0;
insert into helpdesk.alerts (kind, conversation_id, escalation_id, due_at)
select 'escalation', conversation_id, id, created_at from helpdesk.escalations;
insert into helpdesk.deliveries (alert_id, channel, address, status, next_try_at)
select id, 'email', 'staff@example.org', 'accepted', due_at from helpdesk.alerts;
insert into helpdesk.feedback (conversation_id, message_id, helpful, created_at)
select id, md5(n || ' 2')::uuid, n % 20 > 2, at from numbered where n % 5 = 2;
drop index helpdesk.conversation_words_words_idx;
insert into helpdesk.conversation_words
select conversation_id, array_to_tsvector(string_to_array(string_agg(content, ' '), ' '))
from helpdesk.messages group by conversation_id;
create index on helpdesk.conversation_words using gin (words);
reset session_replication_role;
analyze
"""


def word(rank):
    return md5(str(rank).encode()).hexdigest()[:6].translate(str.maketrans("0123456789", "ghijklmnop"))


SEARCHES = {
    "the commonest word": word(1),
    "a word in 2% of them": word(1200),
    "a rare word": word(19000),
    "three words": f"{word(1)} {word(20)} {word(3000)}",
    "two letters": word(700)[:2],
    "a name": "member77",
    "no match": "zzz",
}

PATHS = {
    "Counts": "/admin/inbox",
    "Open escalations": "/admin/escalations?status=open",
    "Resolved escalations": "/admin/escalations?status=resolved",
    "Urgent conversations": "/admin/conversations?urgent=true",
    "Conversations": "/admin/conversations",
    "Conversations, halfway down": "/admin/conversations?offset={half}",
    **{f"Search, {name}": f"/admin/conversations?limit=30&search={text}" for name, text in SEARCHES.items()},
    "One conversation": "/admin/conversations/{conversation}",
    "Feedback to review": "/admin/feedback?show=to_review",
    "Alerts": "/admin/alerts",
    "Members": "/admin/members",
    "Members, search": "/admin/members?search=member77",
}


async def measure(services, admin, size):
    await services.db.run(FILL.format(size=size))
    await services.db.run("vacuum")
    conversation = await services.db.value("select conversation_id from helpdesk.escalations limit 1")
    return {
        name: await median_ms(partial(admin.get, path.format(half=size // 2, conversation=conversation)))
        for name, path in PATHS.items()
    }


if __name__ == "__main__":
    compare_sizes(measure)
