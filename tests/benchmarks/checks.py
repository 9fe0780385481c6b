"""Measure the check and the rules: python -m tests.benchmarks.checks EVAL_FOLDER [--show]

docs/figures.md has the figures and explains them.
"""

import argparse
import csv
import json
import random
import re
import statistics
import time
import tomllib
from collections import defaultdict
from datetime import date
from pathlib import Path

from shared.core import desk
from shared.text import intent, sentences
from shared.text.detect import language_of
from shared.text.facts import Evidence

DESK = desk.load("bma")
TODAY = date(2027, 1, 1)
MESSAGES = Path(__file__).with_name("messages.csv")
SENTENCES = Path(__file__).with_name("sentences.toml")

# Facts are found for changing with patterns of their own, so that the check's blind spots count as misses.
NUMBER = r"(?<![\w\[])(?<!^)\d+(?![\w\]])(?!\. [A-Z*])"
CHANGES = {
    "one digit changed": (NUMBER, lambda old, rng: old[:-1] + rng.choice("123456789".replace(old[-1], ""))),
    "a zero added": (NUMBER, lambda old, rng: old + "0"),
    "last digit dropped": (r"(?<!\w)\d{2,}\b", lambda old, rng: old[:-1]),
    "number word changed": (
        r"\b(?:two|three|four|five|six|ten)\b",
        lambda old, rng: rng.choice(["seven", "eight", "nine", "twelve"]),
    ),
    "unit changed": (
        r"(?<=\d )(?:minute|hour|day|month|year)",
        lambda old, rng: "week" if old != "day" else "month",
    ),
    "currency changed": (r"\$(?=\d)", lambda old, rng: "₹"),
    "month changed": (
        r"\b(?:January|April|June|July|September|October|December)\b",
        lambda old, rng: "February",
    ),
    "link or e-mail changed": (r"\w(?=\.(?:gov|com|org)\b)", lambda old, rng: old + "s"),
}


def rows(file):
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def report(name, failures, total, show):
    print(f"  {name}: {len(failures)} of {total} ({len(failures) / max(total, 1):.1%})")
    for failure in failures if show else ():
        print(f"      {failure}")


def faults(evidence, sentence):
    return evidence.unsupported(sentence) + ["an action"] * evidence.claims_action(sentence)


def answers(folder):
    """Each reference answer, with the texts of its gold articles."""
    for file in sorted(folder.glob("*/articles.jsonl")):
        texts = {row["id"]: f"{row['title']}\n\n{row['content']}" for row in rows(file)}
        for row in rows(file.with_name("questions.jsonl")):
            if row.get("reference_answer") and row["articles"]:
                yield row["reference_answer"], [texts[id] for id in row["articles"]]


def measure_check(pairs, show):
    stopped, alarms, count = [], [], 0
    changed, missed = defaultdict(int), defaultdict(list)
    rng = random.Random(0)
    for answer, texts in pairs:
        evidence = Evidence(DESK, texts, TODAY)
        before = len(alarms)
        for sentence in sentences.split(answer):
            count += 1
            if facts := faults(evidence, sentence):
                alarms.append((facts, sentence.strip()))
                continue
            for name, (pattern, change) in CHANGES.items():
                for match in re.finditer(pattern, sentence):
                    new = change(match[0], rng)
                    wrong = sentence[: match.start()] + new + sentence[match.end() :]
                    changed[name] += 1
                    if not evidence.unsupported(wrong):
                        missed[name].append(
                            (match[0], new, wrong[max(0, match.start() - 40) : match.end() + 40])
                        )
        stopped += [answer] * (len(alarms) > before)
    report("answers stopped", stopped, len(pairs), False)
    report("sentences stopped", alarms, count, show)
    for name, total in changed.items():
        report(f"missed, {name}", missed[name], total, show)
    report(
        "missed, all changes",
        [each for kind in missed.values() for each in kind],
        sum(changed.values()),
        False,
    )


