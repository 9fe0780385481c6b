"""Builds the desk with the real Vercel CLI, and uses it through the bundles and routes that come out.

    uv run pytest -s tests/benchmarks/vercel_build.py

Needs `vercel`, `uv` and Python 3.12 on the PATH, and no account. It takes some minutes.
"""

import json
import os
import re
import shutil
import socket
import subprocess
from contextlib import ExitStack

import httpx
import pytest

from infra.deploy import plan
from infra.local import processes
from tests.infra.running import bare_environment, copy_of_checkout
from tests.infra.walk import walk

LIMIT_MEGABYTES = 225
PRIVATE = (".env", "seeds/bma/.env.local", "members.csv", "backup.dump", ".helpdesk/bma/env")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = copy_of_checkout(tmp_path_factory.mktemp("project"))
    for name in PRIVATE:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("private")
    # Leave what would be uploaded. A local build does not do so itself, nor does it apply `build.env`.
    ignored = ["git", "ls-files", "-z", "--cached", "--others", "--ignored", "--exclude-from=.vercelignore"]
    for name in subprocess.check_output(ignored, cwd=folder, text=True).split("\0")[:-1]:
        (folder / name).unlink()
    variables = json.loads((folder / "vercel.json").read_bytes())["build"]["env"]
    (folder / ".vercel").mkdir()
    (folder / ".vercel/project.json").write_text(
        '{"projectId": "x", "orgId": "y", "settings": {"framework": null}}'
    )
    quiet = {"VERCEL_TELEMETRY_DISABLED": "1", "NO_UPDATE_NOTIFIER": "1"}
    subprocess.run(
        ["vercel", "build", "--prod"], cwd=folder, env=bare_environment(**variables, **quiet), check=True
    )
    yield folder
    shutil.rmtree(folder)


def built(project, function):
    folder = project / f".vercel/output/functions/functions/{function}/main.py.func"
    return folder, json.loads((folder / ".vc-config.json").read_bytes())


def test_each_function_has_its_own_bundle_with_bytecode_and_nothing_private(project):
    assert not (project / ".vercel/output/static").exists()
    for function in plan.FUNCTIONS:
        _, config = built(project, function)
        files = config["filePathMap"]
        assert config["maxDuration"] == plan.seconds(function)
        assert not [
            name for name in files if name.endswith(PRIVATE) or re.search("(^|/)(infra|onnxruntime)/", name)
        ]
        for module in (f"functions/{function}/__pycache__/main", "_vendor/google/genai/__pycache__/types"):
            assert f"{module}.cpython-312.pyc" in files
        assert [name for name in files if re.search(r"(^|/)functions/\w+/main\.py$", name)] == [
            f"functions/{function}/main.py"
        ]
        sizes = {name: (project / source).stat().st_size / 2**20 for name, source in files.items()}
        needed = sum(size for name, size in sizes.items() if not name.endswith(".pyc"))
        print(f"\n{function}: {sum(sizes.values()):.0f} MB, or {needed:.0f} without bytecode", end="")
        # A bundle that is too large gets uv, to install the rest of its libraries at every cold start.
        assert needed < LIMIT_MEGABYTES and not any(name.endswith("/uv") for name in files)


class Rewrites(httpx.AsyncHTTPTransport):
    """Sends a request where the built routes say, with its path unchanged."""

    def __init__(self, routes, ports):
        super().__init__()
        self.routes = [route for route in routes if "dest" in route]
        self.ports = ports

    async def handle_async_request(self, request):
        path = request.url.raw_path.decode().partition("?")[0]
        function = next(each["dest"] for each in self.routes if re.match(each["src"], path)).split("/")[2]
        request.url = request.url.copy_with(port=self.ports[function])
        return await super().handle_async_request(request)


def start(project, function, environment, tmp_path, servers):
    """Run a bundle under Vercel's own runtime, and return its port."""
    folder, config = built(project, function)
    task = shutil.copytree(folder, tmp_path / function, dirs_exist_ok=True)
    for name, source in config["filePathMap"].items():
        (task / name).parent.mkdir(parents=True, exist_ok=True)
        os.link(project / source, task / name)
    # The runtime tells the platform its port over this socket.
    platform = servers.enter_context(socket.create_server(str(task / "ipc"), family=socket.AF_UNIX))
    platform.settimeout(60)
    variables = bare_environment(**environment, **config["environment"], VERCEL_IPC_PATH="ipc")
    python = (project / ".vercel/python/.venv/bin/python").resolve()
    log = servers.enter_context(processes.sole_log(tmp_path / f"{function}.log"))
    command = [python, "-S", "vc__handler__python.py"]  # No packages but the bundle's.
    server = servers.enter_context(processes.running(command, log, lambda: True, cwd=task, env=variables))
    servers.callback(server.kill)
    said, link = b"", servers.enter_context(platform.accept()[0])
    while not (port := re.search(rb'"httpPort": (\d+),', said)):
        said += (more := link.recv(65536))
        assert more, said
    link.shutdown(socket.SHUT_RD)  # Its logs would fill the socket.
    return int(port[1])


async def test_the_bundles_answer(project, gemini, environment, person, tmp_path_factory):
    admin = await person(plan="paid", role="admin")
    routes = json.loads((project / ".vercel/output/config.json").read_bytes())["routes"]
    folder = tmp_path_factory.mktemp("run")
    with ExitStack() as servers:
        ports = {name: start(project, name, environment, folder, servers) for name in plan.FUNCTIONS}
        await walk("http://127.0.0.1", admin.token, Rewrites(routes, ports))
    shutil.rmtree(folder)
