"""Sign-in without a password, for the local stack. No deployed function imports this."""

from datetime import timedelta
from typing import Literal, get_args
from uuid import NAMESPACE_URL, UUID, uuid5

import jwt
from pydantic import ValidationError
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route, Router
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from shared.core.errors import Invalid, Problem
from shared.core.models import Model, explain
from shared.members import members
from shared.services import Services

Kind = Literal["free", "paid", "volunteer", "admin"]
KINDS: tuple[Kind, ...] = get_args(Kind)
NAMES = {
    "free": "Demo Free Member",
    "paid": "Demo Paid Member",
    "volunteer": "Demo Volunteer",
    "admin": "Demo Admin",
}

_SESSION = timedelta(days=30)
_THIS_MACHINE = ("localhost", "127.0.0.1", "[::1]")
_RELAYED = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


class SignIn(Model):
    kind: Kind


async def token(services: Services, kind: Kind, id: UUID) -> str:
    """Sign in the member `id`, who is made one of this kind if new. What staff changed since then stays."""
    settings = services.settings
    if not settings.helpdesk_demo:
        raise Invalid(
            "Demo members exist only where `helpdesk serve` made both the database and the signing key."
        )
    email = f"{kind}-{id.hex[:8]}@example.org"
    if not await services.db.value("select name is not null from helpdesk.members where id = %s", (id,)):
        entry = members.MemberEntry(
            id=id, name=NAMES[kind], email=email, plan="free" if kind == "free" else "paid"
        )
        entry.role = kind if kind in ("volunteer", "admin") else None
        await members.save(services, entry)
    elif kind == "admin":  # The demo has no other way into the console.
        await members.save(services, members.MemberEntry(id=id, role=kind))
    claims = {"iss": settings.issuer, "aud": "authenticated", "role": "authenticated", "sub": str(id)}
    return jwt.encode(
        claims | {"email": email, "exp": services.now() + _SESSION}, settings.supabase_jwt_secret
    )


def usual_id(kind: Kind) -> UUID:
    return uuid5(NAMESPACE_URL, f"demo:{kind}")


async def members_left(services: Services) -> list[UUID]:
    """Everybody whom `token` made."""
    rows = await services.db.all(
        """select id from helpdesk.members
           where id = any(%s) or email ~ ('^[a-z]+-' || left(id::text, 8) || '@example[.]org$')""",
        ([usual_id(kind) for kind in KINDS],),
    )
    return [row["id"] for row in rows]


def around(site: ASGIApp, services: Services) -> ASGIApp:
    """The site, with the demo's routes in front of it."""

    async def list_members(request: Request) -> Response:
        return JSONResponse({"members": [{"kind": kind, "name": NAMES[kind]} for kind in KINDS]})

    async def sign_in(request: Request) -> Response:
        try:
            kind = SignIn.model_validate_json(await request.body()).kind
            # The same member each time, so that their conversations are still there.
            return JSONResponse({"token": await token(services, kind, usual_id(kind))})
        except ValidationError as error:
            return refusal(Invalid(explain(error), "invalid_request"))
        except Problem as problem:
            return refusal(problem)

    routes: list[BaseRoute] = []
    if services.settings.helpdesk_demo:
        guard = [Middleware(own_pages_only)]
        routes.append(Route("/demo/members", list_members, middleware=guard))
        routes.append(Route("/demo/sign-in", sign_in, methods=["POST"], middleware=guard))
    if (pages := services.desk.folder / "site").is_dir():
        routes.append(Mount("/demo/site", StaticFiles(directory=pages, html=True)))
    return Router(routes, default=site)


def own_pages_only(app: ASGIApp) -> ASGIApp:
    """Any web page can make a browser call this machine, under its own name or ours, and a tunnel lets
    anybody do so. Each of these gives itself away in a header."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Request(scope).headers
        host = headers.get("host", "")
        own = (
            (host.rpartition(":")[0] or host) in _THIS_MACHINE
            and headers.get("origin", f"http://{host}") == f"http://{host}"
            and not any(name in headers for name in _RELAYED)
        )
        foreign = Problem(403, "forbidden", "The demo signs in only from its own pages, on this machine.")
        await (app if own else refusal(foreign))(scope, receive, send)

    return guarded


def refusal(problem: Problem) -> Response:
    return JSONResponse({"error": {"code": problem.code, "message": str(problem)}}, problem.status)
