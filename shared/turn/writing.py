"""A written answer: what to ask the model, and what to do with its reply."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from functools import partial

from shared import search
from shared.ai.failures import AIFailure
from shared.ai.fallback import Fallback
from shared.conversations import contacts
from shared.core import log
from shared.features.civic import attachments
from shared.search import Found, Result
from shared.text.facts import Evidence
from shared.turn import composing, prompting
from shared.turn.answer import Answer, source_of
from shared.turn.context import Turn
from shared.turn.draft import Draft, FailedCheck
from shared.turn.ledger import LEASE_SECONDS

_LONGEST_SECONDS = LEASE_SECONDS - 10  # Into the turn, which leaves time to quote and to save.


class Writer:
    def __init__(self, turn: Turn, search_again: Callable[[str], Awaitable[Found]]) -> None:
        self.turn = turn
        self._search_again = search_again
        self._models = Fallback(turn.services, turn.tokens, _LONGEST_SECONDS - turn.seconds)

    async def answer(self, found: Found) -> Answer | None:
        """Asks for at most two replies. None means that the turn must quote instead."""
        turn = self.turn
        attached = await attachments.load(turn)
        passages = prompting.first_passages(found, turn.scope, prompting.earlier_characters(turn))
        answer, large, again = None, False, False
        for last_reply in (False, True):
            prompt = prompting.for_answer(turn, passages, attached, again=again)
            try:
                draft = await self._models.write(prompt, partial(self._read, passages), large=large)
            except FailedCheck as failure:
                log.event("check_failed", cause=str(failure))
                large = again = True
                continue
            except AIFailure:
                break
            answer = self._as_answer(draft, found)
            settled = answer.text or answer.small_talk or not (answer.on_topic or found.answerable)
            if settled or last_reply or attached.fields:
                turn.drafted = draft.fields, passages
                return answer
            if restated := draft.line("restated"):
                was_sure, found = bool(found.answer), await self._search_again(restated)
                if found.answer and not was_sure:  # Should the second call fail, this is quoted.
                    answer = None
            passages, large = prompting.second_passages(turn, found, passages)
            if not passages:
                return answer
        composing.show(turn, Answer())
        return answer

    async def _read(self, passages: Sequence[Result], pieces: AsyncIterator[str]) -> Draft:
        """Show the member each sentence that passes the check, in place of any earlier attempt's."""
        turn, draft = self.turn, Draft(passages, self._evidence)
        composing.show(turn, Answer())
        async for piece in pieces:
            try:
                draft.feed(piece)
            finally:
                turn.urgent |= draft.fields.get("classification") == "urgent"
            composing.show(turn, Answer(text=draft.text, sources=[*map(source_of, draft.cited)]))
        draft.finish()
        return draft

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
