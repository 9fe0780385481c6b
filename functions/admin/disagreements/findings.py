"""What an admin is shown, worked out from the articles in use whenever they ask."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from hashlib import sha256
from typing import Generic, Literal, TypeVar

from pydantic import Field

from functions.admin.disagreements import comparison, past_events
from functions.admin.disagreements.comparison import ComparedText
from functions.admin.disagreements.contacts import contradicted
from shared.conversations import contacts
from shared.core.database import Row
from shared.core.desk import Contact, Desk, translate
from shared.core.models import Model
from shared.services import Services

_LISTED = 100
_LIVE = """
select id, language, title, content, region, valid_until, updated_at from helpdesk.articles a
where helpdesk.in_scope(a, 'members', %s) order by id, language
"""

_Found = TypeVar("_Found")


class _Readings(Generic[_Found]):
    """Reading the texts takes most of the time, and few of them change between two looks at the list."""

    def __init__(self, read: Callable[..., _Found]) -> None:
        self._read = read
        self._last: tuple[object, dict[ComparedText, _Found]] = None, {}

    def of(self, desk: Desk, texts: Iterable[ComparedText], *others: object) -> dict[ComparedText, _Found]:
        setting, known = self._last
        known = known if setting == (desk, others) else {}
        found = {text: known[text] if text in known else self._read(desk, text, *others) for text in texts}
        self._last = (desk, others), found
        return found


_statements = _Readings(comparison.statements)
_contradictions = _Readings(lambda desk, text, listed: list(contradicted(desk, text, listed)))
_past = _Readings(lambda desk, text, today: past_events.last_announced(desk, text.title, text.words, today))
# An admin who reloads a slow first look waits for its readings, and does not start them again.
_one_at_a_time = ThreadPoolExecutor(1)


class Side(Model):
    article_id: str | None = Field(description="Null for one of the contacts.")
    language: str
    title: str
    sentence: str
    figure: str = Field(description="As it is written in the sentence. Empty for past dates.")
    updated_at: datetime | None


class Disagreement(Model):
    key: str = Field(description="Stays the same until one of its figures changes.")
    kind: Literal["figures", "contacts", "past"]
    sides: list[Side]


class DisagreementList(Model):
    total: int
    findings: list[Disagreement] = Field(description=f"The first {_LISTED}.")


async def current(services: Services) -> DisagreementList:
    rows = await services.db.all(_LIVE, [services.today])
    dismissed = {row["key"] for row in await services.db.all("select key from helpdesk.dismissed_findings")}
    everything = _find(services.desk, rows, await contacts.read(services), services.today)
    found: dict[str, Disagreement] = {}
    for finding in await asyncio.wrap_future(_one_at_a_time.submit(list, everything)):
        if finding.key not in dismissed:
            found.setdefault(finding.key, finding)
    return DisagreementList(total=len(found), findings=list(found.values())[:_LISTED])


async def dismiss(services: Services, key: str) -> None:
    await services.db.run("insert into helpdesk.dismissed_findings values (%s) on conflict do nothing", [key])


def _find(desk: Desk, rows: list[Row], listed: Sequence[Contact], today: date) -> Iterator[Disagreement]:
    """An article's languages give their findings the same key, so that each is listed once."""
    texts = {
        ComparedText(row["id"], row["language"], row["title"], row["content"], row["region"]): row
        for row in rows
    }

    def side(text: ComparedText, sentence: str, figure: str = "") -> Side:
        shown = sentence.strip("#>|-* \n").replace("**", "")[:600]
        return Side(**texts[text], article_id=text.id, sentence=shown, figure=figure)

    for text, contradictions in _contradictions.of(desk, texts, listed).items():
        for sentence, number, contact in contradictions:
            label, phone = translate(contact.label, text.language), contact.phone or ""
            ours: Row = {
                "title": "Contacts",
                "sentence": f"{label}: {phone}",
                "figure": phone,
                "updated_at": None,
            }
            sides = [side(text, sentence, number), Side(article_id=None, language=text.language, **ours)]
            yield Disagreement(key=_key(text.id, number.split()[0], phone), kind="contacts", sides=sides)
    said = [statement for found in _statements.of(desk, texts).values() for statement in found]
    for pair in comparison.disagreeing(said):
        key = _key(*((each.text.id, [figure.needs[0] for figure in each.figures]) for each in pair))
        sides = [side(each.text, each.mention.sentence, each.figures[0].text) for each in pair]
        yield Disagreement(key=key, kind="figures", sides=sides)
    for text, over in _past.of(desk, texts, today).items():
        # With an end date of its own, somebody has already decided how long it holds.
        if over and not texts[text]["valid_until"]:
            yield Disagreement(
                key=_key(text.id, over.last_day), kind="past", sides=[side(text, over.sentence)]
            )


def _key(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:32]
