from collections.abc import Callable

from shared.text import markdown

Emit = Callable[[str, object], None]


class Stream:
    """What the member has been shown so far."""

    def __init__(self, emit: Emit | None = None) -> None:
        self._emit = emit
        self._shown = ""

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
