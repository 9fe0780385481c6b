"""Fills a desk with a release's own commands and API, and keeps what its users would have kept.

    mkdir release && git archive c5138b5 | tar x -C release && cd release
    PYTHONPATH=. uv run python ../tests/infra/upgrade/make.py ../tests/infra/upgrade/c5138b5 /tmp/choir

The first folder gets the fixtures. The second is worked in, and keeps the data folder.
The modules imported here are the release's. The Mizo is model-written.
"""

import asyncio
import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4

import httpx
import jwt
from PIL import Image
from shared.dashboard import counts
from shared.settings import Settings

from shared.services import Services
from tests.stand_ins import gemini, gupshup, resend
from tests.stand_ins.server import serving

SETTINGS = {
    'languages = ["en"]': 'languages = ["en", "lus", "id"]',
    "allowed_origins = []": 'allowed_origins = ["https://choir.example.org"]\n'
    'letter_recipient = "The Warden"',
    "free_per_day = 5": "free_per_day = 20\nretention_months = 24",
    "= false": "= true",
    "letters = true": "letters = true\nmap = true\nsearch = true\n\n"
    '[regions]\nnorth = { name = "North Bank" }',
}
FILES = {
    "choir/wording/en.toml": '[chat]\ngreeting = "Welcome to the choir!"\n\n'
    '[rules]\nspellings = "tion ing$"\ntrouble_river = ["boat/kayak * adrift"]\n',
    "choir/wording/lus.toml": '[chat]\ngreeting = "Zaipawlah kan lo lawm a che!"\n',
    "choir/wording/id.toml": '[chat]\ngreeting = "Selamat datang!"\n\n'
    '[rules]\ncommon = "saya yang dan"\nspellings = "nya$"\ngreeting = ["halo"]\ncrisis = ["bunuh diri"]\n',
    "choir/glossary.csv": "en,lus\nrobe,kawrfual\n",
    "choir/articles/fees.md": "# Membership fees\n\nMembership costs ₹500 a year, or ₹5,000 for life.\n",
    "choir/articles/fees.lus.md": "# Member fee\n\nKum khat member fee chu ₹500 a ni. Dam chhûng ₹5,000.\n",
    "choir/articles/hall.md": "---\npublic: true\ntags: [rooms]\nurl: https://choir.example.org/hall\n---\n"
    "# The hall\n\nThe hall seats 80 people.\n\n## Keys\n\nThe warden lends the keys on Fridays.\n",
    "choir/articles/robes.md": "# Robes\n\nA robe is lent to each singer for a deposit of ₹300.\n",
    "choir/articles/kut.md": "# Kut\n\nThe Kut concert is in March.\n",
    "choir/articles/kut.lus.md": "# Kut\n\nKut zai chu March thlaah a ni.\n",
    "members.csv": "Email ID,Hming,Membership,Expiry date,Region,Role,WhatsApp number\n"
    "chair@example.org,Mawii,life,,,admin,+91 00000 00001\n"
    "helper@example.org,Zara,free,,,volunteer,\n"
    "lal@example.org,Lalṭhanpuia,annual,2099-03-31,North Bank,,\n"
    "mami@example.org,Mami,life,,,,\n"
    "awaited@example.org,Not Yet Seen,life,,,,\n",
}
# Signs that Markdown or a site generator could take for its own.
NOTICE = {
    "id": "Notices/2 B",
    "language": "en",
    "title": "Booking: codes & <forms>",
    "content": "Dial *123*4# to book.\n\nWrite <your name> and {{ seat }} in the <b>subject</b>.\n\n"
    "![The plan](https://choir.example.org/plan.png)\n\n| Row | Price |\n|---|---|\n| A | ₹50 |",
    "category": "events",
    "tags": ["tickets", "no"],
    "region": "north",
    "valid_from": "2020-01-01",
    "valid_until": "2099-01-01",
    "details": {"number": "007"},
}


