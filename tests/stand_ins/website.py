"""A website on loopback, which answers conditional requests and notes what it was asked for."""

import hashlib
from contextlib import contextmanager

from starlette.requests import Request
from starlette.responses import Response

from functions.ingest.sources import http_client
from tests.stand_ins.server import serving

MENU = '<div><a href="/">Home</a> | <a href="/fees">Fees</a> | <a href="/hall">Hall</a></div>'
FOOTER = "<div>Riverside Club is a registered society.</div>"


def page(title, text, *links, head=""):
    """As an older site writes it: nothing marks the menu or the footer."""
    anchors = "".join(f'<a href="{link}"></a>' for link in links)
    body = f"{MENU}<h1>{title}</h1><p>{text}</p>{anchors}{FOOTER}"
    return f"<!doctype html><head><title>{title} | Riverside</title>{head}</head><body>{body}</body>"


def redirect(to):
    return Response(status_code=301, headers={"Location": to})


class Website:
    """`pages` gives text, bytes, a status or a response by path. `otherwise` is called for any other path."""

    def __init__(self, pages):
        self.pages = pages
        self.otherwise = lambda path: 404
        self.asked = []
        self.hosts = set()

    async def __call__(self, scope, receive, send):
        request = Request(scope)
        path = scope["path"] + (f"?{request.url.query}" if request.url.query else "")
        answer = self.pages.get(path) or self.otherwise(path)
        if isinstance(answer, list):
            answer = answer.pop(0) if len(answer) > 1 else answer[0]
        if isinstance(answer, int):
            answer = Response(status_code=answer)
        elif not isinstance(answer, Response):
            body = answer.encode() if isinstance(answer, str) else answer
            tag = f'"{hashlib.sha256(body).hexdigest()}"'
            kind = "text/html" if body.startswith(b"<!doctype") else "application/octet-stream"
            fresh = request.headers.get("if-none-match") == tag
            answer = Response(b"" if fresh else body, 304 if fresh else 200, {"ETag": tag}, kind)
        self.asked.append((path, answer.status_code))
        self.hosts.add(request.headers["host"])
        await answer(scope, receive, send)


@contextmanager
def club(monkeypatch):
    """Served at `url`, under a name that only the stand-in resolver knows. Its address passes for public."""
    site = Website(
        {
            "/": page("Welcome", "The club was founded by rowers."),
            "/fees": page("Fees", "Annual membership costs ₹500."),
            "/hall": page("Hall", "The hall seats 80 people.", "/parking"),
            "/parking": page("Parking", "Park behind the boathouse."),
        }
    )
    site.names, site.looked_up = {"club.test": ["127.0.0.1"], "inside.test": ["127.0.0.2"]}, []

    async def resolve(host):
        site.looked_up.append(host)
        if host not in site.names:
            raise OSError
        return site.names[host]

    monkeypatch.setattr(http_client, "resolve", resolve)
    monkeypatch.setattr(http_client, "is_public", lambda address: address == "127.0.0.1")
    with serving(site) as site.loopback:
        site.url = site.loopback.replace("127.0.0.1", "club.test")
        yield site
