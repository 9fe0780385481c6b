"""The evidence that each shortlisted article answers the question. `weights.json` says what each is worth."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest

from shared.search.index import Text
from shared.search.matching import Matching, Overlap
from shared.search.phrasing import Places, letter_runs, line_of, pairs, shares
from shared.search.shelf import as_line

Signals = dict[str, float]

_BY_LENGTH = ("passage", "article", "window", "neighbours", "pairs", "letters", "title pairs", "meaning")


def of_articles(matching: Matching, articles: list[int]) -> list[Signals]:
    table: dict[int, Signals] = {article: defaultdict(float) for article in articles}
    for overlap in matching.message:
        texts = _texts(matching, overlap, (one for one in articles if _adds_anything(matching, overlap, one)))
        _in_passages(matching, overlap, texts, table)
        _in_labels(matching, overlap, texts, table)
    for article, signals in table.items():
        _in_whole(matching, article, signals)
    rows = list(table.values())
    # A long message is more evidence than a short one, and needs less help from earlier turns.
    length = math.log(1 + word_count(matching))
    likeness = [row["passage"] + 0.7 * row["article"] + 0.3 * row["title"] + row["letters"] for row in rows]
    best = max(likeness, default=0) or 1
    for row, value in zip(rows, likeness, strict=True):
        row["beside best"] = value / best
        for name in _BY_LENGTH:
            row[f"{name} by length"] = row[name] * length
    if matching.earlier:
        if matching.meaning and matching.meaning.understood:
            likeness = [
                0.6 * value + 0.9 * row["best meaning"] for row, value in zip(rows, likeness, strict=True)
            ]
        _in_conversation(matching, table, softmax([(2 + 4 * length) * value for value in likeness]))
    return rows


def word_count(matching: Matching) -> int:
    return max((len(overlap.matches) for overlap in matching.message), default=0)


def softmax(scores: Sequence[float]) -> list[float]:
    top = max(scores, default=0)
    odds = [math.exp(score - top) for score in scores]
    total = sum(odds)
    return [value / total for value in odds]


def _in_passages(
    matching: Matching, overlap: Overlap, texts: dict[int, Text], table: dict[int, Signals]
) -> None:
    shelf, places = overlap.shelf, Places(overlap)
    chosen = [
        (article, passage)
        for article, text in texts.items()
        for passage in nlargest(2, filter(shelf.terms.__contains__, text.body), key=matching.passage)
    ]
    terms = shelf.grammar.stems(overlap.words)
    lines = [shelf.line(passage) for _, passage in chosen]
    titled = [
        line_of(shelf.grammar, texts[article].row["title"]) + shelf.line(passage)
        for article, passage in chosen
    ]
    for (article, passage), line, paired, spelt in zip(
        chosen, lines, shares(pairs(terms), lines), shares(letter_runs(as_line(terms)), titled), strict=True
    ):
        window, neighbours = places.together(shelf.terms[passage])
        letters = 2 * spelt / (1.4 + len(line) / 660)
        _raise(table[article], window=window, neighbours=neighbours, pairs=paired, letters=letters)
    for article, text in texts.items():
        missed, gap = 0.0, 0.0 if overlap.matches else 1.0
        for match in overlap.matches:
            held = match.articles.get(article, 0) / match.rarity
            missed += match.rarity * max(1 - 2 * held, 0)
            gap = max(gap, match.telling**2 * (1 - 1.5 * held))
        _raise(
            table[article],
            passage=_most(overlap.passages, text.body),
            title=_most(overlap.passages, text.labels),
            article=overlap.articles.get(article, 0),
            complete=math.exp(-missed / 4),
            gapless=1 - gap,  # Low if the article lacks even one telling word.
        )


def _in_labels(
    matching: Matching, overlap: Overlap, texts: dict[int, Text], table: dict[int, Signals]
) -> None:
    """A title, a linked phrasing or a heading is often the question itself, small words and all."""
    passages, grammar, places = matching.index.passages, overlap.shelf.grammar, Places(overlap)
    chosen = [
        (article, line_of(grammar, label))
        for article, text in texts.items()
        for label in {
            text.row["title"],
            *(passages[label].text for label in nlargest(2, text.labels, key=matching.passage)),
            passages[max(text.body, key=matching.passage)].heading.rpartition("›")[2],
        }
        if label
    ]
    terms = grammar.stems(overlap.words)
    asked, lines = as_line(terms), [line for _, line in chosen]
    columns = [
        shares(pieces, lines) for pieces in (pairs(terms), letter_runs(asked), {f" {t} " for t in terms})
    ]
    for (article, line), paired, spelt, worded in zip(chosen, *columns, strict=True):
        alike_in_length = 2 / (1.3 + 0.7 * len(line) / len(asked))
        found = {
            "title pairs": paired,
            "title letters": spelt * alike_in_length,
            "title words": worded * alike_in_length,
            "title asked for": places.asked_for(line),
        }
        _raise(table[article], **found)


def _in_whole(matching: Matching, article: int, signals: Signals) -> None:
    texts = matching.index.articles[article].values()
    # A long article has more chances to match by luck.
    signals["shortness"] = -math.log(sum(text.row["size"] + 1 for text in texts) / len(texts))
    signals["named"] = article in matching.named
    signals["translated"] = matching.question.grammar.language not in matching.index.articles[article]
    signals["meaning"] = max(_most(matching.closeness, text.body) for text in texts)
    title = max(_most(matching.closeness, text.labels) for text in texts)
    signals["opening meaning"] = max(matching.closeness.get(text.body[0], 0) for text in texts)
    signals["best meaning"] = max(title, signals["meaning"])
    signals["very close meaning"] = max(signals["best meaning"] - 1.2, 0)
    signals["very close title"] = max(title - 1, 0) ** 2


def _in_conversation(matching: Matching, table: dict[int, Signals], by_message: list[float]) -> None:
    """What the conversation was about counts for as much as the message looks like a follow-up."""
    for overlaps in matching.earlier:
        found: dict[int, Signals] = {article: defaultdict(float) for article in table}
        for overlap in overlaps:
            _earlier_turn(overlap, _texts(matching, overlap, table), found)
        for article, signals in found.items():
            table[article]["discussed"] += signals["words"]
            _raise(table[article], quoted=signals["pairs"])
    discussed = [row["discussed"] for row in table.values()]
    best = max(discussed, default=0) or 1
    most_complete = max(row["complete"] for row in table.values()) or 1
    agreement = sum(chance * value / best for chance, value in zip(by_message, discussed, strict=True))
    for row, chance in zip(table.values(), softmax([4 * value for value in discussed]), strict=True):
        share = row["discussed"] / best
        row["subject"] = math.log1p(20 * chance) / 3
        row["subject if short"] = share * (row["complete"] / most_complete) * 3 / (1 + word_count(matching))
        row["subject if referred to"] = share * matching.question.refers
        row["subject if agreed"] = share * agreement
        row["sole subject if agreed"] = chance * agreement


def _earlier_turn(overlap: Overlap, texts: dict[int, Text], found: dict[int, Signals]) -> None:
    shelf = overlap.shelf
    best = {
        article: max(text.body, key=lambda passage: overlap.passages.get(passage, -1))
        for article, text in texts.items()
    }
    lines = [shelf.line(passage) if passage in shelf.terms else "" for passage in best.values()]
    for (article, passage), paired in zip(
        best.items(), shares(pairs(shelf.grammar.stems(overlap.words)), lines), strict=True
    ):
        words = overlap.passages.get(passage, 0) + 0.2 * _most(overlap.passages, texts[article].labels)
        _raise(found[article], words=words + 0.7 * (overlap.articles.get(article, 0) + paired), pairs=paired)


def _adds_anything(matching: Matching, overlap: Overlap, article: int) -> bool:
    """Another language's text counts only where it matches clearly better than the question's own."""
    language = matching.question.grammar.language
    own = next((one for one in matching.message if one.shelf.grammar.language == language), overlap)
    if own is overlap or language not in matching.index.articles[article]:
        return True
    return overlap.articles.get(article, 0) > own.articles.get(article, 0) + 0.3


def _texts(matching: Matching, overlap: Overlap, articles: Iterable[int]) -> dict[int, Text]:
    language, everything = overlap.shelf.grammar.language, matching.index.articles
    return {article: everything[article][language] for article in articles if language in everything[article]}


def _most(values: dict[int, float], places: list[int]) -> float:
    return max(filter(None, map(values.get, places)), default=0)


def _raise(signals: Signals, **values: float) -> None:
    for name, value in values.items():
        if value > signals[name]:
            signals[name] = value
