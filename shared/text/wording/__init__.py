"""Everything a desk says to members, and the word lists of its rules, in one file per language.

A desk's own `wording/<language>.toml` changes any entry or adds a language.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from shared.core.desk import Desk
from shared.core.errors import Invalid

_BUILT_IN = Path(__file__).parent


class Wording:
    def __init__(self, language: str, tables: dict[str, dict[str, Any]]) -> None:
        self.language = language
        self.tables = tables

    @property
    def rules(self) -> dict[str, Any]:
        return self.tables.get("rules", {})

    def __call__(self, key: str, **values: object) -> str:
        """The text at `table.name`, with its `{placeholders}` filled in."""
        table, name = key.split(".")
        text: str = self.tables[table][name]
        return text.format(**values)


def of(desk: Desk, language: str) -> Wording:
    return _load(desk.folder, language)


@cache
def _load(desk_folder: Path, language: str) -> Wording:
    # A missing text is better in English than absent, but English word lists would misread another language.
    english = {} if language == "en" else _load(desk_folder, "en").tables
    tables = {name: dict(table) for name, table in english.items() if name != "rules"}
    for folder in (_BUILT_IN, desk_folder / "wording"):
        for name, table in _read(folder / f"{language}.toml").items():
            tables.setdefault(name, {}).update(table)
    return Wording(language, tables)


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise Invalid(f"{file} is not valid TOML in UTF-8: {error}") from None
