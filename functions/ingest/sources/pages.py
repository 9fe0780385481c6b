"""What a reply holds: texts, and links to follow."""

import re
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from html import escape
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from lxml import etree

from functions.ingest.importing import formats
from functions.ingest.importing.text import one_line
from functions.ingest.sources import addresses, contact_details
from functions.ingest.sources.http_client import MAX_FILE_BYTES, Failed, Fetched
from functions.ingest.sources.records import State
from shared.core.database import Row
from shared.core.errors import Invalid

NEEDS_SCRIPTS = "It needs JavaScript to show its text. Print it to PDF and import that."
_MOST_LINKS = 5000
_SHORT = 300  # In characters. Only a page this short is taken for an error or sign-in notice.
_NOT_FOUND = re.compile(r"(?i)\b404\b.*(?:error|found)|^(?:error )?404\b|(?:page|file) not found|^not found")
_CLOSED = re.compile(
    r"(?i)(?:site|website|page|we)(?:['’]re| is| are)? (?:\w+ )?(?:under|down for|undergoing) (?:\w+ )?"
    r"(?:maintenance|construction)|^\W*(?:under (?:maintenance|construction)|maintenance mode|coming soon)"
    r"|account (?:has been )?suspended|domain (?:has expired|is for sale)|database (?:connection|error)"
    r"|be back (?:soon|shortly)|checking your browser|^\W*just a moment"
)
_WAITING = re.compile(r"(?i)(?:enable|requires?|needs?|turn on|without) javascript|\bloading\W*$")
_APP_ROOT = "//*[@id='root' or @id='app' or @id='__next' or self::app-root][not(normalize-space())]"
_ENDINGS = {"pdf": ".pdf", "wordprocessingml": ".docx", "msword": ".doc", "spreadsheetml": ".xlsx"}
_ENDINGS |= {"text/csv": ".csv", "text/markdown": ".md", "text/plain": ".txt"}


@dataclass
class Content:
    state: State = "read"
    note: str | None = None
    texts: list[Row] | None = None
    links: list[str] = field(default_factory=list)
    same_as: str | None = None


def is_calendar(reply: Fetched) -> bool:
    return b"BEGIN:VCALENDAR" in reply.body[:40].upper()


def is_html(reply: Fetched) -> bool:
    opening = reply.body[:200].lstrip().lower()
    declared = "html" in reply.headers.get("content-type", "").lower()
    return (declared and not opening.startswith(b"%pdf")) or opening.startswith((b"<!doctype html", b"<html"))


def read(reply: Fetched) -> Content:
    try:
        with formats.refusing_damage():
            return _web_page(reply) if is_html(reply) else _file(reply)
    except Invalid as problem:
        return Content("failed", one_line(str(problem)))


def sitemap(reply: Fetched) -> Content:
    """Addresses of further sitemaps are marked with "sitemap:" in front."""
    body = reply.body
    try:
        if body.startswith(b"\x1f\x8b"):
            body = zlib.decompressobj(wbits=31).decompress(body, MAX_FILE_BYTES)
        if not body.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"<"):
            return Content(links=_tidy(body.decode(errors="replace").split(), ""))
        parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
        root = etree.fromstring(body.lstrip(), parser)
        pages, maps = (
            _tidy([loc.text or "" for loc in root.iterfind(f"{{*}}{name}/{{*}}loc")], reply.url)
            for name in ("url", "sitemap")
        )
    except (zlib.error, etree.XMLSyntaxError, AttributeError):
        raise Failed("The sitemap is damaged.") from None
    return Content(links=pages + [f"sitemap:{url}" for url in maps])


