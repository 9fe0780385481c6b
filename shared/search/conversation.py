"""Features from earlier turns. They count for as much as the message looks like a follow-up."""

import math
from collections import defaultdict
from collections.abc import Sequence

from shared.search.candidates import Matches
from shared.search.index import IndexedText
from shared.search.proximity import pairs, shares


def softmax(scores: Sequence[float]) -> list[float]:
    top = max(scores, default=0)
    odds = [math.exp(score - top) for score in scores]
    total = sum(odds)
    return [value / total for value in odds]


def add_features(matches: Matches, table: dict[int, dict[str, float]]) -> None:
    text_of, question = matches.index.text_of, matches.question
    understood = bool(matches.meaning and matches.meaning.understood)
    by_message: dict[IndexedText, float] = defaultdict(float)
    for place, row in table.items():
        value = 0.6 * row["likeness"] + 0.9 * row["best meaning"] if understood else row["likeness"]
        by_message[text_of[place]] = max(by_message[text_of[place]], value)
    discussed, quoted = _discussed(matches, list(by_message))
    best = max(discussed.values()) or 1
    sharpness = 2 + 4 * math.log(1 + matches.word_count)
    chances = softmax([sharpness * value for value in by_message.values()])
    # How far the message alone points to what was being discussed.
    agreement = sum(chance * discussed[text] / best for text, chance in zip(by_message, chances, strict=True))
    sole = dict(zip(discussed, softmax([4 * value for value in discussed.values()]), strict=True))
    most_complete = max(row["complete"] for row in table.values()) or 1
    brevity = 3 / (1 + matches.word_count)
    leaning = max(question.refers, not matches.word_count, agreement) if question.in_context else 0
    for place, row in table.items():
        text = text_of[place]
        share = discussed[text] / best
        row["discussed"], row["quoted"] = discussed[text], quoted[text]
        row["subject"] = math.log1p(20 * sole[text]) / 3
        row["subject if short"] = share * row["complete"] / most_complete * brevity
        row["subject if referred to"] = share * question.refers
        row["subject if agreed"] = share * agreement
        row["sole subject if agreed"] = sole[text] * agreement
        row["leaning"] = leaning
        row["passage discussed"] = leaning * min(matches.subject.get(place, 0), 1.5)
        row["meaning in context"] = leaning * (matches.in_context.get(place, 0) - row["meaning"])


def _discussed(
    matches: Matches, texts: list[IndexedText]
) -> tuple[dict[IndexedText, float], dict[IndexedText, float]]:
    """How much of the earlier turns each article holds, and how nearly one of them was its own words."""
    discussed, quoted = dict.fromkeys(texts, 0.0), dict.fromkeys(texts, 0.0)
    for turn in matches.earlier:
        found: dict[IndexedText, float] = defaultdict(float)
        for language, overlap in turn.items():
            postings, scores = overlap.postings, overlap.passages
            versions = {
                text: version
                for text in texts
                if (version := matches.index.articles[text.article].get(language))
            }
            best = [
                max(version.body, key=lambda place: scores.get(place, -1)) for version in versions.values()
            ]
            paired = shares(pairs(postings.grammar.stems(overlap.words)), list(map(postings.line, best)))
            for (text, version), place, pair in zip(versions.items(), best, paired, strict=True):
                label = max((scores.get(label, 0) for label in version.labels), default=0)
                words = (
                    scores.get(place, 0) + 0.2 * label + 0.7 * (overlap.articles.get(text.article, 0) + pair)
                )
                found[text], quoted[text] = max(found[text], words), max(quoted[text], pair)
        for text, words in found.items():
            discussed[text] += words
    return discussed, quoted
