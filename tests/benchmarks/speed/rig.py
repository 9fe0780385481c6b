"""What the speed benchmarks stand on: real servers, the Gemini stand-in, and deployed functions."""

import compileall
import itertools
import os
import random
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from uuid import UUID, uuid4

import httpx

from infra.deploy.cloud_run import stage_function
from infra.evaluation import sets
from infra.local import processes
from infra.local.postgres import postgres
from infra.local.processes import LOOPBACK
from infra.local.valkey import valkey
from infra.migrate import migrate
from shared.conversations import conversations
from shared.core import desk as desks
from shared.core.settings import Settings
from shared.knowledge import store
from shared.members import members
from shared.services import Services
from tests import desk as drivers
from tests.infra.running import ROOT, uv
from tests.stand_ins import gemini

BMA = desks.SEEDS / "bma"
TURNS_A_CONVERSATION = 3

# The day's ceiling on tokens would turn a long run into one of quotes.
_LIMITS = "paid_per_day = 1000\ntokens_per_day = 1_000_000_000"

_OPENERS = ("", "Hello,", "Hi.", "Sorry,", "One question:", "Please tell me,", "Good morning.", "Ok,", "Also")
_CLOSERS = ("", "Thanks.", "Thank you", "please", "Just asking.", "I forgot.", "Any idea?", "Let me know.")
_NAMES = ("", "- Mawia", "- Zovi", "- Sangi", "- Ruata", "- Kimi", "- Hruaia", "- Dina", "- Tluanga")


def material(folder=None):
    """The articles and questions in a folder such as `helpdesk eval` takes, or else the sample desk's."""
    return sets.read_folder(folder) if folder else sets.read_desk(desks.load(str(BMA)))


def questions(folder=None):
    """The questions with their languages, dressed so that no text comes twice."""
    rows = [(one.question, one.language or "en") for one in material(folder).questions]
    everything = list(itertools.product(_OPENERS, rows, _CLOSERS, _NAMES))
    random.Random(0).shuffle(everything)
    for opener, (question, language), closer, name in everything:
        yield " ".join(filter(None, [opener, question, closer, name])), language


def install(source, folder):
    """An environment with only what a function's source requires, compiled. Returns its programs' folder."""
    uv("venv", "--allow-existing", "--python", sys.executable, folder)
    uv("pip", "install", "--exact", "--compile-bytecode", "-p", folder, "-r", source / "requirements.txt")
    return folder / "bin"


@dataclass(frozen=True)
class Asker:
    id: UUID
    token: str
    conversation: str


@dataclass(frozen=True)
class Instance:
    """One function under `functions-framework`. It may not be listening yet."""

    process: subprocess.Popen
    port: int
    log: Path

    @property
    def url(self):
        return f"http://{LOOPBACK}:{self.port}"

    def kill(self):
        os.killpg(self.process.pid, signal.SIGKILL)


@dataclass
class Rig:
    folder: Path
    durable: bool
    articles: list
    questions: Iterator
    secret: str = field(default_factory=lambda: secrets.token_hex(16))
    settings: dict = field(default_factory=dict)
    servers: dict = field(default_factory=lambda: {"postgres": ExitStack(), "valkey": ExitStack()})
    services: Services = field(init=False)

    def start(self, server):
        """Returns its URL, which is a new one each time. Its data is kept."""
        run = partial(postgres, durable=self.durable) if server == "postgres" else valkey
        return self.servers[server].enter_context(run(self.folder, self.secret))

    def stop(self, server):
        self.servers[server].close()

    async def reconnect(self):
        """After a change of `settings`."""
        await self.services.close()
        self.services = Services(Settings.read(self.settings))

    def gemini(self, **acts):
        """Takes `generation` and `embedding`, the fields of an `Act`, and `retired`, a list of models."""
        httpx.put(
            f"{self.settings['GOOGLE_GEMINI_BASE_URL']}/acts", json=acts, verify=False
        ).raise_for_status()

    def calls(self):
        return httpx.get(f"{self.settings['GOOGLE_GEMINI_BASE_URL']}/calls", verify=False).json()

    async def asker(self, language="en", plan="paid"):
        """A new member with an empty conversation."""
        id = uuid4()
        await members.save(
            self.services, members.MemberEntry(id=id, email=f"{id.hex}@example.org", plan=plan)
        )
        return Asker(id, drivers.token(id), str(await conversations.start(self.services, id, language)))

    async def script(self, turns):
        """Who asks what: conversations of a few turns, each in one language."""
        planned = []
        while len(planned) < turns:
            text, language = next(self.questions)
            asker = await self.asker(language)
            follow_ups = (text for text, other in self.questions if other == language)
            planned += [
                (asker, each) for each in (text, *itertools.islice(follow_ups, TURNS_A_CONVERSATION - 1))
            ]
        return planned[:turns]

    def source(self, function):
        """What Cloud Run is given for a function, with the bytecode that its builder adds."""
        source = self.folder / function
        if not source.exists():
            stage_function(function, self.services.desk, source)
            compileall.compile_dir(source, quiet=1)
        return source

    @contextmanager
    def function(self, name, *, source=None, programs=None, port=None, **settings):
        source, port = source or self.source(name), port or processes.free_port()
        program = (programs or Path(sys.executable).parent) / "functions-framework"
        log = self.folder / f"{name}-{port}.log"
        with (
            log.open("ab") as output,
            processes.running(
                [program, f"--target={name}", f"--host={LOOPBACK}", f"--port={port}"],
                output,
                ready=lambda: True,
                cwd=source,
                env={"PATH": os.defpath, "PYTHONPATH": source, **self.settings, **settings},
            ) as process,
        ):
            try:
                yield Instance(process, port, log)
            except Exception as error:
                unusual = [line for line in log.read_text().splitlines() if '"INFO"' not in line]
                error.add_note("\n".join(unusual[-10:]))
                raise


@asynccontextmanager
async def rig(folder=None, *, durable=False):
    """The sample desk's settings, with the articles of `material` embedded by the stand-in."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="helpdesk-speed-")))
        rig = Rig(scratch, durable, material(folder).articles, questions(folder))
        for server in rig.servers.values():
            stack.enter_context(server)
        desk = shutil.copytree(BMA, rig.folder / "desk") / "desk.toml"
        desk.write_text(desk.read_text("utf-8").replace("paid_per_day = 30", _LIMITS), "utf-8")
        port = processes.free_port()
        stack.enter_context(
            processes.running(
                [sys.executable, "-m", "tests.benchmarks.speed.model", str(port)],
                stack.enter_context(processes.sole_log(rig.folder / "gemini.log")),
                partial(processes.listening, port),
                cwd=ROOT,
            )
        )
        rig.settings = {
            "HELPDESK_DESK": str(desk),
            "DATABASE_URL": rig.start("postgres"),
            "UPSTASH_REDIS_REST_URL": rig.start("valkey"),
            "UPSTASH_REDIS_REST_TOKEN": rig.secret,
            "GEMINI_API_KEY": gemini.KEY,
            "GOOGLE_GEMINI_BASE_URL": f"http://{LOOPBACK}:{port}",
            "SUPABASE_JWT_SECRET": drivers.JWT_SECRET,
            "SUPABASE_JWT_ISSUER": drivers.ISSUER,
            "CRON_SECRET": drivers.CRON_SECRET,
        }
        migrate(rig.settings["DATABASE_URL"])
        rig.services = Services(Settings.read(rig.settings))
        try:
            await store.save(rig.services, rig.articles)
            yield rig
        finally:
            await rig.services.close()
