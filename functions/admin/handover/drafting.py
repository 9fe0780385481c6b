"""Passages and drafts for a staff reply. Both come only from articles that the member may read."""

from uuid import UUID

from pydantic import Field

from functions.admin.handover.inbox import MEMBER
from functions.admin.learning import preview
from shared.conversations.messages import Source
from shared.core.errors import NotFound, Problem
from shared.core.models import Model
from shared.features import status
from shared.members.members import Member, scope_of
from shared.search import Query
from shared.services import Services
from shared.text import markdown
from shared.turn import answering
from shared.turn.answer import source_of
from shared.turn.context import Earlier

_PASSAGES = 6

# What waits for an answer: all that the member wrote to staff since their reply, or else the last question.
_ASKED = f"""
with said as (
    select position, content, language, kind from helpdesk.messages
    where conversation_id = %(id)s and kind in ('question', 'to_staff')
), replied as (
    select max(position) as position from helpdesk.messages where conversation_id = %(id)s and role = 'staff'
), asked as (
    select * from said
    where position > coalesce((select position from replied), 0) and (
            kind = 'to_staff' or position = (select max(position) from said where kind = 'question'))
        or position = (select max(position) from said)
    order by position desc limit 4
)
select {MEMBER} as member,
    coalesce((select language from asked order by position desc limit 1), c.language) as language,
    concat_ws(e'\\n', (select string_agg(content, e'\\n' order by position) from asked), (
        select reason from helpdesk.escalations
        where conversation_id = c.id and closed_at is null and not by_staff and first_reply_at is null
    )) as question,
    helpdesk.history(c, (select min(position) from asked)) as history
from helpdesk.conversations c where id = %(id)s
"""


class _Asked(Model):
    member: Member
    language: str
    question: str
    history: list[Earlier]


class ReplyPassages(Model):
    passages: list[Source] = Field(description="The best first. Each `passage` is Markdown.")


class ReplyDraft(Model):
    content: str = Field(description="Markdown, which has passed the same check as the assistant's answers.")
    sources: list[Source]


async def passages(services: Services, conversation: UUID, words: str) -> ReplyPassages:
    """Without `words`, those for what the member asked."""
    asked = await _asked(services, conversation)
    if not (text := words.strip() or asked.question):
        return ReplyPassages(passages=[])
    found = await answering.look_up(services, Query(text, asked.language), scope_of(services, asked.member))
    quotes = {quote.text: quote.result for quote in (*found.answer, *found.choices)}
    quoted = {result.id for result in quotes.values()}
    quotes |= {result.text: result for result in found.results if result.id not in quoted}
    shown = [source_of(result, markdown.without_struck(text)) for text, result in quotes.items()]
    return ReplyPassages(passages=shown[:_PASSAGES])


async def draft(services: Services, conversation: UUID) -> ReplyDraft:
    asked = await _asked(services, conversation)
    await require_model(services)
    if not asked.question:
        raise Problem(409, "no_draft", "The member has not asked anything yet.")
    reply = await preview.of(
        services, asked.member, asked.question, asked.language, asked.history, written=True
    )
    if not reply.answered:
        raise Problem(409, "no_draft", "No answer was found in the articles that this member may read.")
    return ReplyDraft(content=reply.content, sources=reply.sources)


async def require_model(services: Services) -> None:
    if await status.tier(services) != 1:
        raise Problem(409, "no_model", "No model can write just now. The Status screen says why.")


async def _asked(services: Services, conversation: UUID) -> _Asked:
    row = await services.db.one(_ASKED, {"id": conversation, "today": services.today})
    if row is None:
        raise NotFound
    return _Asked(**row)
