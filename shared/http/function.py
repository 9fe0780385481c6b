"""One deployed function: an ASGI app for Vercel, and a target for functions-framework."""

import sys
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from typing import Any

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from shared.core import database, garbage, log
from shared.core.errors import Invalid, NotFound, Problem
from shared.core.settings import Settings
from shared.http import access, arguments, responses, routing
from shared.http.call import Call
from shared.http.routes import Handler, Route
from shared.members import edits
from shared.services import Services

# These routes may run slow SQL, and no urgent message waits on them.
_LONG_WORK = ("staff", "admin", "cron")


class Function:
    def __init__(self, name: str, *routes: Route) -> None:
        self.name = name
        self.routes = [replace(route, function=name) for route in routes]

    @property
    def target(self) -> Handler:
        async def target(request: Request) -> Function:
            return self  # The framework runs what it is given as an ASGI app.

        target.__name__ = self.name
        if "functions_framework" not in sys.modules:  # On Vercel it would only slow the cold start.
            return target
        from functions_framework import aio

        registered: Any = aio.http(target)  # type: ignore[arg-type]
        return registered  # type: ignore[no-any-return]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        try:
            services = _services()
        except Invalid as problem:
            log.event("not_set_up", "ERROR", cause=problem.message)
            error = {"code": "not_set_up", "message": "A setting is wrong. The function's log names it."}
            await JSONResponse({"error": error}, 503)(scope, receive, send)
        else:
            await self.serve(services, scope, receive, send)

    async def serve(self, services: Services, scope: Scope, receive: Receive, send: Send) -> None:
        with log.request(self.name), database.patience(database.PROMPT_SECONDS):
            call = Call(services, Request(scope))
            try:
                response = await self._respond(call, scope, receive)
            except Exception as error:
                response = await responses.of_problem(call, as_problem(error))
            if _needs_allowed_origins(call, response):
                await edits.refresh(services)
            _add_headers(services, call.request.headers, response)
            log.note(status=response.status_code)
            await response(scope, receive, send)
        garbage.started()

    async def _respond(self, call: Call, scope: Scope, receive: Receive) -> Response:
        # Platforms differ in the path that they pass on, and a lone route needs none.
        found = routing.at_path(self.routes, scope) or [
            (route, {}) for route in self.routes if route.at_any_path or len(self.routes) == 1
        ]
        if not found:
            raise NotFound
        methods = ", ".join(sorted({route.method for route, _ in found}))
        if scope["method"] == "OPTIONS":
            return _preflight(call.request.headers, methods)
        for route, path in found:
            if route.method == scope["method"].replace("HEAD", "GET"):
                log.note(route=f"{route.method} {route.path}")
                call.route = route
                call.request = arguments.limited_request(scope, receive, route.max_bytes)
                if call.request.query_params.get("language") in call.services.desk.languages:
                    call.chosen_language = call.request.query_params["language"]
                await access.check(call, route.role)
                given = await arguments.read(call, route.handler, path)
                with database.patience(None) if route.role in _LONG_WORK else nullcontext():
                    return responses.of_result(await route.handler(call, **given))
        problem = Problem(405, "method_not_allowed", methods=methods)
        problem.headers["Allow"] = methods
        raise problem


def as_problem(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, ClientDisconnect):
        return Problem(400, "invalid_request", cause="The body was cut off.")
    log.failure("request_failed", error)
    return Problem(500, "internal_error")


@cache
def _services() -> Services:
    services = Services(Settings.read())
    _ = services.desk  # Every response needs it, even a refusal.
    return services


def _preflight(request: Headers, methods: str) -> Response:
    headers = {
        "Allow": methods,
        "Access-Control-Allow-Methods": methods,
        "Access-Control-Allow-Headers": request.get("access-control-request-headers", ""),
        "Access-Control-Max-Age": "7200",
    }
    return Response(status_code=204, headers=headers)


def _needs_allowed_origins(call: Call, response: Response) -> bool:
    """A turn has just read them, and a failure must not wait for Postgres again."""
    took_turn = call.route is not None and call.route.role == "asker" and response.status_code < 400
    return "origin" in call.request.headers and not took_turn and response.status_code < 500


def _add_headers(services: Services, request: Headers, response: Response) -> None:
    headers = response.headers
    headers.setdefault("Cache-Control", "no-store")
    headers["X-Content-Type-Options"] = "nosniff"
    headers["X-Request-Id"] = log.request_id() or ""
    headers.add_vary_header("Origin")
    if request.get("origin") in services.desk.allowed_origins:
        headers.setdefault("Access-Control-Allow-Origin", request["origin"])
        headers["Access-Control-Expose-Headers"] = "Retry-After, X-Request-Id, Content-Disposition"
