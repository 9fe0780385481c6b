"""The reply that a member would get, from a turn that has no conversation and that nobody is told of."""

from collections.abc import Sequence
from uuid import uuid4

from pydantic import Field

from shared.ai import health, prompt, tiers
from shared.conversations import contacts
from shared.conversations.messages import Choice, Source
from shared.core.models import Model
from shared.core.services import Services
from shared.members.auth import Caller
from shared.members.members import Member, scope_of
from shared.text import intent as intents
from shared.text import markdown
from shared.turn import answering, choices, composing, gate
from shared.turn.answer import Answer
from shared.turn.context import Earlier, Entry, Turn
from shared.turn.reply import MAX_CHARACTERS, Question
from shared.turn.stream import Stream

_ENTRY = """
select (select version from helpdesk.knowledge) as knowledge_version,
    coalesce((select tokens from helpdesk.token_use where day = %(today)s), 0) as tokens_today,
    helpdesk.approved_wording(%(digest)s, %(language)s, %(audience)s, %(today)s) as approved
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
    turn = await _begin(services, member, text[:MAX_CHARACTERS], language, history)
    can_write = written and gate.can_write(turn)
    passed = gate.Gate(False, True, tiers.current(services, turn.entry.tokens_today), can_write)
    try:
        answer = await answering.answer(turn, passed, None)
    finally:
        await services.db.run(
            "select helpdesk.spend_tokens(%s, %s)", [services.today, prompt.total(turn.tokens)]
        )
    body = composing.for_question(turn, answer) if answer else composing.for_small_talk(turn)
    said = answer or Answer()
    offered = []
    for choice in choices.offer(services.desk, said.choices):
        taken = Answer().quoting([choice.quotation])
        reply = _said(composing.outcome(services, turn.language, taken), taken)
        offered.append(PreviewedChoice(**vars(choice), reply=reply))
    return Preview(
        **vars(_said(composing.paragraphs(composing.emergency(turn), body), said)),
        answered=bool(answer.text) if answer and not answer.small_talk else None,
        quoted=said.quoted,
        approved=bool(answer and turn.approved),
        urgent=turn.urgent,
        choices=offered,
        suggestions=[] if turn.urgent else said.suggestions,
    )


async def _begin(
    services: Services, member: Member, text: str, language: str, history: Sequence[Earlier]
) -> Turn:
    intent = intents.read(services.desk, text)
    turn = Turn(
        services,
        Caller(member.id, guest=member.guest),
        Question(conversation_id=uuid4(), message=text),
        key="",
        address=None,
        intent=intent,
        language=intent.language or language,
        stream=Stream(None),
        urgent=intent.classification == "urgent",
    )
    await contacts.read(services)
    await health.refresh(services, [model.id for model in services.settings.hosted_models])
    wanted = vars(scope_of(services, member)) | {"digest": turn.digest, "language": turn.language}
    [stored] = await services.db.all(_ENTRY, wanted)
    turn.entry = Entry(
        **stored,
        outcome="begun",
        fresh=True,
        member=member,
        language=turn.language,
        kind=turn.wish.kind or intent.kind,
        history=[*history],
        title=None,
        turn_id=None,
        question_id=None,
        reply=None,
        attachments=None,
        points=0,
        spent=[],
        refunded=[],
    )
    return turn


def _said(content: str, answer: Answer) -> Said:
    return Said(content=content, html=markdown.to_html(content), sources=answer.sources)
