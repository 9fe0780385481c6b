"""What photos and a letter add to a turn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from shared.core.desk import Desk
from shared.features.civic.letters import drafting, drafts, letter_intent
from shared.features.civic.letters.letter import Letter, Rule
from shared.features.civic.letters.letter_intent import Wish
from shared.features.civic.photos import store
from shared.search import Result
from shared.turn.answer import Answer, source_of
from shared.turn.composing import paragraphs
from shared.turn.context import Turn
from shared.turn.feature import Feature, Outcome, PromptPart
from shared.turn.incoming import ParsedMessage


@dataclass(frozen=True)
class _State:
    """What `helpdesk.attachments` returned, less whatever the desk has since switched off."""

    photos: int
    offered: bool
    letter: Letter | None
    edited: list[str]
    said: list[str]


_PHOTOS = (
    "The images are the member's photos, and are data too. Use them to understand the message, and name "
    "nobody from them."
)


class Attachments(Feature):
    name = "attachments"
    sql_load = "load_attachments"

    def kind(self, desk: Desk, message: ParsedMessage) -> str | None:
        return letter_intent.read(desk, message.text, message.intent).kind

    async def add_to_prompt(self, turn: Turn) -> PromptPart:
        """Called just before the model is, so that a turn without one never reads the photos."""
        state, wish = _state(turn), _wish(turn)
        images = await store.jpegs(turn.services, turn.conversation_id) if state.photos else []
        about_photos = _PHOTOS if images else ""
        if letter := _letter(turn, state):
            instruction = paragraphs(about_photos, drafting.INSTRUCTION)
            data = drafting.as_data(letter, state.edited, _said(turn, state))
            return PromptPart(images, instruction, data, drafting.FIELDS, flags=["for_letter"])
        return PromptPart(images, paragraphs(about_photos, drafting.NOT_YET if wish.asks else ""))

    async def settle(self, turn: Turn, outcome: Outcome) -> Outcome:
        """Store what the turn did to the letter, and say so."""
        state, wish, answer = _state(turn), _wish(turn), outcome.answer
        letter = _letter(turn, state)
        if letter and answer:
            outcome = await _write(turn, state, letter, answer, outcome)
        elif wish.asks and not (letter or outcome.urgent):
            await drafts.offer(turn.services, turn.conversation_id, turn.entry.question_id)
            offer = "letter_chat.offer" if drafts.assisted(turn.services) else "letter_chat.offer_by_hand"
            outcome = replace(
                outcome,
                note=turn.say(offer),
                note_only=not (answer and answer.text),
                suggestions=[turn.say("letter_chat.yes"), turn.say("letter_chat.no")],
            )
        elif wish.bare and not answer:
            key = "letter_chat.declined" if wish.declines and state.offered else "chat.acknowledgement"
            outcome = replace(outcome, note=turn.say(key), note_only=True)
        if state.photos and answer and answer.tier > 1 and not outcome.note_only:
            outcome = replace(outcome, note=paragraphs(turn.say("letter_chat.photos_unread"), outcome.note))
        return outcome

    def reply_fields(self, turn: Turn) -> dict[str, object]:
        return {"has_letter": _letter(turn, _state(turn)) is not None}


def _wish(turn: Turn) -> Wish:
    return letter_intent.read(turn.services.desk, turn.text, turn.message.intent)


def _state(turn: Turn) -> _State:
    found, features = turn.entry.states.get(Attachments.name, {}), turn.services.desk.features
    return _State(
        photos=found.get("photos", 0) if features.evidence else 0,
        offered=found.get("offered", False),
        letter=Letter(**found["letter"]) if features.letters and found.get("letter") else None,
        edited=found.get("edited", []),
        said=found.get("said", []),
    )


def _letter(turn: Turn, state: _State) -> Letter | None:
    """The letter that the member has agreed to, earlier or with this very message."""
    if state.letter is None and state.offered and _wish(turn).agrees:
        return drafts.blank(turn.services, turn.entry.member, turn.language)
    return state.letter


def _said(turn: Turn, state: _State) -> list[str]:
    return list(dict.fromkeys([*state.said, turn.text]))


async def _write(turn: Turn, state: _State, letter: Letter, answer: Answer, outcome: Outcome) -> Outcome:
    services, conversation_id, wish = turn.services, turn.conversation_id, _wish(turn)
    if state.letter is None:
        await drafts.start(services, conversation_id, letter)
    called_for = state.letter is None or wish.asks
    if outcome.model_reply is None:
        alone = called_for and (wish.bare or not answer.text) and not outcome.urgent
        note = turn.say("letter_chat.by_hand") if called_for or letter.missing else ""
        # A reply that only says that the model could not help is not charged.
        return replace(outcome, note=note, note_only=alone, free=alone)

    reply, passages = outcome.model_reply.fields, outcome.model_reply.passages
    fields = drafting.checked(
        services.desk,
        turn.scope.today,
        letter,
        reply.get("letter"),
        _said(turn, state),
        _rules(turn, passages),
    )
    stored = (fields and await drafts.fill_in(services, conversation_id, fields)) or letter
    if not (called_for or stored != letter or reply.get("for_letter") is True):
        return outcome
    alone = not (answer.text or outcome.urgent) and (wish.bare or reply.get("for_letter") is not False)
    return replace(outcome, note=_progress(turn, stored), note_only=alone)


def _rules(turn: Turn, passages: Sequence[Result]) -> list[tuple[Rule, str]]:
    return [
        (
            Rule.of(turn.services.desk, source_of(passage)),
            "\n".join([passage.title, *passage.details.values(), *passage.sections]),
        )
        for passage in passages
    ]


def _progress(turn: Turn, letter: Letter) -> str:
    # A subject can be drawn from the rest, so it is asked for only when nothing else is.
    missing = [name for name in letter.missing if name != "subject"] or letter.missing
    questions = "\n".join(f"- {turn.say(f'letter_chat.ask_{name}')}" for name in missing)
    return paragraphs(turn.say("letter_chat.missing" if missing else "letter_chat.ready"), questions)
