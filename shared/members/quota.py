"""The daily quota. `quota.sql` decides it; Redis keeps a copy of the count for when Postgres is down."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from uuid import UUID

from shared.ai import prompt
from shared.core.desk import Desk
from shared.core.errors import RedisDown
from shared.core.models import Model
from shared.members.members import Member
from shared.services import Services


class Usage(Model):
    """The questions that a member has been charged for today, and their plan."""

    plan: str
    used: int


class RateLimit(Model):
    limit: int
    used: int
    remaining: int
    resets_at: datetime
    is_paid_member: bool
    upgrade_available: bool


def key(services: Services, member_id: UUID) -> str:
    """Where each turn leaves the member's `Usage` in Redis."""
    return f"helpdesk:usage:{member_id}:{services.today}"


def limits(desk: Desk) -> dict[str, int]:
    """Questions a day: for each plan, for guests together, and urgent ones past the quota."""
    limits = desk.limits
    return {
        "guest": limits.guest_per_day,
        "free": limits.free_per_day,
        "paid": limits.paid_per_day,
        "address": limits.guest_address_per_day,
        "guests": limits.all_guests_per_day,
        "urgent": limits.urgent_over_quota_per_day,
    }


def status(services: Services, usage: Usage) -> RateLimit:
    plan, used = usage.plan, usage.used
    limit = limits(services.desk)[plan]
    return RateLimit(
        limit=limit,
        used=used,
        remaining=max(0, limit - used),
        resets_at=services.desk.next_midnight(services.now()),
        is_paid_member=plan == "paid",
        upgrade_available=plan == "free",
    )


async def read(services: Services, member: Member) -> RateLimit:
    used = await services.db.value(
        "select helpdesk.quota_used(%s, %s, %s)", (member.id, services.today, services.now())
    )
    return status(services, Usage(plan=member.plan, used=used))


async def last_known(services: Services, member_id: UUID, *, guest: bool) -> RateLimit:
    """For when Postgres is down."""
    with suppress(RedisDown):
        if copy := await services.redis.command("GET", key(services, member_id)):
            return status(services, Usage.model_validate_json(copy))
    return status(services, Usage(plan="guest" if guest else "free", used=0))


def seconds_left(services: Services) -> int:
    now = services.now()
    return math.ceil(services.desk.next_midnight(now).timestamp() - now.timestamp())


@asynccontextmanager
async def spending(services: Services) -> AsyncIterator[prompt.Tokens]:
    """For model calls outside a turn. Their tokens count towards the day's, even if the block fails."""
    tokens: prompt.Tokens = {}
    try:
        yield tokens
    finally:
        await services.db.run("select helpdesk.spend_tokens(%s, %s)", [services.today, prompt.total(tokens)])
