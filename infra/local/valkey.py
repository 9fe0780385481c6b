"""A Valkey server behind the Upstash gateway, kept in a folder."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from infra.local import processes
from infra.local.processes import LOOPBACK
from infra.local.programs import program


@contextmanager
def valkey(folder: Path, token: str) -> Iterator[str]:
    """Run the server in `folder`/valkey and give the address of its REST gateway."""
    data = folder / "valkey"
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        processes.sole_log(folder / "valkey.log") as log,
        processes.sole_log(folder / "gateway.log") as gateway_log,
    ):
        server = program("valkey-server")
        port = processes.free_port()
        # In a file, since other users of the machine can read a command line.
        (data / "valkey.conf").write_text(
            f"bind {LOOPBACK}\nport {port}\nrequirepass {token}\nappendonly yes\n"
        )
        with processes.kept_running(
            "Valkey", [server, "valkey.conf"], log, lambda: processes.listening(port), cwd=data
        ):
            gateway_port = processes.free_port()
            with processes.kept_running(
                "Valkey's gateway",
                [sys.executable, "-P", Path(__file__).with_name("gateway.py"), str(gateway_port), str(port)],
                gateway_log,
                lambda: processes.listening(gateway_port),
                env={**os.environ, "UPSTASH_REDIS_REST_TOKEN": token},
            ):
                yield f"http://{LOOPBACK}:{gateway_port}"
