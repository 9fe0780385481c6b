"""Redis, the models and the deployed site."""

import asyncio
import re
from collections.abc import AsyncIterator
from uuid import uuid4

import httpx

from infra.doctor.findings import Finding, broken, doubtful, fine, unfit
from infra.routes import ROUTES
from shared.ai import prices
from shared.ai.embedder import DIMENSIONS
from shared.ai.failures import AIFailure
from shared.core.errors import RedisDown
from shared.core.settings import HostedModel
from shared.features.status import diagnosis
from shared.http.routes import PREFIX
from shared.members import quota
from shared.services import Services
from shared.turn import cache, gate

_EMBEDS = f"makes vectors of {DIMENSIONS} values"
_SAME_SETTINGS = "See that the deployment has the same settings as here; deploy again after a change."


async def redis(services: Services) -> AsyncIterator[Finding]:
    remedy = "Copy UPSTASH_REDIS_REST_URL and UPSTASH_REDIS_REST_TOKEN (not the read-only one) from Upstash."
    if not services.settings.upstash_redis_rest_url:
        yield broken("Redis is not set up, so nothing is cached and Postgres keeps the limits.", remedy)
        return
    # The script that every message runs, for a member who does not exist. Its keys expire by themselves.
    nobody = uuid4()
    try:
        await gate.run_script(services, nobody, quota.Usage(plan="paid", used=0), cache.keys(nobody))
    except RedisDown as down:
        cause = str(down.__cause__ or "") or "no answer in time"
        yield broken(f"Redis did not run the script that each message needs: {cause}", remedy)
    else:
        yield fine("Redis runs the script that each message needs.")


async def models(services: Services) -> AsyncIterator[Finding]:
    settings = services.settings
    if not settings.writing_models:
        yield doubtful(
            "With no model, answers are quoted, not written.",
            "Set GEMINI_API_KEY, or OPENAI_MODEL and its server.",
        )
    for finding in await asyncio.gather(*(_hosted(services, model) for model in settings.hosted_models)):
        yield finding
    for model in settings.writing_models.values():
        if model.address_setting and prices.cost(settings, model.id, 0, 0) is None:
            yield doubtful(
                f"The price of {model.id} is not known, so the dashboard shows no cost once it has written.",
                "Set OPENAI_PRICE_IN and OPENAI_PRICE_OUT, in US dollars for a million tokens.",
            )
    if services.embedder and not settings.embedding_model:
        try:
            await services.embedder.embed_questions(["Hello"])
            yield fine(f"{services.embedder.model} {_EMBEDS}.")
        except AIFailure as failure:
            yield broken(f"{failure}.", "Install the `local` extra, and let it reach Hugging Face once.")
        if not settings.helpdesk_served:
            yield doubtful(
                "No deployed function holds the local model.", "Unset HELPDESK_EMBEDDINGS to deploy."
            )
    if settings.ai_tier_mode != "auto":
        yield doubtful(f"The tier is held at {settings.ai_tier_mode}.", "Unset AI_TIER_MODE.")


async def _hosted(services: Services, model: HostedModel) -> Finding:
    try:
        await diagnosis.try_out(services, model)
    except AIFailure as failure:
        problem, remedy = diagnosis.explain([model], failure.reason or "unusable")
        return broken(f"The model {model.id} failed ({failure}). {problem}", remedy)
    return fine(f"{model.id} {_EMBEDS if model.role == 'embedding' else 'writes'}.")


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
    elif health.json()["status"] != "ok":
        yield doubtful(f"The desk at {address} is in trouble: its Status screen says why.", _SAME_SETTINGS)
    else:
        yield fine(f"All {len(paths)} functions answer at {address}")
