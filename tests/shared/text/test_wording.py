import tomllib
from pathlib import Path
from string import Formatter

import pytest

from shared.core import desk
from shared.core.errors import Invalid
from shared.text import wording

BMA, CIVIC = desk.load("bma"), desk.load("civic")


def placeholders(tables):
    return {
        f"{name}.{key}": {field for _, field, _, _ in Formatter().parse(text) if field}
        for name, table in tables.items()
        if name not in ("rules", "language", "languages")
        for key, text in table.items()
    }


def with_wording(folder, language, data):
    (folder / "wording").mkdir()
    (folder / "wording" / f"{language}.toml").write_bytes(data)
    return BMA.model_copy(update={"folder": folder})


@pytest.mark.parametrize(
    ("seed", "file"),
    [(BMA, Path(wording.__file__).with_name("lus.toml")), (CIVIC, CIVIC.folder / "wording/id.toml")],
    ids=["Mizo", "Indonesian"],
)
def test_a_translation_has_every_text_with_the_same_placeholders(seed, file):
    tables = tomllib.loads(file.read_text("utf-8"))
    assert placeholders(tables) == placeholders(wording.of(seed, "en").tables)
    assert tables["languages"].keys() >= set(seed.languages)
    assert len(tables["letter_text"]["months"].split()) == 12


def test_a_desk_changes_one_text_and_keeps_the_rest(tmp_path):
    say = wording.of(with_wording(tmp_path, "lus", b'[chat]\ngreeting = "Chibai!"'), "lus")
    assert (say("chat.greeting"), say("chat.thanks")) == ("Chibai!", wording.of(BMA, "lus")("chat.thanks"))


def test_a_new_language_falls_back_to_english_texts_but_not_to_english_rules(tmp_path):
    say = wording.of(with_wording(tmp_path, "fr", b'[chat]\ngreeting = "Bonjour !"'), "fr")
    assert say("chat.thanks") == wording.of(BMA, "en")("chat.thanks")
    assert "rules" not in say.tables


@pytest.mark.parametrize("data", [b"[chat", b'[chat]\ngreeting = "\xe9"'])
def test_a_faulty_file_is_named(tmp_path, data):
    with pytest.raises(Invalid, match=r"en\.toml is not valid TOML"):
        wording.of(with_wording(tmp_path, "en", data), "en")
