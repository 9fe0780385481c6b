"""What members, staff and other services do in a day, for `routes` to time. Each can be repeated."""

import re
from dataclasses import dataclass
from uuid import uuid4

from functions.ingest.sources import catalogue
from tests import desk, letters
from tests.benchmarks.speed.rig import Rig
from tests.benchmarks.speed.stopwatch import Stopwatch
from tests.stand_ins.resend import ResendStandIn
from tests.stand_ins.whatsapp import VERIFY, Phone

MEMBERS_READ = "rate-limit conversations me answers escalate whatsapp articles/membership-fees"
ADMINS_READ = """
ai-status inbox escalations conversations feedback alerts alerts/channels members staff contacts articles
deleted-articles deleted-conversations disagreements gaps dashboard weekly-email saved-replies
settings/shades?colour=%23aa3355
"""


@dataclass
class Day:
    rig: Rig
    watch: Stopwatch
    resend: ResendStandIn
    site: str
    admin: desk.Person
    member: desk.Person  # Paid, and in a conversation from the past.
    phone: Phone

    @property
    def question(self):
        return next(self.rig.questions)[0]


async def call(person, request, body=None, **options):
    response = await person.request(*request.split(), json=body, **options)
    return response.json() if "json" in response.headers.get("content-type", "") else None


async def look_around(day):
    for path in MEMBERS_READ.split():
        await day.member.get(f"/chat/{path}")
    for path in ADMINS_READ.split():
        await day.admin.get(f"/admin/{path}")
    for path in ("/desk", "/health", "/openapi.json", "http://desk/", "http://desk/widget.js"):
        await day.member.get(path)


async def sign_in(day):
    client, mailbox = day.member.client, {"email": f"{uuid4().hex}@example.org"}
    await client.post("/auth/code", json=mailbox)
    [code] = re.findall(r"\b\d{8}\b", day.resend.sent[-1]["subject"])
    token = (await client.post("/auth/sign-in", json=mailbox | {"code": code})).json()["token"]
    member, guest = desk.Person(client, None, token), (await client.post("/chat/start", json={})).json()
    await member.post("/chat/guest", {"guest_token": guest["guest_token"]})
    await member.post("/auth/sign-out", {})
    await call(day.admin, f"DELETE /admin/members/{day.member.id}/sessions")


async def whatsapp(day):
    await day.phone.client.get(f"/hooks/whatsapp?hub.mode=subscribe&hub.verify_token={VERIFY}")
    code = (await call(day.member, "POST /chat/whatsapp"))["code"]
    await day.watch.calling("POST /hooks/whatsapp, a link code", day.phone.send(code))
    reply = await day.phone.ask(day.question)
    await day.watch.calling("POST /hooks/whatsapp, a delivery report", day.phone.report(reply, "delivered"))
    await call(day.member, "DELETE /chat/whatsapp")


async def hand_over(day):
    member, admin = day.member, day.admin
    reply = await member.ask("How much is membership?")
    await call(member, f"PUT /chat/messages/{reply['message_id']}/feedback", {"helpful": False})
    asked = await call(member, "POST /chat/escalate", {"conversation_id": member.conversation})
    await admin.client.post("/hooks/resend", **day.resend.event("delivered", "admin@example.org"))
    case, request = (
        f"/admin/conversations/{member.conversation}",
        f"/admin/escalations/{asked['escalation_id']}",
    )
    await admin.post(f"{request}/acknowledge", {})
    await call(admin, f"PATCH {request}", {"priority": 1})
    await admin.post(f"{case}/notes", {"content": day.question})
    [note, *_] = (await call(admin, f"GET {case}"))["notes"]
    await call(admin, f"DELETE /admin/notes/{note['id']}")
    await admin.post(f"{case}/passages", {})
    await admin.post(f"{case}/draft")
    day.rig.gemini(generation={"reply": {"translation": "It is free."}})
    await admin.post(f"/admin/messages/{reply['message_id']}/translation")
    day.rig.gemini()
    await admin.post(f"{request}/reply", {"message": "We will ring you."})
    await member.messages()
    await admin.post(f"{request}/resolve", {})
    await admin.post(f"{case}/escalate", {})
    await call(member, f"DELETE /chat/conversations/{member.conversation}")
    await admin.post(f"{case}/trace/handled")