def helpdesk(*words):
    return subprocess.run(["helpdesk", *words], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


@contextmanager
def served():
    command = ["helpdesk", "serve", "--desk", "./choir", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any(line.startswith("Ready") for line in process.stdout)
            lines = Path(".helpdesk/choir/env").read_text().splitlines()
            yield {name: value.strip("'\"") for name, _, value in (line.partition("=") for line in lines)}
        finally:
            process.terminate()


class Person:
    def __init__(self, settings, token):
        self.client = httpx.Client(
            base_url=settings["HELPDESK_URL"] + "/functions/v1",
            headers={"Authorization": f"Bearer {token}"},
            timeout=60,
        )
        self.claims = token.count(".") == 2 and jwt.decode(token, options={"verify_signature": False})

    def __call__(self, method, path, body=None, **options):
        key = {"Idempotency-Key": str(uuid4())}
        response = self.client.request(method, path, json=body, headers=key, **options)
        assert response.is_success, (path, response.text)
        return response.json() if response.content else None

    def start(self, *messages, language="en"):
        self.conversation = self("POST", "/chat/start", {"language": language})["conversation_id"]
        return [self.say(message) for message in messages]

    def say(self, message):
        return self("POST", "/chat/message", {"conversation_id": self.conversation, "message": message})

    def escalate(self, reason):
        made = self("POST", "/chat/escalate", {"conversation_id": self.conversation, "reason": reason})
        return f"/admin/escalations/{made['escalation_id']}"


def sign_in(settings):
    """Everybody, by name. Members have the tokens that Supabase gives for a code sent by e-mail."""
    demo = Person(settings, helpdesk("token", "admin"))
    people = {"demo": demo}
    for name in ("unnamed", "chair", "helper", "lal", "mami", "free"):
        claims = {key: demo.claims[key] for key in ("iss", "aud", "exp")}
        if name == "unnamed":
            claims |= {"sub": str(uuid4()), "amr": [{"method": "password"}]}
        else:
            claims |= {"sub": str(uuid4()), "email": f"{name}@example.org", "amr": [{"method": "otp"}]}
        people[name] = Person(settings, jwt.encode(claims, settings["SUPABASE_JWT_SECRET"]))
        people[name]("GET", "/chat/me")
    helpdesk("members", "set", people["unnamed"].claims["sub"], "--role", "admin")
    return people


def edit_articles(admin):
    admin("POST", "/ingest", {"articles": [NOTICE]})
    texts = admin("GET", "/admin/articles/fees")["texts"]
    english = next(text for text in texts if text["language"] == "en")
    english["content"] = english["content"].replace("₹500", "₹600")
    admin("PUT", "/admin/articles/fees", {"texts": [english]})
    admin("POST", "/admin/lessons", {"article_id": "kut", "phrasings": ["When is the spring festival?"]})
    admin("DELETE", "/admin/articles/kut?only=lus")
    admin("DELETE", "/admin/articles/kut")
    contacts = admin("GET", "/admin/contacts")["contacts"]
    admin(
        "PUT", "/admin/contacts", {"contacts": [*contacts, {"label": {"en": "Warden"}, "phone": "0000 11"}]}
    )


def teach(admin, free, cron, model):
    model.usually = gemini.says("", (), answered=False)
    for question in ("Where do I get my gown?", "Is there parking for scooters?", "Who won the cricket?"):
        free.start(question)
    model.reset()
    cron("GET", "/cron/backfill")
    cron("GET", "/cron/maintain")
    gaps = {gap["questions"][0]["text"]: gap["id"] for gap in admin("GET", "/admin/gaps")["gaps"]}
    admin("POST", f"/admin/gaps/{gaps['Who won the cricket?']}/ignore")
    asked = admin("GET", f"/admin/gaps/{gaps['Where do I get my gown?']}")["asked"][0]
    lesson = {"article_id": "robes", "questions": [asked["id"]], "phrasings": [asked["text"]]}
    admin("POST", "/admin/lessons", lesson)
    wording = {"language": "en", "content": "We have room for 80.", "questions": ["How big is the venue?"]}
    admin("POST", "/admin/articles/hall/wordings", wording)


def converse(admin, helper, lal, mami, free):
    reply = free.start("How many people does the hall seat?", "Who lends the keys?")[0]
    feedback = {"helpful": False, "correction": "It seats 90 now."}
    free("PUT", f"/chat/messages/{reply['message_id']}/feedback", feedback)
    free.start("Who is the warden?")
    free("DELETE", f"/chat/conversations/{free.conversation}")
    free.start("My boat is adrift")
    reply = mami.start("Member fee engzat nge?", language="lus")[0]
    mami("PUT", f"/chat/messages/{reply['message_id']}/feedback", {"helpful": True})
    case = mami.escalate("resolved")
    helper("POST", f"{case}/reply", {"message": "Kan lo en ang."})
    helper("POST", f"{case}/resolve", {"notes": "Paid in cash."})
    mami.start("How much is membership?")
    mami.escalate("unanswered")
    for reason, later in (("answered", []), ("asked again", ["And my receipt?", "Hello?"])):
        lal.start("How much is the robe deposit?")
        case = lal.escalate(reason)
        helper("POST", f"{case}/acknowledge")
        admin("POST", f"{case}/reply", {"message": "I will look into it."})
        for message in later:
            lal.say(message)


def complain(admin, lal):
    lal.start("Can you write a letter for me?")
    lal("PUT", "/chat/region", {"region": "north"})
    lal.start("The roof of the hall leaks")
    path, photo = f"/chat/conversations/{lal.conversation}", io.BytesIO()
    Image.new("RGB", (64, 48), "teal").save(photo, "JPEG")
    lal("POST", f"{path}/photos", files={"file": ("roof.jpg", photo.getvalue(), "image/jpeg")})
    lal("POST", f"{path}/letter", {"agreed": True})
    letter = {"sender": "Lalṭhanpuia", "subject": "The roof", "facts": "It leaks.", "action": "Mend it."}
    lal("PATCH", f"{path}/letter", letter | {"place": "The hall"})
    report = {"summary": "The hall's roof leaks.", "latitude": 12.97, "longitude": 77.59, "consent": True}
    lal("PUT", f"{path}/report", report)
    admin("POST", f"/admin/reports/{admin('GET', '/admin/reports')['reports'][0]['id']}/approve")


async def close_the_day(settings):
    """What the cron does once a day is over."""
    services = Services(Settings.read(settings), lambda: datetime.now(UTC) + timedelta(days=3))
    await counts.keep_recent(services)
    await services.close()


def look(people):
    """What the API shows each of them, by path."""
    admin = people["chair"]
    lists = "members staff contacts articles deleted-articles conversations escalations feedback alerts gaps"
    paths = {name: ["/chat/me", "/chat/conversations", "/chat/answers"] for name in people}
    paths["chair"] += [f"/admin/{name}" for name in lists.split()]
    paths["chair"] += ["/admin/gaps?state=answered", "/admin/gaps?state=ignored", "/admin/dashboard"]
    paths["chair"] += ["/admin/reports?status=approved", "/map/reports", "/admin/articles/fees/versions"]
    paths["chair"] += [f"/admin/articles/{id}" for id in ("fees", "hall", "robes")]
    for name in ("gaps", "escalations"):
        paths["chair"] += [f"/admin/{name}/{each['id']}" for each in admin("GET", f"/admin/{name}")[name]]
    for name, person in people.items():
        for each in person("GET", "/chat/conversations")["conversations"]:
            if name != "mami":  # Her reply from staff stays unread.
                paths[name].append(f"/chat/conversations/{each['id']}")
                person("GET", paths[name][-1])
            paths["chair"].append(f"/admin/conversations/{each['id']}")
    paths["lal"].append(f"/chat/conversations/{people['lal'].conversation}/attachments")
    return {name: {path: people[name]("GET", path) for path in paths[name]} for name in people}


def main(fixtures, work):
    work.mkdir()
    os.chdir(work)
    helpdesk("init", "choir", "--name", "Riverside Choir")
    text = Path("choir/desk.toml").read_text()
    for old, new in SETTINGS.items():
        text = text.replace(old, new)
    for name, content in (FILES | {"choir/desk.toml": text}).items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(content)

    model, whatsapp = gemini.GeminiStandIn(), gupshup.GupshupStandIn()
    with (
        serving(model.app) as model_url,
        serving(resend.ResendStandIn().app) as mail_url,
        serving(whatsapp.app) as whatsapp_url,
    ):
        os.environ.update(
            GUPSHUP_API_KEY=gupshup.KEY,
            GUPSHUP_API_URL=whatsapp_url,
            GUPSHUP_APP_NAME=gupshup.APP,
            GUPSHUP_CALLBACK_SECRET="callback-secret",
            GUPSHUP_SOURCE=gupshup.SOURCE,
            GUPSHUP_TEMPLATE_ID=gupshup.TEMPLATE,
        )
        os.environ.update(GEMINI_API_KEY=gemini.KEY, GOOGLE_GEMINI_BASE_URL=model_url)
        os.environ.update(RESEND_API_KEY=resend.KEY, RESEND_API_URL=mail_url, RESEND_FROM="desk@example.org")
        with served() as settings:
            helpdesk("members", "import", "members.csv")
            people, cron = sign_in(settings), Person(settings, settings["CRON_SECRET"])
            admin = people["chair"]
            edit_articles(admin)
            teach(admin, people["free"], cron, model)
            converse(admin, *(people[name] for name in ("helper", "lal", "mami", "free")))
            complain(admin, people["lal"])
            for name in ("backfill", "summarize", "maintain"):
                cron("GET", f"/cron/{name}")
            for message, event in zip(whatsapp.sent[:2], ("delivered", "failed"), strict=True):
                admin("POST", "/hooks/gupshup?secret=callback-secret", message.report(event))
            asyncio.run(close_the_day(settings))
            record = {
                "shown": look(people),
                "claims": {name: person.claims for name, person in people.items()},
                "at": datetime.now(UTC).isoformat(),
            }
            shutil.copytree("choir", fixtures / "choir")
            shutil.copy("members.csv", fixtures)
            helpdesk("export", fixtures / "export")
            helpdesk("backup", fixtures / "backup.dump")
    (fixtures / "api.json").write_text(json.dumps(record, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
