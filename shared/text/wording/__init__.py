"""Everything a desk says to members, and the word lists of its rules, in one file per language.

A desk's own `wording/<language>.toml` changes any entry or adds a language. Staff's corrections go on top.
"""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from shared.core.desk import Desk, Section
from shared.core.errors import Invalid
from shared.core.models import Language, explain
from shared.text.wording import placeholders

BUILT_IN = Path(__file__).parent

Tables = dict[str, dict[str, Any]]


class AboutLanguage(Section):
    """The table `[language]`."""

    english_name: str = ""  # What a model is told to write in.
    direction: Literal["ltr", "rtl"] = "ltr"
    other_scripts: list[Language] = []  # The files of the same language, whose rules apply too.
    model_written: bool = False


@dataclass(frozen=True)
class Wording:
    language: str
    tables: Tables
    about: AboutLanguage

    @property
    def rules(self) -> dict[str, Any]:
        return self.tables.get("rules", {})

    @property
    def texts(self) -> dict[str, str]:
        return texts_in(self.tables)

    def __call__(self, key: str, **values: object) -> str:
        """The text at `table.name`, with its `{placeholders}` filled in."""
        table, name = key.split(".")
        text: str = self.tables[table][name]
        return text.format(**values)


def of(desk: Desk, language: str) -> Wording:
    written = as_written(desk, language)
    if not (corrections := desk.corrections.get(language)):
        return written
    tables = dict(written.tables)
    for key, text in corrections.items():
        table, name = key.split(".")
        # A later release may drop a text, or give it other placeholders.
        if name in tables.get(table, {}) and not placeholders.unfillable(key, text, tables[table][name]):
            tables[table] = {**tables[table], name: text}
    return replace(written, tables=tables)


def as_written(desk: Desk, language: str) -> Wording:
    """Without the corrections."""
    return _load(desk.folder, language)


def own_tables(desk_folder: Path, language: str) -> Tables:
    """What the language's files hold, without the English that stands in for the rest."""
    tables: Tables = {}
    for layer in (_built_in(language), read(desk_folder / "wording" / f"{language}.toml")):
        for name, table in layer.items():
            tables.setdefault(name, {}).update(table)
    return tables


def texts_in(tables: Tables) -> dict[str, str]:
    """What is said to members, by `table.name`."""
    return {
        f"{name}.{key}": text
        for name, table in tables.items()
        if name not in ("rules", "language", "languages")
        for key, text in table.items()
    }


def name_of(desk: Desk, language: str, reader: str = "en") -> str:
    """What the reader's language calls this one."""
    given: str | None = of(desk, reader).tables["languages"].get(language)
    other = of(desk, language)
    return given or other.about.english_name or other("app.own_name")


def scripts_of(desk: Desk, language: str) -> list[str]:
    """The language, and those of its other scripts that the desk does not offer by themselves."""
    others = as_written(desk, language).about.other_scripts
    return [language, *(other for other in others if other not in desk.languages)]


@cache
def _built_in(language: str) -> Tables:
    return read(BUILT_IN / f"{language}.toml")


@cache
def _load(desk_folder: Path, language: str) -> Wording:
    # A missing text is better in English than absent, but English word lists would misread another language.
    english = {} if language == "en" else _load(desk_folder, "en").tables
    tables = {name: dict(table) for name, table in english.items() if name != "rules"}
    own = own_tables(desk_folder, language)
    try:
        about = AboutLanguage(**own.pop("language", {}))
    except ValidationError as error:
        raise Invalid(f"[language] in wording/{language}.toml: {explain(error)}") from None
    if english:
        tables["app"]["own_name"] = about.english_name or language
    for name, table in own.items():
        tables.setdefault(name, {}).update(table)
    return Wording(language, tables, about)


def read(file: Path) -> Tables:
    try:
        tables = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise Invalid(f"{file} is not valid TOML in UTF-8: {error}") from None
    if loose := [name for name, table in tables.items() if not isinstance(table, dict)]:
        raise Invalid(f"{file}: {loose[0]} must stand under a heading, such as [chat].")
    return tables
