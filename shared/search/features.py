"""The evidence that each candidate passage answers the question. `weights.json` says what each is worth."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from heapq import nlargest

from shared.search import conversation
from shared.search.candidates import Matches, Overlap
from shared.search.index import IndexedText
from shared.search.postings import as_line
from shared.search.proximity import Proximity, letter_runs, line_of, pairs, shares

Features = dict[str, float]

_BY_LENGTH = {
    name: f"{name} by length"
    for name in ("words", "article", "window", "neighbours", "pairs", "letters", "title pairs", "meaning")
}
_FACTS = {
    "amount": re.compile(r"[₹$€£] ?\d|\b(?:rs|rp|inr|usd)\b\.? ?\d|\d ?%|\bfree\b", re.I),
    "time": re.compile(
        r"\d ?[ap]\.?m\b|\d:\d\d|\b(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)\w*\.? \d|\w+days?\b",
        re.I,
    ),
    "number": re.compile(r"\b(?:\d+|two|three|four|five|six|ten)[ -]?[a-z]", re.I),
    "contact": re.compile(r"@\w|\d{3}[ -]?\d{4}"),
}


def of_passages(matches: Matches, places: list[int]) -> list[Features]:
    index = matches.index
    table: dict[int, Features] = {place: defaultdict(float) for place in places}
    for overlap in matches.message.values():
        if own := [place for place in places if index.text_of[place].language == overlap.language]:
            proximity = Proximity(overlap)
            _words(matches, overlap, proximity, own, table)
            _labels(matches, overlap, proximity, own, table)
    texts = {text: _whole(matches, text) for text in dict.fromkeys(index.text_of[place] for place in places)}
    # An article must not win merely by being the only one with phrasings.
    taught = sum(len(text.labels) > 1 for text in texts) / len(texts)
    # A long message is more evidence than a short one, and needs less help from earlier turns.
    length = math.log(1 + matches.word_count)
    for place, row in table.items():
        row |= texts[index.text_of[place]]
        row["taught letters"] *= taught
        row["taught meaning"] *= taught
        _shape(matches, place, row)
        row["likeness"] = row["words"] + 0.7 * row["article"] + 0.3 * row["title"] + row["letters"]
        for name, by_length in _BY_LENGTH.items():
            row[by_length] = row[name] * length
    best = max(row["likeness"] for row in table.values()) or 1
    for row in table.values():
        row["beside best"] = row["likeness"] / best
    if matches.earlier:
        conversation.add_features(matches, table)
    return list(table.values())


def of_question(matches: Matches) -> Features:
    return {
        "usual meaning": matches.meaning.usual if matches.meaning else 0,
        "closest": max(matches.closeness.values(), default=0),
        "brevity": 3 / (1 + matches.word_count),
        "follows": bool(matches.earlier),
        "refers": bool(matches.earlier) and matches.question.refers,
        "unknown": min((overlap.unknown for overlap in matches.message.values()), default=0),
        "yes or no": "yes_or_no" in matches.question.wants,
    }


def _words(
    matches: Matches, overlap: Overlap, proximity: Proximity, places: list[int], table: dict[int, Features]
) -> None:
    postings, index = overlap.postings, matches.index
    terms = postings.grammar.stems(overlap.words)
    lines = list(map(postings.line, places))
    titles = [line_of(postings.grammar, index.text_of[place].title) for place in places]
    paired = shares(pairs(terms), lines)
    spelt = shares(
        letter_runs(as_line(terms)), [title + line for title, line in zip(titles, lines, strict=True)]
    )
    for n, place in enumerate(places):
        row, own = table[place], postings.terms.get(place, [])
        row["words"] = matches.words.get(place, 0)
        row["window"], row["neighbours"] = proximity.together(own)
        row["pairs"], row["letters"] = paired[n], 2 * spelt[n] / (1.4 + len(lines[n]) / 660)
        in_title = proximity.held(titles[n].split())
        held = list(map(max, proximity.held(own), in_title))
        row["beyond the title"] = (sum(held) - sum(in_title)) / overlap.total
        row["only the title"] = sum(in_title) / (overlap.total - 3)
        lacks = [
            match.telling**2 * max(1 - worth / match.rarity, 0)
            for match, worth in zip(overlap.matches, held, strict=True)
        ]
        row["passage gapless"] = 1 - max(lacks, default=1)
        # It is about the right thing, but says nothing of what is asked about it.
        row["only the subject"] = min(row["only the title"], 1) * max(lacks, default=0)


def _labels(
    matches: Matches, overlap: Overlap, proximity: Proximity, places: list[int], table: dict[int, Features]
) -> None:
    """A title, a linked phrasing or a heading is often the question itself, stop words included."""
    index, grammar = matches.index, overlap.postings.grammar
    labels: dict[int, list[tuple[str, str]]] = {}
    nearest = {
        text: nlargest(3, text.labels[1:], key=matches.score)
        for text in {index.text_of[place] for place in places}
    }
    for place in places:
        text = index.text_of[place]
        phrasings = [index.plain[label] for label in nearest[text] if index.target(label) in (None, place)]
        labels[place] = [("title", line_of(grammar, label)) for label in (text.title, *phrasings)]
        if heading := index.heading(place):
            labels[place].append(("heading", line_of(grammar, heading)))
    terms = grammar.stems(overlap.words)
    asked, lines = as_line(terms), sorted({line for listed in labels.values() for _, line in listed})
    columns = [
        shares(pieces, lines) for pieces in (pairs(terms), letter_runs(asked), {f" {t} " for t in terms})
    ]
    measured = {}
    for line, paired, spelt, worded in zip(lines, *columns, strict=True):
        # Stop words count only beside a specific word.
        shared = min(2 * sum(proximity.held(line.split())) / overlap.total + 0.3, 1)
        alike = 2 / (1.3 + 0.7 * len(line) / len(asked))
        letters, asked_for = spelt * alike, proximity.asked_for(line)
        measured["heading", line] = {"heading letters": letters, "heading asked for": asked_for}
        measured["title", line] = {
            "title pairs": paired * shared,
            "title letters": letters,
            "title words": worded * alike * shared,
            "title asked for": asked_for,
        }
    for place, listed in labels.items():
        row = table[place]
        for label in listed:
            for name, value in measured[label].items():
                if value > row[name]:
                    row[name] = value


def _whole(matches: Matches, text: IndexedText) -> Features:
    """What is true of every passage of one text."""
    overlap, closeness, index = matches.message[text.language], matches.closeness, matches.index
    missed, gap = 0.0, 0.0 if overlap.matches else 1.0
    for match in overlap.matches:
        held = match.articles.get(text.article, 0) / match.rarity
        missed += match.rarity * max(1 - 2 * held, 0)
        gap = max(gap, match.telling**2 * (1 - 1.5 * held))
    labels = nlargest(3, (closeness.get(label, 0) for label in text.labels)) or [0]
    body = _most(closeness, text.body)
    taught = len(text.labels) > 1
    language = matches.question.grammar.language
    return {
        "article": overlap.articles.get(text.article, 0),
        "best words": _most(overlap.passages, text.body),
        "title": _most(overlap.passages, text.labels),
        "complete": math.exp(-missed / 4),
        "gapless": 1 - gap,  # Low if the article lacks even one specific word.
        "shortness": -math.log(text.row["size"] + 1),  # A long article has more chances to match by luck.
        "translated": text.language != language,
        "has own language": text.language != language and language in index.articles[text.article],
        "opening meaning": closeness.get(text.body[0], 0),
        "best meaning": max(labels[0], body),
        "very close meaning": max(labels[0] - 1.2, body - 1.2, 0),
        "very close title": max(labels[0] - 1, 0) ** 2,
        "taught meaning": max(sum(labels) / len(labels) - 0.5, 0) if taught else 0,
        "taught letters": matches.taught.get(text.row["id"], 0),
    }


def _shape(matches: Matches, place: int, row: Features) -> None:
    index, closeness = matches.index, matches.closeness
    text, plain = index.text_of[place], index.plain[place]
    row["meaning"] = closeness.get(place, 0)
    row["meaning beyond the title"] = row["meaning"] - closeness.get(text.labels[0], 0) if text.labels else 0
    row["size"] = math.log(min(len(plain), 600) + 40) - 6 if len(text.body) > 1 else 0
    row["opening"] = place == text.body[0]
    row["opening of the subject"] = row["opening"] * row["only the title"]
    row["opens a section"] = row["opening"] or index.passages[place].text.lstrip().startswith("#")
    row["markup"] = 1 - len(plain) / (len(index.passages[place].readable) or 1)
    if wants := matches.question.wants & _FACTS.keys():
        row["has the fact" if wants & _facts(plain) else "lacks the fact"] = 1


@lru_cache(4096)
def _facts(text: str) -> set[str]:
    return {kind for kind, pattern in _FACTS.items() if pattern.search(text)}


def _most(values: dict[int, float], places: Sequence[int]) -> float:
    return max(filter(None, map(values.get, places)), default=0)
