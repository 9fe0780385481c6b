from infra.cli import main
from shared.core import desk
from shared.text import intent


def test_a_name_is_kept_as_typed(tmp_path):
    name = 'The "Ṭha" \\ Desk'
    assert main(["init", str(tmp_path / "new"), "--name", name]) == 0
    assert desk.load(str(tmp_path / "new")).name == name


def test_an_example_can_be_copied(tmp_path):
    assert main(["init", str(tmp_path), "--like", "civic"]) == 0
    assert desk.load(str(tmp_path)).regions == desk.load("civic").regions


def test_an_existing_desk_is_left_alone(tmp_path, capsys):
    (tmp_path / "desk.toml").write_text("mine")
    assert main(["init", str(tmp_path)]) == 1
    assert "already exists" in capsys.readouterr().err
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("desk.toml", "mine")]


def test_a_new_desk_has_no_article_and_needs_none_for_the_question_that_it_suggests(tmp_path):
    main(["init", str(tmp_path)])
    assert not list((tmp_path / "articles").iterdir())
    new = desk.load(str(tmp_path))
    asked = [*new.starters["en"], "what does this bot do", "How does this chat work?"]
    assert {intent.read(new, each).kind for each in asked} == {"about"}
    assert intent.read(new, "What can this help desk do about my refund?").kind == "question"


def test_the_next_command_is_given_as_this_one_was_run(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("UV_RUN_RECURSION_DEPTH", "1")
    main(["init", str(tmp_path / "one")])
    assert "run: uv run helpdesk serve" in capsys.readouterr().out
    monkeypatch.delenv("UV_RUN_RECURSION_DEPTH")
    main(["init", str(tmp_path / "two")])
    assert "run: helpdesk serve" in capsys.readouterr().out
