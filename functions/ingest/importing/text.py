"""Bytes into text that can be stored."""

import re
import unicodedata

import webencodings

from shared.core.errors import Invalid

_LINE_ENDS = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
# Colour codes, control characters, halves of surrogate pairs, and invisible marks that break a word.
_UNWANTED = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ue000-\uefff\ufffd]")
_STRAY_SPACE = re.compile(r"[ \t](?<![ \t]{2})\n")  # Two are a line break in Markdown.


def decode(data: bytes, warnings: list[str], *, declared: str | None = None) -> str:
    """Text that is not Unicode, and does not declare what it is, most likely came from Windows."""
    from bs4 import UnicodeDammit  # Articles sent as JSON need no parser at all.

    named = webencodings.lookup(declared or "")  # To a browser, Latin-1 means Windows-1252.
    expected = named.codec_info.name if named else "utf-8"
    guess = UnicodeDammit(data, user_encodings=["utf-8", expected, "cp1252"])
    text, encoding = guess.unicode_markup or "", guess.original_encoding or ""
    if len(_NOT_TEXT.findall(text)) > 2 + len(text) // 30:
        raise Invalid("This is not text, or not in an encoding that can be told. Save it again as UTF-8.")
    if text and not encoding.startswith("utf") and encoding != expected:
        warnings.append(
            f"The file is not UTF-8, so its encoding was guessed ({encoding}). "
            "Check accented letters, or save it again as UTF-8."
        )
    return text


def clean(text: str) -> str:
    text = _UNWANTED.sub("", _LINE_ENDS.sub("\n", text)).replace("\xa0", " ")
    return unicodedata.normalize("NFC", _STRAY_SPACE.sub("\n", text))


def one_line(text: str) -> str:
    return " ".join(clean(text).split())
