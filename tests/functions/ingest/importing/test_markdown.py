from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from functions.ingest.importing import markdown, read
from functions.ingest.importing.exporter import file_name
from shared.core.errors import Invalid
from shared.knowledge.article import Article

FILE = """---
id: 010
title: 1984
region: no
tags: [a, b]
valid_until: 2027-03-31
public: yes
---

Text ṭha.
"""


@pytest.mark.parametrize(
    "data",
    [
        FILE.encode(),
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.encode("utf-16"),
        FILE.replace("\n", " \n").replace("ṭ", "t\u0323").encode(),
        f"\n{FILE}".replace("valid_until", "Valid Until").replace("[a, b]", "a, b").encode(),
        FILE.replace("Text", "Te\x00xt").encode(),
    ],
)
def test_front_matter_is_read_as_typed_however_the_file_was_saved(data):
    fields = {"region": "no", "tags": ["a", "b"], "valid_until": date(2027, 3, 31), "public": True}
    assert read("a.md", data).articles == [Article(id="010", title="1984", content="Text ṭha.", **fields)]


def test_the_name_and_first_heading_stand_in_for_front_matter():
    (article,) = read("Events/Chapchar Kût.lus.md", b"# The **festival**\n\nText").articles
    assert (article.id, article.language, article.title) == ("events-chapchar-kut", "lus", "The festival")
    assert read("a.md", b"The Association\n\n# Notice\n\nText").articles[0].title == "Notice"
    assert read("office_hours.txt", b"Saturdays").articles[0].title == "Office hours"


def test_an_opening_rule_is_not_front_matter():
    assert read("a.md", b"---\nWelcome all\n---\nText").articles[0].content == "---\nWelcome all\n---\nText"


def test_a_misspelt_name_is_reported():
    assert "valid_untill" in read("a.md", b"---\nvalid_untill: 2027-01-01\n---\nText").warnings[0]


@pytest.mark.parametrize(
    ("front", "cause"),
    [
        ("id: a\ntitle: Fees: 2027\n---", "line 3.*quotes"),
        ("title: a\ntitle: b\n---", "repeats"),
        ("title: a", "never ends"),
        ("url: javascript:x()\n---", "url"),
        ("valid_from: 2027-02-01\nvalid_until: 2027-01-01\n---", "before"),
    ],
)
def test_bad_front_matter_is_refused_with_the_cause(front, cause):
    with pytest.raises(Invalid, match=cause):
        read("a.md", f"---\n{front}\nText".encode())


pieces = st.sampled_from(
    ["---", "\n", "\r\n", " ", "#", ": ", "null", "-", "\x85", "\ufeff", "\xa0", "\t", "'", "7"]
)
texts = (
    st.lists(pieces | st.characters(codec="utf-8", min_codepoint=1), max_size=8)
    .map("".join)
    .filter(str.strip)
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.builds(
        Article,
        id=texts,
        title=texts,
        content=texts,
        language=st.sampled_from(["en", "lus", "eng"]),
        category=st.none() | texts,
        tags=st.lists(texts, max_size=2),
        valid_until=st.none() | st.dates(),
        active=st.booleans(),
        details=st.dictionaries(texts, texts, max_size=2),
    )
)
def test_any_article_is_exported_so_that_it_imports_back_identically(article):
    assert read(file_name(article), markdown.write(article)).articles == [article]


def test_ids_that_a_disk_would_confuse_get_different_safe_names():
    names = {
        file_name(Article(id=id, title="t", content="c", language="en")) for id in ("a", "A", "../a", "a/")
    }
    assert len({name.lower() for name in names}) == 4
    assert not any("/" in name or name.startswith(".") for name in names)
