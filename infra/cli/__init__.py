"""The `helpdesk` command.

Each subcommand is a module of this package, imported only when it is asked for. It defines
`add_arguments(parser)` and `run(arguments)`, which may be async and may return an exit status.
"""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Coroutine, Sequence

from shared.core.errors import DatabaseDown, Problem

COMMANDS = {
    "serve": "Run the whole desk on this machine.",
    "token": "Make a member on the local stack and print their token.",
    "ask": "Ask the desk a question.",
    "ingest": "Import files, folders and websites as articles.",
    "export": "Write the articles out as Markdown.",
    "eval": "Measure the desk on a set of questions.",
    "members": "List, add, change, import and erase members.",
    "sign-in": "Print a one-time link that signs somebody in.",
    "init": "Start a new desk.",
    "settings": "Start the .env file of a serverless desk, with new secrets.",
    "language": "Start the file of another language.",
    "migrate": "Create or upgrade the database's tables.",
    "schedule": "Have Upstash's QStash, or Supabase's pg_cron, run the crons.",
    "deploy": "Migrate, and deploy to Cloud Run and Cloud Scheduler.",
    "backup": "Save the desk's database to a file.",
    "restore": "Load a backup into a database.",
    "doctor": "Check every setting and service, and say how to mend what is wrong.",
}
_LOCAL_EXTRA = {"filelock", "platformdirs", "rattler", "rich"}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal that cannot show ṭ should not end the command.
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="helpdesk", description="A help desk that answers from your own documents."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    parser.set_defaults(run=lambda _: parser.print_help())
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(name, help=summary, description=summary)
            if words[:1] == [name]:
                module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
                module.add_arguments(command)
                command.set_defaults(run=module.run)
        arguments = parser.parse_args(words)
        status = arguments.run(arguments)
        if isinstance(status, Coroutine):
            import asyncio

            status = asyncio.run(status)
        sys.stdout.flush()
        return int(status or 0)
    except DatabaseDown:
        return _fail("The database does not answer. Check DATABASE_URL, or run `helpdesk doctor`.")
    except Problem as problem:
        return _fail(problem.message or problem.code.replace("_", " "))
    except ModuleNotFoundError as error:
        if error.name not in _LOCAL_EXTRA:
            raise
        return _fail(f'This needs {error.name}. Install the `local` extra: pip install ".[local]"')
    except BrokenPipeError:  # As in `helpdesk members list | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except KeyboardInterrupt:
        return 130


def _fail(message: str) -> int:
    print(f"helpdesk: {message}", file=sys.stderr)
    return 1
