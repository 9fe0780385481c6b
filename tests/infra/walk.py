"""A visit to every function of a deployed desk."""

import re
from uuid import uuid4

import httpx

from infra.routes import ROUTES
from shared.http.routes import PREFIX
from tests import desk


async def walk(address, admin_token, transport=None):
    async with httpx.AsyncClient(base_url=address + PREFIX, timeout=60, transport=transport) as client:
        admin = desk.Person(client, None, admin_token)
        file = ("fees.html", b"<h1>Fees</h1><p>Annual membership costs Rs 500 a year.</p>")
        imported = await admin.post("/ingest", files={"file": file})
        assert imported.status_code == 200, imported.text

        streamed = desk.events((await admin.send("How much is annual membership?", stream=True)).text)
        assert (streamed[0][0], streamed[-1][0]) == ("delta", "done")
        assert (streamed[-1][1]["tier"], "500" in streamed[-1][1]["content"]) == (1, True)
        assert (await admin.used(), len(await admin.messages())) == (1, 2)
        escalated = await admin.post(
            "/chat/escalate", {"conversation_id": admin.conversation, "reason": "Help"}
        )
        assert escalated.is_success, escalated.text

        for route in ROUTES:
            path = re.sub(r"\{.*?\}", str(uuid4()), route.full_path)
            assert (await client.options(address + path)).status_code == 204, path
            if route.method == "GET":
                caller = desk.Person(client, None, desk.CRON_SECRET) if route.role == "cron" else admin
                response = await caller.get(address + path)
                assert response.status_code < (300 if route.role == "cron" else 500), (path, response.text)
        assert "<html" in (await client.get(address)).text
        for path in (
            "/.env",
            "/pyproject.toml",
            "/shared/core/settings.py",
            "/static/..%2Fmain.py",
            "/demo/members",
        ):
            assert (await client.get(address + path)).status_code == 404, path
