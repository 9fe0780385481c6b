"""A handler's arguments, read from the request as its annotations say."""

from collections.abc import Mapping
from functools import cache
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError
from starlette.requests import Request
from starlette.types import Message, Receive, Scope

from shared.core.errors import NotFound, Problem
from shared.core.models import Text, explain
from shared.http.call import Call
from shared.http.routes import Handler


def limited_request(scope: Scope, receive: Receive, max_bytes: int) -> Request:
    """A request whose body cannot be read past the limit, whether or not it declares its length."""
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        declared = request.headers.get("content-length", "")
        if not declared.isdecimal() or int(declared) <= max_bytes:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= max_bytes:
                return message
        raise Problem(413, "too_large", kilobytes=f"{max_bytes // 1000:,}")

    request = Request(scope, receive_within_limit)
    return request


async def read(call: Call, handler: Handler, path: Mapping[str, str]) -> dict[str, Any]:
    """`body` is the JSON body, `query` the query string, and any other name a part of the path."""
    arguments: dict[str, Any] = {}
    for name, adapter in _adapters(handler).items():
        try:
            if name == "body":
                call.body = await call.request.body()
                arguments[name] = adapter.validate_json(call.body or b"{}")
            elif name == "query":
                arguments[name] = adapter.validate_python(dict(call.request.query_params))
            else:
                arguments[name] = adapter.validate_python(path[name])
        except ValidationError as error:
            if name in path:
                raise NotFound from None
            raise _refusal(call, error) from None
    return arguments


def _refusal(call: Call, error: ValidationError) -> Problem:
    """What a member can get wrong by typing is said in their language. The rest is for programmers."""
    problem = Problem(400, "invalid_request", cause=explain(error))
    fault = error.errors()[0]
    problem.extra["field"] = ".".join(map(str, fault["loc"])) or None
    if not call.for_staff and isinstance(fault["input"], str):
        if fault["type"] in ("too_long", "string_too_long"):
            problem.wording, problem.values = "text_too_long", {"limit": f"{fault['ctx']['max_length']:,}"}
        elif fault["type"] == "blank":
            problem.wording = "text_empty"
    return problem


@cache
def _adapters(handler: Handler) -> dict[str, TypeAdapter[Any]]:
    return {
        name: TypeAdapter(Text if kind is str else kind)
        for name, kind in get_type_hints(handler, include_extras=True).items()
        if name not in ("call", "return")
    }
