import asyncio

import httpx
import pytest
from upstash_redis.asyncio import Redis
from upstash_redis.errors import UpstashError


@pytest.fixture
async def redis(upstash):
    async with Redis(upstash.url, upstash.token, rest_retries=0) as client:
        yield client


async def test_values_come_back_as_they_were_stored(redis):
    long = "ṭha ₹500\r\n" * 50_000
    assert await redis.set("text", long) is True
    assert await redis.get("text") == long
    assert await redis.get("missing") is None
    assert await redis.eval("return {1, {ARGV[1], 'OK'}, ARGV[2]}", args=["â", 1.5]) == [
        1,
        ["â", "OK"],
        "1.5",
    ]


async def test_simultaneous_callers_each_get_their_own_reply(redis):
    assert await asyncio.gather(*(redis.echo(str(n)) for n in range(30))) == [str(n) for n in range(30)]


async def test_a_pipeline_carries_on_past_an_error(redis):
    pipeline = redis.pipeline()
    pipeline.set("word", "a").incr("word").incr("count")
    with pytest.raises(UpstashError, match="not an integer"):
        await pipeline.exec()
    assert await redis.get("count") == "1"


async def test_a_transaction_with_an_unknown_command_is_discarded(redis, upstash):
    assert await redis.multi().incr("count").incr("count").exec() == [1, 2]
    reply = post(upstash, "/multi-exec", json=[["INCR", "count"], ["NONSENSE"]])
    assert (reply.status_code, reply.json()["error"].split()[0]) == (400, "EXECABORT")
    assert await redis.get("count") == "2"


def test_a_wrong_token_is_refused(upstash):
    assert httpx.post(upstash.url, json=["PING"], headers={"Authorization": "Bearer no"}).status_code == 401


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"{}", b'"PING"', b'["GET"]', b'["ECHO", "\\ud800"]'])
def test_a_malformed_command_is_a_400(upstash, body):
    assert post(upstash, "", content=body).status_code == 400
    assert post(upstash, "", json=["PING"]).json() == {"result": "PONG"}


def post(upstash, path, **body):
    return httpx.post(upstash.url + path, headers={"Authorization": f"Bearer {upstash.token}"}, **body)
