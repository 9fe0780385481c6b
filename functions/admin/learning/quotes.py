"""What members will be quoted for a phrasing, shown to the admin before it is published."""

import asyncio
import re
from collections import defaultdict
from typing import Annotated
from uuid import UUID

from pydantic import Field

from functions.admin.knowledge import editor
from shared.core.database import Row
from shared.core.errors import NotFound
from shared.core.models import FilledText, Language, Model, Text
from shared.knowledge import phrasings, store
from shared.knowledge.article import PassageText
from shared.knowledge.passage import place_of
from shared.members.scope import Scope
from shared.search import Query
from shared.services import Services
from shared.text import markdown
from shared.text.detect import language_of
from shared.text.grammar import grammar
from shared.text.tokeniser import search_words
from shared.turn import answering

_OFFERED = 20
_WORD = re.compile(r"\w+")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")

_PASSAGES = """
select id, language, heading, table_header, text, terms from helpdesk.passages
where article_id = %s and kind = 'text' order by language, position
"""


class PassageQuery(Model):
    question: Text = Field("", max_length=2000)
    leads_to: dict[Language, PassageText] = Field({}, description="The passages chosen so far.")


class QuotablePassage(Model):
    text: str = Field(description="To send as `leads_to`.")
    html: str


class Offer(Model):
    language: str
    passages: list[QuotablePassage] = Field(
        description="The chosen or likeliest one first, then the nearest others."
    )
    total: int
    unmentioned: list[str] = Field(description="The question's words that the first lacks, if it lacks half.")


class Offers(Model):
    texts: list[Offer]


class Linked(Model):
    text: str
    leads_to: dict[str, str] = Field(description="By language. Where there is none, search picks a passage.")


class LinkedPhrasings(Model):
    phrasings: list[Linked]


class Sentence(Model):
    language: Language
    text: Annotated[FilledText, Field(max_length=2000)]
    after: PassageText = Field(description="The passage that it follows.")


async def offer(services: Services, article_id: str, wanted: PassageQuery) -> Offers:
    """The article's passages in each language, with the one that would be quoted first."""
    texts = await _passages(services, article_id)
    asked_in = language_of(services.desk, wanted.question)
    chosen = {
        language: place
        for language, text in wanted.leads_to.items()
        if (place := await _place(text, texts.get(language, []))) is not None
    }
    if not chosen:
        chosen = await _found(services, article_id, Query(wanted.question, asked_in), texts)

    offers: list[Offer] = []
    for language in sorted(texts, key=lambda language: (language not in chosen, language != asked_in)):
        rows, asked = texts[language], _telling_words(services, wanted.question, language)
        # A translation with as many passages as its original has them in the same order.
        if offers and len(rows) == offers[0].total:
            chosen.setdefault(language, chosen[offers[0].language])
        order = sorted(range(len(rows)), key=lambda place: -len(asked.keys() & rows[place]["terms"]))
        first = chosen.setdefault(language, order[0])
        order.remove(first)
        lacking = [word for stem, word in asked.items() if stem not in rows[first]["terms"]]
        offers.append(
            Offer(
                language=language,
                passages=[shown(rows[place]) for place in [first, *order[:_OFFERED]]],
                total=len(rows),
                unmentioned=lacking if language == asked_in and 2 * len(lacking) >= len(asked) else [],
            )
        )
    return Offers(texts=sorted(offers, key=lambda one: (one.language != asked_in, one.language)))


async def of_article(services: Services, article_id: str) -> LinkedPhrasings:
    """Each phrasing with the passages that it leads to as the article reads now."""
    texts = await _passages(services, article_id)
    async with services.db.transaction() as connection:
        stored = await phrasings.stored(connection, [article_id])
    leads_to: dict[str, dict[str, str]] = {}
    for (_, language), listed in stored.items():
        rows = texts[language]
        places = {passage: await _place(passage, rows) for passage in set(listed.values()) if passage}
        for text, passage in listed.items():
            leads_to.setdefault(text, {})
            if passage and (place := places[passage]) is not None:
                leads_to[text][language] = _text(rows[place])
    return LinkedPhrasings(phrasings=[Linked(text=text, leads_to=to) for text, to in leads_to.items()])


async def add_sentence(
    services: Services, article_id: str, sentence: Sentence, author: UUID
) -> QuotablePassage:
    """Add it as a paragraph, unless an earlier try already has, and return the passage that holds it."""
    texts = {text.language: text for text in await store.get(services, article_id)}
    if sentence.language not in texts:
        raise NotFound("The article no longer has a text in this language.")
    text, added = texts[sentence.language], "\n".join(sentence.text.strip().splitlines())
    content = text.content.replace("\r\n", "\n").rstrip()
    if f"\n\n{added}\n\n" not in f"{content}\n\n":
        rows = (await _passages(services, article_id))[text.language]
        place = await _place(sentence.after, rows)
        end = len(content) if place is None else _end_of_paragraph(content, rows[place]["text"].strip())
        edited = editor.EditedText.model_validate(
            vars(text) | {"content": f"{content[:end]}\n\n{added}{content[end:]}"}
        )
        await editor.save(services, article_id, editor.ArticleEdit(texts=[edited]), author)
    rows = (await _passages(services, article_id))[text.language]
    words = set(search_words(added))
    return shown(
        max(rows, key=lambda row: (added in row["text"], len(words & set(search_words(row["text"])))))
    )


def shown(row: Row) -> QuotablePassage:
    return QuotablePassage(text=_text(row), html=markdown.to_html(_text(row)))


def _end_of_paragraph(content: str, passage: str) -> int:
    """A passage may end inside a paragraph, list or table, which an addition must not cut in two."""
    before, found, _ = content.partition(passage)
    ending = _BLANK_LINE.search(content, len(before + found))
    return ending.start() if ending else len(content)


def _text(row: Row) -> str:
    return f"{row['table_header']}{row['text']}".strip()


async def _place(text: str, rows: list[Row]) -> int | None:
    return await asyncio.to_thread(place_of, text, map(_text, rows))


async def _passages(services: Services, article_id: str) -> dict[str, list[Row]]:
    texts = defaultdict(list)
    for row in await services.db.all(_PASSAGES, [article_id]):
        texts[row["language"]].append(row)
    if not texts:
        raise NotFound(f"No article has the id {article_id!r}.")
    return texts


async def _found(
    services: Services, article_id: str, query: Query, texts: dict[str, list[Row]]
) -> dict[str, int]:
    """The passage that the chat's search likes best, if it finds this article at all."""
    if not query.text.strip() or all(len(rows) == 1 for rows in texts.values()):
        return {}
    found = await answering.look_up(services, query, Scope("members", (), services.today))
    return {
        result.language: place
        for result in found.results
        if result.id == article_id
        and (place := await _place(result.text, texts.get(result.language, []))) is not None
    }


def _telling_words(services: Services, question: str, language: str) -> dict[str, str]:
    """The question's words as typed, by their stems, without stop words."""
    rules = grammar(services.desk, language)
    return {
        stem: typed
        for typed in _WORD.findall(question)
        for stem in rules.stems([word for word in search_words(typed) if word not in rules.stop_words])
    }
