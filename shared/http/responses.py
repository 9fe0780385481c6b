"""Results and problems, as responses."""

from contextlib import suppress
from uuid import UUID

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.responses import Response

from shared.conversations import contacts
from shared.core.errors import DatabaseDown, Problem
from shared.core.models import Model
from shared.http.call import Call
from shared.members import members, quota
from shared.members.auth import SignedOut


def of_result(result: object) -> Response:
    if isinstance(result, Response):
        return result
    if result is None:
        return Response(status_code=204)
    return Response(to_json(result), media_type="application/json")


async def of_problem(call: Call, problem: Problem) -> Response:
    body = to_json(await error_body(call, problem))
    return Response(body, problem.status, problem.headers, "application/json")


async def error_body(call: Call, problem: Problem) -> dict[str, object]:
    about = _about(call)
    if about.language in call.services.desk.languages:
        call.chosen_language = call.chosen_language or about.language
    if not isinstance(problem, DatabaseDown):
        with suppress(DatabaseDown, SignedOut):
            await _look_up(call, problem, about.conversation_id)
    message = problem.message or call.say(f"errors.{problem.wording}", **problem.values)
    body = dict(problem.extra)
    # The urgent rules miss things, so whoever is turned away is told how to reach a person.
    if _turns_away(call, problem):
        shown = contacts.shown(contacts.known(call.services), call.language)
        body.setdefault("contacts", shown)
        if problem.status == 429 and problem.message is None:
            message = f"{message} {contacts.in_danger(shown, call.say)}".strip()
    return {"error": {"code": problem.code, "message": message}, **body}


class _About(Model):
    """What even a refused body tells of its sender's language."""

    conversation_id: UUID | None = None
    language: str | None = None


def _about(call: Call) -> _About:
    try:
        return _About.model_validate_json(call.body)
    except ValidationError:
        return _About()


def _turns_away(call: Call, problem: Problem) -> bool:
    asks_for_help = call.route is not None and call.route.function in ("message", "escalate")
    return asks_for_help or problem.status == 429 or problem.status >= 500


async def _look_up(call: Call, problem: Problem, conversation: UUID | None) -> None:
    """Fetch what only a refusal needs, which keeps it off the usual path."""
    services = call.services
    if hasattr(call, "caller") and not (call.chosen_language or problem.message or call.for_staff):
        call.chosen_language = await services.db.value(
            """select language from helpdesk.conversations where member_id = %s
               order by id = %s desc, updated_at desc limit 1""",
            (call.caller.id, conversation),
        )
    needs_contacts = problem.status == 429 or (_turns_away(call, problem) and hasattr(call, "caller"))
    if needs_contacts and "contacts" not in problem.extra:
        await contacts.read(services)
    if problem.status == 429 and "rate_limit" not in problem.extra:
        member = await members.admit(services, call.caller) if hasattr(call, "caller") else members.newcomer()
        problem.extra["rate_limit"] = await quota.read(services, member)
