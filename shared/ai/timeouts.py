"""A deadline for a model, which leaves out the time that this process was too busy to listen."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from shared.ai.failures import Outage

T = TypeVar("T")

_STEPS = 20


async def at_most(seconds: float, reply: Awaitable[T]) -> T:
    """The wait is counted in short steps, so a blocked event loop uses up only one of them."""
    steps: list[asyncio.TimerHandle] = []
    try:
        async with asyncio.timeout(None) as timeout:
            _step(timeout, seconds / _STEPS, steps)
            return await reply
    except TimeoutError:
        raise Outage("no reply in time", "slow") from None
    finally:
        steps[-1].cancel()
        steps.clear()  # They refer to this list, and would keep the turn in memory until a collection.


def _step(timeout: asyncio.Timeout, seconds: float, steps: list[asyncio.TimerHandle]) -> None:
    loop = asyncio.get_running_loop()
    if len(steps) < _STEPS:
        steps.append(loop.call_later(seconds, _step, timeout, seconds, steps))
    else:
        timeout.reschedule(loop.time())
