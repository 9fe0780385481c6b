"""Bytes into text."""

import re

import webencodings

from shared.core.errors import Invalid

_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ue000-\uefff\ufffd]")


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
