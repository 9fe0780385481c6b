"""How importing scales, how fast it refuses, and what it finds in a folder of real files.

    python -m tests.benchmarks.importing [FOLDER]

FOLDER holds documents and an `expected.json` that gives each one's `must_contain` phrases, or `no_text`.
Reading is timed by the processor, as the best of three.
"""

import csv
import io
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from reportlab.platypus import Paragraph, Table

from functions.ingest.importing import read
from infra.evaluation.asking import scratch_database
from shared.core.errors import Invalid
from tests import documents

WORDS = [
    "member",
    "fee",
    "office",
    "festival",
    "pay",
    "the",
    "of",
    "a",
    "student",
    "hostel",
    "ticket",
    "hall",
]


def entries(count):
    chance = random.Random(0)
    return [
        (f"Question {n}?", " ".join(chance.choices(WORDS, k=40)).capitalize() + ".") for n in range(count)
    ]


def as_csv(rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue().encode()


def fees(rows):
    return [
        ("Plan", "Fee", "Note"),
        *((question, n, answer[:30]) for n, (question, answer) in enumerate(rows)),
    ]


MAKERS = {
    "text.md": lambda rows: "".join(f"## {q}\n\n{a}\n\n" for q, a in rows).encode(),
    "page.html": lambda rows: "".join(
        f"<div><h2>{q}</h2><p>{a} <a href=/>x</a></div>" for q, a in rows
    ).encode(),
    "text.docx": lambda rows: documents.word(
        "".join(documents.paragraph(text) for row in rows for text in row)
    ),
    "text.pdf": lambda rows: documents.typeset_pdf([Paragraph(text) for row in rows for text in row]),
    "ruled.pdf": lambda rows: documents.typeset_pdf(
        [Table(fees(rows), style=[("GRID", (0, 0), (-1, -1), 1, "black")])]
    ),
    "unruled.pdf": lambda rows: documents.typeset_pdf([Table(fees(rows))]),
    "questions.csv": lambda rows: as_csv([("question", "answer"), *rows]),
    "table.csv": lambda rows: as_csv(fees(rows)),
    "questions.xlsx": lambda rows: documents.excel([("question", "answer"), *rows]),
    "questions.json": lambda rows: json.dumps([{"title": q, "content": a} for q, a in rows]).encode(),
}

PAST_LIMITS = {
    "51 MB.pdf": lambda: bytes(51_000_000),
    "1,001 pages.pdf": lambda: documents.drawn_pdf(*[[(40, 700, "Text")]] * 1001),
    "unpacks to 300 MB.docx": lambda: documents.archive({"word/document.xml": bytes(300_000_000)}),
    "3 million letters.docx": lambda: documents.word(documents.paragraph("word " * 60) * 10_000),
    "3 million letters.pdf": lambda: documents.drawn_pdf(
        *[[(9, 12 * n, "word " * 20) for n in range(60)]] * 500
    ),
    "45 MB.md": lambda: b"word " * 9_000_000,
    "45 MB.html": lambda: (b"<p>" + b"word " * 40) * 220_000,
    "45 MB.csv": lambda: b"one,two,three,four,five\n" * 1_900_000,
    "45 MB of long cells.csv": lambda: (b"one," + b"word " * 90 + b"\n") * 100_000,
    "45 MB.json": lambda: json.dumps([{"title": "a", "content": "b"}] * 1_400_000).encode(),
    "600,000 cells.xlsx": lambda: documents.archive(
        {"xl/workbook.xml": "", "xl/worksheets/sheet1.xml": "<c><v>1</v></c>" * 600_000}
    ),
    "100,000 questions.csv": lambda: b"question,answer\n" + b"When?,Now\n" * 100_000,
}


def timed(name, data):
    seconds = []
    for _ in range(3):
        started = time.process_time()
        try:
            result = read(name, data)
        except Invalid as problem:
            result = problem
        seconds.append(time.process_time() - started)
    return min(seconds) * 1000, result


def real_files(folder):
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        milliseconds, result = timed(name, (folder / name).read_bytes())
        refused = isinstance(result, Invalid)
        text = "" if refused else " ".join(" ".join(a.content for a in result.articles).split())
        right = refused == expected.get("no_text", False) and all(p in text for p in expected["must_contain"])
        print(f"{name:36}{milliseconds:8.0f} ms  {'as expected' if right else 'WRONG'}")


def command_seconds(files):
    """Wall time of `helpdesk ingest` on an empty database, with embedding off."""
    with TemporaryDirectory() as scratch, scratch_database() as url:
        Path(scratch, "files").mkdir()
        for name, data in files.items():
            Path(scratch, "files", name).write_bytes(data)
        command = [Path(sys.executable).with_name("helpdesk"), "ingest", Path(scratch, "files")]
        environment = os.environ | {"DATABASE_URL": url, "HELPDESK_EMBEDDINGS": "none"}
        started = time.perf_counter()
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - started


def whole_command():
    print("\nhelpdesk ingest")
    for count in (100, 1000):
        files = {f"{n}.md": answer.encode() for n, (_, answer) in enumerate(entries(count))}
        print(f"{count:6,} files{command_seconds(files):8.1f} s")
    for count in (500, 5000):
        print(f"{count:6,} rows {command_seconds({'a.csv': MAKERS['questions.csv'](entries(count))}):8.1f} s")


def main():
    for folder in sys.argv[1:]:
        real_files(Path(folder))
    print(f"\n{'Entries':24}{'500':>8}   {'5,000':>8}")
    for name, make in MAKERS.items():
        (small, _), (large, result) = (timed(name, make(entries(count))) for count in (500, 5000))
        assert not isinstance(result, Invalid), result
        print(f"{name:24}{small:8.0f} ms{large:8.0f} ms  x{large / small:.1f}")
    print("\nRefusals")
    for name, make in PAST_LIMITS.items():
        milliseconds, result = timed(name, make())
        print(f"{name:28}{milliseconds:8.0f} ms  {result if isinstance(result, Invalid) else 'ACCEPTED'}")
    whole_command()


if __name__ == "__main__":
    main()
