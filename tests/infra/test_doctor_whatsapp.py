import hmac

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from infra.doctor import whatsapp
from infra.site import Site
from shared.core.settings import Settings
from shared.services import Services
from tests.channels import configure
from tests.stand_ins.server import serving

pytestmark = pytest.mark.settings(
    WHATSAPP_TOKEN="token",
    WHATSAPP_PHONE_NUMBER_ID="1055",
    WHATSAPP_APP_SECRET="secret",
    WHATSAPP_VERIFY_TOKEN="verify",
    WHATSAPP_NUMBER="12025550100",
)


def number(request):
    if request.headers["authorization"] != "Bearer token":
        return JSONResponse({"error": {"message": "Session has expired", "code": 190}}, 401)
    if request.query_params["appsecret_proof"] != hmac.new(b"secret", b"token", "sha256").hexdigest():
        return JSONResponse({"error": {"message": "Invalid appsecret_proof", "code": 100}}, 400)
    return JSONResponse({"display_phone_number": "+1 202-555-0100"})


async def test_each_wrong_setting_is_found_at_meta_or_at_the_running_desk(services, environment):
    async def failures(**changes):
        services.settings = right.model_copy(update=changes)
        return [each.text async for each in whatsapp.check(services) if each.level == "FAIL"]

    deployed = Site(Services(Settings.read(environment)))
    with serving(Starlette(routes=[Route("/1055", number)])) as meta, serving(deployed) as site:
        configure(services, whatsapp_api_url=meta, helpdesk_url=site)
        right = services.settings
        hook = f"{site}/functions/v1/hooks/whatsapp"
        assert await failures() == []
        assert await failures(whatsapp_verify_token="") == ["WhatsApp is half set up."]
        assert await failures(whatsapp_token="old") == ["Meta refused: Session has expired"]
        assert await failures(whatsapp_verify_token="other") == [f"{hook} fails Meta's handshake."]
        assert await failures(whatsapp_app_secret="other") == [
            "Meta refused: Invalid appsecret_proof",
            f"{hook} refuses a signed message.",
        ]
