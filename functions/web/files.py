"""The files in `static/`, made quick to load without a build step."""

import gzip
import hashlib
import posixpath
import re
from functools import cache, lru_cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response

from shared.core.errors import NotFound

FOREVER = "public, max-age=31536000, s-maxage=31536000, immutable"

_FOLDER = Path(__file__).parent / "static"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_ADDRESS = re.compile(r"""(?<=["'`])/static/""")
_PADDING = re.compile(r"^ *(?://.*|/\*(?:(?!\*/).)*\*/$)?", re.MULTILINE)
_SHEET = re.compile(r'@import "/static/([^"]+)";')
_SHEET_SPACE = re.compile(r'("[^"]*")|(?<=[{;:,]) | (?={)|;? (?=})')
# From a quote or a slash that may begin a template or a pattern, the rest of the line is left as it is.
_SCRIPT_SPACE = re.compile(r"""("(?:\\.|[^"\\\n])*"|[`'/].*)|(?<=[=,{}():?;&|>]) | (?=[=,{}():?;&|])""")
_MODULE = re.compile(r'<script type="module" src="/static/([^"]+)"')
_IMPORT = re.compile(r'^(?:import|export)\s(?:[^;"]*\sfrom\s)?"([^"]+)"', re.MULTILINE)


@cache
def _files() -> dict[str, Path]:
    paths = sorted(path for path in _FOLDER.rglob("*") if path.suffix in _TYPES)
    return {path.relative_to(_FOLDER).as_posix(): path for path in paths}


@cache
def version() -> str:
    """Goes into every file's address, so that browsers and the platform's CDN can keep it for good."""
    return "@" + _digest(b"".join(path.read_bytes() for path in _files().values()))


def read(name: str) -> str:
    text = _source(name)
    if name.endswith(".html"):
        # Otherwise a browser learns of each level of imports only a round trip after the last.
        modules = _with_imports(_MODULE.findall(text))
        links = "".join(f'<link rel="modulepreload" href="/static/{module}">\n' for module in modules)
        text = text.replace("</head>", f"{links}</head>")
    elif name.endswith(".css"):
        # One sheet compresses better than two, and saves a round trip.
        text = _SHEET.sub(lambda found: _source(found[1]), text)
        text = _lean(text, _SHEET_SPACE)
    else:
        text = _lean(text, _SCRIPT_SPACE if name.endswith(".js") else None)
    return _ADDRESS.sub(f"/static/{version()}/", text)


def media_type(name: str) -> str:
    return _TYPES[posixpath.splitext(name)[1]]


def respond(
    request: Request, content: str | bytes, media_type: str, cache_control: str = "no-cache"
) -> Response:
    body = content.encode() if isinstance(content, str) else content
    tag = f'"{_digest(body)}"'
    headers = {"ETag": f"W/{tag}", "Cache-Control": cache_control, "Vary": "Accept-Encoding"}
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    if "gzip" in request.headers.get("accept-encoding", ""):
        body, headers["Content-Encoding"] = _compress(body), "gzip"
    return Response(body, headers=headers, media_type=media_type)


def _source(name: str) -> str:
    if name not in _files():
        raise NotFound
    return _files()[name].read_text(encoding="utf-8")


def _lean(code: str, spaces: re.Pattern[str] | None) -> str:
    """Drop indentation, `spaces`, and lines that hold only a comment. Line numbers stay true."""
    lean = _PADDING.sub("", code)
    # Inside a template string that spans lines, all of these would be text.
    if any(line.count("`") % 2 for line in lean.splitlines()):
        return code
    return spaces.sub(r"\1", lean) if spaces else lean


def _with_imports(modules: list[str]) -> list[str]:
    found = list(modules)
    for module in found:
        for address in _IMPORT.findall(_source(module)):
            path = posixpath.normpath(posixpath.join("/static", posixpath.dirname(module), address))
            if (name := path.removeprefix("/static/")) not in found:
                found.append(name)
    return found


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


@lru_cache(maxsize=256)
def _compress(body: bytes) -> bytes:
    return gzip.compress(body, mtime=0)
