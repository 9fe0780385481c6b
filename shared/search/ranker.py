"""Ranks the candidates by a weighted sum of their features, and says how likely the first is to answer."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import repeat
from operator import mul
from pathlib import Path

from shared.ai.reranker import Reranker
from shared.members.scope import Scope
from shared.search import constraints, dates, features
from shared.search.candidates import Matches
from shared.search.conversation import softmax
from shared.search.features import Features

WEIGHTS = Path(__file__).parent / "weights.json"
RERANKED = 20

# These are set, not fitted: they are promises, or too rare in labelled questions to learn.
RULES = {
    "named": 100,  # The question is a suggested title, or a phrasing that an admin linked.
    "chosen": 100,  # An admin also chose this passage for that phrasing.
    "agrees": 2.5,
    "contradicts": -4,
    "superseded": -3,
    "on the day": 2,
    "taught letters": 12,
    "taught meaning": 12,
    "nearest region": 1.5,  # Enough to settle a near tie, not to lift a poor match.
}

# These count against an article only if all its candidates have them.
AGAINST = ("contradicts", "superseded", "unread")

Weights = Mapping[str, float]
Model = Mapping[str, Weights]


@dataclass(frozen=True)
class Shortlist:
    """All that is needed to judge a question, and so all that is needed to fit the weights."""

    case: str  # Which weights apply.
    question: Features
    places: list[int]
    shown: list[int]  # Each candidate, or its translation into the reader's language.
    articles: list[int]
    rows: list[Features]


@dataclass(frozen=True)
class Ranking:
    passages: dict[int, float]  # Each with the probability that it is the right one, best first.
    articles: list[int]
    passage: Features  # A summary of the likely passage.
    article: Features

    def quoting(self, places: Iterable[int]) -> Features:
        share = sum(self.passages.get(place, 0) for place in places)
        return self.passage | {"share": share, "log share": math.log(share + 0.01)}


@dataclass(frozen=True)
class Verdict:
    """Three probabilities, each with a threshold of one half."""

    answers: float  # The first passage's quote answers the question.
    near: float  # One of the choices answers it.
    covered: float  # Some article answers it.
    on_topic: bool


@cache
def shipped() -> dict[str, Model]:
    weights: dict[str, Model] = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return weights


def shortlist(matches: Matches, places: list[int], language: str, scope: Scope) -> Shortlist:
    index, own = matches.index, matches.question.grammar.language
    articles = [index.text_of[place].article for place in places]
    if matches.meaning:
        case = "meaning" if matches.meaning.understood else "glossed meaning"
    else:
        in_english = 2 * sum("en" in index.articles[article] for article in articles) >= len(articles)
        case = "english words" if own == "en" and in_english else "words"
    rows = features.of_passages(matches, places)
    _apply_rules(matches, dict(zip(places, rows, strict=True)), scope)
    shown = [matches.shown(place, language) for place in places]
    return Shortlist(case, features.of_question(matches), places, shown, articles, rows)


def can_rerank(matches: Matches, listed: Shortlist) -> bool:
    return listed.case in ("meaning", "english words") and matches.question.grammar.language == "en"


async def reranked(reranker: Reranker, matches: Matches, listed: Shortlist, count: int) -> Shortlist:
    """The reranker reads the likeliest few, and for a possible follow-up reads them again in context."""
    index, question = matches.index, matches.question
    scores = chances_of(listed.rows, shipped()[listed.case]["passage"])
    best = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)[:count]
    texts = [
        ": ".join(index.passages[listed.places[n]].to_embed(index.text_of[listed.places[n]].title))
        for n in best
    ]
    asked = list(filter(None, (question.text, question.in_context)))
    read = await reranker.score([(one, text) for one in asked for text in texts])
    rows = [defaultdict(float, row, unread=1) for row in listed.rows]
    for n, alone, in_context in zip(best, read, read[-len(best) :], strict=False):
        leaning = rows[n]["leaning"]
        score, cosine = (one + leaning * (other - one) for one, other in zip(alone, in_context, strict=True))
        rows[n] |= {"unread": 0, "reranked": score / 4 + 3, "reranked chance": _chance(score / 2)}
        rows[n]["second meaning"] = max(20 * (cosine - 0.7), 0)
        rows[n]["reranked in context"] = (in_context.log_odds - score) / 4
    return replace(listed, case=f"{listed.case}, reranked", rows=list(rows))


def chances_of(rows: list[Features], weights: Weights) -> list[float]:
    weights = {**weights, **RULES}
    return softmax([weigh(row, weights) for row in rows])


def by_article(listed: Shortlist) -> dict[int, Features]:
    """An article has the best of each feature among its candidates."""
    table: dict[int, Features] = {}
    for article, row in zip(listed.articles, listed.rows, strict=True):
        if (best := table.get(article)) is None:
            table[article] = dict(row)
        else:
            against = {name: min(row.get(name, 0), best.get(name, 0)) for name in AGAINST}
            best |= {name: value for name, value in row.items() if value > best.get(name, -1)} | against
    return table


def rank(listed: Shortlist, model: Model) -> Ranking:
    """Which passage answers and which article is meant are different questions, with weights of their own."""
    articles = by_article(listed)
    of_articles = chances_of(list(articles.values()), model["article"])
    of_candidates = chances_of(listed.rows, model["passage"])
    passages: dict[int, float] = defaultdict(float)
    for place, chance in zip(listed.shown, of_candidates, strict=True):
        passages[place] += chance
    return Ranking(
        dict(sorted(passages.items(), key=lambda pair: -pair[1])),
        [
            article
            for _, article in sorted(zip(of_articles, articles, strict=True), key=lambda pair: -pair[0])
        ],
        _summary(listed, listed.rows, listed.articles, of_candidates, model["passage"]),
        _summary(listed, list(articles.values()), list(articles), of_articles, model["article"]),
    )


def apart(ranking: Ranking, takes_in: Callable[[int], Collection[int]], count: int) -> list[int]:
    """The best passages that an earlier one's quote does not take in."""
    chosen: list[int] = []
    within: set[int] = set()
    for place in ranking.passages:
        if place not in within and len(chosen) < count:
            chosen.append(place)
            within.update(takes_in(place))
    return chosen


