"""The web chat as a channel: the reply is streamed as it is written, to a client that asks for that."""

from functions.message.streaming import Emit
from shared.members.auth import Caller
from shared.text import markdown
from shared.turn.channel import Origin
from shared.turn.reply import TurnReply


class WebChannel:
    def __init__(self, origin: Origin, emit: Emit | None = None) -> None:
        self._origin, self._emit = origin, emit
        self._shown = ""

    @property
    def caller(self) -> Caller:
        return self._origin.caller

    async def origin(self, language: str) -> Origin:
        return self._origin

    async def send(self, reply: TurnReply) -> None:
        """The response carries the reply's other fields."""
        self.show(reply.content)

    def show(self, text: str) -> None:
        """Send whatever events bring the member's screen to this text."""
        if self._emit is None or text == self._shown:
            return
        if not text.startswith(self._shown):
            self._emit("reset", {})
            self._shown = ""
        if text:
            self._emit("delta", {"text": text[len(self._shown) :], "html": markdown.to_html(text)})
        self._shown = text
