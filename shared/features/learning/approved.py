"""Gives the wording that an admin approved for a question, in place of a new answer."""

from shared.conversations.messages import Source
from shared.turn.answer import Answer
from shared.turn.context import Turn
from shared.turn.feature import Feature


class ApprovedWordings(Feature):
    name = "wording"
    sql_load = "load_wording"

    def ready_answer(self, turn: Turn) -> Answer | None:
        approved = turn.entry.states.get(self.name)
        if approved is None or turn.entry.kind != "question" or turn.entry.personal:
            return None
        source = Source(**approved["source"])
        applies = source.region in (None, *turn.scope.regions)
        return Answer(text=approved["content"], sources=[source]) if applies else None
