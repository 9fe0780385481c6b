"""Reads the text in a picture with Tesseract."""

import csv
import os
import re
import subprocess
from itertools import groupby
from statistics import median

from infra.local import programs
from shared.core.errors import Invalid

_SECONDS = 120
# Of 100. Tesseract also finds "words" in foliage and faces, and is unsure of those.
_LEAST_CONFIDENCE = 50
_SURE_OF_A_FIGURE = 90
_HEADING_HEIGHT = 1.2  # Times that of the usual word.


def text_of(jpeg: bytes) -> str:
    """Markdown, with a line for each line of the picture."""
    tesseract = programs.program("tesseract", programs.OCR)
    # Mode 1 also turns a page that lies on its side.
    command = [str(tesseract), "stdin", "stdout", "--psm", "1", "-c", "tessedit_create_tsv=1"]
    variables = {"TESSDATA_PREFIX": str(tesseract.parents[1] / "share/tessdata"), "OMP_THREAD_LIMIT": "1"}
    try:
        table = subprocess.run(
            command, input=jpeg, capture_output=True, check=True, timeout=_SECONDS, env=os.environ | variables
        ).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise Invalid("OCR failed on this picture. Try again, or type its text into an article.") from error
    return as_markdown(table.decode(errors="replace"))


def as_markdown(table: str) -> str:
    rows = csv.DictReader(table.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    words = [row for row in rows if (row["text"] or "").strip()]
    if not words or _confidence(words) < _LEAST_CONFIDENCE:
        return ""
    usual = median(int(word["height"]) for word in words)
    paragraphs: list[str] = []
    for _, paragraph in groupby(words, lambda word: (word["block_num"], word["par_num"])):
        lines = [list(line) for _, line in groupby(paragraph, lambda word: word["line_num"])]
        lines = [line for line in lines if _confidence(line) >= _LEAST_CONFIDENCE or _has_words(line)]
        if not lines:
            continue
        is_title = (
            not paragraphs and median(int(word["height"]) for word in lines[0]) > usual * _HEADING_HEIGHT
        )
        paragraphs.append("# " * is_title + "\n".join(" ".join(map(_written, line)) for line in lines))
    return "\n\n".join(paragraphs)


def _confidence(words: list[dict[str, str]]) -> float:
    return median(float(word["conf"]) for word in words)


def _has_words(line: list[dict[str, str]]) -> bool:
    """The edge of the paper is read as a row of signs and stray letters."""
    return any(re.search(r"\d|[^\W_]{3}", word["text"]) for word in line)


def _written(word: dict[str, str]) -> str:
    """A doubtful figure is marked. Tesseract has no ₹, and takes it for %, =, 2 or nothing."""
    text = word["text"]
    if re.match(r"[%=~]\d", text):
        return f"[?]{text[1:]}"
    return f"[?]{text}" if re.search(r"\d", text) and float(word["conf"]) < _SURE_OF_A_FIGURE else text
