"""The routes, the crons and the commands, on a small desk and on one a hundred times its size.

    uv run python -m tests.benchmarks.speed.routes

They have 1,000 and 100,000 conversations, and 20 and 2,000 articles besides the sample's. Times are medians.
"Processor" and "Held" are of the large desk. The latter is the longest that other requests had to wait.
"""

import asyncio
import contextlib
import io
import os
import random
import time
from hashlib import md5
from statistics import median
from uuid import UUID

from infra import cli
from infra.routes import ROUTES
from shared.knowledge import store
from shared.knowledge.article import Article
from tests import desk as drivers
from tests.benchmarks import console, learning
from tests.benchmarks.speed.client import Client
from tests.benchmarks.speed.rig import install, rig
from tests.benchmarks.speed.stopwatch import Lap, Stopwatch
from tests.benchmarks.speed.visits import VISITS, Day, call
from tests.benchmarks.timing import SIZES
from tests.infra.running import command
from tests.stand_ins import resend, website, whatsapp
from tests.stand_ins.server import serving

REPEATS = 5
ADMIN = UUID(int=1)

# Every member has signed in and used WhatsApp, a third of the conversations were there, and half of those
# who got no answer took a choice. Each escalation has a note, and was e-mailed to three people.
FILL = """
set session_replication_role = replica;
update helpdesk.members
set email = id || '@example.org', signed_in_as = id || '@example.org', whatsapp = abs(hashtext(id::text));
insert into helpdesk.sessions (member_id, email, expires_at)
select id, email, now() + interval '30 days' from helpdesk.members;
insert into helpdesk.whatsapp_chats (id, member_id, number, wrote_at)
select id, id, whatsapp, now() - interval '2 days' from helpdesk.members on conflict do nothing;
update helpdesk.conversations set whatsapp_chat_id = member_id
where hashtext(id::text) % 3 = 0 and member_id in (select id from helpdesk.whatsapp_chats);
insert into helpdesk.whatsapp_outbox (chat_id, key, conversation_id, status, provider_id, queued_at)
select whatsapp_chat_id, m.id, c.id, 'read', m.id, m.created_at
from helpdesk.conversations c join helpdesk.messages m on m.conversation_id = c.id
where whatsapp_chat_id is not null and role = 'assistant';
insert into helpdesk.whatsapp_inbox
select key, chat_id, true, queued_at from helpdesk.whatsapp_outbox
where queued_at > now() - interval '7 days';
update helpdesk.messages set choices = '[{"id": "1", "label": "Fees", "preview": "The fee"}]'
where not answered and random() < 0.5;
insert into helpdesk.messages (id, conversation_id, role, content, language, created_at, choice)
select md5(id::text)::uuid, conversation_id, role, content, language, created_at, '1'
from helpdesk.messages where choices <> '[]';
insert into helpdesk.taken_choices
select md5(m.id::text)::uuid, question_id, article_id, p.language, text, array[p.id], created_at
from helpdesk.messages m, helpdesk.passages p
where choices <> '[]' and article_id = 'notice-0' and p.position = 1;
insert into helpdesk.notes
select id, conversation_id, null, 'Rang them.', created_at from helpdesk.escalations;
insert into helpdesk.alerts (kind, conversation_id, escalation_id, due_at)
select 'escalation', conversation_id, id, created_at from helpdesk.escalations;
insert into helpdesk.deliveries (alert_id, channel, address, status, provider_id, next_try_at)
select id, 'email', n || '@example.org', 'delivered', id, due_at
from helpdesk.alerts, generate_series(1, 3) n;
reset session_replication_role
"""

# One for each function that the sample desk reads from. `compare` times the start of `message`.
STARTS = """
/chat/rate-limit /chat/escalate /chat/conversations /admin/sources /admin/ai-status /health
/cron/backfill /cron/summarize /cron/maintain
"""

COMMANDS = [
    "ask How much is membership?",
    "members list member77",
    "sign-in admin@example.org",
    "ingest {site}",
    "language ta --name Tamil --no-model --desk {folder}/desk",
    "settings bma",
    "doctor",
    "migrate",
    "export {folder}/export",
    "backup {folder}/desk.dump",
]


def filled_id(name):
    return UUID(md5(name.encode()).hexdigest())


def notices(count):
    """Articles of 2,500 characters, with words as unevenly common as in real text, and some figures."""
    chance = random.Random(0)

    def sentence():
        words = " ".join(console.word(int(20000 ** chance.random())) for _ in range(11))
        return words.capitalize() + (f" costs ₹{chance.randrange(900)}." if chance.random() < 0.2 else ".")

    return [
        Article(id=f"notice-{n}", language="en", title=sentence()[:20], content=" ".join(lines))
        for n in range(count)
        for lines in [[sentence() for _ in range(30)]]
    ]