def _web_page(reply: Fetched) -> Content:
    charset = _header(reply, "content-type").get_content_charset()
    body = reply.body.removeprefix(b"\xef\xbb\xbf")
    with suppress(UnicodeError, LookupError):
        body = body.decode("utf-8" if _is_utf8(body) else charset or "utf-8").encode()
    # Browsers read on past a stray closing tag, where lxml would stop.
    parser = etree.HTMLParser(encoding="utf-8" if _is_utf8(body) else None, huge_tree=True)
    page = etree.fromstring(re.sub(rb"(?i)</(?:body|html)\s*>", b"", body) + b"<p>", parser)
    base = addresses.tidy(page.xpath("string(//base/@href)"), reply.url) or reply.url
    rules = " ".join(page.xpath("//meta[@name='robots' or @name='ROBOTS']/@content"))
    rules = f"{rules} {reply.headers.get('x-robots-tag', '')}".lower()
    links = page.xpath(
        "//a/@href | //area/@href | //frame/@src | //iframe/@src | //embed/@src | //object/@data"
    )
    content = Content(links=[] if re.search(r"nofollow|\bnone\b", rules) else _tidy(links, base))

    refresh = page.xpath("string(//meta[translate(@http-equiv, 'REFSH', 'refsh') = 'refresh']/@content)")
    if (moved := re.match(r"(?i)\s*\d\s*;\s*url\s*=\s*['\"]?([^'\"]+)", refresh)) and not page.xpath(
        "//noscript//meta"
    ):
        target = addresses.tidy(moved[1], base)
        if target and target != reply.url:
            return Content("duplicate", links=[target], same_as=target)
    if re.search(r"noindex|(?<![:\w])none\b", rules):
        return Content("skipped", "It asks not to be indexed.", links=content.links)

    scripted = bool(page.xpath("//script"))
    try:
        reading = formats.read("page.html", f'<base href="{escape(base)}">'.encode() + body)
    except Invalid:
        return Content("failed", NEEDS_SCRIPTS if scripted else "It has no text.", links=content.links)
    (article,) = reading.articles
    if len(article.content) < _SHORT:
        if scripted and (_WAITING.search(article.content) or page.xpath(_APP_ROOT)):
            return Content("failed", NEEDS_SCRIPTS, links=content.links)
        if _NOT_FOUND.search(article.title):
            return Content("gone", "It says that there is no such page.")
        if _CLOSED.search(article.content):
            return Content("failed", "It shows only a notice that it is closed.", links=content.links)
    tab = one_line(page.xpath("string(//title)"))[:500]
    around = {"label": _label(page, base, reply.url), "details": contact_details.found_in(reading.around)}
    content.texts = [{"title": article.title, "content": article.content, "tab": tab, **around}]
    if canonical := page.xpath("string(//link[@rel='canonical']/@href)"):
        content.same_as = addresses.tidy(canonical, base)
    return content


def _label(page: etree._Element, base: str, url: str) -> str:
    """What the page's own menu calls it."""
    name = url.rstrip("/").rpartition("/")[2]
    links = page.xpath("//li/a[contains(@href, $name)][not(contains(@href, '#'))]", name=name)
    own = (
        link
        for link in links
        if (addresses.tidy(link.get("href"), base) or "").rstrip("/") == url.rstrip("/")
    )
    return next((one_line(link.xpath("string()"))[:500] for link in own), "")


def _file(reply: Fetched) -> Content:
    kind = reply.headers.get("content-type", "").lower()
    given = _header(reply, "content-disposition").get_filename() or unquote(urlsplit(reply.url).path)
    name = PurePosixPath(one_line(given)).name or "document"
    ending = next((ending for part, ending in _ENDINGS.items() if part in kind), "")
    if PurePosixPath(name).suffix.lower() not in formats.READERS and not name.lower().endswith(".doc"):
        if not ending and not reply.body.startswith(b"%PDF-"):
            return Content("skipped", "It is not a page or a document.")
        name += ending or ".pdf"
    reading = formats.read(name, reply.body)
    texts = []
    for article in reading.articles:
        names = {"title", "content"} | (reading.says & set(type(article).model_fields)) - {"id"}
        if article is not reading.document:
            names |= {"id", "language"}
        texts.append(article.model_dump(mode="json", include=names))
        if article.phrasings is not None:
            texts[-1]["phrasings"] = article.phrasings
    return Content(note=one_line(" ".join(reading.warnings)) or None, texts=texts)


def _header(reply: Fetched, name: str) -> Message:
    message = Message()
    # Of two file names, the second has the spaces and accents.
    message[name] = re.sub(r'filename="[^"]*";\s*(?=filename\*)', "", reply.headers.get(name, ""))
    return message


def _is_utf8(body: bytes) -> bool:
    return body.decode(errors="ignore").encode() == body


def _tidy(links: list[str], base: str) -> list[str]:
    distinct = list(dict.fromkeys(link.partition("#")[0] for link in links))[:_MOST_LINKS]
    return list(dict.fromkeys(url for link in distinct if (url := addresses.tidy(link, base))))
