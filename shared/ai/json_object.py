"""Finds the JSON object in the reply of a model that was not held to a schema."""

import json
import re

_THOUGHT = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)


class JsonObject:
    """Leaves out thinking, a code fence and any words around the object, while the reply arrives."""

    def __init__(self) -> None:
        self.closed = False
        self._before = ""
        self._depth = 0
        self._in_string = self._escaped = False

    def feed(self, piece: str) -> str:
        if not (self._depth or self.closed):
            self._before += piece
            start = _THOUGHT.sub(lambda thought: " " * len(thought[0]), self._before).find("{")
            piece = self._before[start:] if start >= 0 else ""
        return "".join(self._take(character) for character in piece if not self.closed)

    def _take(self, character: str) -> str:
        if self._escaped:
            self._escaped = False
        elif character == '"':
            self._in_string = not self._in_string
        elif self._in_string:
            self._escaped = character == "\\"
            if character < " ":  # Models break lines inside strings, which JSON forbids.
                return json.dumps(character)[1:-1]
        elif character in "{}":
            self._depth += 1 if character == "{" else -1
            self.closed = not self._depth
        return character
