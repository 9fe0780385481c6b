"""The dashboard's tables as CSV."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Literal

from shared.features.dashboard.figures import Dashboard, Figures, ModelUse, Portion

Table = Literal["days", "articles", "categories", "models"]

# Where a list separator is not a comma, a spreadsheet also starts a cell at these marks, quoted or not.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]{0,500}[=+\-@＝＋－＠])""")


def to_csv(dashboard: Dashboard, table: Table) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([cell(value) for value in row] for row in _rows(dashboard, table))
    return text.getvalue().encode("utf-8-sig")  # Without a byte order mark, Excel misreads Mizo letters.


def cell(value: object) -> object:
    """An apostrophe in front makes a spreadsheet take what follows as text."""
    if isinstance(value, float):
        return f"{value:.6f}"
    return _FORMULA.sub("'", value) if isinstance(value, str) else value


def _rows(dashboard: Dashboard, table: Table) -> Iterable[Iterable[object]]:
    if table != "days":
        yield (ModelUse if table == "models" else Portion).model_fields
        yield from (vars(row).values() for row in getattr(dashboard, table))
        return
    languages, tiers = sorted(dashboard.languages), ("1", "2", "3")
    yield ["day", *Figures.model_fields, *(f"in_{code}" for code in languages), *(f"tier_{n}" for n in tiers)]
    for day in dashboard.days:
        yield [
            day.day,
            *(getattr(day, name) for name in Figures.model_fields),
            *(day.languages.get(code, 0) for code in languages),
            *(day.tiers.get(tier, 0) for tier in tiers),
        ]
