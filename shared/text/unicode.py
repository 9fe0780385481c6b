"""Unicode normalisation that takes time in proportion to its input."""

import re
import unicodedata
from itertools import pairwise
from typing import Literal

# Python sorts each run of combining marks in quadratic time. No writing system stacks thirty.
_STACK = re.compile(r"[^\w\x00-\x7f]{30}")


def normalised(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    cuts = [0, *(stack.end() for stack in _STACK.finditer(text)), len(text)]
    return "".join(unicodedata.normalize(form, text[start:end]) for start, end in pairwise(cuts))