async def teach(day):
    admin, article = day.admin, "/admin/articles/membership-fees"
    proposals = (await call(admin, "GET /admin/proposals"))["proposals"]
    proposal = f"/admin/proposals/{proposals[0]['id']}"
    await admin.post(f"{proposal}/decline")
    await call(admin, f"DELETE {proposal}/decline")
    await admin.post(f"{proposal}/accept", {"phrasing": day.question})
    question = day.question
    offers = await call(admin, f"POST {article}/passages", {"question": question})
    after = {"language": offers["texts"][0]["language"], "after": offers["texts"][0]["passages"][0]["text"]}
    await admin.post(f"{article}/sentences", after | {"text": day.question})
    await admin.post("/admin/lessons", {"article_id": "membership-fees", "phrasings": [question]})
    await admin.get(f"{article}/phrasings")
    await admin.post(f"{article}/unlink", {"phrasing": question})
    await admin.post("/admin/search", {"question": question, "reply": "written"})


async def edit_articles(day):
    admin, id = day.admin, uuid4().hex
    article = {"id": id, "title": "Hall", "language": "en", "content": "The hall seats 80."}
    await admin.post("/ingest", {"articles": [article]})
    [text] = (await call(admin, f"GET /admin/articles/{id}"))["texts"]
    await call(admin, f"PUT /admin/articles/{id}", {"texts": [text | {"content": "The hall seats 90."}]})
    await admin.post("/ingest", {"articles": [article | {"content": "The hall seats 70."}]})
    [conflict, *_] = (await call(admin, "GET /admin/conflicts"))["conflicts"]
    await admin.post(f"/admin/conflicts/{conflict['conflict']}", {"keep": "desk"})
    await admin.post("/admin/articles", {"ids": [id], "set": {"public": True}})
    await call(admin, f"DELETE /admin/disagreements/{id}")
    await call(admin, f"DELETE /admin/articles/{id}")
    await admin.post(f"/admin/articles/{id}/restore")


async def read_a_site(day):
    # The route for adding one refuses a site on this machine, so it is added as the command does it.
    id = await catalogue.add(day.rig.services, catalogue.NewSource(url=day.site), trusted=True)
    await day.admin.post(f"/admin/sources/{id}/sync", {})
    await day.admin.get("/admin/sources")
    await day.admin.get(f"/admin/sources/{id}")
    await call(day.admin, f"PATCH /admin/sources/{id}", {"public": True})
    await call(day.admin, f"DELETE /admin/sources/{id}")


async def set_up(day):
    admin = day.admin
    saved = await call(admin, "POST /admin/saved-replies", {"title": uuid4().hex, "content": "Thank you."})
    await call(admin, f"PUT /admin/saved-replies/{saved['id']}", saved | {"content": "Thanks."})
    await call(admin, f"DELETE /admin/saved-replies/{saved['id']}")
    await call(admin, "PUT /admin/weekly-email", {"wanted": True})
    was = await call(admin, "GET /admin/settings")
    await call(admin, "PATCH /admin/settings", {"set": {"name": day.question[:80]}, "was": was})
    path = "/admin/settings/logo" + (f"?was={was['logo']}" if was["logo"] else "")
    await admin.post(path, files={"file": ("logo.png", letters.picture("PNG", (800, 800)))})
    await admin.get("http://desk/logo")
    texts = {each["key"]: each["text"] for each in (await call(admin, "GET /admin/wording/lus"))["texts"]}
    correction = {"was": texts["chat.welcome"], "text": texts["chat.welcome"] + "!"}
    await call(admin, "PUT /admin/wording/lus/chat.welcome", correction)
    await admin.post("/admin/members", {"email": f"{uuid4().hex}@example.org"})
    await call(admin, f"DELETE /admin/members/{day.member.id}")


async def run_crons(day):
    for name in ("backfill", "summarize", "maintain", "ingest"):
        await desk.Person(day.admin.client, None, desk.CRON_SECRET).get(f"/cron/{name}")


VISITS = (look_around, sign_in, whatsapp, hand_over, teach, edit_articles, read_a_site, set_up, run_crons)
