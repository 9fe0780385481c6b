"""Results and problems, as responses."""

from contextlib import suppress

from pydantic_core import to_json
from starlette.responses import Response

from shared import contacts, members, quota
from shared.errors import DatabaseDown, Problem
from shared.http.call import Call


def of_result(result: object) -> Response:
    if isinstance(result, Response):
        return result
    if result is None:
        return Response(status_code=204)
    return Response(to_json(result), media_type="application/json")


async def of_problem(call: Call, problem: Problem) -> Response:
    if not isinstance(problem, DatabaseDown):
        with suppress(DatabaseDown):
            await _look_up(call, problem)
    return Response(to_json(error_body(call, problem)), problem.status, problem.headers, "application/json")


def error_body(call: Call, problem: Problem) -> dict[str, object]:
    message = problem.message or call.say(f"errors.{problem.code}", **problem.values)
    body = {"error": {"code": problem.code, "message": message}, **problem.extra}
    # The urgent rules miss things, so whoever is turned away is told how to reach a person.
    if problem.status == 429 or problem.status >= 500:
        body.setdefault("contacts", contacts.shown(contacts.known(call.services), call.language))
    return body


async def _look_up(call: Call, problem: Problem) -> None:
    """Fetch what only a refusal needs, which keeps it off the usual path."""
    services = call.services
    if call.chosen_language is None and problem.message is None and hasattr(call, "caller"):
        call.chosen_language = await services.db.value(
            """select language from helpdesk.conversations where member_id = %s
               order by updated_at desc limit 1""",
            (call.caller.id,),
        )
    if problem.status == 429 and "rate_limit" not in problem.extra:
        await contacts.read(services)
        member = await members.admit(services, call.caller) if hasattr(call, "caller") else members.newcomer()
        problem.extra["rate_limit"] = await quota.read(services, member)
