"""Redis, the models and the deployed site."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable
from uuid import uuid4

import httpx

from infra.doctor.findings import Finding, broken, doubtful, fine, unfit
from shared.ai.embedder import DIMENSIONS
from shared.ai.failures import AIFailure, Retired
from shared.ai.prompt import Prompt
from shared.errors import RedisDown
from shared.routes import PREFIX, ROUTES
from shared.services import Services

_MODEL_SECONDS = 20
_SAME_SETTINGS = "See that the deployment has the same settings as here; deploy again after a change."
_GREETING = Prompt(
    "Reply with a one-word greeting.",
    [("user", "Hello")],
    {"type": "object", "properties": {"response": {"type": "string"}}, "required": ["response"]},
)


async def redis(services: Services) -> AsyncIterator[Finding]:
    remedy = "Copy UPSTASH_REDIS_REST_URL and UPSTASH_REDIS_REST_TOKEN (not the read-only one) from Upstash."
    if not services.settings.upstash_redis_rest_url:
        yield broken("Redis is not set up, so nothing is cached and Postgres keeps the limits.", remedy)
        return
    try:
        await services.redis.script("return redis.call('SET', KEYS[1], 1, 'EX', 1)", [f"doctor:{uuid4()}"])
    except RedisDown as down:
        yield broken(f"Redis did not run a script: {str(down.__cause__) or 'no answer in time'}", remedy)
    else:
        yield fine("Redis runs scripts.")


async def models(services: Services) -> AsyncIterator[Finding]:
    settings = services.settings
    calls = []
    if gemini := services.gemini:

        async def write(model: str) -> None:
            async for _ in gemini.write(model, _GREETING, {}):
                pass

        for name in ("gemini_small_model", "gemini_large_model"):
            model = getattr(settings, name)
            calls.append(_called(write(model), model, name.upper(), "writes"))
    else:
        yield doubtful("With no Gemini key, answers are quoted, not written.", "Set GEMINI_API_KEY.")
    if embedder := services.embedder:
        does = f"makes vectors of {DIMENSIONS} values"
        calls.append(
            _called(embedder.embed_questions(["Hello"]), embedder.model, "GEMINI_EMBEDDING_MODEL", does)
        )
    for finding in await asyncio.gather(*calls):
        yield finding
    if settings.helpdesk_embeddings == "local" and not settings.helpdesk_demo:
        yield doubtful("No deployed function holds the local model.", "Unset HELPDESK_EMBEDDINGS to deploy.")
    if settings.ai_tier_mode != "auto":
        yield doubtful(f"The tier is held at {settings.ai_tier_mode}.", "Unset AI_TIER_MODE.")


async def _called(call: Awaitable[object], model: str, setting: str, does: str) -> Finding:
    try:
        await asyncio.wait_for(call, _MODEL_SECONDS)
    except Retired:
        return broken(f"The model {model} does not exist.", f"Set {setting} to a current model's id.")
    except (AIFailure, TimeoutError) as failure:
        return broken(
            f"The model {model} failed: {str(failure) or 'no answer in time'}.",
            f"Check GEMINI_API_KEY, its billing and quota, {setting} and GEMINI_THINKING_LEVEL.",
        )
    return fine(f"{model} {does}.")


async def site(services: Services) -> AsyncIterator[Finding]:
    address = services.settings.helpdesk_url.rstrip("/")
    if not address:
        yield broken("HELPDESK_URL is not set, so alerts carry no link.", "Set it to the desk's address.")
        return
    # A preflight starts each function, and does no work.
    paths = {route.function: re.sub(r"\{.*?\}", "0", route.full_path) for route in reversed(ROUTES)}
    async with httpx.AsyncClient(timeout=20) as client:
        try:
            health = await client.get(f"{address}{PREFIX}/health")
            replies = await asyncio.gather(*(client.options(address + path) for path in paths.values()))
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = str(error) or type(error).__name__
            yield unfit(
                services, f"{address} does not answer: {cause}", "Start or deploy it; check HELPDESK_URL."
            )
            return
    if silent := [name for name, reply in zip(paths, replies, strict=True) if reply.status_code != 204]:
        yield broken(
            f"Functions that do not answer at {address}: {', '.join(sorted(silent))}.",
            "Check that HELPDESK_URL is the public address, then read the platform's logs.",
        )
    elif health.is_error or not health.json()["redis"] or health.json()["retired_models"]:
        yield broken(f"{health.url} reports a fault: {health.text[:300]}", _SAME_SETTINGS)
    elif health.json()["tier"] > 1 and services.settings.gemini_api_key:
        yield doubtful(f"The desk at {address} is not using Gemini just now.", _SAME_SETTINGS)
    else:
        yield fine(f"All {len(paths)} functions answer at {address}")
