"""A written answer: what to ask the model, and what to do with its reply."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from functools import partial

from shared import search
from shared.ai.failures import AIFailure, Overran
from shared.ai.fallback import Fallback, Reader
from shared.ai.prompt import Prompt, Tokens, prompt_characters
from shared.conversations import contacts
from shared.core import log
from shared.core.errors import DatabaseDown
from shared.core.models import Classification
from shared.core.settings import HostedModel
from shared.search import Found, Result
from shared.text.facts import Evidence
from shared.turn import prompting
from shared.turn.answer import Answer, ModelReply, source_of
from shared.turn.context import Turn
from shared.turn.draft import Draft, FailedCheck
from shared.turn.feature import PromptPart
from shared.turn.ledger import LEASE_SECONDS

_LONGEST_SECONDS = LEASE_SECONDS - 10  # From the turn's start. The rest is for quoting and saving.


class Writer:
    def __init__(
        self,
        turn: Turn,
        added: PromptPart,
        tokens: Tokens,
        search_again: Callable[[str], Awaitable[Found]],
        show: Callable[[Answer], None],
    ) -> None:
        self.turn = turn
        # Once any attempt says "urgent" this stays so, even if that attempt fails its check.
        self.classification: Classification = "informational"
        self._added, self._search_again, self._show = added, search_again, show
        self._latest: Draft | None = None
        self._models = Fallback(turn.services, tokens, _LONGEST_SECONDS - turn.seconds)

    async def answer(self, found: Found) -> tuple[Answer | None, ModelReply | None]:
        """Asks for at most two replies. With no answer, the turn must quote instead."""
        turn = self.turn
        passages = prompting.first_passages(found, turn.scope, prompting.earlier_characters(turn))
        answer, large, again = None, False, False
        seen: Sequence[Result] = ()
        for last_reply in (False, True):
            self._latest = None
            ask = partial(self._ask, found, passages, seen, again)
            try:
                draft = await self._models.write_for(ask, large=large)
            except FailedCheck as failure:
                log.event("check_failed", cause=str(failure))
                large = again = True
                continue
            except AIFailure as failure:
                # A slow or rambling model often overruns in the suggestions, long after its answer is whole.
                overran = isinstance(failure, Overran) and not self._added.fields
                if not (overran and self._latest and self._latest.finish_early()):
                    break
                draft = self._latest
            answer = self._as_answer(draft, found)
            settled = answer.text or answer.small_talk or not (answer.on_topic or found.answerable)
            if settled or last_reply or self._added.fields:
                return answer, ModelReply(draft.fields, draft.passages)
            if restated := draft.line("restated"):
                try:
                    was_sure, found = bool(found.answer), await self._search_again(restated)
                except DatabaseDown:
                    if self.classification != "urgent":
                        raise
                    break  # The turn must still learn of the emergency.
                if found.answer and not was_sure:  # Should the second call fail, this is quoted.
                    answer = None
            passages, large = prompting.second_passages(turn, found, draft.passages)
            seen = () if large else draft.passages
            if not passages:
                return answer, None
        self._show(Answer(classification=self.classification))
        return answer, None

    def _ask(
        self,
        found: Found,
        passages: Sequence[Result],
        seen: Sequence[Result],
        again: bool,
        model: HostedModel,
    ) -> tuple[Prompt, Reader[Draft]]:
        """A model with a small context gets less history, and only the best of the passages."""
        with_passages = partial(prompting.for_answer, self.turn, added=self._added, again=again)
        prompt = with_passages(passages)
        if model.context_tokens and prompt.characters > (room := prompt_characters(model.context_tokens)):
            left = room - prompting.shortened(with_passages([]), room // 6).characters
            passages = search.for_prompt(found, self.turn.scope, left, seen)
            prompt = prompting.shortened(with_passages(passages), room // 6)
        return prompt, partial(self._read, passages)

    async def _read(self, passages: Sequence[Result], pieces: AsyncIterator[str]) -> Draft:
        """Show the member each sentence that passes the check, in place of any earlier attempt's."""
        self._latest = draft = Draft(passages, partial(_evidence, self.turn), self._added.flags)
        self._show(Answer(classification=self.classification))
        async for piece in pieces:
            try:
                draft.feed(piece)
            finally:
                if draft.fields.get("classification") == "urgent":
                    self.classification = "urgent"
            sources = [*map(source_of, draft.cited)]
            self._show(Answer(text=draft.text, sources=sources, classification=self.classification))
        draft.finish()
        return draft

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
            model_declined=not draft.text,
        )


def _evidence(turn: Turn, texts: Iterable[str]) -> Evidence:
    settings = contacts.as_list(contacts.shown(contacts.known(turn.services), turn.language))
    return Evidence(turn.services.desk, [*texts, settings], turn.scope.today)
