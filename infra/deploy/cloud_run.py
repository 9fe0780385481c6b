"""Deploys each function to Cloud Run, an nginx service that gives them one address, and the crons."""

import hmac
import json
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from infra.crons import CRONS, SCHEDULE
from infra.deploy import plan
from infra.routes import ROUTES
from shared.core import desk as desks
from shared.core.errors import Invalid
from shared.core.settings import Settings

_ROOT = Path(__file__).parents[2]
_UNWANTED = (".*", "__pycache__", "*.dump")
_APIS = ("run", "cloudbuild", "artifactregistry", "cloudscheduler")


@dataclass(frozen=True)
class Deployment:
    project: str
    region: str
    name: str

    def run(self, settings: Settings) -> str:
        """Make or update everything, and return the desk's address."""
        self._gcloud("services", "enable", *(f"{api}.googleapis.com" for api in _APIS))
        number = self._gcloud("projects", "describe", self.project, "--format=value(projectNumber)").strip()
        self._allow_builds(number)
        front = self._address(self.name, number)
        addresses = {function: self._address(self._service(function), number) for function in plan.FUNCTIONS}
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            variables = folder / "settings.yaml"
            variables.write_text(
                json.dumps({"HELPDESK_URL": front, **environment(settings)}, ensure_ascii=False)
            )
            for function in plan.FUNCTIONS:
                stage_function(function, desks.load(settings.helpdesk_desk), folder / function)
                self._deploy(
                    self._service(function),
                    folder / function,
                    f"--function={function}",
                    "--base-image=python312",
                    f"--env-vars-file={variables}",
                    f"--timeout={plan.seconds(function)}",
                    "--memory=1Gi",
                )
            stage_front(addresses, address_header(settings), folder / "front")
            self._deploy(self.name, folder / "front", "--timeout=300")
            self._schedule(addresses, settings.cron_secret, folder / "flags.yaml")
        return settings.helpdesk_url or front

    def _allow_builds(self, project_number: str) -> None:
        """A new project's build account may not build from source until it has this role."""
        with suppress(Invalid):  # Only an owner may grant it, and one may have done so already.
            self._gcloud(
                *("projects", "add-iam-policy-binding", self.project, "--role=roles/run.builder"),
                f"--member=serviceAccount:{project_number}-compute@developer.gserviceaccount.com",
                "--condition=None",
            )

    def _deploy(self, service: str, source: Path, *flags: str) -> None:
        self._gcloud(
            *("run", "deploy", service, f"--source={source}", f"--region={self.region}", *flags),
            "--allow-unauthenticated",  # Each function checks its caller's token itself.
            "--cpu=1",
            "--concurrency=200",
            "--max-instances=3",  # Bounds the bill, and the connections to Postgres.
        )

    def _schedule(self, addresses: Mapping[str, str], secret: str, flags: Path) -> None:
        location = f"--location={self.region}"
        existing = self._gcloud(
            "scheduler", "jobs", "list", location, "--format=value(name.basename())"
        ).split()
        for cron in CRONS:
            job = self._service(cron.function)
            verb, option = ("update", "--update-headers") if job in existing else ("create", "--headers")
            # In a file, since other users of the machine can read a command line.
            flags.write_text(json.dumps({option: {"Authorization": f"Bearer {secret}"}}))
            self._gcloud(
                *("scheduler", "jobs", verb, "http", job, location, f"--flags-file={flags}", "--format=none"),
                f"--schedule={SCHEDULE}",
                f"--uri={addresses[cron.function]}{cron.full_path}?if_due=true",
                "--http-method=get",
                f"--attempt-deadline={plan.seconds(cron.function)}s",
            )

    def _service(self, function: str) -> str:
        return f"{self.name}-{function.replace('_', '-')}"

    def _address(self, service: str, project_number: str) -> str:
        return f"https://{service}-{project_number}.{self.region}.run.app"

    def _gcloud(self, *words: str) -> str:
        if not shutil.which("gcloud"):
            raise Invalid("Install Google's gcloud command, and run `gcloud auth login`.")
        command = ["gcloud", *words, f"--project={self.project}", "--quiet"]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            raise Invalid(f"`{' '.join(command[:4])}` failed. Mend what it reports, and deploy again.")
        return done.stdout


def environment(settings: Settings) -> dict[str, str]:
    given = settings.model_dump(by_alias=True, exclude_unset=True, exclude={"helpdesk_demo"})
    given |= {"HELPDESK_DESK": "desk", "HELPDESK_ADDRESS_HEADER": address_header(settings)}
    return {name: str(value) for name, value in given.items()}


def address_header(settings: Settings) -> str:
    """The header in which the front passes on a caller's address.

    A function can be reached without passing the front, so the name is one that nobody else can know.
    """
    return "x-address-" + hmac.digest(settings.cron_secret.encode(), b"address header", "sha256").hex()[:32]


def stage_function(function: str, desk: desks.Desk, folder: Path) -> None:
    """The source of one function, holding nothing that it does not need."""
    for package in (f"functions/{function}", "shared"):
        shutil.copytree(_ROOT / package, folder / package, ignore=shutil.ignore_patterns(*_UNWANTED))
    shutil.copy(_ROOT / "functions/__init__.py", folder / "functions")
    shutil.copytree(
        desk.folder, folder / "seeds/desk", ignore=shutil.ignore_patterns(*_UNWANTED, "articles", "site")
    )
    desks.load(str(folder / "seeds/desk"))  # Better to fail here than at the first request.
    (folder / "main.py").write_text(f"from functions.{function}.main import {function}\n")
    # Given a pyproject.toml, Google's builder would install the development dependencies too.
    (folder / "requirements.txt").write_text("\n".join(plan.requirements(function)) + "\n")


def stage_front(addresses: Mapping[str, str], header: str, folder: Path) -> None:
    folder.mkdir()
    (folder / "Dockerfile").write_text("FROM nginx:stable\nCOPY front.conf /etc/nginx/conf.d/default.conf\n")
    (folder / "front.conf").write_text(front(addresses, header, listen="8080"))


def front(addresses: Mapping[str, str], header: str, listen: str) -> str:
    """An nginx server that sends each path to its function."""
    locations = "".join(
        f'    location ~ "^{pattern}$" {{ proxy_pass {addresses[function]}; }}\n'
        for pattern, function in plan.patterns().items()
    )
    return f"""server {{
    listen {listen};
    server_tokens off;
    access_log off;
    client_max_body_size {max(route.max_bytes for route in ROUTES)};
    proxy_http_version 1.1;
    proxy_set_header {header} $http_x_forwarded_for;
    proxy_buffering off;
    proxy_read_timeout 300s;
    proxy_ssl_server_name on;
    proxy_ssl_verify on;
    proxy_ssl_verify_depth 3;
    proxy_ssl_trusted_certificate /etc/ssl/certs/ca-certificates.crt;
{locations}    location / {{ proxy_pass {addresses[plan.FALLBACK]}; }}
}}
"""
