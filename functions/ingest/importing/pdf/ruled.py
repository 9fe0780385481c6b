"""Tables with lines around their cells. pdfplumber finds the cells among the lines."""

from bisect import bisect_left, bisect_right

from functions.ingest.importing import tables
from functions.ingest.importing.pdf.drawings import Box
from functions.ingest.importing.pdf.lines import cell_text, lines_of
from functions.ingest.importing.pdf.pages import Page, PageWord


def gather_tables(page: Page) -> list[PageWord]:
    """The page's words, with those of each table replaced by one that holds it."""
    words = page.words
    for cells in _grids(page.rules):
        words = sorted(words, key=lambda word: word.middle)
        middles = [word.middle for word in words]
        inside = {
            cell: held
            for cell in cells
            if (
                held := [
                    w
                    for w in words[bisect_left(middles, cell[1]) : bisect_right(middles, cell[3])]
                    if w.is_in(cell)
                ]
            )
        }
        lefts, tops = sorted({cell[0] for cell in inside}), sorted({cell[1] for cell in inside})
        used = {word for held in inside.values() for word in held}
        if len(lefts) < 2 or len(tops) < 2 or any(word.table for word in used):
            continue  # A box around some text.
        sides = list(zip(*cells, strict=True))
        box = min(sides[0]), min(sides[1]), max(sides[2]), max(sides[3])
        if _partly_ruled(box, tops, inside, page.rules):
            continue
        spans = []
        for (left, top, right, bottom), held in inside.items():
            row, column = bisect_left(tops, top), bisect_left(lefts, left)
            size = bisect_left(tops, bottom) - row, bisect_left(lefts, right) - column
            spans.append(tables.Span(cell_text(held), row, column, *size))
        first = min(used, key=lambda word: word.order)
        table = PageWord("table", *box, first.size, first.order, table=list(tables.spread(spans).values()))
        words = [word for word in words if word not in used] + [table]
    return words


def _partly_ruled(box: Box, tops: list[float], cells: dict[Box, list[PageWord]], rules: list[Box]) -> bool:
    """With no lines at its sides or between its rows, a table is better read by its white space."""
    open_sided = sum(
        box[1] - 2 < top < box[3] + 2 and left < box[0] - 20 < box[0] < right for left, top, right, _ in rules
    )
    heights = [len(lines_of(words)) for cell, words in cells.items() if cell[1] == tops[1]]
    return open_sided > 1 or (len(tops) < 4 and min(heights) > 2)


def _grids(rules: list[Box]) -> list[list[Box]]:
    upright = [right - left < 1 for left, _, right, _ in rules]
    if sum(upright) < 3 or len(rules) - sum(upright) < 3:
        return []
    from pdfplumber import table  # It loads all of pdfminer, which most pages can do without.

    edges = [
        {"x0": left, "top": top, "x1": right, "bottom": bottom, "doctop": top, "object_type": "line"}
        | {"width": right - left, "height": bottom - top, "orientation": "v" if is_upright else "h"}
        for (left, top, right, bottom), is_upright in zip(rules, upright, strict=True)
    ]
    crossings = table.edges_to_intersections(table.merge_edges(edges, 3, 3, 3, 3), 3, 3)
    return table.cells_to_tables(table.intersections_to_cells(crossings))
