"""An article's phone number for somebody who has another in the contacts."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from functions.admin.disagreements.comparison import ComparedText
from shared.core.desk import Contact, Desk, translate
from shared.text import facts, sentences
from shared.text.facts.fact import Fact
from shared.text.facts.subjects import Words
from shared.text.rules import listed, tables_of
from shared.text.tokeniser import words

_SHORT = re.compile(r"\d{3,4}")  # Such as 112, which is read as a plain number.


def contradicted(
    desk: Desk, text: ComparedText, contacts: Sequence[Contact]
) -> Iterator[tuple[str, str, Contact]]:
    """Each sentence that gives a contact another phone number, with that number and the contact."""
    tables = tables_of(desk)
    calling, joining = listed(tables, "calling"), listed(tables, "joining")
    numbered = [(contact, translate(contact.label, text.language)) for contact in contacts if contact.phone]
    known = {key for contact, _ in numbered for key in _keys(desk, contact.phone or "")}
    labels = {name: (facts.subject(desk, name), _services(desk, name, joining)) for _, name in numbered}
    for sentence in sentences.split(text.words):
        if not re.search(r"\d{3}", sentence):
            continue
        about = facts.subject(desk, sentence)
        for contact, name in numbered:
            (label, services), short = labels[name], _SHORT.fullmatch(contact.phone or "")
            # One short number serves several services, and a sentence names one of them.
            if not (services & about if short else label and label <= about):
                continue
            stated = facts.stated(desk, sentence)
            rivals = [
                fact
                for fact in stated
                if (_is_dialled(fact, sentence, calling) if short else _is_phone(fact))
            ]
            if rivals and not any(known.intersection(fact.holds) for fact in stated):
                yield sentence.strip(), rivals[0].text, contact


def _services(desk: Desk, label: str, joining: frozenset[str]) -> Words:
    """The first word of each: all three in "Police, fire and ambulance", but one in "Emergency services"."""
    pieces = re.findall(r"\w+|[,/&]", label.lower())
    firsts = (word for before, word in pairwise([",", *pieces]) if before in joining or not before.isalnum())
    return facts.subject(desk, " ".join(firsts))


def _keys(desk: Desk, phone: str) -> set[object]:
    return {fact.needs[0] for fact in facts.stated(desk, phone) if fact.needs}


def _is_phone(fact: Fact) -> bool:
    return any(key[0] == "phone" for key in fact.needs)


def _is_dialled(fact: Fact, sentence: str, calling: frozenset[str]) -> bool:
    number = _SHORT.match(fact.text)
    if not number or not any(key[0] in ("bare", "count") for key in fact.holds):
        return False
    before, _, after = sentence.partition(number[0])
    return not calling.isdisjoint(words(before)[-4:] + words(after)[:2])
