"""Markdown cut into sentences, list items and table rows that join back to exactly what came in.

Each piece is checked on its own, so no cut falls inside a fact. In doubt, two sentences stay together.
"""

import re

_GAP = re.compile(r"(?<=[.!?।؟۔\"'”’)\]*_])\s+|(?<!\s)[^\S\n]*+\n\s*")
_CLOSERS = "\"'”’)]*_"
_BLOCK = re.compile(r"[|>#]|```|[-*+•]\s|\d{1,3}[.)]\s")
_MAYBE_BLOCK = re.compile(r"(?:``?|[-*+•]|\d{1,3}[.)]?)\Z")
_LIST_NUMBER = re.compile(r"[\s>#*_-]*\d{1,3}|.*: +1")
_LAST_WORD = re.compile(r"[^\W\d_]*(?:\.[^\W\d_]+)*\Z")
_ABBREVIATIONS = frozenset(
    {"rs", "re", "rp", "mr", "mrs", "ms", "dr", "st", "rd", "rev", "prof", "jl", "vs", "approx", "tel", "ext"}
)
_BEFORE_NUMBERS = frozenset(
    {"no", "jan", "feb", "mar", "apr", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec", "inr", "pkl"}
)
_LOOK_BACK = 200
_LONGEST_ABBREVIATION = 12


class Sentences:
    """Text arriving in deltas. The pieces are the same however the deltas were split."""

    def __init__(self) -> None:
        self._text = ""
        self._decided = 0

    def feed(self, delta: str) -> list[str]:
        """The sentences that this delta completed. One is complete once the next has begun."""
        text = self._text + delta
        pieces = []
        start = 0
        for gap in _GAP.finditer(text, self._decided):
            end = gap.end()
            if end == len(text) or _MAYBE_BLOCK.match(text, end):
                break
            self._decided = end
            before = text[max(start, gap.start() - _LOOK_BACK) : gap.start()]
            # Half of a struck-out stretch would read as if it still held.
            struck = text.count("~~", start, gap.start()) % 2 and gap[0].count("\n") < 2
            if before and not struck and _ends_sentence(before, gap[0], text[end : end + 5]):
                # A line keeps its indentation.
                cut = gap.start() + gap[0].rfind("\n") + 1 if "\n" in gap[0] else end
                pieces.append(text[start:cut])
                start = cut
        self._text = text[start:]
        self._decided -= start
        return pieces

    def finish(self) -> list[str]:
        rest, self._text, self._decided = self._text, "", 0
        return [rest] if rest else []


def split(text: str) -> list[str]:
    sentences = Sentences()
    return sentences.feed(text) + sentences.finish()


def _ends_sentence(before: str, gap: str, after: str) -> bool:
    line = before.rpartition("\n")[2].lstrip()
    if "\n" in gap:
        # A lone line break may only wrap a paragraph.
        if gap.count("\n") > 1 or _BLOCK.match(after) or line.startswith(("#", "```")) or line.endswith("|"):
            return True
    elif line.startswith("|") or line.rfind("[") > line.rfind("]"):
        return False
    line = line.rstrip(_CLOSERS)
    if not line.endswith("."):
        # After "How many?", "20." is an answer, and must not pass for a list number.
        return (
            line.endswith(("!", "?", "।", "؟", "۔"))
            and not after[0].islower()
            and not (line[-1] == "?" and _BLOCK.match(after))
        )
    return not after[0].islower() and not _abbreviates(line[:-1], after)


def _abbreviates(line: str, following: str) -> bool:
    """Whether the full stop after this line belongs to its last word."""
    if _LIST_NUMBER.fullmatch(line):
        return True
    last = _LAST_WORD.search(line[-_LONGEST_ABBREVIATION:])
    word = last[0] if last else ""
    dotted = "." in word and all(len(part) == 1 for part in word.split("."))
    initial = len(word) == 1 and word.isupper()
    # "No. 12", "Sept. 5" and their like in any language.
    labels_number = not following[0].isalpha() and 0 < len(word) <= 4
    if _BLOCK.match(following):
        labels_number = word.lower() in _BEFORE_NUMBERS
    return dotted or initial or labels_number or word.lower() in _ABBREVIATIONS
