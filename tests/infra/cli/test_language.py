import asyncio

import pytest

from infra.cli import main
from infra.doctor.languages import judge
from shared.core import desk as desks
from shared.text import intent, wording
from tests.stand_ins.gemini import Act


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY", raising=False)
    main(["init", str(tmp_path)])
    return tmp_path


def start(folder, *words):
    return main(["language", *words, "--desk", str(folder)])


def offering(folder, code):
    return desks.load(str(folder)).model_copy(update={"languages": ["en", code]})


def test_without_a_model_the_file_is_named_and_waits_for_a_speaker(folder, capsys):
    assert start(folder, "ar", "--name", "العربية") == 0
    desk = offering(folder, "ar")
    say = wording.of(desk, "ar")
    assert (say("app.own_name"), say.about.direction, say("app.send")) == ("العربية", "rtl", "Send")
    assert ["emergency" in each.text for each in judge(desk, "ar") if each.level == "FAIL"] == [True]

    written = (folder / "wording/ar.toml").read_bytes()
    for words in (["ar", "--name", "x"], ["../ar", "--name", "x"], ["ta"]):
        assert start(folder, *words) == 1
    assert start(folder, "hi") == 0
    assert "Hindi comes with the desk" in capsys.readouterr().out
    assert [file.read_bytes() for file in (folder / "wording").iterdir()] == [written]


async def test_a_models_draft_is_kept_only_where_it_fits(folder, gemini, environment, monkeypatch):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    gemini.usually = Act(status=503)
    assert await asyncio.to_thread(start, folder, "de", "--name", "Deutsch") == 1
    assert not (folder / "wording").exists()

    drafted = {"app.send": 'Ab "damit"', "chat.rewards": "{Punkte} Punkte"}
    gemini.usually = Act(drafted | {"name": "German", "entries": "Unfall!, es brennt?, @*"})
    assert await asyncio.to_thread(start, folder, "de", "--name", "Deutsch") == 0
    desk = offering(folder, "de")
    say = wording.of(desk, "de")
    assert (say("app.send"), say("chat.rewards", points=2)) == ('Ab "damit"', "You have 2 points.")
    assert (wording.name_of(desk, "de"), say.about.model_written) == ("German", True)
    assert intent.read(desk, "Hilfe, es brennt").classification == "urgent"
