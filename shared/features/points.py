"""Points for taking part. A question that shows a gap is worth most. `points.sql` gives none for a repeat."""

from dataclasses import replace

from shared.core.desk import Desk
from shared.text.intent import is_gibberish
from shared.turn import digest
from shared.turn.answer import Answer
from shared.turn.context import Turn
from shared.turn.feature import Feature, Outcome
from shared.turn.incoming import ParsedMessage


class Points(Feature):
    name = "points"
    sql_load = "load_points"
    sql_save = "save_points"

    def kind(self, desk: Desk, message: ParsedMessage) -> str | None:
        return "command" if message.intent.kind == "rewards" else None

    def ready_answer(self, turn: Turn) -> Answer | None:
        if turn.message.intent.kind != "rewards":
            return None
        key = "chat.rewards" if turn.services.desk.features.points else "chat.no_rewards"
        return Answer(text=turn.say(key, points=turn.entry.member.points))

    async def settle(self, turn: Turn, outcome: Outcome) -> Outcome:
        return replace(outcome, to_save={**outcome.to_save, self.name: _earned(turn, outcome)})

    def reply_fields(self, turn: Turn) -> dict[str, object]:
        return {"points": turn.entry.states.get(self.name, {}).get("earned", 0)}


def _earned(turn: Turn, outcome: Outcome) -> int:
    desk, entry, answer = turn.services.desk, turn.entry, outcome.answer
    if not desk.features.points or entry.member.guest or outcome.urgent:
        return 0
    if answer is None or outcome.note_only:
        return int(entry.kind == "small_talk")
    if is_gibberish(desk, turn.text) or not (answer.on_topic or answer.small_talk):
        return 0
    if answer.small_talk:
        return 1
    suggested = (question for earlier in entry.history for question in earlier.suggestions)
    if turn.message.digest in map(digest.of, suggested):
        return 2
    # Choices may well hold the answer, unless a model has read the passages and found none.
    is_gap = not answer.text and (answer.model_declined or not answer.choices)
    return 5 if is_gap else 3
