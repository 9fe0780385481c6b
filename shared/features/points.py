"""Points for taking part. A question that shows a gap is worth most. The ledger gives none for a repeat."""

from shared.text.intent import is_gibberish
from shared.turn import digest
from shared.turn.answer import Answer
from shared.turn.context import Turn


def earned(turn: Turn, answer: Answer | None) -> int:
    desk, entry = turn.services.desk, turn.entry
    if not desk.features.points or entry.member.guest or turn.urgent:
        return 0
    if answer is None:
        return int(entry.kind == "small_talk")
    if is_gibberish(desk, turn.text) or not (answer.on_topic or answer.small_talk):
        return 0
    if answer.small_talk:
        return 1
    if any(digest.of(offered) == turn.digest for earlier in entry.history for offered in earlier.suggestions):
        return 2
    return 3 if answer.text or answer.choices else 5
