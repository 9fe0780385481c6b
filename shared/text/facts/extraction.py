"""All the facts in a piece of Markdown."""

import html
import re
from functools import lru_cache

from shared.text import markdown
from shared.text.facts import digits, figures, links
from shared.text.facts.fact import Fact, exactly
from shared.text.facts.vocabulary import Vocabulary
from shared.text.tokeniser import plain

_ESCAPE = re.compile(r"\\(?=[^\w\s])")
_EMPHASIS = re.compile(r"[*`]+|~~|(?<![^\W_])_+|_+(?![^\W_])")
_DIAL_CODE = re.compile(r"(?<![\w#])\*#?\d++(?:\*\d++)*+#")
# List numbers, and citation marks such as [1].
_NUMBERING = re.compile(
    r"^[ \t>#+-]*+\(?[12]?\d[.)](?= +\S)|(?<=: )1\.(?= +[A-Z])|(?<=[\w.] )\[\d\d?(?:, ?\d\d?)*\](?!\()",
    re.MULTILINE,
)


@lru_cache(16)  # The check reads each sentence several times.
def facts_in(text: str, vocabulary: Vocabulary) -> list[Fact]:
    # Read what the member will see: Markdown shows both "&#53;0" and "5`0`" as 50, but "5*0" as it is.
    addresses, text = links.take(plain(html.unescape(_ESCAPE.sub("", text))), vocabulary.endings)
    codes = [exactly(code, "dial", code) for code in _DIAL_CODE.findall(text)]
    text = _EMPHASIS.sub("", markdown.TYPED_STARS.sub(" ; ", _DIAL_CODE.sub(" ; ", text)))
    numbers, text = digits.take(_NUMBERING.sub(" ; ", text), vocabulary)
    return [*addresses, *codes, *numbers, *figures.find(text, vocabulary)]
