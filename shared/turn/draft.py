"""The model's reply, read as it arrives. No sentence leaves here unchecked."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from pydantic import StrictBool, ValidationError
from pydantic_core import from_json

from shared.core.models import Classification, Model, Text
from shared.search import Result
from shared.text.facts import Evidence
from shared.text.sentences import Sentences
from shared.turn import prompting

# "[1]" means nothing to a member, who is shown the sources by name.
_PASSAGE_NUMBERS = re.compile(r" ?\[\d{1,3}(?:, ?\d{1,3})*\](?!\()")
_ENVELOPE = re.compile(r'^\s*[{]|```json|"(?:response|sources_used)"\s*:')
_LONGEST_SUGGESTION = 120


class FailedCheck(Exception):
    """The reply is malformed, or states what its sources do not. The message holds none of its text."""


class Head(Model):
    classification: Classification
    answered: StrictBool
    sources_used: list[int]
    response: Text


class Draft:
    def __init__(
        self,
        passages: Sequence[Result],
        evidence: Callable[[Iterable[str]], Evidence],
        flags: Sequence[str] = (),
    ) -> None:
        self._flags = flags
        self.passages = passages
        self.fields: dict[str, Any] = {}
        self.cited: list[Result] = []
        self._evidence_of = evidence
        self._json = ""
        self._head: Head | None = None
        self._evidence: Evidence  # Once the citations are known.
        self._sentences = Sentences()
        self._checked = ""

    @property
    def text(self) -> str:
        """The sentences that have passed."""
        return self._checked.strip()

    def feed(self, delta: str) -> None:
        self._json += delta
        # Until the end, what does not parse may only be unfinished.
        with suppress(ValueError):
            self._parse(from_json(self._json, allow_partial="trailing-strings"))
            if "response" in self.fields and list(self.fields)[-1] != "sources_used":
                self._read(Head.model_validate(self.fields))

    def finish(self) -> None:
        try:
            self._parse(from_json(self._json))
            head = Head.model_validate(self.fields)
        except (ValueError, ValidationError):
            raise FailedCheck("the reply is not the JSON that was asked for") from None
        self._read(head)
        self._release(self._sentences.finish())
        if head.answered and not self.text and not self.small_talk:
            raise FailedCheck("the answer is blank or cites nothing")

    def finish_early(self) -> bool:
        """Whether a reply that was broken off holds a whole answer that passes, and lacks only the extras."""
        try:
            whole_fields = from_json(self._json, allow_partial=True)
            if list(whole_fields)[-1] == "sources_used":  # That list may be unfinished.
                return False
            self._json = json.dumps(whole_fields)
            self.finish()
        except (ValueError, LookupError, FailedCheck):
            return False
        return bool(self.text)

    @property
    def small_talk(self) -> bool:
        """The message was no question: chatter, or something for a feature."""
        return not self.text and (
            self.fields.get("topic") == "small_talk"
            or any(self.fields.get(flag) is True for flag in self._flags)
        )

    def line(self, name: str) -> str | None:
        """An optional field of one line. A faulty one is not worth failing the answer for."""
        return _line(self.fields.get(name))

    def title(self) -> str | None:
        title = self.line("title")
        return title if title and not self._evidence.unsupported(title) else None

    def suggestions(self) -> list[str]:
        """Those that name a passage which was given, and state nothing beyond it."""
        offered = self.fields.get("suggestions")
        kept = [
            question
            for each in (offered if isinstance(offered, list) else ())
            if isinstance(each, dict)
            and (question := _line(each.get("question")))
            and len(question) <= _LONGEST_SUGGESTION
            and self._numbered([each.get("passage")])
            and not self._evidence.unsupported(question)
        ]
        return list(dict.fromkeys(kept))[:3]

    def _parse(self, fields: object) -> None:
        if not isinstance(fields, dict):
            raise ValueError
        self.fields = fields

    def _numbered(self, numbers: Iterable[object]) -> list[Result]:
        numbers = list(numbers)
        known = (n for n in numbers if isinstance(n, int) and 1 <= n <= len(self.passages))
        return [self.passages[number - 1] for number in dict.fromkeys(known)]

    def _read(self, head: Head) -> None:
        before, self._head = self._head, head
        if before is None:
            self.cited = self._numbered(head.sources_used) if head.answered else []
            self._evidence = self._evidence_of(map(prompting.as_text, self.cited))
        elif (before.answered, before.sources_used) != (head.answered, head.sources_used) or (
            not head.response.startswith(before.response)
        ):
            raise FailedCheck("the reply gives a field twice")
        if self.cited:
            self._release(self._sentences.feed(head.response[len(before.response) if before else 0 :]))

    def _release(self, sentences: list[str]) -> None:
        for sentence in sentences:
            sentence = _PASSAGE_NUMBERS.sub("", sentence)
            if _ENVELOPE.search(sentence):
                raise FailedCheck("the answer holds its own envelope")
            if self._evidence.unsupported(sentence):
                raise FailedCheck("a sentence states what its sources do not")
            if self._evidence.claims_action(sentence):
                raise FailedCheck("a sentence claims an action")
            self._checked += sentence


def _line(value: object) -> str | None:
    line = " ".join(value.split()) if isinstance(value, str) else ""
    return line if line and line.isprintable() else None
