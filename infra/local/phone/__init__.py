"""WhatsApp with no account, for the demo: a page that looks like a phone, and the network behind it."""

import secrets
import sys
from pathlib import Path
from typing import Literal

from pydantic import Base64Bytes, Field, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from infra.local import demo
from infra.local.phone.network import Network
from shared.core.errors import Invalid
from shared.core.models import Model, Text, explain
from shared.members import members
from shared.services import Services

PATH = "/demo/phone"

Owner = Literal["paid", "free", "stranger"]

# Numbers that are kept for fiction.
_DESK_NUMBER = "12025550100"
_NUMBERS: dict[Owner, str] = {"paid": "12025550101", "free": "12025550102", "stranger": "12025550103"}


class Look(Model):
    owner: Owner


class Writing(Look):
    text: Text = Field("", max_length=4096)
    tapped: Literal["button_reply", "list_reply"] | None = None
    option: Text = ""
    file: Base64Bytes | None = None
    media_type: str = Field("", pattern=r"^([\w.+-]+/[\w.+-]+)?$")


def around(site: ASGIApp, services: Services, address: str) -> ASGIApp:
    """The site, with the phone in front of it. Only a demo that has no real WhatsApp account gets one.

    The settings that lead to it stay in this process, so no other command takes them for an account.
    """
    settings = services.settings
    if not settings.helpdesk_demo or settings.whatsapp_token or settings.gupshup_api_key:
        return site
    services.settings = settings.model_copy(
        update={
            "whatsapp_api_url": f"{address}{PATH}/api",
            "whatsapp_token": secrets.token_hex(),
            "whatsapp_app_secret": secrets.token_hex(),
            "whatsapp_phone_number_id": _DESK_NUMBER,
            "whatsapp_number": _DESK_NUMBER,
            "whatsapp_alert_template": "",  # Staff's real phones would get nothing.
        }
    )
    network = Network(site, services)
    print(f"Try WhatsApp with no account: {address}{PATH}/", file=sys.stderr)

    async def look(request: Request) -> Response:
        try:
            number = _NUMBERS[Look.model_validate_json(await request.body()).owner]
        except ValidationError as error:
            return demo.refusal(Invalid(explain(error), "invalid_request"))
        chat = await network.read(number)
        desk = services.desk
        starters = desk.starters.get(desk.languages[0], [])
        return JSONResponse({"desk": desk.name, "starters": starters, "number": number, "messages": chat})

    async def write(request: Request) -> Response:
        try:
            writing = Writing.model_validate_json(await request.body())
        except ValidationError as error:
            return demo.refusal(Invalid(explain(error), "invalid_request"))
        await _list_number(services, writing.owner)
        status = await network.deliver(_NUMBERS[writing.owner], *_message(network, writing))
        return Response(status_code=204 if status == 200 else 502)

    routes = [
        Route("/look", look, methods=["POST"]),
        Route("/write", write, methods=["POST"]),
        Mount("/api", routes=network.routes),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True)),
    ]
    return Router([Mount(PATH, demo.own_pages_only(Router(routes)))], default=site)


async def _list_number(services: Services, owner: Owner) -> None:
    """As an admin would. A number that somebody has changed since stays."""
    if owner != "stranger":
        id = demo.usual_id(owner)
        await demo.token(services, owner, id)
        if await services.db.value("select whatsapp is null from helpdesk.members where id = %s", (id,)):
            await members.save(services, members.MemberEntry(id=id, whatsapp=_NUMBERS[owner]))


def _message(network: Network, writing: Writing) -> tuple[str, dict[str, object]]:
    if writing.tapped:
        reply = {"id": writing.option, "title": writing.text}
        return "interactive", {"type": writing.tapped, writing.tapped: reply}
    if writing.file is None:
        return "text", {"body": writing.text}
    kind = writing.media_type.partition("/")[0]
    media = {"id": network.hold(writing.file, writing.media_type), "mime_type": writing.media_type}
    if kind == "audio":
        return kind, {**media, "voice": True}
    return "image" if kind == "image" else "document", {**media, "caption": writing.text}
