"""Passages that are offered when the desk is unsure, and what a member gets for taking one."""

import re
from dataclasses import dataclass
from uuid import UUID, uuid4

from shared.conversations.messages import NO_CHOICE, Choice, Source
from shared.core.desk import Desk
from shared.members.scope import Scope
from shared.services import Services
from shared.turn.answer import Answer, Quotation

_LABEL_CHARACTERS = 160
_PREVIEW_CHARACTERS = 160
_NUMBER = re.compile(r"\s*([0-3])[.)]?\s*")

# An id may be from any offer. "None of these" refers to the latest offer, and a number to the latest reply.
_OFFER = """
select offer.choices, offer.question_id, question.content as question from (
    select m.choices, m.question_id
    from helpdesk.messages m join helpdesk.conversations c on c.id = m.conversation_id
    where c.id = %(conversation)s and c.member_id = %(member)s and m.role <> 'user' and m.choice is null
        and case
            when %(id)s::text is null then true
            when %(id)s = %(none)s then m.choices <> '[]'
            else m.choices @> jsonb_build_array(jsonb_build_object('id', %(id)s::text))
        end
    order by m.position desc limit 1
) offer join helpdesk.messages question on question.id = offer.question_id
where offer.choices <> '[]'
"""

# A passage's id changes with its text, so the quotation is current if all of its passages still exist.
_STILL_CURRENT = """
select * from helpdesk.articles a
where (id, language) = (%(id)s, %(language)s) and helpdesk.in_scope(a, %(audience)s, %(today)s)
    and %(passages)s::bigint[] <@ array(
        select p.id from helpdesk.passages p where (p.article_id, p.language) = (a.id, a.language))
"""


class Offered(Choice):
    """A choice as it is stored. Clients are sent only the fields of `Choice`."""

    quotation: Quotation


@dataclass(frozen=True)
class Pick:
    """What a member said to an offer."""

    question_id: UUID
    question: str
    choice: Offered | None  # None for "None of these".

    @property
    def id(self) -> str:
        return self.choice.id if self.choice else NO_CHOICE


def offer(desk: Desk, quotations: list[Quotation]) -> list[Offered]:
    """The ids are new each time, so that one from a cached answer is of no use in another conversation."""
    return [
        Offered(id=uuid4().hex, label=label(desk, each), preview=preview(each), quotation=each)
        for each in quotations
    ]


def label(desk: Desk, quotation: Quotation) -> str:
    """The title and the nearest heading, with the region or date of a rule that may not be the member's."""
    source = quotation.source
    heading = quotation.heading.rpartition("›")[2].strip(" *_")
    name = " › ".join(filter(None, dict.fromkeys([source.title, heading])))
    region = desk.regions[source.region].name if source.region in desk.regions else source.region
    notes = ", ".join(filter(None, [region if source.other_region else "", quotation.dated]))
    return _one_line(name, _LABEL_CHARACTERS) + (f" ({notes})" if notes else "")


def preview(quotation: Quotation) -> str:
    return _one_line(quotation.line, _PREVIEW_CHARACTERS)


async def picked(
    services: Services, member_id: UUID, conversation_id: UUID, text: str, choice: str | None
) -> Pick | None:
    """What the message picks, by `choice` or, for clients that show only text, by its number in the list."""
    number = None if choice else _NUMBER.fullmatch(text)
    if not (choice or number):
        return None
    row = await services.db.one(
        _OFFER,
        {
            "conversation": conversation_id,
            "member": member_id,
            "id": choice,
            "none": NO_CHOICE,
        },
    )
    if row is None:
        return None
    offered = [Offered(**each) for each in row["choices"]]
    named: dict[str | None, Offered | None] = {"0": None, NO_CHOICE: None}
    for place, each in enumerate(offered, 1):
        named[str(place)] = named[each.id] = each
    name = number[1] if number else choice
    return Pick(row["question_id"], row["question"], named[name]) if name in named else None


async def answer(services: Services, pick: Pick, scope: Scope) -> Answer:
    """The passage. It has no text for "None of these", or if the passage has changed or is now hidden."""
    if pick.choice is None:
        return Answer()
    quotation = pick.choice.quotation
    cited = quotation.source
    article = await services.db.one(
        _STILL_CURRENT,
        vars(scope) | {"id": cited.id, "language": cited.language, "passages": quotation.passage_ids},
    )
    if article is None:
        return Answer(suggestions=[pick.question])
    source = Source(**article, passage=cited.passage, other_region=scope.is_elsewhere(article["region"]))
    return Answer().quoting([quotation.model_copy(update={"source": source})])


def _one_line(text: str, characters: int) -> str:
    """Cut between words where there are any, so that no figure is shown in part."""
    line = " ".join(text.split())
    return line if len(line) <= characters else line[:characters].rsplit(" ", 1)[0] + "…"