async def fill(desk, size):
    services = desk.services
    await store.save(services, notices(size // 50), seconds=600)
    for sql in (learning.FILL.format(size=size), FILL, "vacuum analyze"):
        await services.db.run(sql)


@contextlib.asynccontextmanager
async def channels(desk):
    """Sets up sign-in, e-mail and WhatsApp. Gives two stand-ins, and a small site's address."""
    mail, meta = resend.ResendStandIn(), whatsapp.WhatsAppStandIn()
    pages = {path: website.page(path, f"Page {path} of the club.") for path in ("/", "/fees", "/hall")}
    with (
        serving(mail.app) as mail_url,
        serving(meta.app) as meta_url,
        serving(website.Website(pages)) as site,
    ):
        desk.settings |= {
            "HELPDESK_SECRET": desk.secret,
            "HELPDESK_URL": site,
            "HELPDESK_SIGN_IN": "own",
            "RESEND_API_KEY": resend.KEY,
            "RESEND_API_URL": mail_url,
            "RESEND_FROM": "desk@example.org",
            "RESEND_WEBHOOK_SECRET": resend.WEBHOOK_SECRET,
            "WHATSAPP_TOKEN": whatsapp.TOKEN,
            "WHATSAPP_PHONE_NUMBER_ID": whatsapp.NUMBER_ID,
            "WHATSAPP_APP_SECRET": whatsapp.SECRET,
            "WHATSAPP_VERIFY_TOKEN": whatsapp.VERIFY,
            "WHATSAPP_API_URL": meta_url,
            "WHATSAPP_NUMBER": "917000000000",
        }
        await desk.reconnect()
        yield mail, meta, site


async def time_routes(desk, mail, meta, site, numbers=range(1, REPEATS + 1)):
    watch = Stopwatch(desk.services)
    admin = await watch.person(ADMIN, email="admin@example.org", role="admin")
    await call(admin, "PATCH /admin/settings", {"set": {"guests": True}, "was": {"guests": False}})
    cron = drivers.Person(watch.client, None, drivers.CRON_SECRET)
    first = await watch.calling("GET /cron/maintain, first of all", cron.get("/cron/maintain"))
    print(f"The first run of maintain: {first.json()['result']}")
    await desk.services.db.run("analyze")
    for number in numbers:
        member = await watch.person(filled_id(f"m{number}"), plan="paid")
        member.conversation = str(filled_id(f"c{5 * number}"))
        phone = whatsapp.Phone(watch.client, meta, desk.services.now, f"91900000{number:04}")
        for visit in VISITS:
            await visit(Day(desk, watch, mail, site, admin, member, phone))
    return watch.laps


def time_command(desk, words):
    """Seconds, and the command's own seconds of processor time."""
    began, before = time.perf_counter(), os.times()
    done = command(desk.folder, *words.split(), PYTHONDONTWRITEBYTECODE="", **desk.settings)
    assert done.returncode == 0 or (words == "doctor" and not done.stderr), done.stderr
    return time.perf_counter() - began, sum(os.times()[2:4]) - sum(before[2:4])


async def time_start(desk, programs, route):
    """From a new process to its first reply, under functions-framework, with only production dependencies."""
    token = drivers.CRON_SECRET if route.role == "cron" else drivers.token(ADMIN)
    desk.source(route.function)
    began = time.perf_counter()
    with desk.function(route.function, programs=programs) as instance:
        await Client(instance.port).request("GET", route.path, token)
        return time.perf_counter() - began


async def print_starts(desk):
    programs = install(desk.source("start"), desk.folder / "environment")
    for route in (route for route in ROUTES if route.method == "GET" and route.path in STARTS.split()):
        print(f"Start to GET {route.path}: {await time_start(desk, programs, route) * 1000:.0f} ms")
    for name in ("", *cli.COMMANDS):
        _, processor = min(time_command(desk, f"{name} --help") for _ in range(2))
        print(f"helpdesk {name} --help: {processor * 1000:.0f} ms of processor time")


async def measure(size):
    async with rig() as desk, channels(desk) as (mail, meta, site):
        await fill(desk, size)
        laps = await time_routes(desk, mail, meta, site)
        if size == SIZES[0]:
            await print_starts(desk)
        for words in COMMANDS:
            seconds = time_command(desk, words.format(folder=desk.folder, site=site))
            laps[f"helpdesk {words.split()[0]}"].append(Lap(*seconds, 0))
        return laps


def print_table(runs):
    """Takes the laps of a small run and of a large one, by their headings."""
    small, large = runs.values()
    print(f"{'ms':<48}" + "".join(f"{heading:>10}" for heading in (*runs, "Processor", "Held")))
    for name in small:
        medians = (median(lap.seconds for lap in laps[name]) for laps in (small, large))
        own = median(lap.processor for lap in large[name]), max(lap.held for lap in large[name])
        print(f"{name:<48}" + "".join(f"{seconds * 1000:>10.0f}" for seconds in (*medians, *own)))


def main():
    print(f"Load before the run: {os.getloadavg()[0]:.2f}")
    with contextlib.redirect_stderr(io.StringIO()):
        print_table({f"{size:,}": asyncio.run(measure(size)) for size in SIZES})


if __name__ == "__main__":
    main()
