"""Page numbers go, and a header or footer that pages repeat is kept once."""

import re
from collections import Counter
from statistics import median

from functions.ingest.importing.pdf.lines import Line, lines_of, text_of
from functions.ingest.importing.pdf.pages import Page

_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page\W*)?\d+(?:\W*(?:of|/)\W*\d+)?\W*")
_NAMES_PAGE = re.compile(r"(?i)\bpage\W*\d+(?: of \d+)?")


def remove_running_lines(pages: list[Page]) -> list[str]:
    """Returns what the numbered lines say besides, which would interrupt the text where it stood."""
    size = median([word.size for page in pages for word in page.words] or [0])
    found = [
        (page, line, _forms(text_of(line), at))
        for at, page in enumerate(pages)
        for line in _margins(page, size)
    ]
    repeats = Counter(form for _, _, forms in found for form in forms)
    seen: set[str] = set()
    besides = []
    for page, line, forms in found:
        running = {form for form in forms if repeats[form] >= max(2, len(pages) / 3)}
        text = text_of(line)
        if running & seen or (running and (_PAGE_NUMBER.fullmatch(text) or _NAMES_PAGE.search(text))):
            page.words = [word for word in page.words if word not in line]
            if not (running & seen or _PAGE_NUMBER.fullmatch(text)):
                besides.append(_NAMES_PAGE.sub("", text).strip(" |-–"))
        seen |= running
    return besides


def _forms(text: str, page: int) -> set[str]:
    """The line, and the line with one number counted from its page, which makes page numbers alike."""
    if re.fullmatch(r"(?i)(?!page)[a-z]+ \d+", text):  # "Rule 3", which happens to open page 3.
        return {text}
    numbers = re.finditer(r"\d{1,6}", text)
    return {text} | {f"{text[: n.start()]}\0{int(n[0]) - page}{text[n.end() :]}" for n in numbers}


def _margins(page: Page, size: float) -> list[Line]:
    """Lines at the page's head and foot that stand apart from its text and are not much larger."""
    lines = lines_of(page.words)
    if len(lines) < 2:
        return []
    height = page.box[3] - page.box[1]
    margins: list[Line] = []
    for side, ordered in ((page.box[1], lines), (page.box[3], lines[::-1])):
        # A line that gives the page's number is in the margin, however deep that is.
        near = [line for line in ordered[:3] if abs(line[0].middle - side) < 0.18 * height]
        numbered = [n for n, line in enumerate(near, 1) if _NAMES_PAGE.search(text_of(line))]
        count = max(numbered, default=1 if _PAGE_NUMBER.fullmatch(text_of(ordered[0])) else 0)
        outer = [
            line for n, line in enumerate(near) if n < count or abs(line[0].middle - side) < 0.08 * height
        ]
        while (
            0 < len(outer) < len(lines)
            and abs(outer[-1][0].middle - ordered[len(outer)][0].middle) < 1.6 * size
        ):
            outer.pop()
        margins += [line for line in outer if median(word.size for word in line) < 1.4 * size]
    return margins
