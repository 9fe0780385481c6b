import asyncio

import pytest

from shared.core.errors import RedisDown


async def test_commands_sent_together_each_get_their_own_result(services):
    async def echo(number):
        await asyncio.sleep(number % 7 / 1000)
        return await services.redis.command("ECHO", str(number))

    assert await asyncio.gather(*map(echo, range(300))) == [str(number) for number in range(300)]


async def test_a_caller_who_gives_up_takes_nobody_with_them(services):
    first, second = (asyncio.create_task(services.redis.command("ECHO", word)) for word in ("one", "two"))
    await asyncio.sleep(0)
    first.cancel()
    assert await second == "two"


async def test_a_failure_reaches_every_caller_and_is_then_forgotten(services):
    together = [services.redis.command("NONSENSE"), services.redis.command("NONSENSE")]
    assert [type(each) for each in await asyncio.gather(*together, return_exceptions=True)] == [RedisDown] * 2
    assert await services.redis.command("ECHO", "back") == "back"


async def test_a_script_that_fails_takes_no_other_with_it(services):
    scripts = ["return 'one'", "return redis.call('NONSENSE')", "return 1 + nil", "return"]
    one, refused, broken, nothing = await asyncio.gather(
        *(services.redis.script(lua, []) for lua in scripts), return_exceptions=True
    )
    assert (one, type(refused), type(broken), nothing) == ("one", RedisDown, RedisDown, None)


@pytest.mark.settings(UPSTASH_REDIS_REST_URL="")
async def test_without_an_address_it_is_down(services):
    with pytest.raises(RedisDown):
        await services.redis.command("PING")
