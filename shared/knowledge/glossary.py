"""A desk's own translations: `glossary.csv` in its folder, with a column for each language."""

from shared.core.desk import Desk
from shared.core.errors import Invalid
from shared.text import delimited


def read(desk: Desk) -> list[dict[str, str]]:
    """Each row, by language."""
    file = desk.folder / "glossary.csv"
    if not file.exists():
        return []
    try:
        return _entries(delimited.read(file.read_bytes(), []), {"en", *desk.languages})
    except (Invalid, OSError) as error:
        raise Invalid(f"{file}: {error}") from None


def _entries(rows: dict[int, list[str]], languages: set[str]) -> list[dict[str, str]]:
    header: list[str] = []
    entries = []
    for number, row in rows.items():
        codes = [cell.strip().lower() for cell in row]
        if len(languages.intersection(codes)) > 1:
            header = codes
        elif header:  # A title and notes may stand above it.
            if any(codes[len(header) :]):
                raise Invalid(
                    f"In row {number}: there are more cells than the header has names. "
                    "Put double quotes around text that holds a comma or semicolon."
                )
            entries.append(dict.fromkeys(header, "") | dict(zip(header, row, strict=False)))
    if not header:
        raise Invalid('It needs a header with "en" and the code of another of the desk\'s languages.')
    return entries
