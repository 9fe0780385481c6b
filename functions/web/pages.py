"""The chat, the console, the map and the widget."""

import json
from base64 import b64encode
from hashlib import sha256
from urllib.parse import urlsplit

from starlette.responses import Response

from functions.web import files, logo
from shared.core import palette
from shared.core.errors import NotFound
from shared.http import Call
from shared.members import edits
from shared.text import wording

_LAUNCHER_LABELS = {"open": "app.open_widget", "close": "app.close_widget", "unread": "app_person.unread"}


async def chat_page(call: Call) -> Response:
    """The member's chat, which the widget shows in a frame."""
    return await _page(call, "chat/index.html", framed=True)


async def console_page(call: Call) -> Response:
    """The staff console."""
    return await _page(call, "console/index.html")


async def link_page(call: Call) -> Response:
    """Where a one-time link leads."""
    return await _page(call, "link/index.html")


async def map_page(call: Call) -> Response:
    """The public map."""
    if not call.services.desk.features.map:
        raise NotFound
    return await _page(call, "civic/map.html")


async def widget_script(call: Call) -> Response:
    """The script that another site includes."""
    await edits.refresh(call.services)
    desk = call.services.desk
    labels = {
        language: {
            name: wording.of(desk, language)(key, desk=desk.name) for name, key in _LAUNCHER_LABELS.items()
        }
        for language in desk.languages
    }
    script = logo.coloured(files.read("widget.js"), desk.colour).replace(
        "LABELS={}", f"LABELS={json.dumps(labels)}"
    )
    return files.respond(call.request, script, "text/javascript", "public, max-age=300")


async def offline_worker(call: Call) -> Response:
    """The chat's service worker, which may look after only the pages at or below its own address."""
    return files.respond(call.request, files.read("chat/worker.js"), "text/javascript")


async def static_file(call: Call, path: str) -> Response:
    """A script, style sheet or picture."""
    version, _, name = path.partition("/") if path.startswith("@") else ("", "", path)
    if name.endswith(".html"):  # An HTML page served from here would lack its Content-Security-Policy.
        raise NotFound
    # A page that was opened before a deploy gets today's file, but must not keep it under the old address.
    cache_control = files.FOREVER if version == files.version() else "no-cache"
    return files.respond(call.request, files.read(name), files.media_type(name), cache_control)


async def _page(call: Call, name: str, *, framed: bool = False) -> Response:
    services = call.services
    await edits.refresh(services)
    html, styles = files.read(name), ["'self'"]
    if services.desk.colour != palette.USUAL:
        # In the page itself, it costs no request and the usual colour never flashes.
        css = palette.of(services.desk.colour).css
        html = html.replace("</head>", f"<style>{css}</style></head>")
        styles.append(f"'sha256-{b64encode(sha256(css.encode()).digest()).decode()}'")
    tiles = (services.desk.links.map_tiles or "").replace("{s}", "*")
    policy = {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        "style-src": styles,
        "img-src": ["'self'", "blob:", *_origin(tiles)],
        "media-src": ["blob:"],
        "connect-src": ["'self'", *_origin(services.settings.supabase_url)],
        "base-uri": ["'none'"],
        "form-action": ["'none'"],
        "frame-ancestors": ["'self'", *services.desk.allowed_origins] if framed else ["'none'"],
    }
    response = files.respond(call.request, html, "text/html")
    response.headers["Content-Security-Policy"] = "; ".join(
        " ".join((directive, *sources)) for directive, sources in policy.items()
    )
    response.headers["Referrer-Policy"] = "strict-origin"
    return response


def _origin(address: str) -> list[str]:
    parts = urlsplit(address)
    return [f"{parts.scheme}://{parts.netloc}"] if parts.netloc else []
