"""Which addresses belong to a source, and one spelling for each."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urljoin, urlsplit

from shared.core.errors import Invalid

Kind = Literal["website", "document", "sheet", "calendar"]

GOOGLE = "https://docs.google.com"
_GOOGLE_FILE = re.compile(r"/(document|spreadsheets)(?:/u/\d+)?/d/((?:e/)?[\w-]+)")
_FEED = re.compile(r"(?i)\.ics$|[/?&]ical(?:/?$|[/=])")
_LONGEST = 1000
_TRACKING = re.compile(r"(?i)utm_.*|fbclid|gclid|mc_[ce]id|_ga|ref|phpsessid|jsessionid|sid|session(?:_?id)?")
_VIEWS = re.compile(
    r"(?i)sort.*|order.*|filter.*|replytocom|share|print|ical|outlook-ical|s|q|search|redirect.*|add-to-cart"
)
_DATED = re.compile(r"(?i)\b(?:19|20)\d\d(?:[-/]\d\d?){1,2}/?(?:\.\w+)?$|calendar.*\d|/page/\d+/?$")
_FRONT_PAGE = re.compile(r"(?i)(?<=/)(?:index|home|default|main|welcome)\.\w+$")
_DOCUMENT = re.compile(r"(?i)\.(?:pdf|docx?)$")
_NO_TEXT = re.compile(
    r"(?i)\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|heic|css|m?js|json|xml|rss|atom|ics|zip|gz|tar|rar|7z"
    r"|mp[34]|m4[av]|wav|ogg|webm|mov|avi|wmv|woff2?|ttf|eot|exe|dmg|apk|iso|epub|pptx?|xlsx?|csv)$"
    r"|/(?:feed|wp-json|wp-admin|wp-login\.php|cdn-cgi)(?:/|$)"
)


def of_source(typed: str) -> tuple[str, Kind]:
    """The address as it is stored, from what somebody pasted."""
    typed, feed = re.subn(r"(?i)^webcals?://", "https://", typed.strip())
    url = tidy(typed if "://" in typed else f"https://{typed}")
    if url is None:
        raise Invalid("Give a web address, such as https://example.org/, with no user name or password.")
    if url.startswith(f"{GOOGLE}/") and (file := _GOOGLE_FILE.match(url.removeprefix(GOOGLE))):
        page = "pub" if file[2].startswith("e/") else "view"
        return f"{GOOGLE}/{file[1]}/d/{file[2]}/{page}", "document" if file[1] == "document" else "sheet"
    return url, "calendar" if feed or _FEED.search(url) else "website"


def download(url: str, kind: Kind) -> str:
    """Where a source that is one file is fetched from."""
    if kind == "sheet":
        return f"{url}?output=xlsx" if url.endswith("/pub") else re.sub("view$", "export?format=xlsx", url)
    return re.sub("view$", "export?format=docx", url) if kind == "document" else url


def tidy(link: str, base: str = "") -> str | None:
    """None for what is no web address."""
    try:
        parts = urlsplit(urljoin(base, link.strip()))
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        path = _quoted(urljoin("http://host/", "./" + parts.path.lstrip("/")).removeprefix("http://host"))
        pairs = [pair for pair in parts.query.split("&") if not _TRACKING.fullmatch(pair.split("=")[0])]
        query = _quoted("&".join(filter(None, pairs)))
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or "@" in parts.netloc or not re.fullmatch(r"[\w.:-]+", host):
        return None
    host = f"[{host}]" if ":" in host else host
    if port not in (None, 443 if parts.scheme == "https" else 80):
        host += f":{port}"
    path = re.sub(r"(?i);jsessionid=.*", "", path)
    url = f"{parts.scheme}://{host}{path}{'?' * bool(query)}{query}"
    return url if len(url) <= _LONGEST else None


def origin(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def site_of(url: str) -> str:
    """A key for the site that is the same with or without "www." and "https"."""
    return urlsplit(url).netloc.removeprefix("www.")


def is_document(url: str) -> bool:
    return bool(_DOCUMENT.search(urlsplit(url).path))


def may_be_endless(url: str) -> bool:
    """A program can make up such addresses for ever: the next month, the next page of results."""
    return not is_document(url) and ("?" in url or bool(_DATED.search(urlsplit(url).path)))


def shape(url: str) -> str:
    return re.sub(r"\d+|(?<==)[^&]*", "#", url.removeprefix(origin(url)))


@dataclass
class Bounds:
    start: str
    exclude: Sequence[str]
    others: Sequence[str]  # The other websites. One that lies inside this one keeps its own pages.

    def __post_init__(self) -> None:
        self._site, self._folder = site_of(self.start), _folder(self.start)
        folders = [_folder(other) for other in self.others if site_of(other) == self._site]
        self._inner = tuple(one for one in folders if one.startswith(self._folder) and one != self._folder)
        self._patterns = [unquote(pattern).casefold().split("*") for pattern in self.exclude]

    def own(self, url: str) -> str | None:
        """The address on the site's own origin, or None if it is another site's."""
        return origin(self.start) + url.removeprefix(origin(url)) if site_of(url) == self._site else None

    def holds(self, url: str) -> bool:
        """Files count wherever the site keeps them, which is seldom beside its pages."""
        parts = urlsplit(url)
        inside = f"{parts.path}/".startswith(self._folder) or is_document(url)
        return url == self.start or (inside and not _NO_TEXT.search(parts.path) and not _is_a_view(parts))

    def excludes(self, url: str) -> bool:
        """A pattern may stand anywhere in the path, or be a whole address. `*` stands for anything."""
        path, whole = unquote(url.removeprefix(origin(url))).casefold(), unquote(url).casefold()
        return f"{urlsplit(url).path}/".startswith(self._inner) or any(
            _in_order(pieces, whole if "://" in pieces[0] else path) for pieces in self._patterns
        )


def _in_order(pieces: list[str], text: str) -> bool:
    for piece in filter(None, pieces):
        _, found, text = text.partition(piece)
        if not found:
            return False
    return True


def _is_a_view(parts: SplitResult) -> bool:
    """Another order or form of a page, or what a wrong relative link makes: /a/b/a/b/a/b."""
    names = [name for name, _ in parse_qsl(parts.query, keep_blank_values=True)]
    repeats = Counter(step for step in parts.path.split("/") if step and not step.isdigit())
    return len(names) > 4 or any(map(_VIEWS.fullmatch, names)) or max(repeats.values(), default=0) > 2


def _folder(url: str) -> str:
    return _FRONT_PAGE.sub("", urlsplit(url).path).rstrip("/") + "/"


def _quoted(text: str) -> str:
    return quote(text, safe="%/:@!$&'*+,;=?~")
