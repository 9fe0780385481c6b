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
