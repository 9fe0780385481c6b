"""Labelled questions, and the articles that they are asked of."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, ValidationError

from shared.desk import Desk
from shared.errors import Invalid
from shared.importing import formats, read, sheets
from shared.importing.text import decode
from shared.knowledge.article import Article
from shared.models import FilledText, Language, Model, Text, explain
from shared.search import Query


class Turn(Model):
    role: Literal["user", "assistant"]
    content: Text


class Question(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    question: FilledText
    articles: Annotated[list[str], Field(description="Any one is right. None means not covered.")]
    language: Language | None = None
    history: list[Turn] = []
    answer: str | None = None  # As it stands in the first of `articles`.

    def query(self, language: str) -> Query:
        history = [(turn.role, turn.content) for turn in self.history]
        return Query(self.question, self.language or language, history)


@dataclass(frozen=True)
class QuestionSet:
    name: str
    articles: list[Article]
    questions: list[Question]


def read_folder(folder: Path) -> QuestionSet:
    """`questions.jsonl`, and `articles.jsonl` unless the questions are for any knowledge base."""
    file, articles = folder / "questions.jsonl", folder / "articles.jsonl"
    questions = []
    for number, line in enumerate(decode(file.read_bytes(), []).split("\n"), 1):
        try:
            questions += [Question.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise Invalid(f"{file}, line {number}: {explain(error)}") from None
    if not questions:
        raise Invalid(f"{file} holds no questions.")
    try:
        texts = read(articles.name, articles.read_bytes()).articles if articles.exists() else []
    except Invalid as error:
        raise Invalid(f"{articles}: {error}") from None
    return QuestionSet(folder.resolve().name, texts, questions)


def read_sheet(file: Path) -> QuestionSet:
    """A CSV or Excel file with the columns `question`, `article` and perhaps `language`."""
    data, questions = file.read_bytes(), []
    formats.check_size(len(data))
    with formats.refusing_damage():
        for sheet in sheets.load(file.name, data, []):
            header = sheet.header(lambda names: {"question", "article"} <= set(map(_column, names)))
            for place, row in [] if header is None else sheet.records(header, []):
                questions.append(
                    _from_cells(f"{file}, {place}", {_column(k): v.strip() for k, v in row.items()})
                )
    if not questions:
        raise Invalid(f'{file} needs a header with the columns "question" and "article", and rows under it.')
    return QuestionSet(file.stem, [], questions)


def read_desk(desk: Desk) -> QuestionSet:
    """The sample articles in a desk's folder, and its `questions.csv`."""
    files = sorted((desk.folder / "articles").glob("*.md"))
    articles = [article for file in files for article in read(file.name, file.read_bytes()).articles]
    return QuestionSet(desk.folder.name, articles, read_sheet(desk.folder / "questions.csv").questions)


def after_other_subjects(questions: Sequence[Question], source: QuestionSet) -> list[Question]:
    """Each opening question, put after a conversation from `source` about something else."""
    texts, dice = {article.id: article.content for article in source.articles}, random.Random(0)
    conversations = [one for one in source.questions if one.history or set(one.articles) & texts.keys()]
    spliced = []
    for question in questions:
        others = [other for other in conversations if not set(other.articles) & set(question.articles)]
        if others and not question.history:
            other = dice.choice(others)
            history = other.history
            # A desk with no model replies in the article's own words, which pulls hardest of all.
            if (text := texts.get(next(iter(other.articles), ""))) and (not history or dice.random() < 0.4):
                reply = Turn(role="assistant", content=other.answer or text[:300])
                history = [*history, Turn(role="user", content=other.question), reply]
            spliced.append(question.model_copy(update={"history": history}))
    return spliced


def spliced(one: QuestionSet) -> QuestionSet:
    return replace(one, questions=after_other_subjects(one.questions, one))


def _column(name: object) -> str:
    return str(name).strip().lower().removesuffix("s")


def _from_cells(place: str, cells: dict[str, str]) -> Question:
    articles = [id.strip() for id in cells.get("article", "").split("|") if id.strip()]
    language = cells.get("language", "").lower() or None
    try:
        return Question(question=cells.get("question", ""), articles=articles, language=language)
    except ValidationError as error:
        raise Invalid(f"{place}: {explain(error)}") from None
