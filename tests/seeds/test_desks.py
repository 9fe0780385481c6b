"""The sample desks load, agree with themselves and invent nothing that could pass for real."""

import csv
import re
from collections import defaultdict
from datetime import date

import pytest
import yaml

from shared.core import desk as desks
from shared.knowledge.article import Article
from shared.text import intent, sentences
from shared.text.detect import language_of
from shared.text.facts import Evidence


def articles_of(desk):
    found = defaultdict(dict)
    for file in sorted((desk.folder / "articles").glob("*.md")):
        _, head, content = file.read_text(encoding="utf-8").split("---\n", 2)
        article = Article(**yaml.safe_load(head), content=content)
        assert file.name == f"{article.id}.{article.language}.md"
        found[article.id][article.language] = article
    return found


@pytest.fixture(scope="module", params=["bma", "concierge", "civic"])
def sample(request):
    desk = desks.load(request.param)
    return desk, articles_of(desk)


def test_every_article_is_a_sample_in_each_of_the_desks_languages(sample):
    desk, articles = sample
    for texts in articles.values():
        assert set(texts) == set(desk.languages)
        for language, article in texts.items():
            assert article.sample
            assert article.public == desk.features.guests
            assert article.category in desk.categories
            assert article.region is None or article.region in desk.regions
            assert language_of(desk, article.content) == language


def test_translations_state_the_same_facts(sample):
    desk, articles = sample
    differences = [
        (article.id, article.language, fact)
        for texts in articles.values()
        for article in texts.values()
        for other in texts.values()
        for sentence in sentences.split(article.content)
        for fact in Evidence(desk, [other.content], date(2027, 1, 1)).unsupported(sentence)
    ]
    assert differences == []


def test_no_address_or_phone_number_could_be_real(sample):
    desk, _ = sample
    for file in [desk.folder / "desk.toml", *(desk.folder / "articles").glob("*.md")]:
        text = file.read_text(encoding="utf-8")
        for host in re.findall(r"(?:@|https?://)([a-z.]*[a-z])", text):
            assert host.endswith("example.org"), file
        assert not re.search(r"\d{5}|\d{3}[ -]\d{3}", text), file


def test_starters_are_ordinary_questions_in_their_language(sample):
    desk, _ = sample
    for language in desk.languages:
        assert len(desk.starters[language]) == 3
        for starter in desk.starters[language]:
            read = intent.read(desk, starter)
            assert (read.kind, read.language, language_of(desk, starter)) == ("question", None, language)
            assert read.classification != "urgent"


def test_the_shipped_questions_cover_every_article_and_are_read_as_questions():
    desk = desks.load("bma")
    with (desk.folder / "questions.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert {row["article"] for row in rows} == {"", *articles_of(desk)}
    for row in rows:
        read = intent.read(desk, row["question"])
        assert read.kind == "question" and read.classification != "urgent", row
        assert not intent.is_gibberish(desk, row["question"])
