"""Learning from the questions that the desk missed."""

from typing import Literal
from uuid import UUID

from functions.admin.knowledge import editor
from functions.admin.learning import gaps, proposals, quotes, teaching, wordings
from shared.core.models import Model
from shared.core.paging import Paging
from shared.http import Call


class Reopening(Model):
    state: Literal["answered", "ignored"] = "ignored"


class Unlinking(Model):
    phrasing: wordings.Phrasing


async def list_gaps(call: Call, query: gaps.GapFilter) -> gaps.GapPage:
    """List groups of missed questions, those that most people asked first."""
    return await gaps.page(call.services, query)


async def read_gap(call: Call, id: UUID) -> gaps.Unanswered:
    """Read an open gap's phrasings, with any staff replies and corrections."""
    return await gaps.read(call.services, id)


async def ignore_gap(call: Call, id: UUID) -> None:
    """Set a gap aside, with any repeats to come."""
    await gaps.move(call.services, id, "open", "ignored")


async def reopen_gap(call: Call, id: UUID, body: Reopening) -> None:
    """Open a gap's ignored or answered questions again."""
    await gaps.move(call.services, id, body.state, "open")


async def read_staff_reply(call: Call, id: UUID) -> gaps.Unanswered:
    """Read a staff reply with the questions before it, in order to make an article of it."""
    return await gaps.around_reply(call.services, id)


async def teach_lesson(call: Call, body: teaching.Lesson) -> teaching.Taught:
    """Lead phrasings to an article, approve wordings for them, and tell those who asked."""
    return await teaching.teach(call.services, body, call.member.id)


async def offer_passages(call: Call, id: str, body: quotes.PassageQuery) -> quotes.Offers:
    """Show what would be quoted for a question that led to this article, and the other passages."""
    return await quotes.offer(call.services, id, body)


async def add_sentence(call: Call, id: str, body: quotes.Sentence) -> quotes.QuotablePassage:
    """Add to an article what it does not yet say."""
    return await quotes.add_sentence(call.services, id, body, call.member.id)


async def list_phrasings(call: Call, id: str) -> quotes.LinkedPhrasings:
    """List an article's phrasings, with the passages that they lead to."""
    return await quotes.of_article(call.services, id)


async def list_proposals(call: Call, query: Paging) -> proposals.Proposals:
    """List the questions for which members took a choice, as phrasings to accept."""
    return await proposals.page(call.services, query)


async def accept_proposal(call: Call, id: UUID, body: proposals.Acceptance) -> teaching.Taught:
    """Lead the question to the passage that was taken."""
    return await proposals.accept(call.services, id, body, call.member.id)


async def decline_proposal(call: Call, id: UUID) -> None:
    """Stop proposing this question for this passage."""
    await proposals.decline(call.services, id)


async def undo_declining(call: Call, id: UUID) -> None:
    """Propose a declined question again."""
    await proposals.undo_declining(call.services, id)


async def unlink_phrasing(call: Call, id: str, body: Unlinking) -> editor.OpenedArticle:
    """Stop a phrasing from leading to an article or its wordings."""
    await teaching.unlink(call.services, id, body.phrasing)
    return await editor.read(call.services, id)


async def approve_wording(call: Call, id: str, body: wordings.Approval) -> editor.OpenedArticle:
    """Approve a wording, or approve a suspended one again."""
    await teaching.approve(call.services, id, body, call.member.id)
    return await editor.read(call.services, id)


async def withdraw_wording(call: Call, id: str, wording_id: UUID) -> None:
    """Delete an approved wording."""
    await wordings.withdraw(call.services, id, wording_id)
