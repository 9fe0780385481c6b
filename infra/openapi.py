"""Writes the OpenAPI document from the route table and the handlers' annotations: `python -m infra.openapi`.

It is a file because no function may import another, and `web` would have to import them all.
"""

import inspect
import json
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import Field, TypeAdapter
from pydantic.json_schema import JsonSchemaMode
from starlette.responses import Response

from functions.ingest.main import IngestRequest
from infra.routes import ROUTES
from shared.conversations.contacts import ShownContact
from shared.core.models import Model
from shared.http.routes import PREFIX, Route
from shared.members.quota import RateLimit

FILE = Path(__file__).parent.parent / "functions" / "web" / "openapi.json"

Schema = dict[str, Any]

_WHO = {
    "anyone": "Needs no token.",
    "visitor": "For members, and for newcomers with no token where the desk allows guests.",
    "asker": "For members and guests.",
    "member": "For members and guests.",
    "staff": "For volunteers and admins.",
    "admin": "For admins.",
    "cron": "The token is CRON_SECRET.",
}
_FILE = {"type": "string", "format": "binary"}
_FORM = {"schema": {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}}
_IDEMPOTENCY_KEY: Schema = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Send the same key with a retry: the message counts once, and gets the same reply.",
    "schema": {"type": "string", "maxLength": 255},
}


class Error(Model):
    code: str
    message: str = Field(description="Plain text, in the member's language.")


class Refusal(Model):
    error: Error
    rate_limit: RateLimit | None = Field(default=None, description="With a 429.")
    contacts: list[ShownContact] = Field(default=[], description="With a 429 or 5xx, and when urgent.")


def document() -> Schema:
    routes = [route for route in ROUTES if not route.page]
    wanted: list[tuple[tuple[str, str], JsonSchemaMode, TypeAdapter[Any]]] = [
        (
            (route.handler.__name__, name),
            "serialization" if name == "return" else "validation",
            TypeAdapter(kind),
        )
        for route in routes
        for name, kind in _types(route).items()
    ]
    found, shared = TypeAdapter.json_schemas(
        [*wanted, (("", "refusal"), "serialization", TypeAdapter(Refusal))],
        ref_template="#/components/schemas/{model}",
    )
    paths: dict[str, Schema] = {}
    for route in routes:
        schemas = {
            name: schema
            for ((handler, name), _), schema in found.items()
            if handler == route.handler.__name__
        }
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, schemas, shared["$defs"])
    refusal = {"application/json": {"schema": found[("", "refusal"), "serialization"]}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Help desk", "version": version("bma-helpdesk")},
        "servers": [{"url": PREFIX}],
        "paths": paths,
        "components": {
            "schemas": shared["$defs"],
            "responses": {"Refusal": {"description": "Refused, or failed.", "content": refusal}},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _types(route: Route) -> dict[str, Any]:
    """The handler's arguments, and under "return" the model of its JSON reply, if it has one."""
    types = get_type_hints(route.handler, include_extras=True)
    del types["call"]
    returned = types.pop("return")
    # A handler that builds its own response names the model beside it: `Annotated[Response, Model]`.
    choices = get_args(returned) if get_origin(returned) is Annotated else get_args(returned) or [returned]
    if models := [kind for kind in choices if kind not in (Response, type(None))]:
        [types["return"]] = models
    if route.path == "/ingest":  # It reads its own body, which may also be a form.
        types["body"] = IngestRequest
    return types


def _operation(route: Route, schemas: dict[str, Schema], shared: dict[str, Schema]) -> Schema:
    body, query, reply = (schemas.pop(name, None) for name in ("body", "query", "return"))
    parameters: list[Schema] = [
        {"name": name, "in": "path", "required": True, "schema": of} for name, of in schemas.items()
    ]
    if query:
        fields = shared[query["$ref"].rpartition("/")[2]]
        parameters += [
            {"name": name, "in": "query", "required": name in fields.get("required", ()), "schema": schema}
            for name, schema in fields["properties"].items()
        ]
    takes = ({"application/json": {"schema": body}} if body else {}) | (
        {"multipart/form-data": _FORM} if route.takes_files else {}
    )
    gives: Schema = {}
    if reply or route.gives:
        gives[route.gives or "application/json"] = {"schema": reply or _FILE}
    if route.path == "/chat/message":
        parameters.append(_IDEMPOTENCY_KEY)
        gives["text/event-stream"] = {"schema": {"type": "string"}}

    summary = " ".join((inspect.getdoc(route.handler) or "").split())
    return {
        "operationId": route.handler.__name__,
        "summary": summary,
        "description": _WHO[route.role],
        "tags": [route.path.split("/")[1] if route.path.count("/") > 1 else "desk"],
        "security": {"anyone": [], "visitor": [{"token": []}, {}]}.get(route.role, [{"token": []}]),
        "parameters": parameters,
        **({"requestBody": {"required": True, "content": takes}} if takes else {}),
        "responses": {
            **(
                {"200": {"description": "Done.", "content": gives}}
                if gives
                else {"204": {"description": "Done."}}
            ),
            "default": {"$ref": "#/components/responses/Refusal"},
        },
    }


if __name__ == "__main__":
    FILE.write_text(json.dumps(document(), separators=(",", ":")) + "\n")