def measure_questions(folder, show):
    for file in sorted(folder.glob("*/questions.jsonl")):
        questions = rows(file)
        read = [(row["question"], intent.read(DESK, row["question"])) for row in questions]
        print(file.parent.name)
        for name, failures in {
            "urgent": [text for text, found in read if found.classification == "urgent"],
            "not a question": [text for text, found in read if found.kind != "question" or found.language],
            "gibberish": [text for text, _ in read if intent.is_gibberish(DESK, text)],
            "wrong language": [
                row["question"] for row in questions if language_of(DESK, row["question"]) != row["language"]
            ],
        }.items():
            report(name, failures, len(questions), show)


def is_read_as(expected, text):
    found = intent.read(DESK, text)
    if found.classification == "urgent":
        return expected == "urgent"
    if found.language:
        return expected in ("ordinary", f"to {found.language}")
    return expected in ("ordinary", found.kind if found.kind in ("question", "person") else "small talk")


def labelled_messages(*columns):
    groups = defaultdict(list)
    with MESSAGES.open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            groups[tuple(row[column] for column in columns)].append(row["message"])
    return groups


def measure_messages(show):
    for (round, expected, language), texts in sorted(
        labelled_messages("round", "expected", "language").items()
    ):
        wrong = [text for text in texts if not is_read_as(expected, text)]
        report(f"{round}, {expected}, {language}, misread", wrong, len(texts), show)


def measure_sentences(show):
    for round, cases in tomllib.loads(SENTENCES.read_text(encoding="utf-8")).items():
        for label, failure in {"true": "stopped", "wrong": "passed"}.items():
            checked = [
                (sentence, faults(Evidence(DESK, [case["passage"]], TODAY), sentence))
                for case in cases
                for sentence in case[label]
            ]
            failures = [sentence for sentence, found in checked if bool(found) == (label == "true")]
            report(f"{round}, {label} but {failure}", failures, len(checked), show)


def measure_speed(pairs):
    def median(work, texts):
        times = []
        for text in texts:
            start = time.process_time()
            work(text)
            times.append(time.process_time() - start)
        return f"{statistics.median(times) * 1000:.2f} ms"

    said = [sentence for answer, _ in pairs for sentence in sentences.split(answer)]
    hostile = [
        (piece * 2000)[:2000] for piece in ("my father if ", "1 ", "1,", "a.", "died, ", "sang ", "](", " ")
    ]
    evidence = Evidence(DESK, pairs[0][1], TODAY)
    for name, work in {
        "read": lambda text: intent.read(DESK, text),
        "language_of": lambda text: language_of(DESK, text),
        "split": sentences.split,
        "check": lambda text: faults(evidence, text),
    }.items():
        worst = max((median(work, [text] * 5) for text in hostile), key=lambda taken: float(taken[:-3]))
        print(f"  {name}: {median(work, said)} a sentence, {worst} on the worst 2,000 characters")
    passages = [texts[0][:2000] + " ₹5" for _, texts in pairs if len(texts[0]) >= 2000]
    first_use = median(lambda text: Evidence(DESK, [text], TODAY).unsupported("Tea is ₹5."), set(passages))
    print(f"  reading a new passage of 2,000 characters: {first_use}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds one folder for each evaluation set")
    parser.add_argument("--show", action="store_true", help="list each failure")
    arguments = parser.parse_args()
    pairs = list(answers(arguments.folder))
    print("Reference answers against their articles")
    measure_check(pairs, arguments.show)
    parallel = arguments.folder / "mizo-language" / "parallel.jsonl"
    if parallel.exists():
        print("Mizo translations against their English originals")
        measure_check([(row["lus"], [row["en"]]) for row in rows(parallel)], arguments.show)
    measure_questions(arguments.folder, arguments.show)
    print("Labelled messages")
    measure_messages(arguments.show)
    print("Labelled sentences")
    measure_sentences(arguments.show)
    print("Median processor time")
    measure_speed(pairs)


if __name__ == "__main__":
    main()
