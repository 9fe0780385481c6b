"""Ranks the shortlist, and judges whether the best article answers at all."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from shared.search import signals
from shared.search.matching import Matching
from shared.search.signals import Signals, softmax

WEIGHTS = Path(__file__).parent / "weights.json"

Weights = Mapping[str, float]


@dataclass(frozen=True)
class Shortlist:
    """All that is needed to judge a question, and so all that is needed to fit the weights."""

    case: str  # Which weights apply.
    rows: list[Signals]
    question: Signals


@dataclass(frozen=True)
class Verdict:
    scores: list[float]
    confidence: float  # A half is the threshold.
    on_topic: bool


@cache
def shipped() -> dict[str, dict[str, Weights]]:
    weights: dict[str, dict[str, Weights]] = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return weights


def examine(matching: Matching, articles: list[int]) -> Shortlist:
    meaning, language = matching.meaning, matching.question.grammar.language
    own = sum(language in matching.index.articles[article] for article in articles)
    if meaning:
        case = "meaning" if meaning.understood else "glossed meaning"
    else:
        case = "english words" if language == "en" and 2 * own >= len(articles) else "words"
    question = {
        "usual meaning": meaning.usual if meaning else 0,
        "brevity": 3 / (1 + signals.word_count(matching)),
        "follows": bool(matching.earlier),
        "refers": matching.question.refers,
        "unknown": min((overlap.unknown for overlap in matching.message), default=0),
    }
    return Shortlist(case, signals.of_articles(matching, articles), question)


def judge(shortlist: Shortlist, weights: Mapping[str, Weights]) -> Verdict:
    scores = [weigh(row, weights["rank"]) for row in shortlist.rows]
    summary = summarise(shortlist, scores, weights["rank"])
    odds = weigh(summary, weights["answerable"])
    # A suggested title, or a phrasing that an admin linked, is a promise and no matter of chances.
    named = [row.get("named", 0) for row in shortlist.rows]
    if any(named):
        scores, odds = [score + 100 * mark for score, mark in zip(scores, named, strict=True)], max(odds, 3)
    confidence = 1 / (1 + math.exp(-max(odds, -30)))
    return Verdict(scores, confidence, odds >= 0 or weigh(summary, weights["on topic"]) >= 0)


def summarise(shortlist: Shortlist, scores: list[float], rank: Weights) -> Signals:
    """The signals of the likely article, how far it stands out, and what kind of question it is."""
    likely: Signals = defaultdict(float, shortlist.question, bias=1)
    for row, chance in zip(shortlist.rows, softmax(scores), strict=True):
        if chance > 0.01:
            for name, value in row.items():
                likely[name] += chance * value
    by_message = {
        name: weight for name, weight in rank.items() if "subject" not in name and name != "shortness"
    }
    also_rans = sorted((weigh(row, by_message) for row in shortlist.rows), reverse=True)[5:]
    lead = weigh(likely, by_message) - sum(also_rans) / max(len(also_rans), 5)
    discussed = math.sqrt(min(likely["discussed"], 4))
    return likely | {
        "lead": math.sqrt(max(lead, 0)),
        "closest": max(row["best meaning"] for row in shortlist.rows),
        # Earlier turns never vouch for an article alone, or a new subject would inherit the old answer.
        "continues": min(likely["quoted"], 0.4) * likely["complete"],
        "referred to": discussed * likely["refers"] * math.sqrt(likely["complete"]),
        "translated passage": likely["translated"] * likely["passage by length"],
        "discussed and close": discussed * likely["best meaning"],
        "subject lost": likely["follows"] * max(1 - likely["discussed"] / 3, 0),
    }


def weigh(values: Signals, weights: Weights) -> float:
    return sum(values.get(name, 0) * weight for name, weight in weights.items())
