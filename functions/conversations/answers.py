"""The questions of a member's that have since been given an answer."""

from uuid import UUID

from functions.conversations import new_answers
from shared.http import Call
from shared.members.members import scope_of


async def list_new_answers(call: Call) -> new_answers.NewAnswers:
    """List the caller's missed questions that now have an answer."""
    scope = scope_of(call.services, call.member)
    return await new_answers.unseen(call.services, call.member.id, call.language, scope)


async def dismiss_new_answer(call: Call, id: UUID) -> None:
    """Take a new answer off the list."""
    await new_answers.mark_seen(call.services, call.member.id, id)
