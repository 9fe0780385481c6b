"""Labelled questions, and the articles that they are asked of."""

import random
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, ValidationError

from functions.ingest.importing import formats, read, sheets
from shared.core.desk import Desk
from shared.core.errors import Invalid
from shared.core.models import FilledText, Language, Model, Text, explain
from shared.knowledge.article import Article
from shared.text.decoding import decode


class LabelledTurn(Model):
    role: Literal["user", "assistant"]
    content: Text


class LabelledQuestion(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    question: FilledText
    articles: Annotated[list[str], Field(description="Any one is right. None means not covered.")]
    language: Language | None = None
    history: list[LabelledTurn] = []
    answer: str | None = None  # As it stands in the first of `articles`.
    needs: list[list[FilledText]] = Field([], description="A right reply shows one text of each inner list.")
    kind: str | None = None

    def is_met_by(self, text: str, article_ids: Collection[str]) -> bool:
        """By what it shows. With no `needs` or `answer`, by the article that it comes from."""
        if needs := self.needs or ([[self.answer]] if self.answer else []):
            shown = _flat(text)
            return bool(self.articles) and all(any(_flat(one) in shown for one in need) for need in needs)
        return not set(article_ids).isdisjoint(self.articles)


@dataclass(frozen=True)
class QuestionSet:
    name: str
    articles: list[Article]
    questions: list[LabelledQuestion]


def read_path(path: Path) -> list[QuestionSet]:
    if not path.is_dir():
        return [read_sheet(path)]
    within = [] if (path / "questions.jsonl").exists() else sorted(path.glob("*/questions.jsonl"))
    return [read_folder(file.parent) for file in within] or [read_folder(path)]


def read_folder(folder: Path) -> QuestionSet:
    """`questions.jsonl`, and `articles.jsonl` unless the questions are for any knowledge base."""
    questions, articles = read_questions(folder / "questions.jsonl"), folder / "articles.jsonl"
    try:
        texts = read(articles.name, articles.read_bytes()).articles if articles.exists() else []
    except Invalid as error:
        raise Invalid(f"{articles}: {error}") from None
    return QuestionSet(folder.resolve().name, texts, questions)


def read_questions(file: Path) -> list[LabelledQuestion]:
    questions = []
    for number, line in enumerate(decode(file.read_bytes(), []).split("\n"), 1):
        try:
            questions += [LabelledQuestion.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise Invalid(f"{file}, line {number}: {explain(error)}") from None
    if not questions:
        raise Invalid(f"{file} holds no questions.")
    return questions


def read_sheet(file: Path) -> QuestionSet:
    """A CSV or Excel file with the columns `question` and `article`, and perhaps
    `language`, `needs` and `kind`."""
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
    questions = read_sheet(desk.folder / "questions.csv").questions
    return QuestionSet(desk.folder.name, sample_articles(desk), questions)


def sample_articles(desk: Desk) -> list[Article]:
    files = sorted((desk.folder / "articles").glob("*.md"))
    return [article for file in files for article in read(file.name, file.read_bytes()).articles]


def after_other_subjects(
    questions: Sequence[LabelledQuestion], source: QuestionSet
) -> list[LabelledQuestion]:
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
                reply = LabelledTurn(role="assistant", content=other.answer or text[:300])
                history = [*history, LabelledTurn(role="user", content=other.question), reply]
            spliced.append(question.model_copy(update={"history": history}))
    return spliced


def spliced(one: QuestionSet) -> QuestionSet:
    return replace(one, questions=after_other_subjects(one.questions, one))


def sampled(one: QuestionSet, count: int) -> QuestionSet:
    if count < 1:
        raise Invalid("A sample needs at least one question.")
    total, count = len(one.questions), min(count, len(one.questions))
    return replace(one, questions=[one.questions[(2 * n + 1) * total // (2 * count)] for n in range(count)])


def _flat(text: str) -> str:
    return " ".join(re.sub(r"[*_`\\]", "", text.lower()).split())


def _column(name: object) -> str:
    return str(name).strip().lower().removesuffix("s")


def _alternatives(cell: str) -> list[str]:
    return [one.strip() for one in cell.split("|") if one.strip()]


def _from_cells(place: str, cells: dict[str, str]) -> LabelledQuestion:
    articles = _alternatives(cells.get("article", ""))
    code, dash, script = cells.get("language", "").partition("-")
    language = code.lower() + dash + script.title() or None
    try:
        return LabelledQuestion(
            question=cells.get("question", ""),
            articles=articles,
            language=language,
            needs=[need for part in cells.get("need", "").split("&&") if (need := _alternatives(part))],
            kind=cells.get("kind") or None,
        )
    except ValidationError as error:
        raise Invalid(f"{place}: {explain(error)}") from None
