import argparse
import asyncio
import os
import signal
import socket
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from infra.local import ocr, public, samples, server, service
from infra.local.address import Address
from infra.local.caddy import caddy
from infra.local.folder import HOME, LATEST, DataFolder
from infra.local.workers import affordable, workers
from infra.migrate import migrate
from shared.ai.failures import AIFailure
from shared.core import desk as desks
from shared.core.errors import Invalid
from shared.core.settings import Settings
from shared.knowledge import glossary
from shared.services import Services


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=_port, metavar="N", help="default 8000; 0 takes any")
    parser.add_argument("--data-dir", type=Path, metavar="DIR", help=f"default {HOME}/<the desk's name>")
    parser.add_argument("--desk", metavar="NAME_OR_PATH", help="bma (default), concierge, civic or a folder")
    parser.add_argument("--empty", action="store_true", help="load no sample articles")
    real = parser.add_argument_group("a real desk on this server")
    real.add_argument(
        "--public",
        metavar="URL",
        help="serve members at this address, with HTTPS; with --port, behind your own proxy",
    )
    real.add_argument("--install", action="store_true", help="run it as a service, also after a reboot")
    real.add_argument("--workers", type=_workers, metavar="N", help="default: one for each core")


def run(arguments: argparse.Namespace) -> None:
    # A script's background job ignores SIGINT, and its servers would inherit that while they start.
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.default_int_handler)
    if arguments.public is None:
        _run_demo(arguments)
    else:
        _run_public(arguments, Address.read(arguments.public))


def _run_demo(arguments: argparse.Namespace) -> None:
    if arguments.install or arguments.workers:
        raise Invalid("--install and --workers need --public URL.")
    before = DataFolder(arguments.data_dir).environment().get("HELPDESK_DESK") if arguments.data_dir else None
    desk, name = _desk(arguments.desk or before or Settings.read().helpdesk_desk, before, arguments.data_dir)
    folder = DataFolder(arguments.data_dir or HOME / name)
    if folder.is_public:
        raise Invalid(f"{folder.path} holds a real desk, which has no demo sign-in. Give --public URL.")
    port = 8000 if arguments.port is None else arguments.port
    _start(arguments, folder, port, {"HELPDESK_DESK": desk})


def _run_public(arguments: argparse.Namespace, address: Address) -> None:
    folder = DataFolder(arguments.data_dir or HOME / "public")
    own_proxy = arguments.port is not None
    if address.scheme == "http" and not own_proxy:
        raise Invalid("Give an https:// address, or --port N.")
    public.refuse_demo(folder, Settings.read())
    if arguments.install:
        service.check(folder)
    before = str(folder.desk) if folder.desk.is_dir() else folder.environment().get("HELPDESK_DESK")
    named = arguments.desk or os.environ.get("HELPDESK_DESK") or before
    # A restored desk's own folder may be given again, in place of the copy.
    desk = _desk(named, None if folder.desk.is_dir() else before, folder.path)[0] if named else None
    public.prepare(folder, new_desk=desk is None)
    desk = desk or str(folder.desk.resolve())
    if arguments.install:
        options = {"public": address, "desk": desk, "port": arguments.port, "workers": arguments.workers}
        words = [f"--{name}={value}" for name, value in options.items() if value is not None]
        _say("Starting the service. The first start fetches about 800 MB.")
        service.install(folder, words + ["--empty"] * arguments.empty)
        _remember(arguments, folder)
        print(f"Ready: {address}")
        _say(public.first_step(folder))
        return
    header = os.environ.get("HELPDESK_ADDRESS_HEADER") if own_proxy else None
    chosen = {
        "HELPDESK_DESK": desk,
        "HELPDESK_URL": str(address),
        "HELPDESK_ADDRESS_HEADER": header or "x-forwarded-for",
    }
    _start(arguments, folder, arguments.port or 0, chosen, https=None if own_proxy else address)


