"""What `helpdesk deploy` uploads, run as Cloud Run would: each function alone, under functions-framework."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from importlib.metadata import packages_distributions

import grimp
import pytest

from infra.deploy import cloud_run, plan
from infra.local import processes
from shared.core.settings import Settings
from tests import desk
from tests.infra.running import bare_environment, new_python
from tests.infra.walk import walk
from tests.programs import system_program

# Records its calls, and keeps what they would have uploaded.
GCLOUD = """#!{python}
import json, pathlib, shutil, sys
here, words = pathlib.Path(__file__).parent, [word for word in sys.argv[1:] if not word.startswith("--")]
flags = dict(word.partition("=")[::2] for word in sys.argv if word.startswith("--"))
for name in flags.keys() & ("--env-vars-file", "--flags-file"):
    flags[name] = json.loads(pathlib.Path(flags[name]).read_text())
if "--source" in flags:
    flags["--source"] = str(shutil.copytree(flags["--source"], here / words[2]))
with open(here / "calls", "a") as calls:
    print(json.dumps([words, flags]), file=calls)
print("123" if words[0] == "projects" else "helpdesk-backfill" if "list" in words else "")
"""

IMPORT_ALL = """
import pkgutil, shared
for module in pkgutil.walk_packages(shared.__path__, "shared."):
    if module.name != "shared.ai.bert":  # Only a host with the `local` extra ever imports it.
        __import__(module.name)
"""

NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path other; uwsgi_temp_path other; scgi_temp_path other;
    {server}
}}"""


@pytest.fixture
async def calls(gemini, helpdesk, tmp_path):
    (tmp_path / "gcloud").write_text(GCLOUD.format(python=f"{sys.executable} -S"))
    (tmp_path / "gcloud").chmod(0o755)
    status, output = await helpdesk("deploy", "--project", "p", PATH=str(tmp_path), HELPDESK_URL="")
    assert (status, output) == (0, "Deployed: https://helpdesk-123.asia-south1.run.app\n")
    return [json.loads(line) for line in (tmp_path / "calls").read_text().splitlines()]


def test_each_cron_is_created_or_updated_with_its_secret(calls):
    jobs = {words[4]: (words[2], flags) for words, flags in calls if words[3:4] == ["http"]}
    bearer = {"Authorization": f"Bearer {desk.CRON_SECRET}"}
    assert {name: (verb, flags["--flags-file"]) for name, (verb, flags) in jobs.items()} == {
        "helpdesk-backfill": ("update", {"--update-headers": bearer}),
        "helpdesk-summarize": ("create", {"--headers": bearer}),
        "helpdesk-maintain": ("create", {"--headers": bearer}),
        "helpdesk-ingest": ("create", {"--headers": bearer}),
    }


def test_the_build_account_gets_its_role_before_the_first_build(calls):
    first = next(flags for _, flags in calls if "--role" in flags or "--source" in flags)
    assert (first["--role"], "123-compute@" in first["--member"]) == ("roles/run.builder", True)


def test_only_the_front_knows_the_header_that_gives_a_guests_address(calls, tmp_path):
    [header] = {
        flags["--env-vars-file"]["HELPDESK_ADDRESS_HEADER"] for _, flags in calls if "--function" in flags
    }
    assert f"{header} $http_x_forwarded_for" in (tmp_path / "helpdesk" / "front.conf").read_text()
    assert header != cloud_run.address_header(Settings(cron_secret="another desk's"))


async def test_deploying_without_settings_is_refused(helpdesk, tmp_path):
    status, output = await helpdesk("deploy", "--project", "p", PATH=str(tmp_path), DATABASE_URL="")
    assert (status, "--env-file" in output) == (1, True)


def test_an_unset_setting_keeps_its_default():
    settings = Settings.read({"AI_CACHE_TTL_SEC": "0", "HELPDESK_DEMO": "true"})
    deployed = Settings.read(cloud_run.environment(settings))
    assert (deployed.ai_cache_ttl_sec, deployed.helpdesk_demo, deployed.ai_deadline_sec) == (
        0,
        False,
        settings.ai_deadline_sec,
    )


@pytest.fixture
def deployed(calls, tmp_path):
    """The address of the front, with every function behind it. Each logs the modules that it imports."""
    nginx = system_program("nginx")
    functions = {flags["--function"]: flags for _, flags in calls if "--function" in flags}
    # They share one environment, to save compiling. The next test says that each names what it imports.
    required = (f"-r{tmp_path}/helpdesk-{name}/requirements.txt" for name in ("ingest", "letters"))
    programs = new_python(tmp_path / "venv", *required)
    # A module that no request here reaches may still be imported by a later one.
    subprocess.run(
        [programs / "python", "-c", IMPORT_ALL],
        cwd=functions["start"]["--source"],
        env=bare_environment(),
        check=True,
    )
    ports = {name: processes.free_port() for name in [*functions, "front"]}
    addresses = {name: f"http://127.0.0.1:{port}" for name, port in ports.items()}
    server = cloud_run.front(
        addresses,
        functions["start"]["--env-vars-file"]["HELPDESK_ADDRESS_HEADER"],
        listen=f"127.0.0.1:{ports['front']}",
    )
    (tmp_path / "nginx.conf").write_text(NGINX.format(server=server))
    with ExitStack() as servers:
        started = {}

        def start(name, command, **options):
            log = servers.enter_context(processes.sole_log(tmp_path / f"{name}.log"))
            started[name] = servers.enter_context(processes.running(command, log, lambda: True, **options))
            servers.callback(os.killpg, started[name].pid, signal.SIGKILL)

        start("front", [nginx, "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"])
        for name, flags in functions.items():
            variables = bare_environment(**flags["--env-vars-file"], PYTHONPROFILEIMPORTTIME="1")
            options = [f"--target={name}", "--host=127.0.0.1", f"--port={ports[name]}"]
            start(name, [programs / "functions-framework", *options], cwd=flags["--source"], env=variables)
            # The first writes the bytecode that the others then share.
            for each in started if len(started) in (2, len(ports)) else ():
                while not processes.listening(ports[each]):
                    assert started[each].poll() is None, (tmp_path / f"{each}.log").read_text()[-2000:]
                    time.sleep(0.05)
        yield addresses["front"]


async def test_every_function_works_alone_with_only_the_production_dependencies(deployed, person, tmp_path):
    await walk(deployed, (await person(plan="paid", role="admin")).token)
    imported = {name: (tmp_path / f"{name}.log").read_text() for name in plan.FUNCTIONS}
    assert "google.genai" in imported["message"]
    assert "google.genai" not in imported["start"] + imported["rate_limit"]


def test_each_function_requires_the_libraries_that_it_may_import_and_no_reader_that_it_does_not():
    graph = grimp.build_graph("functions", "shared", include_external_packages=True, cache_dir=None)
    required = {
        name: {each.partition("==")[0] for each in plan.requirements(name)} for name in plan.FUNCTIONS
    }
    anywhere, distributions = set().union(*required.values()), packages_distributions()
    for name, libraries in required.items():
        modules = graph.find_upstream_modules(f"functions.{name}", as_package=True)
        imported = {each.lower() for module in modules for each in distributions.get(module, ())}
        assert (name, imported & anywhere - libraries) == (name, set())
    assert required["message"].isdisjoint({"pillow", "reportlab", "pdfplumber"})
