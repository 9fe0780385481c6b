"""How long the console's lists take through the API, on a small desk and on one of 100,000 conversations.

    python -m tests.benchmarks.console

Each figure is the median of nine requests, in process, with Postgres on the same machine.
"""

from functools import partial

from tests.benchmarks.timing import compare_sizes, median_ms

# Five conversations to a member and six messages to each. One in five was escalated, one in five has
# feedback, and one in a hundred is still open or urgent.
FILL = """
set session_replication_role = replica;
insert into helpdesk.members (id, name, email, plan)
select md5('m' || n)::uuid, 'Member ' || md5(n::text), 'member' || n || '@example.org', 'paid'
from generate_series(0, {size} / 5) n;
create temporary table numbered as
select n, md5('c' || n)::uuid as id, now() - n * interval '5 minutes' as at from generate_series(1, {size}) n;
insert into helpdesk.conversations (id, member_id, language, title, created_at, updated_at, urgent_at)
select id, md5('m' || n / 5)::uuid, 'en', 'About ' || md5(n::text), at, at, case when n % 100 = 1 then at end
from numbered;
insert into helpdesk.messages (id, conversation_id, role, content, language, created_at)
select md5(n || ' ' || turn)::uuid, id, (array['assistant', 'user'])[turn % 2 + 1],
       repeat('word ', 40), 'en', at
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
reset session_replication_role;
analyze
"""

PATHS = {
    "Counts": "/admin/inbox",
    "Open escalations": "/admin/escalations?status=open",
    "Resolved escalations": "/admin/escalations?status=resolved",
    "Urgent conversations": "/admin/conversations?urgent=true",
    "Conversations": "/admin/conversations",
    "Conversations, halfway down": "/admin/conversations?offset={half}",
    "Conversations, search with no match": "/admin/conversations?search=zzz",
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