def _start(
    arguments: argparse.Namespace,
    folder: DataFolder,
    port: int,
    chosen: dict[str, str],
    https: Address | None = None,
) -> None:
    with suppress(KeyboardInterrupt), folder.claimed(), server.listening(port) as listener:
        chosen = {"HELPDESK_URL": os.environ.get("HELPDESK_URL") or server.own_address(listener), **chosen}
        _say(f"Starting the desk in {folder.path}")
        with folder.servers({**os.environ, **chosen}) as environment:
            migrate(environment["DATABASE_URL"])
            environment["HELPDESK_EMBEDDINGS"] = _embeddings(Settings.read(environment), folder)
            environment["HELPDESK_RERANKER"] = _reranker(Settings.read(environment))
            _remember(arguments, folder)
            asyncio.run(_serve(arguments, environment, folder, listener, https))


async def _serve(
    arguments: argparse.Namespace,
    environment: dict[str, str],
    folder: DataFolder,
    listener: socket.socket,
    https: Address | None,
) -> None:
    services = Services(Settings.read(environment), ocr=ocr.text_of)
    try:
        if not arguments.empty:
            await samples.load_once(services, folder)
        with ExitStack() as running:
            if folder.is_public:
                await public.clear_demo(services)
                others = (arguments.workers or affordable()) - 1
                running.enter_context(workers(others, folder.path, listener, environment))
                if not await services.db.value("select exists (select from helpdesk.staff)"):
                    _say(public.first_step(folder))
            if https:
                running.enter_context(caddy(folder.path, https, listener.getsockname()[1]))
            running.enter_context(folder.published(environment))
            if not services.settings.writing_models:
                _say("Answers are quoted from the articles. GEMINI_API_KEY or OPENAI_MODEL has them written.")
            print(f"Ready: {https or server.own_address(listener)}", flush=True)
            await server.serve(services, listener, folder)
    finally:
        await services.close()


def _remember(arguments: argparse.Namespace, folder: DataFolder) -> None:
    """So that other commands need no --data-dir."""
    if arguments.data_dir is None:
        LATEST.unlink(missing_ok=True)
        LATEST.symlink_to(folder.path.name)


def _desk(desk: str, before: str | None, data: Path | None) -> tuple[str, str]:
    """The setting that finds this desk, and its name."""
    # Other commands read the setting from other working folders.
    if os.sep in desk or not (desks.SEEDS / desk).is_dir():
        desk = str(Path(desk).resolve())
    loaded = desks.load(desk)
    glossary.read(loaded)  # A chat would only log a fault in it, and go on without.
    name = loaded.folder.name
    if before and name not in (Path(before).name, Path(before).parent.name):
        raise Invalid(f"{data} holds the data of the desk {before}. Choose another --data-dir.")
    return desk, name


def _embeddings(settings: Settings, folder: DataFolder) -> str:
    if "helpdesk_embeddings" in settings.model_fields_set:
        if settings.helpdesk_embeddings not in ("local", "multilingual"):
            return settings.helpdesk_embeddings
    elif settings.gemini_api_key:
        return "gemini"
    elif not folder.holds(settings.database_url):
        _say("Searching by keyword. HELPDESK_EMBEDDINGS=local would replace this database's vectors.")
        return "none"
    from shared.ai.minilm import MiniLM
    from shared.ai.multilingual import Multilingual

    many = settings.helpdesk_embeddings == "multilingual"
    _say(f"Loading the embedding model (a {480 if many else 90} MB download on the first run)")
    try:
        (Multilingual() if many else MiniLM()).load()
    except AIFailure as failure:
        _say(f"Searching by keyword until the next start, because {failure}")
        return "none"
    return "multilingual" if many else "local"


def _reranker(settings: Settings) -> str:
    if settings.helpdesk_reranker == "none":
        return "none"
    from shared.ai.local_reranker import LocalReranker

    _say("Loading the reranker (a 220 MB download on the first run)")
    try:
        LocalReranker().load()
    except AIFailure as failure:
        _say(f"Searching without it until the next start, because {failure}")
        return "none"
    return "auto"


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)


def _workers(text: str) -> int:
    most = max(os.cpu_count() or 1, 4)  # Postgres has connections for so many.
    if not text.isdecimal() or not 1 <= int(text) <= most:
        raise argparse.ArgumentTypeError(f"give a number from 1 to {most}")
    return int(text)


def _say(news: str) -> None:
    print(news, file=sys.stderr)
