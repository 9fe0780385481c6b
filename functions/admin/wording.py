"""Correcting the desk's own texts."""

from pydantic import Field

from functions.admin import desk_edits
from shared.core.desk import Desk
from shared.core.errors import Invalid, NotFound, Problem
from shared.core.models import Model, Text
from shared.http import Call
from shared.members import edits
from shared.text import phrases, wording
from shared.text.wording import placeholders


class DeskText(Model):
    key: str = Field(description="Its table and name, as in `chat.welcome`.")
    text: str = Field(description="What members see now.")
    original: str = Field(description="What they would see with no correction.")
    english: str
    placeholders: list[str] = Field(description="A correction must keep each of these.")
    translated: bool


class DeskTexts(Model):
    direction: str
    model_written: bool
    texts: list[DeskText]


class Correction(Model):
    text: Text = Field(max_length=1000, description="Sending the original takes the correction away.")
    was: Text = Field(description="The text that was read. One that has changed since is not replaced.")


async def list_texts(call: Call, language: str) -> DeskTexts:
    """List everything that the desk itself says in a language."""
    await edits.read(call.services)
    return _listed(call.services.desk, language)


async def correct_text(call: Call, language: str, key: str, body: Correction) -> DeskText:
    """Change one of the desk's own texts. Members see it from their next request."""
    services, text = call.services, body.text.replace("\r\n", "\n").strip()
    await edits.read(services)
    desk = services.desk
    before = _one(desk, language, key)
    if before.text not in (body.was, text):
        raise Problem(409, "changed", f"Somebody has just changed this to: {before.text}")
    own = {name: each for name, each in desk.corrections.get(language, {}).items() if name != key}
    if text != before.original:
        _check(desk, key, text, before.original)
        own[key] = text
    corrections = desk.corrections | {language: own}
    await desk_edits.save(services, {"corrections": corrections}, was={"corrections": desk.corrections})
    return _one(services.desk, language, key)


def _check(desk: Desk, key: str, text: str, original: str) -> None:
    if reason := placeholders.fault(key, text, original):
        raise Invalid(reason)
    # A button sends this as the member's message.
    if key == "app_letter.request" and not phrases.PhraseMatches(phrases.of(desk), text).found["letter"]:
        raise Invalid("The desk would not read that as asking for a letter. Stay closer to the original.")


def _one(desk: Desk, language: str, key: str) -> DeskText:
    for each in _listed(desk, language).texts:
        if each.key == key:
            return each
    raise NotFound


def _listed(desk: Desk, language: str) -> DeskTexts:
    if language not in desk.languages:
        raise NotFound
    say = wording.of(desk, language)
    texts, originals = say.texts, wording.as_written(desk, language).texts
    translated = wording.texts_in(wording.own_tables(desk.folder, language))
    return DeskTexts(
        direction=say.about.direction,
        model_written=say.about.model_written,
        texts=[
            DeskText(
                key=key,
                text=texts[key],
                original=originals[key],
                english=english,
                placeholders=placeholders.of(originals[key]),
                translated=key in translated or texts[key] != originals[key],
            )
            for key, english in wording.of(desk, "en").texts.items()
        ],
    )
