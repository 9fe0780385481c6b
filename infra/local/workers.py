"""More processes that answer on the same socket, so that a public desk uses every core.

Each runs as `python -m infra.local.workers SOCKET OUTPUT`, with two open file descriptors.
"""

import asyncio
import os
import socket
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from infra.local import ocr, processes, server
from infra.site import Site
from shared.core.settings import Settings
from shared.services import Services

# A worker holds its own copy of the models. The rest is its share of Postgres and of the system.
_BYTES_EACH = 800 * 2**20


def affordable() -> int:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(os.cpu_count() or 1, memory // _BYTES_EACH))


@contextmanager
def workers(
    count: int, folder: Path, listener: socket.socket, environment: Mapping[str, str]
) -> Iterator[None]:
    with ExitStack() as running:
        # What they log goes where ours does. Their own files get only what stops them from starting.
        output = running.enter_context(os.fdopen(os.dup(sys.stderr.fileno()), "wb"))
        descriptors = (listener.fileno(), output.fileno())
        for number in range(2, count + 2):
            running.enter_context(
                processes.kept_running(
                    f"Worker {number}",
                    [sys.executable, "-P", "-m", __name__, *map(str, descriptors)],
                    running.enter_context(processes.sole_log(folder / f"worker-{number}.log")),
                    ready=lambda: True,  # It takes no request until it can answer.
                    env={**os.environ, **environment},
                    pass_fds=descriptors,
                )
            )
        yield


async def _work(listener: socket.socket) -> None:
    services = Services(Settings.read(), ocr=ocr.text_of)
    try:
        await services.load_clients()
        await server.answer(server.behind_proxy(Site(services)), listener)
    finally:
        await services.close()


if __name__ == "__main__":
    with os.fdopen(int(sys.argv[2]), "w", buffering=1) as sys.stderr, suppress(KeyboardInterrupt):
        sys.stdout = sys.stderr
        asyncio.run(_work(socket.socket(fileno=int(sys.argv[1]))))
