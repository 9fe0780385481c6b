"""Caddy in front of a public desk. It fetches the certificate and renews it."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from infra.local import processes
from infra.local.address import Address
from infra.local.processes import LOOPBACK
from infra.local.programs import CADDY, program
from shared.core.errors import Invalid

# Caddy replaces a caller's own X-Forwarded-For with the address that it saw.
_CADDYFILE = """\
{{
	admin off
	persist_config off
	skip_install_trust
	grace_period 3s
	{options}
	log {{
		# These would record members' addresses and links.
		exclude http.log.error http.handlers.reverse_proxy http.stdlib
	}}
}}

{address} {{
	{site}
	reverse_proxy {upstream}
}}
"""


def caddyfile(address: Address, port: int) -> str:
    options, site = [], ['header Strict-Transport-Security "max-age=31536000"']
    if not address.is_public_name:
        options, site = ["auto_https disable_redirects"], ["tls internal"]
    if interface := _interface(address):
        site.append(f"bind {interface}")
    return _CADDYFILE.format(
        options="\n\t".join(options), address=address, site="\n\t".join(site), upstream=f"{LOOPBACK}:{port}"
    )


@contextmanager
def caddy(folder: Path, address: Address, port: int) -> Iterator[None]:
    """Pass what comes to `address` on to `port`. The certificates are kept in `folder`/caddy."""
    home = (folder / "caddy").resolve()
    home.mkdir(mode=0o700, exist_ok=True)
    (home / "Caddyfile").write_text(caddyfile(address, port))
    command: list[str | Path] = [program("caddy", CADDY), "run", "--config", "Caddyfile"]
    places = dict.fromkeys(("HOME", "XDG_CONFIG_HOME"), str(home)) | {"XDG_DATA_HOME": str(home.parent)}
    with processes.sole_log(folder / "caddy.log") as log:
        for each in (address.port or 443, *([80] if address.is_public_name else [])):
            _check_free(_interface(address), each)

        def ready() -> bool:
            return b"serving initial configuration" in Path(log.name).read_bytes()

        with processes.kept_running("Caddy", command, log, ready, cwd=home, env=places):
            yield


def _interface(address: Address) -> str:
    """Empty for all of them."""
    if not address.is_this_machine:
        return ""
    return LOOPBACK if address.host.endswith("localhost") else address.host


def _check_free(interface: str, port: int) -> None:
    """Caddy would share the port with another Caddy, and each would get half of the members."""
    try:
        family = socket.AF_INET6 if ":" in interface else socket.AF_INET
        socket.create_server((interface, port), family=family).close()
    except PermissionError:
        raise Invalid(f"This user may not open port {port}. Add --install: the service may.") from None
    except OSError:
        raise Invalid(
            f"Another program has port {port}. Stop it, or make it the proxy with --port N."
        ) from None