def judge(ranking: Ranking, quoted: Collection[int], model: Model) -> Verdict:
    """`quoted` holds the passages that the answer would take in."""
    if ranking.passage["named"] > 0.5:
        return Verdict(1, 1, 1, True)
    is_fit = ranking.passage["contradicts"] + ranking.passage["swapped"] < 0.5
    answers = _chance(weigh(ranking.quoting(quoted), model["answers"])) * is_fit
    covered, near, on_topic = (
        _chance(weigh(ranking.article, model[name])) for name in ("covered", "near", "on topic")
    )
    return Verdict(answers, near, covered, max(answers, covered, on_topic) >= 0.5)


def _summary(
    listed: Shortlist, rows: list[Features], articles: list[int], chances: list[float], rank: Weights
) -> Features:
    """The features of the likely row, how far it stands out, and what kind of question it is."""
    likely: Features = defaultdict(float, listed.question, bias=1)
    for row, chance in zip(rows, chances, strict=True):
        if chance > 0.01:
            for name, value in row.items():
                likely[name] += chance * value
    by_message = {
        name: weight for name, weight in rank.items() if "subject" not in name and name != "shortness"
    }
    best_of: dict[int, float] = defaultdict(lambda: -math.inf)
    for row, article in zip(rows, articles, strict=True):
        best_of[article] = max(best_of[article], weigh(row, by_message))
    also_rans = sorted(best_of.values(), reverse=True)[5:]
    lead = weigh(likely, by_message) - sum(also_rans) / max(len(also_rans), 5)
    discussed = math.sqrt(min(likely["discussed"], 4))
    likely |= {
        "lead": math.sqrt(max(lead, 0)),
        # Earlier turns never vouch for an article alone, or a new subject would inherit the old answer.
        "continues": min(likely["quoted"], 0.4) * likely["complete"],
        "referred to": discussed * likely["refers"] * math.sqrt(likely["complete"]),
        "translated words": likely["translated"] * likely["words by length"],
        "discussed and close": discussed * likely["best meaning"],
        "subject lost": likely["follows"] * max(1 - likely["discussed"] / 3, 0),
    }
    return likely


def weigh(values: Features, weights: Weights) -> float:
    return float(sum(map(mul, map(values.get, weights, repeat(0.0)), weights.values())))


def _chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(log_odds, -30)))


def _apply_rules(matches: Matches, table: dict[int, Features], scope: Scope) -> None:
    index, asked = matches.index, matches.question.constraints
    named = {index.text_of[label] for label in matches.named}
    chosen = set(map(index.target, matches.named))
    swapped = {
        text
        for text in {index.text_of[place] for place in table}
        if text.language == matches.question.grammar.language
        and constraints.is_swapped(matches.question.words, index.postings[text.language], text)
    }
    editions: dict[str, dict[int, int]] = defaultdict(dict)
    for place, row in table.items():
        text = index.text_of[place]
        label = f"{text.title}\n{index.heading(place)}"
        agreement = constraints.agreement(
            asked, index.postings[text.language].grammar, label, index.plain[place]
        )
        row["agrees"], row["contradicts"], row["swapped"] = agreement > 0, agreement < 0, text in swapped
        row["named"], row["chosen"] = text in named, place in chosen
        if text.region in scope.regions:
            row["nearest region"] = 1 - scope.regions.index(text.region) / len(scope.regions)
        if asked.days:
            row["on the day"] = bool(matches.day_of(place))
            row["contradicts"] = row["contradicts"] or (asked.only_days and not row["on the day"])
        if not asked.years and (years := dates.years_in(label)):
            editions[re.sub(r"[\W\d]+", "", label.casefold())][place] = min(
                years, key=lambda year: abs(year - scope.today.year)
            )
    # Of texts that differ in their year alone, the current one is meant: this year's, or else the latest.
    for years_of in editions.values():
        current = scope.today.year if scope.today.year in years_of.values() else max(years_of.values())
        for place, year in years_of.items():
            table[place]["superseded"] = year != current
