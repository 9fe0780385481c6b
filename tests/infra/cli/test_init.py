from infra.cli import main
from shared.core import desk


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
