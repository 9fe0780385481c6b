"""The title and the table of contents of a PDF or a Word document."""

import re
from itertools import pairwise

from shared.knowledge.passage import plain

_CONTENTS = re.compile(r"(?:table of )?contents?|index|daftar isi")
_TO_A_PAGE_NUMBER = re.compile(r"(?:\.{4}|…{2}|(?:\. ){4})\W*\d{1,3}\W*$")
_MOST_STRAY_LINES = 2  # Such as an entry that wraps, or a table's rule.
_OPENING_LINES = 4


def title(content: str, file_name: str) -> str:
    """The opening line that agrees best with the file's name. A letterhead often stands above it."""
    named = _stems(file_name)
    lines = [line for line in content[:2000].split("\n") if line.strip()][:_OPENING_LINES]
    # A line below the first heading is a title only if it is a heading too.
    first = next((n for n, line in enumerate(lines) if line.startswith("#")), len(lines))
    lines = lines[:first] + [line for line in lines[first:] if line.startswith("#")]
    candidates = [text for text in map(plain, lines) if re.fullmatch(r"[^|-].{0,100}[^.,:;]", text)]
    best = max(candidates, key=lambda text: len(_stems(text) & named), default="")
    if shared := _stems(best) & named:
        return best if len(shared) >= len(named) / 2 else ""
    # A leaflet opens with its inside panel. The file's name is its subject, if its text speaks of that.
    text = " ".join(content.casefold().split())
    pairs = pairwise(re.findall(r"\w+", file_name.casefold()))
    return (
        file_name
        if any(len(_stems(phrase := " ".join(pair))) == 2 and phrase in text for pair in pairs)
        else ""
    )


def without_contents(content: str) -> str:
    """A table of contents has the words of every question, and the answer to none."""
    lines = content.split("\n")
    words = [" ".join(re.findall(r"[^\W\d_]+", line)).casefold() for line in lines]
    start = next((n for n, line in enumerate(words) if _CONTENTS.fullmatch(line)), None)
    if start is None:
        return content
    last = {line: n for n, line in enumerate(words)}
    entries: dict[int, str] = {}
    strays = 0
    for n in (n for n in range(start, len(lines)) if words[n]):
        numbered = _TO_A_PAGE_NUMBER.search(lines[n][-60:])
        if strays > _MOST_STRAY_LINES or (not numbered and words[n] in entries.values()):
            break
        if numbered or last[words[n]] > n or _CONTENTS.fullmatch(words[n]):
            entries[n], strays = words[n], 0
        else:
            strays += 1
    # A list of what a box holds has the same heading, but its lines do not come again.
    if sum(last[line] > n for n, line in entries.items()) < max(3, len(entries) / 3):
        return content
    end = max(entries) + 1
    strays_kept = (lines[n] for n in range(start, end) if n not in entries and not lines[n].startswith("|"))
    kept = [*lines[:start], *strays_kept, *lines[end:]]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept))


def _stems(text: str) -> set[str]:
    return {word[:3] for word in re.findall(r"[^\W\d_]{4,}", text.casefold())}
