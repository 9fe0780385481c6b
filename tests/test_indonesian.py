import tomllib
from string import Formatter

from shared import desk, wording

CIVIC = desk.load("civic")


def placeholders(tables):
    return {
        f"{name}.{key}": {field for _, field, _, _ in Formatter().parse(text) if field}
        for name, table in tables.items()
        if name not in ("rules", "languages")
        for key, text in table.items()
    }


def test_one_file_has_every_text_in_indonesian_with_the_same_placeholders():
    (file,) = (CIVIC.folder / "wording").iterdir()
    tables = tomllib.loads(file.read_text("utf-8"))
    assert placeholders(tables) == placeholders(wording.of(CIVIC, "en").tables)
    assert tables["languages"].keys() >= set(CIVIC.languages)
    assert len(tables["letter_text"]["months"].split()) == 12
