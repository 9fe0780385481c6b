"""Cleaning text so that it can be stored."""

import re

from shared.text.unicode import normalised

_LINE_ENDS = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
# Colour codes, control characters, halves of surrogate pairs, and invisible marks that break a word.
_UNWANTED = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")
_STRAY_SPACE = re.compile(r"[ \t](?<![ \t]{2})\n")  # Two are a line break in Markdown.


def clean(text: str) -> str:
    text = _UNWANTED.sub("", _LINE_ENDS.sub("\n", text)).replace("\xa0", " ")
    return normalised("NFC", _STRAY_SPACE.sub("\n", text))


def one_line(text: str) -> str:
    return " ".join(clean(text).split())
