"""The answer when no model writes one: the few sentences, list items or table rows that best match."""

from collections.abc import Iterable, Iterator

from shared.desk import Desk
from shared.knowledge.words import words_in
from shared.search import excerpts, judging
from shared.search.index import Text
from shared.search.matching import Matching
from shared.search.phrasing import letter_runs, pairs, shares
from shared.search.query import Query
from shared.search.results import Found, Quote
from shared.search.shelf import as_line
from shared.search.signals import Signals


def quote(desk: Desk, query: Query, found: Found) -> Quote:
    """From the first result, which must exist."""
    result, weights = found.results[0], judging.shipped()["quote"]["rank"]
    candidates = list(excerpts_of(*found.evidence, query)) if found.evidence else []
    text, _ = max(candidates, key=lambda one: judging.weigh(one[1], weights), default=(result.text, {}))
    return Quote(text, result)


def excerpts_of(matching: Matching, text: Text, query: Query) -> Iterator[tuple[str, Signals]]:
    """Each excerpt that starts in one of the text's best passages, with the evidence that it answers."""
    index, best = matching.index, matching.worth_reading(text)
    runs: list[list[int]] = []
    for place in sorted(
        {near for one in best for near in (one - 1, one, one + 1) if text.body[0] <= near <= text.body[-1]}
    ):
        if runs and index.positions[place] == index.positions[runs[-1][-1]] + 1:
            runs[-1].append(place)
        else:
            runs.append([place])
    cut = [(run, excerpts.units([index.passages[place] for place in run])) for run in runs]
    reader = _Reader(matching, text, query, [unit for _, units in cut for unit in units])
    for run, units in cut:
        for start, unit in enumerate(units):
            passage = run[unit.passage]
            if passage in best and unit.kind != "heading":
                chosen = reader.choose(units, start)
                heading = index.passages[passage].heading.rpartition("›")[2].strip()
                signals = reader.signals(chosen, units[start - 1] if start else None, heading)
                signals["passage"] = matching.words.get(passage, 0)
                signals["meaning"] = matching.closeness.get(passage, 0)
                opens = passage == text.body[0] and all(one.kind == "heading" for one in units[:start])
                signals["opening"] = opens
                signals["opening if only the title is asked"] = opens * reader.only_title
                label = f"**{heading.strip('*')}**\n\n" if heading and heading != text.row["title"] else ""
                yield label + excerpts.as_markdown(chosen), signals


class _Reader:
    """Knows which of the question's words each unit holds."""

    def __init__(self, matching: Matching, text: Text, query: Query, units: list[excerpts.Unit]) -> None:
        overlap = next(one for one in matching.message if one.shelf.grammar.language == text.row["language"])
        self._matches, self._total, self._grammar = overlap.matches, overlap.total, overlap.shelf.grammar
        terms = [self._grammar.terms(unit.text) for unit in units]
        self._held = {unit: self._words(found) for unit, found in zip(units, terms, strict=True)}
        self._in_title = self._words(self._grammar.terms(text.row["title"]))
        in_text = self._together(units)
        self.only_title = sum(self._in_title) / (sum(map(max, self._in_title, in_text)) or 1)
        asked, lines = self._grammar.stems(overlap.words), [as_line(found) for found in terms]
        self._pairs = dict(zip(units, shares(pairs(asked), lines), strict=True))
        self._letters = dict(zip(units, shares(letter_runs(as_line(asked)), lines), strict=True))
        replies = [self._grammar.stems(words_in(said)) for role, said in query.history[-4:] if role != "user"]
        said = set().union(*map(pairs, replies))
        self._said = {
            unit: len(said & pairs(found)) / (len(found) + 3)
            for unit, found in zip(units, terms, strict=True)
        }

    def choose(self, units: list[excerpts.Unit], start: int) -> list[excerpts.Unit]:
        def adds(place: int, taken: list[int]) -> float:
            return self._share([units[one] for one in (*taken, place)]) - self._share(
                [units[one] for one in taken]
            )

        chosen = [units[place] for place in excerpts.excerpt(units, start, adds)]
        # Rows that the question picks out stand alone. If it picks out none, they all stay.
        rows = {unit: sum(self._held[unit]) for unit in chosen if unit.kind == "row"}
        return [unit for unit in chosen if unit not in rows or rows[unit] >= 0.75 * max(rows.values())]

    def signals(self, chosen: list[excerpts.Unit], before: excerpts.Unit | None, heading: str) -> Signals:
        # A heading counts as the start of what it heads.
        first = [before, chosen[0]] if before and before.kind == "heading" else chosen[:1]
        chosen = first + chosen[1:]
        held = self._together(chosen)
        around = self._words(self._grammar.terms(f"{heading} {first[-1].table_header}"))
        return {
            "words": sum(held) / self._total,
            "words with heading and title": sum(map(max, held, around, self._in_title)) / self._total,
            "words in first": self._share(first),
            "pairs": max(map(self._pairs.__getitem__, chosen)),
            "letters": max(map(self._letters.__getitem__, chosen)),
            "letters in first": max(map(self._letters.__getitem__, first)),
            "said already": self._said[first[-1]],
            "follows what was said": self._said[before] if before else 0,
            "starts a paragraph": before is None or before.ends_paragraph or before.kind == "heading",
        }

    def _words(self, terms: list[str]) -> list[float]:
        present = set(terms)
        return [
            max(map(match.worth.__getitem__, match.worth.keys() & present), default=0)
            for match in self._matches
        ]

    def _together(self, units: Iterable[excerpts.Unit]) -> list[float]:
        return [max(worths) for worths in zip(*map(self._held.__getitem__, units), strict=True)]

    def _share(self, units: list[excerpts.Unit]) -> float:
        return sum(self._together(units)) / self._total
