"""The desk, installed away from the checkout."""

import httpx
import pytest

from tests.infra.running import ask, command, copy_of_checkout, new_python, serve, uv


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return copy_of_checkout(tmp_path_factory.mktemp("repository"))


def test_the_wheel_serves_the_sample_desk(repository, tmp_path):
    uv("build", "--wheel", "--out-dir", tmp_path, repository)
    [wheel] = tmp_path.glob("*.whl")
    with serve(tmp_path, program=new_python(tmp_path / "venv", f"{wheel}[local]") / "helpdesk") as desk:
        reply = ask(desk.url, desk.sign_in("free"), "How much is membership?")
        assert reply["sources"][0]["id"].startswith("membership")
        assert "<html" in httpx.get(desk.url).text


def test_an_install_from_git_starts_and_serves_a_new_desk(repository, tmp_path):
    program = new_python(tmp_path / "venv", f"bma-helpdesk[local] @ git+{repository.as_uri()}") / "helpdesk"
    assert command(tmp_path, "init", "choir", program=program).returncode == 0
    (tmp_path / "choir/articles/practice.md").write_text(
        "# Practice\n\nThe choir practises on Fridays at 7 pm."
    )
    with serve(tmp_path, "--desk", "./choir", program=program) as desk:
        assert "Fridays" in ask(desk.url, desk.sign_in("free"), "When does the choir practise?")["content"]
