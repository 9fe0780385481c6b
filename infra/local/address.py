"""The address at which members reach a public desk."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from shared.core.errors import Invalid

_NAME = re.compile(r"[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*")
_PRIVATE_ENDINGS = (".localhost", ".local", ".internal", ".home.arpa", ".test", ".example", ".invalid")


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int | None  # None when it is the scheme's own, which browsers leave out of an origin.

    @classmethod
    def read(cls, text: str) -> Self:
        wrong = Invalid(f"--public takes an address with no path, like https://help.example.org, not {text}")
        try:
            parts = urlsplit(text if "://" in text else f"https://{text}")
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        except ValueError:
            raise wrong from None
        extras = parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc
        if parts.scheme not in ("http", "https") or extras or port == 0:
            raise wrong
        address = cls(parts.scheme, host, None if port == {"http": 80, "https": 443}[parts.scheme] else port)
        if not (address._ip or _NAME.fullmatch(host)):
            raise wrong
        if address.scheme == "http" and not address.is_this_machine:
            raise Invalid(f"Over http, anybody on the way can read members' sign-ins. Use https://{host}")
        return address

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}" + (f":{self.port}" if self.port else "")

    @property
    def is_this_machine(self) -> bool:
        return self._ip.is_loopback if self._ip else f".{self.host}".endswith(".localhost")

    @property
    def is_public_name(self) -> bool:
        """Whether a certificate authority could vouch for it."""
        return not self._ip and "." in self.host and not self.host.endswith(_PRIVATE_ENDINGS)

    @property
    def _ip(self) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
        try:
            return ipaddress.ip_address(self.host)
        except ValueError:
            return None
