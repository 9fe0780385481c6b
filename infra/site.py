"""Every function behind one address, routed as in production."""

from starlette.types import Receive, Scope, Send

from infra.routes import FUNCTIONS, ROUTES
from shared.http import routing
from shared.services import Services


class Site:
    def __init__(self, services: Services) -> None:
        self.services = services

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            found = routing.at_path(ROUTES, scope)
            await FUNCTIONS[found[0][0].function if found else "web"].serve(
                self.services, scope, receive, send
            )
