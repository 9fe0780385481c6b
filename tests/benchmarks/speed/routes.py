"""The routes, the crons and the commands, with 1,000 and with 100,000 conversations.

    uv run python -m tests.benchmarks.speed.routes

Each route is served by its own function, under functions-framework, with only the production dependencies.
"Start" is from a new process to its first reply, on the small desk. The other figures are medians.
"""

import asyncio
import os
import time
from hashlib import md5
from statistics import median
from uuid import UUID

from infra.routes import ROUTES
from shared.members import members
from tests import desk as drivers
from tests.benchmarks.learning import FILL
from tests.benchmarks.speed.client import Client
from tests.benchmarks.speed.rig import install, questions, rig
from tests.benchmarks.timing import SIZES
from tests.infra.running import command

REPEATS = 15
ADMIN = UUID(int=1)

# Those who make the requests may escalate, and the sources that they are shown need all their fields.
PREPARE = """
with paid as (update helpdesk.members set plan = 'paid' where id = any (%(askers)s))
update helpdesk.messages set sources = jsonb_build_array(sources->0 || '{"title": "Fees", "language": "en"}')
where answered
  and conversation_id in (select id from helpdesk.conversations where member_id = any (%(askers)s))
"""

# In an order that deletes last. Each request is made by another member, about one of their conversations.
REQUESTS = [
    ("POST", "/chat/start", {}),
    ("GET", "/chat/rate-limit", None),
    ("POST", "/chat/message", {"conversation_id": "{conversation}", "message": "{question}"}),
    ("GET", "/chat/conversations", None),
    ("GET", "/chat/conversations/{id}", None),
    ("GET", "/chat/me", None),
    ("GET", "/chat/answers", None),
    ("GET", "/chat/articles/{id}", None),
    ("POST", "/chat/escalate", {"conversation_id": "{conversation}"}),
    ("GET", "/desk", None),
    ("GET", "/health", None),
    ("GET", "/openapi.json", None),
    ("GET", "/admin/ai-status", None),
    ("GET", "/cron/backfill", None),
    ("GET", "/cron/summarize", None),
    ("GET", "/cron/maintain", None),
    ("GET", "/cron/maintain?if_due=true", None),
    ("GET", "/cron/ingest", None),
    ("GET", "/chat/escalate", None),
    ("GET", "/chat/whatsapp", None),
    ("GET", "/", None),
    ("GET", "/widget.js", None),
    ("GET", "/offline.js", None),
    ("GET", "/admin/sources", None),
    ("GET", "/admin/settings", None),
    ("GET", "/admin/settings/shades?colour=%23aa3355", None),
    ("GET", "/admin/wording/{language}", None),
    ("GET", "/admin/weekly-email", None),
    ("GET", "/admin/saved-replies", None),
    ("POST", "/admin/saved-replies", {"title": "{conversation}", "content": "{question}"}),
    ("GET", "/admin/deleted-conversations", None),
    ("POST", "/admin/conversations/{id}/notes", {"content": "{question}"}),
    ("POST", "/admin/conversations/{id}/passages", {"words": "{question}"}),
    ("POST", "/admin/conversations/{id}/draft", None),
    ("GET", "/admin/disagreements", None),
    ("GET", "/admin/conflicts", None),
    ("GET", "/admin/proposals", None),
    ("GET", "/admin/articles/{id}/phrasings", None),
    ("POST", "/admin/articles/{id}/passages", {"question": "{question}"}),
    ("DELETE", "/admin/members/{id}/sessions", None),
    ("DELETE", "/chat/conversations/{id}", None),
    ("DELETE", "/admin/members/{id}", None),
]

COMMANDS = [
    "--help",
    "ask How much is membership?",
    "members list member77",
    "sign-in admin@example.org",
    "migrate",
    "export {folder}/export-{number}",
    "backup {folder}/{number}.dump",
]


def filled_id(name):
    return UUID(md5(name.encode()).hexdigest())


async def time_route(desk, programs, method, path, body):
    """Seconds from the start of the process to the first reply, then the median of the others."""
    [route] = [route for route in ROUTES if (route.method, route.path) == (method, path.partition("?")[0])]
    asked, times = questions(), []
    desk.source(route.function)
    began = time.perf_counter()
    with desk.function(route.function, programs=programs) as instance:
        client = Client(instance.port)
        for number in range(1, REPEATS + 2):
            member, conversation = filled_id(f"m{number}"), filled_id(f"c{5 * number}")
            token = drivers.token(ADMIN if route.role in ("staff", "admin") else member)
            subject = path.partition("/{id}")[0].rpartition("/")[2]
            id = {"articles": "membership-fees", "members": member}.get(subject, conversation)
            values = {"conversation": conversation, "question": next(asked)[0]}
            await client.request(
                method,
                path.format(id=id, language="lus"),
                drivers.CRON_SECRET if route.role == "cron" else token,
                body and {name: text.format(**values) for name, text in body.items()},
                prefix=route.full_path.removesuffix(route.path),
            )
            times.append(time.perf_counter() - began)
            began = time.perf_counter()
    return times[0], median(times[1:])


def time_command(desk, words):
    times = []
    for number in range(3):
        began = time.perf_counter()
        filled = words.format(folder=desk.folder, number=number).split()
        done = command(desk.folder, *filled, PYTHONDONTWRITEBYTECODE="", **desk.settings)
        times.append(time.perf_counter() - began)
        assert done.returncode == 0, done.stderr
    return None, median(times)


async def measure(size):
    async with rig() as desk:
        desk.settings |= {"HELPDESK_SECRET": desk.secret, "HELPDESK_URL": "https://desk.example.org"}
        await desk.services.db.run(FILL.format(size=size))
        await desk.services.db.run(PREPARE, {"askers": [filled_id(f"m{n}") for n in range(REPEATS + 2)]})
        await desk.services.db.run("vacuum analyze")
        await members.save(
            desk.services, members.MemberEntry(id=ADMIN, email="admin@example.org", role="admin")
        )
        programs = install(desk.source("start"), desk.folder / "environment")
        routes = {
            f"{method} {path}": await time_route(desk, programs, method, path, body)
            for method, path, body in REQUESTS
        }
        names = {words: f"helpdesk {words.partition(' {')[0]}" for words in COMMANDS}
        return routes | {name: time_command(desk, words) for words, name in names.items()}


def main():
    print(f"Load before the run: {os.getloadavg()[0]:.2f}")
    small, large = (asyncio.run(measure(size)) for size in SIZES)
    print(f"{'ms':<48}{'Start':>8}{SIZES[0]:>10,}{SIZES[1]:>10,}")
    for name, (start, warm) in small.items():
        cold = f"{start * 1000:.0f}" if start else ""
        print(f"{name:<48}{cold:>8}{warm * 1000:>10.1f}{large[name][1] * 1000:>10.1f}")


if __name__ == "__main__":
    main()
