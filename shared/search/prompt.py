"""The passages that a model is given to write from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from shared.members.scope import Scope
from shared.search.index import Index, IndexedText, Result
from shared.search.results import Found

_WITH_NEIGHBOURS = 6  # An answer often runs on from the best passages into the next.
_AN_ARTICLE = 30  # Characters for its number, and for the words around its title and address.


def for_prompt(found: Found, scope: Scope, characters: int, seen: Sequence[Result] = ()) -> list[Result]:
    """The best passages that fit, under their articles. Those that `seen` holds are left out."""
    shown = {(result.id, result.language): "".join(result.sections) for result in seen}
    chosen: dict[tuple[Index, IndexedText], list[int]] = defaultdict(list)
    taken: set[int] = set()
    in_turn = zip_longest(*(_reading_order(*ranking) for ranking in found.rankings))
    for index, place in filter(None, chain.from_iterable(in_turn)):
        text, passage = index.text_of[place], index.passages[place]
        was_seen = passage.text.strip() in shown.get((text.row["id"], text.language), "")
        if was_seen or index.ids[place] in taken:
            continue
        characters -= len(passage.readable) + len(passage.heading)
        if (index, text) not in chosen:
            about = [text.title, text.row["url"] or "", *chain(*text.row["details"].items())]
            characters -= _AN_ARTICLE + sum(map(len, about))
        if characters < 0 and chosen:
            break
        chosen[index, text].append(place)
        taken.add(index.ids[place])
    return [
        index.result(places[0], scope, [index.joined(run) for run in index.runs(places)])
        for (index, _), places in chosen.items()
    ]


def _reading_order(index: Index, ranked: list[int]) -> Iterator[tuple[Index, int]]:
    for rank, place in enumerate(ranked):
        yield index, place
        if rank < _WITH_NEIGHBOURS:
            yield from (
                (index, other) for step in (1, -1) if (other := index.beside(place, step)) is not None
            )
