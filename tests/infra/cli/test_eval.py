import asyncio
import json

import pytest

from infra.cli import main
from infra.evaluation.figures import auroc

ARTICLES = [
    {"id": "hall", "title": "Hiring the hall", "content": "The hall costs ₹2,000 a day.", "language": "en"},
    {"id": "office", "title": "Office hours", "content": "The office opens at ten.", "language": "en"},
]


def write_lines(file, rows):
    file.parent.mkdir(exist_ok=True)
    file.write_text("\n".join(map(json.dumps, rows)))


def test_a_folder_is_measured_in_a_scratch_database(tmp_path, capsys):
    write_lines(tmp_path / "set/articles.jsonl", ARTICLES)
    questions = [
        {"question": "What does the hall cost?", "articles": ["hall"], "needs": [["₹2,000 A DAY", "never"]]},
        {
            "question": "How much is the hall?",
            "articles": ["hall"],
            "needs": [["₹2,000"], ["deposit"]],
            "kind": "list",
        },
        {"question": "When does the office open?", "articles": ["hall"]},
        {"question": "Is there a swimming pool?", "articles": []},
    ]
    write_lines(tmp_path / "set/questions.jsonl", questions)
    write_lines(tmp_path / "strays/questions.jsonl", [{"question": "Is Pluto a planet?", "articles": []}])
    assert (
        main(
            [
                "eval",
                str(tmp_path / "set"),
                str(tmp_path / "strays"),
                "--embeddings=none",
                "--no-reranker",
                "--json",
            ]
        )
        == 0
    )
    (measured,) = json.loads(capsys.readouterr().out)["sets"]
    expected = {"right": 1 / 3, "reached": 1 / 3, "wrong_answers": 1 / 2, "first": 2 / 3, "auroc": 1}
    expected |= {"off_topic_refused": 1, "in_prompt": 2 / 3}
    assert {name: measured[name] for name in expected} == pytest.approx(expected)
    assert [miss["question"] for miss in measured["misses"]] == [
        "How much is the hall?",
        "When does the office open?",
    ]
    assert measured["kinds"] == {"list": {"questions": 1, "right": 0, "reached": 0, "wrong_answers": 1}}


async def test_a_sheet_is_asked_of_the_desks_own_articles(
    articles, environment, monkeypatch, tmp_path, capsys
):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    file = tmp_path / "ours.csv"

    async def run(text):
        file.write_text(text, encoding="utf-8-sig")
        return await asyncio.to_thread(main, ["eval", str(file), "--misses"]), capsys.readouterr()

    status, printed = await run("Question;Article\nWhen is the office open?;office\n\nfootball teams;fees\n")
    assert status == 0
    assert "Right article first 0.500" in " ".join(printed.out.split())
    assert "answered from football" in printed.out
    status, printed = await run("question,article\nWhen is the office open?,ofice\n")
    assert status == 1 and "no article has the id 'ofice'" in printed.err
    status, printed = await run("a,b\n1,2\n")
    assert status == 1 and '"question" and "article"' in printed.err


def test_auroc_counts_a_tie_as_half():
    assert auroc([1, 2], [0, 1]) == 0.875
    assert auroc([1], []) is None
