"""What generators add to Markdown, into the plain Markdown that members are shown."""

import re
import textwrap
from collections.abc import Callable

from bs4 import BeautifulSoup

from functions.ingest.importing import html

Link = Callable[[str], str | None]
"""Gives the address of a target inside the site, if it has one."""

_CODE = re.compile(
    r"^[ \t>]*(?P<fence>```+|~~~+)[^`\n]*\n.*?(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|(?<!`)(?P<ticks>`{1,3})(?!`)[^\n]{1,500}?(?<!`)(?P=ticks)(?!`)"
    r"|\{%-? *raw *-?%\}(?P<raw>.*?)\{%-? *endraw *-?%\}",
    re.DOTALL | re.MULTILINE,
)
_DEEPEST = 10  # More tags of one name inside each other were never closed.
_HELD = re.compile("\x02(\\d+)\x03")
_ATTRIBUTES = r"""(?:\s+[\w:@.-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>]*)|\s+(?:open|hidden|markdown|async|defer|
    controls|allowfullscreen|download|disabled|checked|required|data-[\w-]+))*+\s*/?"""
_DROPPED = "script|style|iframe|svg|noscript|video|audio|nav|template|head"
_CONVERTED = "table|ul|ol|dl|pre|blockquote|h[1-6]|a|sup|del|s|strike|b|strong|em|i|code"
_BLOCKS = "div|p|section|article|header|footer|main|aside|details|summary|figure|figcaption|center|hr|li|tr"
_INLINE = "span|small|big|u|font|sub|kbd|mark|abbr|ins|cite|img|br|button|picture|source|input|td|th|tbody"
_INLINE += "|meta|label|form|math|mrow|msub|msup|mfrac|mtext|mi|mn|mo"
_OPENING = re.compile(rf"<({_DROPPED}|{_CONVERTED}){_ATTRIBUTES}>", re.IGNORECASE | re.VERBOSE)
# Only HTML's own names count: "<your name>" is a blank to fill in.
_TAG = re.compile(
    rf"(?:^[ \t]+)?</?({_DROPPED}|{_CONVERTED}|{_BLOCKS}|{_INLINE}){_ATTRIBUTES}>",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_COMMENT = re.compile(r"<!--.*?-->|(?<!\S)%%.*?%%(?!\S)|\{::comment\}.*?\{:/(?:comment)?\}", re.DOTALL)
_STYLING = re.compile(
    r"^[*-] .*\n\{:toc\}|^\[(?:TOC|\[_TOC_\])\]$|^ *-+8<-+.*|^:::+ *\w* *$"
    r"| ?\{(?::[^{}\n]*| *[#.][A-Za-z][^{}\n]*)\}|(?<=\))\{[^{}\n]*=[^{}\n]*\}"
    r"|:(?:material|fontawesome|octicons|simple)-[\w-]+:(?:\{[^{}\n]*\})? ?| \^[a-z\d]{6}$",
    re.MULTILINE,
)
# In a table of what is included, these icons are the answer.
_ICON = r":(?:material-|octicons-|fontawesome-solid-|heavy_|white_)?(?:{})(?:[_-](?:mark|bold|circle|\d\d))*:"
_TICK, _CROSS = re.compile(_ICON.format("check")), re.compile(_ICON.format("close|x|xmark"))
_BOX = re.compile(
    r'^(?:!!!|\?\?\?\+?|===\+?) +([\w -]*?) *(?:"(.*)")? *\n((?:(?: {4}|\t).*\n?|[ \t]*\n)*)', re.MULTILINE
)
_CALLOUT = re.compile(r"^((?:> ?)+)\[!(\w+)\][+-]? *(.*)", re.MULTILINE)
_WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]|\n]+?)(?:\\?\|([^\[\]\n]+))?\]\]")
_TARGET = r"""\(\s*(<[^<>\n]*>|(?:[^()\n"]|\([^()\n]*\))*?)(?:\s+"[^"\n]*")?\s*\)"""
_PICTURE = re.compile(rf"!\[([^\[\]]*)\](?:{_TARGET}|\[[^\[\]\n]*\])")
_LINK = re.compile(rf"(?<!\\)\[((?:[^\[\]]|\[[^\[\]]*\])*)\]{_TARGET}")
_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]^\n]+)\]: +(\S*[/.#]\S*)(?: +\".*\")? *$\n?", re.MULTILINE)
_ABSOLUTE = re.compile(r"[a-z][a-z+.-]*:", re.IGNORECASE)


def plain(text: str, render: Callable[[str], str], link: Link, *, is_html: bool = False) -> str:
    """`render` works out the template tags. Code is left as it is written."""
    held: list[str] = []

    def hold(code: re.Match[str]) -> str:
        held.append(code[0] if code["raw"] is None else code["raw"])
        return f"\x02{len(held) - 1}\x03"

    if is_html:
        text = _from_html(render(text), link)
    else:
        rendered = _CODE.sub(hold, render(_CODE.sub(hold, _unboxed(text))))
        text = _without_html(_COMMENT.sub("", rendered), link)
    text = _CALLOUT.sub(lambda found: f"{found[1]}**{found[3] or found[2].capitalize()}**", text)
    text = _CROSS.sub("✗", _TICK.sub("✓", text))
    text = _with_links(_STYLING.sub("", text), link)
    text = re.sub(r"\n(?:[ \t]*\n){2,}", "\n\n", text)
    while _HELD.search(text):
        text = _HELD.sub(lambda found: held[int(found[1])], text)
    return text


def _unboxed(text: str) -> str:
    """MkDocs indents the text of a note or a tab, which would show it as code."""

    def opened(box: re.Match[str]) -> str:
        label = box[2] or box[1].partition(" ")[0].capitalize()
        return f"**{label}**\n\n{_unboxed(textwrap.dedent(box[3]))}\n" if label else box[0]

    return _BOX.sub(opened, text)


def _without_html(text: str, link: Link) -> str:
    pieces, position = [], 0
    while opening := _OPENING.search(text, position):
        end, before = _end_of(opening, text), text[position : opening.start()]
        if end is None:
            pieces.append(before + opening[0])
        else:
            converted = _from_html(text[opening.start() : end], link)
            if opening[1].lower() in ("table", "ul", "ol", "dl", "pre", "blockquote") or converted[:1] == "#":
                in_cell = _in_row(text, opening.start())
                converted = " ".join(converted.split()) if in_cell else f"\n\n{converted}\n\n"
            pieces.append(re.sub(r"(?<=\n)[ \t]{4,}\Z", "", before) + converted)
        position = end or opening.end()
    text = "".join(pieces) + text[position:]

    def bare(tag: re.Match[str]) -> str:
        name = tag[1].lower()
        if name == "img":
            return _from_html(tag[0], link)
        if name in ("td", "th") or name == "br" or name in _BLOCKS.split("|"):
            if name in ("td", "th") or _in_row(text, tag.start()):
                return " "
            return "\n" * (not text.startswith("\n", tag.end())) if name == "br" else "\n\n"
        return ""

    return _TAG.sub(bare, text)


def _in_row(text: str, position: int) -> bool:
    return text[text.rfind("\n", 0, position) + 1 : position].lstrip().startswith("|")


def _end_of(opening: re.Match[str], text: str) -> int | None:
    depth = 1
    same = re.compile(rf"<(/?){opening[1]}(?:\s[^<>]*)?>", re.IGNORECASE)
    for tag in same.finditer(text, opening.end()):
        depth += -1 if tag[1] else 1
        if not depth:
            return tag.end()
        if depth > _DEEPEST:
            break
    return None


def _from_html(source: str, link: Link) -> str:
    # The parser would drop the control characters that hold the place of code.
    page = BeautifulSoup(_HELD.sub("\ue002\\1\ue003", source), "html.parser")
    for unseen in page.find_all(_DROPPED.split("|")):
        unseen.decompose()
    for anchor in page.find_all("a", href=True):
        anchor["href"] = _address(str(anchor["href"]), link) or ""
    return re.sub("\ue002(\\d+)\ue003", "\x02\\1\x03", html.markdown(page))


def _with_links(text: str, link: Link) -> str:
    def linked(label: str, target: str) -> str:
        address = _address(target.strip("<>"), link)
        return f"[{label}]({address})" if address and label.strip() else label

    def wiki(found: re.Match[str]) -> str:
        embedded, target, label = found.groups()
        if embedded and re.search(r"\.\w{3,4}$", target):
            return ""
        name = target.rpartition("/")[2].replace("#", ": ").strip(": ")
        return linked(label or name, target if "." in target or "#" in target else f"{target}.md")

    for name, target in _DEFINITION.findall(text):
        if not _ABSOLUTE.match(target):
            used = re.compile(
                rf"\[([^\[\]]+)\]\[{re.escape(name)}\]|\[({re.escape(name)})\](?:\[\])?(?![(:])"
            )
            text = used.sub(lambda found, to=target: f"[{found[1] or found[2]}]({to})", text)  # type: ignore[misc]
    text = _DEFINITION.sub(lambda found: found[0] if _ABSOLUTE.match(found[2]) else "", text)
    # As in a web page, a description of a few words names a logo or a file, and tells nothing.
    text = _PICTURE.sub(lambda found: found[1] if len(found[1].split()) > 3 else "", text)
    text = _LINK.sub(
        lambda found: found[0] if found[1] and _ABSOLUTE.match(found[2]) else linked(found[1], found[2]), text
    )
    return _WIKI_LINK.sub(wiki, text)


def _address(target: str, link: Link) -> str | None:
    if target.startswith(("//", "www.")):
        return f"https://{target.lstrip('/')}"
    return target.replace(" ", "%20") if _ABSOLUTE.match(target) else link(target) if target else None
