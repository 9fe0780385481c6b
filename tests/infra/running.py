"""Runs the real `helpdesk` command, as a user would."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from shared.core.settings import Settings
from shared.http.routes import PREFIX

ROOT = Path(__file__).parents[2]
HELPDESK = Path(sys.executable).with_name("helpdesk")


def bare_environment(**variables):
    """This process's environment, without any settings that the developer has exported."""
    # Without bytecode, each command would spend seconds compiling its imports.
    unwanted = {
        "PYTHONDONTWRITEBYTECODE",
        "PYTHONPATH",
        "VIRTUAL_ENV",
        *map(str.upper, Settings.model_fields),
    }
    return {name: value for name, value in os.environ.items() if name not in unwanted} | variables


def command(folder, *words, program=HELPDESK, **variables):
    return subprocess.run(
        [program, *map(str, words)],
        cwd=folder,
        env=bare_environment(**variables),
        capture_output=True,
        text=True,
    )


def uv(*words, **options):
    done = subprocess.run(
        [os.environ.get("UV", "uv"), "-q", *words], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stderr


def new_python(folder, *requirements):
    """A virtual environment that holds only these. Returns its folder of programs."""
    uv("venv", "--python", sys.executable, folder)
    uv("pip", "install", "--python", folder / "bin" / "python", *requirements)
    return folder / "bin"


def copy_of_checkout(folder):
    """The product as a new git repository, uncommitted changes included."""
    for package in ("functions", "infra", "seeds", "shared"):
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", ".gitignore", "vercel.json", ".vercelignore"):
        shutil.copy(ROOT / file, folder)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        subprocess.run([*git, *words], cwd=folder, check=True, capture_output=True)
    return folder


@dataclass
class Served:
    process: subprocess.Popen
    url: str
    log: Path

    def sign_in(self, kind):
        return httpx.post(f"{self.url}/demo/sign-in", json={"kind": kind}).raise_for_status().json()["token"]


@contextmanager
def serve(folder, *words, port=0, program=HELPDESK, **variables):
    log = folder / "serve.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [program, "serve", *([] if port is None else ["--port", str(port)]), *words],
            cwd=folder,
            env=bare_environment(**{"HELPDESK_EMBEDDINGS": "none", **variables}),
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as process,
    ):
        try:
            line = process.stdout.readline()
            assert line.startswith("Ready: "), log.read_text()
            yield Served(process, line.split()[1], log)
        finally:
            process.terminate()


def call(url, token, method, path, body=None):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.request(method, url + PREFIX + path, json=body, headers=headers, timeout=60)


def ask(url, token, question):
    started = call(url, token, "POST", "/chat/start", {}).raise_for_status().json()
    body = {"conversation_id": started["conversation_id"], "message": question}
    return call(url, token, "POST", "/chat/message", body).raise_for_status().json()
