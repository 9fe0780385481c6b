import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from infra import openapi
from infra.routes import ROUTES
from infra.site import Site
from shared.http.routes import PREFIX
from shared.services import Services
from tests import desk
from tests.stand_ins.server import serving

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


async def test_the_served_document_is_current(client):
    served = (await client.get("/openapi.json")).json()
    assert served == openapi.document(), "Run `python -m infra.openapi`."
    assert len({route.handler.__name__ for route in ROUTES}) == len(ROUTES)
    schemathesis.openapi.from_dict(served).validate()


def test_a_route_is_documented_with_its_own_body():
    paths = openapi.document()["paths"]
    bodies = {
        path: paths[path]["post"]["requestBody"]["content"]["application/json"]["schema"]["$ref"]
        for path in ("/ingest", "/admin/sources")
    }
    assert [ref.rpartition("/")[2] for ref in bodies.values()] == ["IngestRequest", "NewSource"]
    assert not [path for path, methods in paths.items() if "requestBody" in methods.get("get", {})]


@pytest.fixture
async def known(admin, articles):
    """Real ids, since made-up ones would meet nothing but 404s."""
    reply = await admin.ask("How much is membership?")
    await admin.ask("Do members get a gym discount?")
    opened = await admin.post(f"/admin/conversations/{admin.conversation}/escalate")
    return {
        "conversations": admin.conversation,
        "messages": reply["message_id"],
        "escalations": opened.json()["id"],
        "articles": "fees",
    }


@pytest.mark.settings(HELPDESK_DESK="civic")
def test_the_running_functions_keep_to_the_document(services, admin, known):
    schema = schemathesis.openapi.from_dict(openapi.document())
    running = Services(services.settings)
    desk.change_limits(running, requests_per_minute=10_000)
    succeeded = set()

    with serving(Site(running)) as url:
        operations = [result.ok() for result in schema.get_all_operations()]
        for operation in sorted(operations, key=lambda each: each.method == "delete"):

            @settings(
                max_examples=4,
                derandomize=True,
                deadline=None,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            @given(operation.as_strategy())
            def check(case):
                if "id" in (case.path_parameters or {}):
                    subject = case.path.split("/")[2]
                    case.path_parameters["id"] = known.get(subject, case.path_parameters["id"])
                if isinstance(case.body, dict) and "conversation_id" in case.body:
                    case.body["conversation_id"] = known["conversations"]
                token = desk.CRON_SECRET if case.path.startswith("/cron/") else admin.token
                response = case.call(url + PREFIX, headers={"Authorization": f"Bearer {token}"})
                case.validate_response(response, checks=CHECKS)
                if response.status_code < 300:
                    succeeded.add(case.operation.label)

            check()
    assert len(succeeded) > len(operations) / 2
