import httpx
import pytest

from functions.start.main import app


async def test_start_gives_a_welcome_and_the_quota(free):
    started = (await free.post("/chat/start", {"language": "lus"})).json()
    assert started["message"].startswith("Chibai")
    assert started["guest_token"] is None
    assert {name: started["rate_limit"][name] for name in ("limit", "used", "remaining")} == {
        "limit": 5,
        "used": 0,
        "remaining": 5,
    }


async def test_start_needs_no_body(paid):
    started = (await paid.post("/chat/start")).json()
    assert (started["language"], started["rate_limit"]["limit"]) == ("en", 30)


async def test_a_language_that_the_desk_lacks_is_refused(free):
    response = await free.post("/chat/start", {"language": "fr"})
    assert (response.status_code, response.json()["error"]["code"]) == (400, "unknown_language")
    assert (await free.get("/chat/conversations")).json()["conversations"] == []


@pytest.mark.parametrize(("name", "named"), [("AI_TIER_MODE", "AI_TIER_MODE"), ("HELPDESK_DESK", "No desk")])
async def test_a_wrong_setting_closes_the_function_and_is_named_in_its_log(monkeypatch, capsys, name, named):
    monkeypatch.setenv(name, "mistyped")
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
        response = await client.post("http://function/")
    assert (response.status_code, response.json()["error"]["code"]) == (503, "not_set_up")
    assert named in capsys.readouterr().err
