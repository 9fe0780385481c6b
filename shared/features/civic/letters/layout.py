"""A letter's words in their order. The preview, the PDF and the WhatsApp text only style these blocks."""

from datetime import date
from typing import Literal

from pydantic import Field

from shared.core.desk import Desk
from shared.core.models import Model
from shared.features.civic.letters.letter import Letter, Needed, Rule
from shared.text import wording

Style = Literal["address", "subject", "heading", "text", "item", "signature"]


class LetterBlock(Model):
    style: Style
    text: str
    field: str | None = Field(default=None, description="The field of the letter that it shows.")
    missing: bool = Field(default=False, description="The text is a placeholder.")


def blocks(desk: Desk, letter: Letter, photos: int) -> list[LetterBlock]:
    say = wording.of(desk, letter.language)

    def fixed(style: Style, key: str, **values: object) -> LetterBlock:
        return LetterBlock(style=style, text=say(f"letter_text.{key}", **values))

    def filled(style: Style, name: Needed, frame: str | None = None) -> LetterBlock:
        value = getattr(letter, name)
        text = value or f"[{say(f'app_letter.{name}')}]"
        text = say(f"letter_text.{frame}", text=text) if frame else text
        return LetterBlock(style=style, text=text, field=name, missing=not value)

    rules = [LetterBlock(style="item", text=citation(say, rule), field="rules") for rule in letter.rules]
    signature = filled("signature", "sender")
    signature.text = signature.text.partition("\n")[0]
    return [
        filled("address", "sender", "from"),
        LetterBlock(style="address", text=written_date(say, letter.date), field="date"),
        filled("address", "recipient", "to"),
        filled("subject", "subject", "subject"),
        filled("address", "place", "place"),
        fixed("text", "greeting"),
        filled("text", "facts"),
        *([fixed("heading", "rules"), *rules] if rules else []),
        fixed("heading", "action"),
        filled("text", "action"),
        fixed("text", "thanks"),
        fixed("text", "closing"),
        signature,
        *([fixed("text", "enclosed", count=photos)] if photos else []),
    ]


def citation(say: wording.Wording, rule: Rule) -> str:
    name = " ".join(part for part in (rule.kind, rule.number) if part and part not in rule.title)
    notes = []
    if rule.valid_from:
        notes.append(say("letter_text.in_force", date=written_date(say, rule.valid_from)))
    if rule.other_region:
        notes.append(say("letter_text.other_region", region=rule.other_region))
    return (f"{name}: " if name else "") + rule.title + (f" ({'; '.join(notes)})" if notes else "")


def written_date(say: wording.Wording, day: date) -> str:
    month = say("letter_text.months").split()[day.month - 1]
    return say("letter_text.date", day=day.day, month=month, year=day.year)


def whatsapp(layout: list[LetterBlock]) -> str:
    marks = {"subject": "*{}*\n\n", "heading": "*{}*\n", "item": "- {}\n"}
    text = ""
    for block in layout:
        if block.style == "heading" and not text.endswith("\n\n"):
            text += "\n"
        text += marks.get(block.style, "{}\n\n").format(block.text)
    return text.strip()
