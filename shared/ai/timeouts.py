"""A deadline for a model, which leaves out the time that this process was too busy to listen."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from shared.ai.failures import Outage

T = TypeVar("T")

_STEPS = 20


async def at_most(seconds: float, reply: Awaitable[T]) -> T:
    """The wait is counted in short steps, so a blocked event loop uses up only one of them."""
    loop = asyncio.get_running_loop()
    next_step: asyncio.TimerHandle

    def step(left: int) -> None:
        nonlocal next_step
        if left:
            next_step = loop.call_later(seconds / _STEPS, step, left - 1)
        else:
            timeout.reschedule(loop.time())

    try:
        async with asyncio.timeout(None) as timeout:
            step(_STEPS)
            return await reply
    except TimeoutError:
        raise Outage("no reply in time", "slow") from None
    finally:
        next_step.cancel()
        del step  # It refers to itself, and would keep the whole turn in memory until a collection.
