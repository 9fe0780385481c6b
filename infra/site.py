"""Every function behind one address, routed as in production."""

from functools import cache
from importlib import import_module

from starlette.types import Receive, Scope, Send

from shared.http import Function, routing
from shared.http.routes import ROUTES
from shared.services import Services


@cache
def function(name: str) -> Function:
    app: Function = import_module(f"functions.{name}.main").app
    return app


class Site:
    def __init__(self, services: Services) -> None:
        self.services = services

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            found = routing.at_path(ROUTES, scope)
            await function(found[0][0].function if found else "web").serve(
                self.services, scope, receive, send
            )
