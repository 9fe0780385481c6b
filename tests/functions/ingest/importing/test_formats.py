import json
import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from functions.ingest.importing import formats, read
from shared.core.errors import Invalid
from shared.knowledge.article import MAX_CHARACTERS
from tests.documents import archive, drawn_pdf, excel, paragraph, word

ENTRIES = [{"id": 7, "title": "Fees", "content": "500"}, {"Question": "When?", "Answer": "Now", "tags": None}]
FILES = {
    "a.pdf": drawn_pdf([(40, 700, "Some text")], pageCompression=0, invariant=True),
    "a.docx": word(paragraph("Some text")),
    "a.xlsx": excel([["Some", "text"]]),
    "a.json": json.dumps(ENTRIES).encode(),
    "a.html": b"<table><tr><td colspan=2>Some<td><a href='//x'>text</a><tr><td>1</table>",
    "a.csv": b'question,answer,expires\n"Some",text,2027-01-01',
    "a.md": b"---\ntitle: Some\ntags: [a]\n---\ntext",
}


@pytest.mark.parametrize(
    "text",
    [json.dumps({"articles": ENTRIES}), json.dumps(ENTRIES, indent=2), "\n\n".join(map(json.dumps, ENTRIES))],
)
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_may_be_a_list_a_wrapped_list_or_lines(name, text):
    assert [(a.id, a.content) for a in read(name, text.encode()).articles] == [("7", "500"), ("when", "Now")]


def test_characters_that_cannot_be_stored_are_cleaned():
    entry = {"title": "Fe\0es\ud800", "content": "5\x0000", "tags": ["a\0"], "details": {"k\0": "v\udfff"}}
    (article,) = read("a\0.json", json.dumps(entry).encode()).articles
    assert (article.title, article.content, article.tags, article.details) == (
        "Fees",
        "500",
        ["a"],
        {"k": "v"},
    )


@pytest.mark.parametrize(
    ("name", "data", "advice"),
    [
        ("a.md", b"", "empty"),
        ("a.txt", b" \n\n", "No text"),
        ("a.txt", bytes(range(256)) + bytes(100), "not text"),
        ("a.exe", b"MZ", "Use Markdown"),
        ("a.JPG", b"x", "OCR"),
        ("a.docx", b"\xd0\xcf\x11\xe0", r"Save it as Word \(.docx\)"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.xlsx", b"one,two", "not an Excel workbook"),
        ("a.pdf", FILES["a.pdf"][:200], "damaged"),
        ("a.docx", FILES["a.docx"][:-30], "damaged"),
        ("a.json", b'[{"title": "a",\n}]', "line [12]"),
        ("a.json", b"[" * 100_000, "nested"),
        ("a.json", b"[1]", "entry 1"),
        ("a.json", b'{"name": "settings"}', "title and content"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_refused_with_advice(name, data, advice):
    with pytest.raises(Invalid, match=advice):
        read(name, data)


@pytest.mark.parametrize(
    ("name", "make", "limit"),
    [
        ("a.pdf", lambda: bytes(formats.MAX_BYTES + 1), "larger than 50 MB"),
        ("a.docx", lambda: archive({"word/document.xml": bytes(51_000_000)}), "unpacks to more than"),
        ("a.md", lambda: b"a" * (MAX_CHARACTERS + 1), "2,000,000 characters"),
        ("a.csv", lambda: b"1,2,3,4,5\n" * 100_001, "500,000 cells"),
        ("a.csv", lambda: b"question,answer" + b",x" * 200, "200 columns"),
        ("a.jsonl", lambda: b"{}\n" * 10_001, "10,000 articles"),
        ("a.html", lambda: b"<b>" * 500_001, "500,000 tags"),
    ],
)
def test_a_file_past_a_limit_is_told_the_limit(name, make, limit):
    with pytest.raises(Invalid, match=limit):
        read(name, make())


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.xlsx"])
def test_a_file_with_the_wrong_ending_is_read_for_what_it_is(name):
    assert read("a.txt", FILES[name]).articles == read(name, FILES[name]).articles


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(sorted(FILES)), st.floats(0, 1), st.binary(max_size=4))
def test_a_corrupted_file_is_read_or_refused(name, where, noise):
    at = int(where * len(FILES[name]))
    try:
        reading = read(name, FILES[name][:at] + noise + FILES[name][at + 2 :])
    except Invalid as problem:
        assert str(problem).endswith(".")
    else:
        assert all(article.content.strip() for article in reading.articles)


def test_a_parser_is_loaded_only_for_its_own_format():
    parsers = {"pypdfium2", "pdfplumber", "mammoth", "openpyxl", "xlrd", "markdownify", "bs4", "yaml"}
    code = f"import sys, functions.ingest.main; print(sorted({parsers!r} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.html"])
def test_random_bytes_are_no_text(name):
    for size in (200, 1_000, 20_000):
        with pytest.raises(Invalid, match="not text"):
            read(name, random.Random(size).randbytes(size))
