"""Reads the text in a picture with Tesseract."""

import csv
import os
import subprocess
from itertools import groupby
from statistics import median

from infra.local import programs
from shared.errors import Invalid

_SECONDS = 120
# Of 100. Tesseract also finds "words" in foliage and faces, and is unsure of those.
_LEAST_CONFIDENCE = 50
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
    if not words or median(float(word["conf"]) for word in words) < _LEAST_CONFIDENCE:
        return ""
    usual = median(int(word["height"]) for word in words)
    paragraphs: list[str] = []
    for _, paragraph in groupby(words, lambda word: (word["block_num"], word["par_num"])):
        lines = [list(line) for _, line in groupby(paragraph, lambda word: word["line_num"])]
        is_title = (
            not paragraphs and median(int(word["height"]) for word in lines[0]) > usual * _HEADING_HEIGHT
        )
        paragraphs.append("# " * is_title + "\n".join(" ".join(w["text"] for w in line) for line in lines))
    return "\n\n".join(paragraphs)
