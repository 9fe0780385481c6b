"""A desk's own translations: `glossary.csv` in its folder, with a column for each language."""

from shared.core.desk import Desk
from shared.core.errors import Invalid


def read(desk: Desk) -> list[dict[str, str]]:
    """Each row, by language."""
    file = desk.folder / "glossary.csv"
    if not file.exists():
        return []
    from functions.ingest.importing import formats, sheets

    rows = []
    try:
        with formats.refusing_damage():
            for sheet in sheets.load(file.name, file.read_bytes(), []):
                header = sheet.header(lambda names: len(set(map(_code, names)) & {"en", *desk.languages}) > 1)
                if header is None:
                    raise Invalid(
                        'It needs a header with "en" and the code of another of the desk\'s languages.'
                    )
                rows += [
                    {_code(name): cell for name, cell in row.items()} for _, row in sheet.records(header, [])
                ]
    except Invalid as error:
        raise Invalid(f"{file}: {error}") from None
    return rows


def _code(name: object) -> str:
    return str(name).strip().lower()
