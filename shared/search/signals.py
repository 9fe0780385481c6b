"""The evidence that an article answers a question. Each signal is about 0 for none and 1 for plenty."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from shared.knowledge.words import number_terms, words_in
from shared.search.forms import Reader
from shared.search.index import Index
from shared.search.query import Query
from shared.search.shelf import Match

Values = dict[int, float]
PAD = 4.0


@dataclass
class Signals:
    articles: dict[str, Values] = field(default_factory=lambda: defaultdict(dict))
    passages: dict[str, Values] = field(default_factory=lambda: defaultdict(dict))
    question: dict[str, float] = field(default_factory=dict)


def gather(index: Index, query: Query, closeness: dict[str, Values]) -> Signals:
    signals = Signals()
    for part, text in query.parts.items():
        for reader in index.readers(index.language_of(text, query.language)):
            _words(signals, index, reader, part, text)
    for part, values in closeness.items():
        _by_passage(signals, index, f"{part} meaning", values)
    return signals


def _words(signals: Signals, index: Index, reader: Reader, part: str, text: str) -> None:
    shelf = reader.shelf
    words = reader.read(text)
    matches = [shelf.match(forms) for forms in dict(words).values()]
    total = sum(match.rarity for match in matches) + PAD
    _add(signals, index, f"{part} words", matches, total)
    pairs = {(one, other) for (_, one), (_, other) in pairwise(words) if one and other and one != other}
    _add(signals, index, f"{part} pairs", [shelf.near(*pair, 2) for pair in pairs], total)
    if part == "message":
        for number in number_terms(words_in(text)):
            signals.articles["number"].update(dict.fromkeys(shelf.match(((number, 1),)).articles, 1))


def _add(signals: Signals, index: Index, name: str, matches: Sequence[Match], total: float) -> None:
    _by_passage(signals, index, name, _sum((match.passages for match in matches), total))
    best = signals.articles[f"{name} in article"]
    for article, value in _sum((match.articles for match in matches), total).items():
        if value > best.get(article, 0):
            best[article] = value


def _by_passage(signals: Signals, index: Index, name: str, values: Values) -> None:
    signals.passages[name].update(values)
    in_passage, in_title = signals.articles[f"{name} in passage"], signals.articles[f"{name} in title"]
    for passage, value in values.items():
        best = in_passage if index.passages[passage].kind == "text" else in_title
        article = index.article_of[passage]
        if value > best.get(article, 0):
            best[article] = value


def _sum(addends: Iterable[Values], total: float) -> Values:
    sums: Values = defaultdict(float)
    for values in addends:
        for key, value in values.items():
            sums[key] += value / total
    return sums
