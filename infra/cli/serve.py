import argparse
import asyncio
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

from infra.local import ocr, samples, server
from infra.local.folder import HOME, LATEST, DataFolder
from infra.local.processes import LOOPBACK
from infra.migrate import migrate
from shared.ai.failures import AIFailure
from shared.core import desk as desks
from shared.core.errors import Invalid
from shared.core.settings import Settings
from shared.knowledge import glossary
from shared.services import Services


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=_port, default=8000, metavar="N", help="default 8000; 0 takes any")
    parser.add_argument("--data-dir", type=Path, metavar="DIR", help=f"default {HOME}/<the desk's name>")
    parser.add_argument("--desk", metavar="NAME_OR_PATH", help="bma (default), concierge, civic or a folder")
    parser.add_argument("--empty", action="store_true", help="load no sample articles")


def run(arguments: argparse.Namespace) -> None:
    # A script's background job ignores SIGINT, and its servers would inherit that while they start.
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.default_int_handler)
    desk, folder = _desk_and_folder(arguments)
    with suppress(KeyboardInterrupt), folder.claimed(), server.listening(arguments.port) as listener:
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        chosen = {"HELPDESK_DESK": desk, "HELPDESK_URL": os.environ.get("HELPDESK_URL") or address}
        _say(f"Starting the desk in {folder.path}")
        with folder.servers({**os.environ, **chosen}) as environment:
            migrate(environment["DATABASE_URL"])
            environment["HELPDESK_EMBEDDINGS"] = _embeddings(Settings.read(environment), folder)
            environment["HELPDESK_RERANKER"] = _reranker(Settings.read(environment))
            if arguments.data_dir is None:
                LATEST.unlink(missing_ok=True)
                LATEST.symlink_to(folder.path.name)
            asyncio.run(_serve(environment, folder, listener, address, empty=arguments.empty))


async def _serve(
    environment: dict[str, str], folder: DataFolder, listener: socket.socket, address: str, *, empty: bool
) -> None:
    services = Services(Settings.read(environment), ocr=ocr.text_of)
    try:
        if not empty:
            await samples.load_once(services, folder)
        with folder.published(environment):
            if not services.settings.gemini_api_key:
                _say("Answers are quoted from the articles. Set GEMINI_API_KEY to have them written.")
            print(f"Ready: {address}", flush=True)
            await server.serve(services, listener)
    finally:
        await services.close()


def _desk_and_folder(arguments: argparse.Namespace) -> tuple[str, DataFolder]:
    before = DataFolder(arguments.data_dir).environment().get("HELPDESK_DESK") if arguments.data_dir else None
    desk = arguments.desk or before or Settings.read().helpdesk_desk
    # Other commands read the setting from other working folders.
    if os.sep in desk or not (desks.SEEDS / desk).is_dir():
        desk = str(Path(desk).resolve())
    loaded = desks.load(desk)
    glossary.read(loaded)  # A chat would only log a fault in it, and go on without.
    name = loaded.folder.name
    if before and name not in (Path(before).name, Path(before).parent.name):
        raise Invalid(f"{arguments.data_dir} holds the data of the desk {before}. Choose another --data-dir.")
    return desk, DataFolder(arguments.data_dir or HOME / name)


def _embeddings(settings: Settings, folder: DataFolder) -> str:
    if "helpdesk_embeddings" in settings.model_fields_set:
        if settings.helpdesk_embeddings != "local":
            return settings.helpdesk_embeddings
    elif settings.gemini_api_key:
        return "gemini"
    elif not folder.holds(settings.database_url):
        _say("Searching by keyword. HELPDESK_EMBEDDINGS=local would replace this database's vectors.")
        return "none"
    from shared.ai.minilm import MiniLM

    _say("Loading the embedding model (a 90 MB download on the first run)")
    try:
        MiniLM().load()
    except AIFailure as failure:
        _say(f"Searching by keyword until the next start, because {failure}")
        return "none"
    return "local"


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


def _say(news: str) -> None:
    print(news, file=sys.stderr)
