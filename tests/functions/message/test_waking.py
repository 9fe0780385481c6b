async def test_an_instance_gets_ready_when_the_chat_says_that_somebody_is_typing(gemini, services, paid):
    await services.close()
    assert (await paid.post("/chat/wake")).status_code == 204
    assert ({"generators", "redis"} <= vars(services).keys(), list(gemini.generations)) == (True, [])
