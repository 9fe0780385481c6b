"""Which translations of an article an edit makes outdated, and which of those now give a wrong figure."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from shared.core.database import Row
from shared.core.desk import Desk
from shared.text.facts.extraction import facts_in
from shared.text.facts.fact import Fact, Key
from shared.text.facts.vocabulary import Vocabulary
from shared.text.rules import once_per_desk

_vocabulary = once_per_desk(Vocabulary)
_PHONE_DIGITS = 10


@dataclass(frozen=True)
class Standing:
    outdated: bool = False  # Another language changed, and this one did not.
    stale_figures: list[str] = field(default_factory=list)


class TextFigures:
    """The amounts, numbers, dates, times, weekdays, phone numbers and links of a text, in any language."""

    def __init__(self, desk: Desk, *texts: str) -> None:
        self.counts: Counter[Key] = Counter()
        self.kinds: dict[Key, str] = {}
        self.written: dict[Key, str] = {}
        for fact in (fact for text in texts for fact in facts_in(text, _vocabulary(desk))):
            for kind, key in _meanings(fact):
                self.counts[key] += 1
                self.kinds.setdefault(key, kind)
                self.written.setdefault(key, fact.text)

    def beyond(self, other: "TextFigures") -> set[Key]:
        """The figures that only this text gives, and those that it gives more often where the other text
        has a different figure of the same kind."""
        rivals = {other.kinds[key] for key in other.counts.keys() - self.counts.keys()}
        return {
            key for key in self.counts - other.counts if key not in other.counts or self.kinds[key] in rivals
        }

    def against(self, other: "TextFigures") -> set[Key]:
        """This text's figures that the other lacks, where the other has a different one of the same kind."""
        rivals = {other.kinds[key] for key in other.counts.keys() - self.counts.keys()}
        return {key for key in self.counts.keys() - other.counts.keys() if self.kinds[key] in rivals}


def settle(
    desk: Desk, before: dict[str, Row], after: dict[str, Row], together: Collection[str] = ()
) -> dict[str, Standing]:
    """Which texts of one article are outdated after a save. `before` and `after` are by language.

    A text in `after` that has `outdated` set is no newer than the others, though it was just written.
    `together` names the languages that the same import has only just added.
    """
    if len(after) == 1:
        # One that arrives with stale figures keeps them, since the newer text may be the next to arrive.
        return {code: Standing(bool(t["stale_figures"]), t["stale_figures"]) for code, t in after.items()}
    changed = {
        code for code, text in after.items() if code not in before or _words(text) != _words(before[code])
    }
    new = {code: TextFigures(desk, _words(text)) for code, text in after.items()}
    old = {code: TextFigures(desk, _words(before[code])) for code in changed & before.keys()}

    def still_stale(code: str) -> set[Key]:
        known = TextFigures(
            desk, *after[code]["stale_figures"], *before.get(code, {}).get("stale_figures", [])
        )
        others = [other for other in after if other != code and not after[other]["stale_figures"]]
        return {key for other in others for key in new[code].beyond(new[other]) if key in known.counts}

    stale = {code: still_stale(code) for code in after}
    newest = {code for code in changed if not stale[code] and not after[code]["outdated"]}
    for code in after:
        for other in newest - {code}:
            if other in old:
                stale[code] |= new[code].beyond(new[other]) & old[other].beyond(new[other])
            if code not in newest and code not in together:
                stale[code] |= new[code].against(new[other])
        if code in changed and after[code]["outdated"]:
            for other in after.keys() - changed:
                if not stale[other]:
                    stale[code] |= new[code].against(new[other])
    if all(stale.values()):  # Each changed a different figure. Members still need one text.
        stale[next((code for code in desk.languages if code in after), min(after))] = set()

    # An edit that only matches another language, or adds a translation, makes no other text outdated.
    has_news = any(code in before and not before[code]["outdated"] for code in newest)
    return {
        code: Standing(
            outdated=bool(stale[code] or text["outdated"] or (has_news and code not in changed)),
            stale_figures=sorted({new[code].written[key] for key in stale[code]}),
        )
        for code, text in after.items()
    }


def _words(text: Row) -> str:
    return f"{text['title']}\n\n{text['content']}"


def _meanings(fact: Fact) -> Iterator[tuple[str, Key]]:
    """A fact's kind and value, without the words around it, which differ from language to language."""
    if not fact.needs:
        return
    kind, *value = fact.needs[0]
    held = {key[0]: key for key in fact.holds}
    if kind == "date":
        year, *day = value
        yield "date", ("date", *day)
        if year:
            yield "number", ("number", year)
    elif kind in ("time", "clock face"):
        yield "time", held["clock face"]
    elif kind == "phone":
        yield "phone", ("phone", str(value[0])[-_PHONE_DIGITS:])
    elif kind in ("link", "weekday", "nth weekday"):
        yield str(kind), fact.needs[-1]
    # "A year" is "kum khat" in Mizo, so a one in words is no figure.
    elif "number" in held and (held["number"][1] != 1 or "1" in fact.text):
        yield "amount" if "amount" in held else "number", held["number"]
