"""Claims that something was done for the member, such as "I have passed this to a volunteer"."""

import re
from functools import partial

from shared.text import sentences
from shared.text.phrases import Phrasebook, PhraseMatches
from shared.text.rules import once_per_desk
from shared.text.tokeniser import plain, words

_LISTS = frozenset({"deed", "outcome", "promise", "routinely", "condition"})
_QUOTED = re.compile(r'"[^"\n]*"')  # The label of a button, or the words of a form.
_SAME_WORDS = 0.7

phrasebook = once_per_desk(partial(Phrasebook, lists=_LISTS))


def claimed(book: Phrasebook, sentence: str, texts: list[str]) -> bool:
    """The evidence's own words may be repeated, and so may a reply that it says people are given."""
    found = PhraseMatches(book, _QUOTED.sub(",", plain(sentence))).found
    # "Once your form has been sent" reports nothing, but "if you like, I will send it" is still an offer.
    told = [name for name in ("deed", "outcome", "promise") if found[name]]
    claims = [name for name in told if name == "deed" or not found["condition"]]
    if not claims:
        return False
    said = set(words(sentence))
    for held in (each for text in texts for each in sentences.split(text)):
        there = PhraseMatches(book, held).found
        repeated = len(said.intersection(words(held))) >= _SAME_WORDS * len(said)
        if repeated and all(there[name] for name in claims):
            return False
        if claims == ["promise"] and (there["promise"] or there["routinely"]):
            return False
    return True
