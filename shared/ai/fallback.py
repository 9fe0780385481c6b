"""Calling the models in order until one replies, minding the health of each and the time."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from typing import TypeVar

from pydantic_core import from_json

from shared.ai import health, timeouts
from shared.ai.failures import AIFailure, Outage, Overran, Rejected
from shared.ai.health import Runtime
from shared.ai.prompt import Prompt, Tokens
from shared.core import log
from shared.core.settings import HostedModel

T = TypeVar("T")
Reader = Callable[[AsyncIterator[str]], Awaitable[T]]
"""Takes in one model's reply as it arrives. If that model fails, it is called afresh with the next one's."""

# A photo or a recording can cause these, and one member's file must not count against the model.
_PHOTO_MAY_CAUSE = ("down", "slow", "refused", "unusable")


async def whole(pieces: AsyncIterator[str]) -> str:
    return "".join([piece async for piece in pieces])


class Fallback:
    """The calls of one piece of work, such as a turn. It goes by the health that was last read."""

    def __init__(self, services: Runtime, tokens: Tokens, seconds: float) -> None:
        """All calls end within `seconds` from now, and add their cost to `tokens`."""
        self._services, self._tokens = services, tokens
        self._ends = asyncio.get_running_loop().time() + seconds
        self._usable = list(services.settings.writing_models)  # One that fails is not asked again.
        self._probed = False

    async def write(self, prompt: Prompt, read: Reader[T], *, large: bool = False) -> T:
        """What `read` makes of the first whole reply. `large` puts the large model first.

        Raises `AIFailure` if there is none. Whatever `read` raises ends the call and is passed on.
        """
        return await self.write_for(lambda model: (prompt, read), large=large)

    async def write_for(
        self, ask: Callable[[HostedModel], tuple[Prompt, Reader[T]]], *, large: bool = False
    ) -> T:
        """Like `write`, with a prompt and a reader that are made for each model that is tried."""
        models = self._services.settings.writing_models
        order = sorted(self._usable, key=lambda model: not (large and models[model].role == "large"))
        failure: AIFailure = Outage("every model is resting")
        # Another model is a better second attempt than the same one, so only a lone model gets two.
        alone = sum(not health.resting(self._services, model) for model in models) == 1
        for model in order:
            probe = health.resting(self._services, model)
            if (probe and self._probed) or not await health.admit(self._services, model):
                continue
            self._probed |= probe
            try:
                return await self._call(model, *ask(models[model]), retry=alone and not probe)
            except AIFailure as error:
                if error.reason is None:  # No other model would do better.
                    raise
                self._usable.remove(model)
                failure = error
        raise failure

    async def _call(self, model: str, prompt: Prompt, read: Reader[T], *, retry: bool) -> T:
        """Call this model, and record how it went."""
        services, seen = self._services, health.known(self._services, model)
        try:
            try:
                result = await self._attempt(model, prompt, read)
            except Outage as outage:
                if not (retry and outage.transient):
                    raise
                result = await self._attempt(model, prompt, read)
        except AIFailure as failure:
            if not ((prompt.images or prompt.audio) and failure.reason in _PHOTO_MAY_CAUSE):
                await health.failed(services, model, seen, failure)
            raise
        except Exception:  # The model did reply, and `read` rejected the reply.
            await health.succeeded(services, model)
            raise
        await health.succeeded(services, model)
        return result

    async def _attempt(self, model: str, prompt: Prompt, read: Reader[T]) -> T:
        try:
            with log.stage("generate"):
                async with asyncio.timeout_at(self._ends), aclosing(self._pieces(model, prompt)) as pieces:
                    return await read(pieces)
        except TimeoutError:
            raise Overran("the desk ran out of time") from None

    async def _pieces(self, model: str, prompt: Prompt) -> AsyncGenerator[str]:
        """The model has the whole deadline for each piece, however late in the turn it is called."""
        seconds, text = self._services.settings.ai_deadline_sec, ""
        async with aclosing(self._services.generators[model].write(model, prompt, self._tokens)) as pieces:
            while (piece := await timeouts.at_most(seconds, anext(pieces, None))) is not None:
                text += piece
                yield piece
        try:
            from_json(text)
        except ValueError:
            raise Rejected("the reply is not JSON", "unusable") from None
