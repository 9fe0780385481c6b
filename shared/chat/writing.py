"""A written answer: at most two calls to the model, under one deadline."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import aclosing
from dataclasses import replace

from shared import contacts, log, search
from shared.ai import tiers
from shared.ai.failures import Outage, Rejected, Retired
from shared.ai.prompt import Prompt
from shared.chat import attachments, composing, prompting
from shared.chat.answer import Answer, source_of
from shared.chat.context import Turn
from shared.chat.draft import Draft, FailedCheck
from shared.chat.gate import Gate
from shared.chat.ledger import LEASE_SECONDS
from shared.language.facts import Evidence
from shared.search import Found, Result

_PROBE_SHARE = 0.6  # Of the deadline.
_STEADY_SECONDS = 1.5  # A reply that keeps arriving at least this often may pass the deadline...
_LONGEST_SECONDS = LEASE_SECONDS - 10  # ...up to this.


class Writer:
    """`answer` gives None when the turn must quote instead, with `outage` set if Gemini is at fault."""

    def __init__(self, turn: Turn, gate: Gate, search_again: Callable[[str], Awaitable[Found]]) -> None:
        self.turn = turn
        self.outage: Outage | None = None
        self.responded: str | None = None  # The last model that did.
        self._search_again = search_again
        settings = turn.services.settings
        self._probing = gate.leave["generation"] == "probe"
        self._seconds = settings.ai_deadline_sec * (_PROBE_SHARE if self._probing else 1)
        self._small, self._large = settings.gemini_small_model, settings.gemini_large_model
        self._retired = set(gate.health["generation"].retired(turn.services.now().timestamp()))

    async def answer(self, found: Found) -> Answer | None:
        turn = self.turn
        attached = await attachments.load(turn)
        whole = None if found.answerable else await self._whole_base(found)
        passages = whole or prompting.within_budget(found.results)
        model = self._small if found.answerable or self._probing else self._large
        may_restate, again = not (found.answerable or whole), False
        answer = None
        for last_call in (False, True):
            draft = Draft(passages, self._evidence)
            model = self._available(model)
            try:
                await self._write(model, prompting.for_answer(turn, passages, attached, again=again), draft)
            except FailedCheck as failure:
                log.event("check_failed", model=model, cause=str(failure))
                self.responded, model, again = model, self._large, True
            except Rejected as failure:
                log.event("ai_refused", model=model, cause=str(failure))
                break
            except Outage as failure:
                # A photo can break a call in any number of ways, and must not take the desk down with it.
                self.outage = None if attached.images else failure
                if not await self._worth_retrying(failure):
                    break
            else:
                self.responded, answer = model, self._as_answer(draft, found)
                restated = draft.line("restated")
                if answer.text or last_call or not (may_restate and restated and answer.on_topic):
                    turn.drafted = draft.fields, passages
                    break
                found = await self._search_again(restated)
                passages = prompting.within_budget(found.results)
                if found.answerable:  # Should the second call fail, a quote is better than "I don't know".
                    answer = None
            composing.show(turn, Answer())
            if turn.seconds >= self._seconds:
                break
        return answer

    async def _write(self, model: str, prompt: Prompt, draft: Draft) -> None:
        turn, gemini, loop = self.turn, self.turn.services.gemini, asyncio.get_running_loop()
        assert gemini
        deadline, longest = turn.started + self._seconds, turn.started + _LONGEST_SECONDS
        late, replies = turn.seconds > turn.services.settings.ai_deadline_sec / 2, gemini.replies
        try:
            with log.stage("generate"):
                async with (
                    asyncio.timeout_at(deadline) as timer,
                    aclosing(gemini.write(model, prompt, turn.tokens)) as deltas,
                ):
                    async for delta in deltas:
                        if delta and not timer.expired():
                            timer.reschedule(min(longest, max(deadline, loop.time() + _STEADY_SECONDS)))
                        try:
                            draft.feed(delta)
                        finally:
                            turn.urgent |= draft.fields.get("classification") == "urgent"
                        composing.show(turn, Answer(text=draft.text, sources=[*map(source_of, draft.cited)]))
        except TimeoutError:
            if turn.seconds >= _LONGEST_SECONDS:
                raise Rejected("the reply went on too long") from None
            # Gemini is not down if the time went before it was called, or if others had replies meanwhile.
            if late or gemini.replies > replies:
                raise Rejected("too little time was left") from None
            raise Outage("no reply in time") from None
        draft.finish()

    async def _worth_retrying(self, failure: Outage) -> bool:
        if isinstance(failure, Retired):
            self._retired.add(failure.model)
            await tiers.not_found(self.turn.services, "generation", failure.model)
            return not self._retired >= {self._small, self._large}
        return failure.transient and not self._probing and self.turn.seconds < self._seconds / 2

    def _available(self, wanted: str) -> str:
        return next(
            (model for model in (wanted, self._small, self._large) if model not in self._retired), wanted
        )

    async def _whole_base(self, found: Found) -> list[Result] | None:
        turn = self.turn
        everything = await search.whole_base(
            turn.services,
            turn.scope,
            turn.language,
            turn.services.desk.limits.whole_base_tokens,
            version=turn.entry.knowledge_version,
        )
        if not everything:
            return None
        # What search did find goes first, and keeps the passage that a citation opens at.
        unplaced = {(article.id, article.language): article for article in everything}
        likely = [
            replace(unplaced.pop((result.id, result.language)), text=result.text)
            for result in found.results
            if (result.id, result.language) in unplaced
        ]
        return likely + list(unplaced.values())

    def _evidence(self, texts: Iterable[str]) -> Evidence:
        services = self.turn.services
        settings = contacts.as_list(contacts.shown(contacts.known(services), self.turn.language))
        return Evidence(services.desk, [*texts, settings], self.turn.scope.today)

    def _as_answer(self, draft: Draft, found: Found) -> Answer:
        cited: Sequence[Result] = draft.cited if draft.text else []
        topic = draft.fields.get("topic")
        on_topic = bool(draft.text) or (topic == "ours" if topic else found.on_topic)
        offered = search.suggestions(found, self.turn.language, {result.id for result in cited})
        return Answer(
            text=draft.text,
            sources=[source_of(result) for result in cited],
            suggestions=draft.suggestions() or (offered if on_topic else []),
            classification=draft.fields["classification"],
            title=draft.title(),
            on_topic=on_topic,
            small_talk=draft.small_talk,
        )
