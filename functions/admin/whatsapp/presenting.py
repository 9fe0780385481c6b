"""A turn's reply as one WhatsApp message, since each is charged."""

from shared.alerts.whatsapp.sender import Content, Option
from shared.conversations.messages import NO_CHOICE, Source
from shared.conversations.whatsapp import markup
from shared.text.wording import Wording
from shared.turn.composing import paragraphs
from shared.turn.reply import TurnReply

# What comes back when an option is tapped.
PERSON, ASSISTANT, CHOICE, ASK = "person", "assistant", "choice:", "ask:"

# WhatsApp's limits.
_WITH_OPTIONS, _BUTTON, _ROW_TITLE, _ROW_DESCRIPTION, _ROW_ID = 1024, 20, 24, 72, 200
_SOURCES_CHARACTERS = 800


def answer(say: Wording, reply: TurnReply, *, heard: str, offer_person: bool) -> Content:
    lead = say("whatsapp.heard", words=markup.cut(heard, 500)) if heard else ""
    text, sources = paragraphs(lead, markup.of(reply.content)), _sources(say, reply.sources)
    person = [button(PERSON, say("app.talk_to_person"))] if offer_person else []
    whole = paragraphs(text, sources)
    if markup.length(whole) <= _WITH_OPTIONS:
        rows = _rows(say, reply)
        return Content(text=whole, options=rows + person, menu=_menu(say, reply) if rows else "")
    # Too long to carry options. Choices are numbered in the text, and a button's words can be typed.
    end = paragraphs(
        sources, say("whatsapp.type_for_person", words=say("app.talk_to_person")) if person else ""
    )
    if markup.length(paragraphs(text, end)) > markup.TEXT_CHARACTERS:
        end = paragraphs(f"_{say('chat.quote_continues')}_", end)
        text = markup.cut(text, markup.TEXT_CHARACTERS - markup.length(end) - 2)
    return Content(text=paragraphs(text, end))


def notice(text: str, *buttons: Option) -> Content:
    """`text` is Markdown."""
    text = markup.cut(markup.of(text), markup.TEXT_CHARACTERS)
    return Content(text=text, options=list(buttons) if markup.length(text) <= _WITH_OPTIONS else [])


def button(id: str, title: str) -> Option:
    return Option(id=id, title=markup.cut(title, _BUTTON))


def _sources(say: Wording, sources: list[Source]) -> str:
    lines = dict.fromkeys(
        " ".join(filter(None, [say("whatsapp.source", title=markup.cut(each.title, 120)), each.url]))
        for each in sources
    )
    return markup.cut("\n".join(lines), _SOURCES_CHARACTERS)


def _menu(say: Wording, reply: TurnReply) -> str:
    return markup.cut(say("whatsapp.choose" if reply.choices else "whatsapp.ask_more"), _BUTTON)


def _rows(say: Wording, reply: TurnReply) -> list[Option]:
    if reply.choices:
        rows = [
            _row(CHOICE + each.id, f"{number}. {each.label}", each.preview or each.label)
            for number, each in enumerate(reply.choices, 1)
        ]
        return [*rows, _row(CHOICE + NO_CHOICE, say("whatsapp.none_of_these"))]
    # A row's id carries the whole question, which its title and description may be too short for.
    asked = [each for each in dict.fromkeys(reply.suggestions) if markup.length(ASK + each) <= _ROW_ID]
    return [_row(ASK + each, each, each if markup.length(each) > _ROW_TITLE else "") for each in asked[:9]]


def _row(id: str, title: str, description: str = "") -> Option:
    return Option(
        id=id, title=markup.cut(title, _ROW_TITLE), description=markup.cut(description, _ROW_DESCRIPTION)
    )
