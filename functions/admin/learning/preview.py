"""The reply that a member would get, from a turn that has no conversation and that nobody is told of."""

import time
from collections.abc import Sequence
from uuid import uuid4

from psycopg.types.json import Jsonb
from pydantic import Field

from shared.ai import health, tiers
from shared.conversations import contacts
from shared.conversations.messages import Choice, Source
from shared.core.models import Model
from shared.features.civic.attachments import Attachments
from shared.features.learning.approved import ApprovedWordings
from shared.features.points import Points
from shared.members import quota
from shared.members.members import Member
from shared.services import Services
from shared.text import markdown
from shared.turn import answering, choices, composing, feature, gate, ledger
from shared.turn.answer import Answer
from shared.turn.context import Earlier, LedgerEntry, Turn
from shared.turn.incoming import MAX_CHARACTERS, Incoming, parse

# The chat's features, since they can change the reply.
_FEATURES = (ApprovedWordings(), Attachments(), Points())

_ENTRY = """
select (select version from helpdesk.knowledge) as knowledge_version,
    coalesce((select tokens from helpdesk.token_use where day = %(today)s), 0) as tokens_today,
    helpdesk.load_features(%(loaders)s, %(context)s) as states
"""


class Said(Model):
    content: str = Field(description="Markdown.")
    html: str
    sources: list[Source]


class PreviewedChoice(Choice):
    reply: Said = Field(description="What taking it gives.")


class Preview(Said):
    answered: bool | None = Field(description="Null for small talk.")
    quoted: bool
    approved: bool = Field(description="It is an approved wording.")
    urgent: bool
    choices: list[PreviewedChoice]
    suggestions: list[str]


async def of(
    services: Services, member: Member, text: str, language: str, history: Sequence[Earlier], *, written: bool
) -> Preview:
    """With `written`, a model writes if it would for the member, and its tokens count towards the day's."""
    turn = await _begin(services, member, Incoming(text[:MAX_CHARACTERS], "", language), history)
    tier = tiers.current(services, turn.entry.tokens_today)
    passed = gate.Gate(too_fast=False, tier=tier, can_write=written and gate.can_write(turn))
    ready = feature.ready_answer(_FEATURES, turn)
    async with quota.spending(services) as tokens:
        answer, _ = await answering.answer(turn, passed, _FEATURES, ready, tokens)
    urgent = turn.message.is_urgent(answer.classification if answer else None)
    composer = composing.Composer(services, turn.language, urgent)
    body = composer.body(turn, answer, ready)
    said = answer or Answer()
    offered = []
    for choice in choices.offer(services.desk, said.choices):
        taken = Answer().quoting([choice.quotation])
        reply = _said(composing.outcome(services, turn.language, taken), taken)
        offered.append(PreviewedChoice(**vars(choice), reply=reply))
    return Preview(
        **vars(_said(composing.paragraphs(composer.emergency(), body), said)),
        answered=answer.answered if answer else None,
        quoted=said.quoted,
        approved=bool(answer and ready),
        urgent=urgent,
        choices=offered,
        suggestions=[] if urgent else said.suggestions,
    )


async def _begin(services: Services, member: Member, incoming: Incoming, history: Sequence[Earlier]) -> Turn:
    """What `ledger.begin` would return, with nothing saved."""
    started, message, conversation_id = time.monotonic(), parse(services, incoming), uuid4()
    await contacts.read(services)
    await health.refresh(services, [model.id for model in services.settings.hosted_models])
    context = {
        "audience": member.audience,
        "conversation_id": str(conversation_id),
        "digest": message.digest,
        "language": message.language,
        "today": str(services.today),
    }
    [stored] = await services.db.all(
        _ENTRY,
        {
            "loaders": Jsonb(feature.loaders(_FEATURES)),
            "context": Jsonb(context),
            "today": services.today,
        },
    )
    entry = LedgerEntry(
        **stored,
        status="begun",
        member=member,
        language=message.language,
        kind=ledger.kind_of(services.desk, message, _FEATURES),
        history=[*history],
    )
    return Turn(services, conversation_id, message, entry, started)


def _said(content: str, answer: Answer) -> Said:
    return Said(content=content, html=markdown.to_html(content), sources=answer.sources)
