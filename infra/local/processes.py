"""Child servers that never outlive the process that started them."""

import fcntl
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from shared.core.errors import Invalid

LOOPBACK = "127.0.0.1"
_PATIENCE_SECONDS = 60
_LOOK_SECONDS = 0.25

# The server's standard input is a pipe that only its parent can write to. However the parent ends,
# `kill -9` included, the pipe closes, `read` returns and the server is asked to shut down.
_TETHER = 'exec 9<&0; (read _ <&9; kill -INT 0) & exec "$@" </dev/null 9<&-'


@contextmanager
def sole_log(path: Path) -> Iterator[IO[bytes]]:
    """A server's log, which is also its lock: every process of the server inherits it as its output,
    so it is free only when the last of them has gone."""
    with path.open("ab") as log:
        if not _wait(lambda: try_lock(log)):
            raise Invalid(f"A server from an earlier run still has {path} open. Stop it and try again.")
        log.truncate(0)
        yield log


def try_lock(file: IO[bytes], *, shared: bool = False) -> bool:
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def running(
    command: Sequence[str | Path], log: IO[bytes], ready: Callable[[], bool], **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a server from when it is `ready` to the end of the block. `options` go to `Popen`."""
    with subprocess.Popen(
        ["/bin/sh", "-c", _TETHER, "sh", *command],
        stdin=subprocess.PIPE,
        stdout=log,
        stderr=log,
        start_new_session=True,
        **options,
    ) as server:
        if not _wait(lambda: server.poll() is not None or ready()) or server.returncode is not None:
            raise failure(command[0], log)
        yield server


@contextmanager
def kept_running(
    name: str, command: Sequence[str | Path], log: IO[bytes], ready: Callable[[], bool], **options: Any
) -> Iterator[None]:
    """As `running`, but a server that dies is started again, and the terminal is told."""
    ending = threading.Event()
    with ExitStack() as current:

        def start() -> subprocess.Popen[bytes]:
            current.close()
            return current.enter_context(running(command, log, ready, **options))

        def watch(server: subprocess.Popen[bytes]) -> None:
            pause = _LOOK_SECONDS
            while not ending.wait(pause):
                if server.poll() is None:
                    continue
                print(f"{name} stopped, and is being started again. Its log is {log.name}", file=sys.stderr)
                try:
                    server, pause = start(), _LOOK_SECONDS
                    print(f"{name} is running again.", file=sys.stderr)
                except Invalid as problem:  # Its children may still be leaving, or the disk may be full.
                    pause = min(2 * pause, _PATIENCE_SECONDS)
                    print(problem, file=sys.stderr)

        watcher = threading.Thread(target=watch, args=[start()], daemon=True)
        watcher.start()
        try:
            yield
        finally:
            ending.set()
            watcher.join()


def failure(program: str | Path, log: IO[bytes]) -> Invalid:
    last_lines = "\n".join(Path(log.name).read_text(errors="replace").splitlines()[-10:])
    return Invalid(f"{Path(program).name} did not start. The end of {log.name}:\n{last_lines}")


def free_port() -> int:
    """A port that the system gives to nobody else for a minute, so that a server has time to take it.

    The closed connection leaves it in TIME_WAIT, where it can be bound only by its number.
    """
    with socket.create_server((LOOPBACK, 0)) as server, socket.create_connection(server.getsockname()):
        server.accept()[0].close()
        return int(server.getsockname()[1])


def listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((LOOPBACK, port)) == 0


def _wait(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
