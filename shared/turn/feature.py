"""How an optional feature joins the turn. A function's `main.py` lists those that its turns have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from shared.core.desk import Desk
from shared.turn.answer import Answer, ModelReply
from shared.turn.context import Turn
from shared.turn.incoming import ParsedMessage


@dataclass(frozen=True)
class PromptPart:
    images: Sequence[bytes] = ()  # JPEG.
    instruction: str = ""  # Added to the system instruction, so never a member's words.
    data: str = ""  # Put before the member's message.
    fields: Mapping[str, Any] = field(default_factory=dict)  # Schema properties, written after the answer.
    # Those of `fields` that the model sets to true when the message is for the feature and is no question.
    flags: Sequence[str] = ()


@dataclass(frozen=True)
class Outcome:
    """What a turn is about to save. Each feature in order may return a changed copy."""

    answer: Answer | None  # None for small talk and commands.
    urgent: bool
    model_reply: ModelReply | None = None
    note: str = ""  # Goes after the answer.
    note_only: bool = False  # The note is the whole reply, and the message does not count as unanswered.
    suggestions: Sequence[str] = ()  # Instead of the answer's.
    free: bool = False  # The member's quota is not charged.
    to_save: Mapping[str, object] = field(default_factory=dict)  # By feature name, for its `sql_save`.


class Feature(Protocol):
    """Subclass it, and override only what the feature needs.

    The two SQL functions run inside the turn's own statements, so a feature costs no round trip. Each returns
    the feature's state, a JSON object or null, which is then in `turn.entry.states[name]`. The turn reads two
    of its keys: `personal`, true if no shared answer fits this conversation, and `expects` (see `kind`).
    """

    name: str
    sql_load: str | None = None  # Takes the context that `helpdesk.begin_turn` builds.
    sql_save: str | None = None  # Takes the turn's row and the value, or null if no reply is being saved.

    def kind(self, desk: Desk, message: ParsedMessage) -> str | None:
        """To overrule the rules: "command", "small_talk", or a word of the feature's own.

        Such a word makes the message a question while a state `expects` it, and small talk otherwise.
        """
        return None

    def ready_answer(self, turn: Turn) -> Answer | None:
        """An answer that needs neither search nor a model."""
        return None

    async def add_to_prompt(self, turn: Turn) -> PromptPart:
        return PromptPart()

    async def settle(self, turn: Turn, outcome: Outcome) -> Outcome:
        return outcome

    def reply_fields(self, turn: Turn) -> dict[str, object]:
        """Added to a saved reply, also when a retry gets it again."""
        return {}


Features = Sequence[Feature]


def loaders(features: Features) -> dict[str, str]:
    return {feature.name: feature.sql_load for feature in features if feature.sql_load}


def ready_answer(features: Features, turn: Turn) -> Answer | None:
    return next(filter(None, (feature.ready_answer(turn) for feature in features)), None)


async def prompt_part(features: Features, turn: Turn) -> PromptPart:
    parts = [await feature.add_to_prompt(turn) for feature in features]
    return PromptPart(
        [image for part in parts for image in part.images],
        "\n\n".join(part.instruction for part in parts if part.instruction),
        "\n\n".join(part.data for part in parts if part.data),
        {name: schema for part in parts for name, schema in part.fields.items()},
        [flag for part in parts for flag in part.flags],
    )


async def settle(features: Features, turn: Turn, outcome: Outcome) -> Outcome:
    for feature in features:
        outcome = await feature.settle(turn, outcome)
    return outcome
