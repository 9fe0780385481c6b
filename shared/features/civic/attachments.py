"""What photos and a letter add to a turn."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from shared.features.civic.letters import drafting, drafts
from shared.features.civic.letters.letter import Letter, Rule
from shared.features.civic.photos import store
from shared.search import Result
from shared.turn import ledger
from shared.turn.answer import Answer, source_of
from shared.turn.composing import paragraphs
from shared.turn.context import Turn


@dataclass(frozen=True)
class Attachments:
    images: Sequence[bytes] = ()  # JPEG.
    instruction: str = ""  # Added to the system instruction, so never a member's words.
    data: str = ""  # Added to the last turn.
    fields: dict[str, Any] = field(default_factory=dict)  # Schema properties that ride behind the answer.


@dataclass(frozen=True)
class Note:
    text: str = ""  # Goes after the answer.
    alone: bool = False  # It is the whole reply: the message was about the letter, and shows no gap.
    suggestions: Sequence[str] = ()  # Instead of the answer's.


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


async def load(turn: Turn) -> Attachments:
    """Called just before the model is, so that a turn without one never reads the photos."""
    state = _state(turn)
    images = await store.jpegs(turn.services, turn.question.conversation_id) if state.photos else []
    about_photos = _PHOTOS if images else ""
    if letter := _letter(turn, state):
        data = drafting.as_data(letter, state.edited, _said(turn, state))
        return Attachments(images, paragraphs(about_photos, drafting.INSTRUCTION), data, drafting.FIELDS)
    return Attachments(images, paragraphs(about_photos, drafting.NOT_YET if turn.wish.asks else ""))


async def settle(turn: Turn, answer: Answer | None) -> Note:
    """Store what the turn did to the letter, and say so. `answer` is None for small talk and commands."""
    state = _state(turn)
    letter = _letter(turn, state)
    if letter and answer:
        note = await _write(turn, state, letter, answer)
    elif turn.wish.asks and not (letter or turn.urgent):
        await drafts.offer(turn.services, turn.question.conversation_id, turn.entry.question_id)
        choices = [turn.say("letter_chat.yes"), turn.say("letter_chat.no")]
        offer = "letter_chat.offer" if drafts.assisted(turn.services) else "letter_chat.offer_by_hand"
        note = Note(turn.say(offer), not (answer and answer.text), choices)
    elif turn.wish.bare and not answer:
        declined = turn.wish.declines and state.offered
        note = Note(turn.say("letter_chat.declined" if declined else "chat.acknowledgement"), alone=True)
    else:
        note = Note()
    if state.photos and answer and answer.tier > 1 and not note.alone:
        note = replace(note, text=paragraphs(turn.say("letter_chat.photos_unread"), note.text))
    return note


def has_letter(turn: Turn) -> bool:
    return _letter(turn, _state(turn)) is not None


def _state(turn: Turn) -> _State:
    found, features = turn.entry.attachments or {}, turn.services.desk.features
    return _State(
        photos=found.get("photos", 0) if features.evidence else 0,
        offered=found.get("offered", False),
        letter=Letter(**found["letter"]) if features.letters and found.get("letter") else None,
        edited=found.get("edited", []),
        said=found.get("said", []),
    )


def _letter(turn: Turn, state: _State) -> Letter | None:
    """The letter that the member has agreed to, earlier or with this very message."""
    if state.letter is None and state.offered and turn.wish.agrees:
        return drafts.blank(turn.services, turn.entry.member, turn.language)
    return state.letter


def _said(turn: Turn, state: _State) -> list[str]:
    return list(dict.fromkeys([*state.said, turn.text]))


async def _write(turn: Turn, state: _State, letter: Letter, answer: Answer) -> Note:
    services, conversation_id = turn.services, turn.question.conversation_id
    if state.letter is None:
        await drafts.start(services, conversation_id, letter)
    called_for = state.letter is None or turn.wish.asks
    if turn.drafted is None:
        alone = called_for and (turn.wish.bare or not answer.text) and not turn.urgent
        if alone:  # All that the member gets is word that the model could not help.
            await ledger.waive(turn)
        wanted = called_for or letter.missing
        return Note(turn.say("letter_chat.by_hand") if wanted else "", alone)

    reply, passages = turn.drafted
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
        return Note()
    alone = not (answer.text or turn.urgent) and (turn.wish.bare or reply.get("for_letter") is not False)
    return Note(_progress(turn, stored), alone)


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
