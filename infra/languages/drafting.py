"""A model's first draft of a language. Whatever it gets wrong in form is left out, for a speaker to write."""

import asyncio
import json
from contextlib import suppress
from typing import Any

from shared.ai.failures import AIFailure, Outage
from shared.ai.fallback import whole
from shared.ai.prompt import Prompt, Tokens
from shared.services import Services
from shared.text.tokeniser import words
from shared.text.wording import placeholders

_AT_ONCE = 12  # Texts in one request, which must fit the limit on a reply's length.
_SECONDS = 120

_TRANSLATE = """Translate the texts of a help desk from English into {language}. Reply with JSON that has \
the same keys. Write plainly and politely, for people on phones. Keep line breaks, Markdown and each \
{{placeholder}} exactly as they are."""
_DESCRIBE = """A help desk reads messages in {language} by lists of words. Reply with JSON that has the same \
keys. Each value says what to give. Separate the entries with commas, and add no translations or notes."""

PHRASES = {
    "despair": "15 phrases of two or three words in which people say they want to die or hurt themselves",
    "crisis": "10 cries for immediate help, of one to three words, which no ordinary question would hold",
    "trouble": "50 words or two-word phrases that report illness, injury, death, violence, arrest, fire or "
    "a missing person, in the forms that people type",
    "greeting": "8 greetings",
    "thanks": "5 ways to say thank you",
    "farewell": "5 ways to say goodbye",
    "handover": "6 short phrases that ask to talk to a human",
    "yes": "4 ways to say yes",
    "no": "4 ways to say no",
}
WORDS = {
    "common": "the 60 commonest grammar words",
    "stop_words": "40 words that a search should skip",
    "question_words": "the question words",
}
SERIES = {
    "numbers": (10, "the words for the numbers 1 to 10, in order"),
    "months": (12, "the 12 months from January, in order"),
    "weekdays": (7, "the 7 days from Monday, in order"),
}
EXAMPLES = {"probe_emergencies": "5 whole messages, without commas, from people in different emergencies"}


class Drafter:
    def __init__(self, services: Services, language: str) -> None:
        self._services, self._language = services, language
        self.tokens: Tokens = {}
        self.failure: AIFailure | None = None

    async def texts(self, english: dict[str, str]) -> dict[str, str]:
        keys, drafted = list(english), dict[str, str]()
        for start in range(0, len(keys), _AT_ONCE):
            drafted |= await self._ask(_TRANSLATE, {key: english[key] for key in keys[start:][:_AT_ONCE]})
        return {key: text for key, text in drafted.items() if not placeholders.fault(key, text, english[key])}

    async def english_name(self) -> str:
        asked = {"name": "the language's name in English"}
        return (await self._ask(_DESCRIBE, asked)).get("name", "").strip()

    async def rules(self) -> dict[str, Any]:
        rules: dict[str, Any] = {}
        for name, wanted in PHRASES.items():
            # Only words are kept, since punctuation has a meaning in a phrase.
            rules[name] = list(filter(None, (" ".join(words(each)) for each in await self._list(wanted))))
        for name, wanted in WORDS.items():
            rules[name] = " ".join(words(" ".join(await self._list(wanted))))
        for name, wanted in EXAMPLES.items():
            rules[name] = await self._list(wanted)
        for name, (length, wanted) in SERIES.items():
            if len(terms := await self._list(wanted)) == length:
                rules[name] = {str(number): term for number, term in enumerate(terms, 1)}
        return rules

    async def _list(self, wanted: str) -> list[str]:
        given = (await self._ask(_DESCRIBE, {"entries": wanted})).get("entries", "")
        for comma in "،、，\n":
            given = given.replace(comma, ",")
        return [entry.strip() for entry in given.split(",") if words(entry)]

    async def _ask(self, instruction: str, fields: dict[str, str]) -> dict[str, str]:
        """Empty once no model can be reached, so that the draft so far is kept."""
        if self.failure:
            return {}
        schema = {
            "type": "object",
            "properties": {key: {"type": "string"} for key in fields},
            "required": list(fields),
        }
        prompt = Prompt(instruction.format(language=self._language), [("user", json.dumps(fields))], schema)
        outages: list[AIFailure] = []
        generators = self._services.generators
        for model, generator in generators.items():
            with suppress(AIFailure, ValueError):
                try:
                    async with asyncio.timeout(_SECONDS):
                        reply = json.loads(await whole(generator.write(model, prompt, self.tokens)))
                except (Outage, TimeoutError) as error:
                    outages.append(error if isinstance(error, Outage) else Outage("no reply came in time"))
                    continue
                if isinstance(reply, dict):
                    return {key: reply[key] for key in fields if isinstance(reply.get(key), str)}
        if len(outages) == len(generators):
            self.failure = outages[-1]
        return {}
