"""Requests to other people's servers: only to public addresses, and only for so long and so much."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2

from functions.ingest.sources import addresses

AGENT = "HelpdeskBot"
SECONDS = 25
MAX_PAGE_BYTES = 5_000_000
MAX_FILE_BYTES = 25_000_000
_REDIRECTS = 5
_LONGEST_PAUSE = timedelta(days=1)
_GLOBAL_UNICAST, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")


class Failed(Exception):
    """The message tells an admin why an address could not be read."""


class Busy(Exception):
    def __init__(self, wait: timedelta) -> None:
        self.wait = wait


@dataclass
class Fetched:
    url: str
    status: int
    headers: httpx2.Headers
    body: bytes

    @property
    def location(self) -> str | None:
        moved = self.status in (301, 302, 303, 307, 308) and "location" in self.headers
        return addresses.tidy(self.headers["location"], self.url) if moved else None


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        # These carry an IPv4 address, which is where the packets end up.
        inner = IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        return is_public(str(inner)) if inner else ip in _GLOBAL_UNICAST and ip.is_global
    return ip.is_global and not ip.is_multicast and ip not in ip_network("192.0.0.0/24")


async def checked(host: str, *, trusted: bool = False) -> list[str]:
    """The host's addresses, if all of them may be fetched."""
    try:
        found = await resolve(host)
    except (OSError, UnicodeError):
        raise Failed(f"No server is called {host}. Check the spelling.") from None
    if not trusted and not all(map(is_public, found)):
        raise Failed(f"{host} is not on the public internet. Only “helpdesk ingest” can add such an address.")
    return sorted(found, key=lambda address: ":" in address)  # Many hosts have no route for IPv6.


class Fetcher:
    """Each host is looked up once, and the connection goes to the very address that was checked."""

    def __init__(self, now: Callable[[], datetime], trusted_host: str | None) -> None:
        self._now = now
        self._trusted_host = trusted_host
        self._addresses: dict[str, list[str]] = {}
        # One for each host, since a connection is reused by address and its certificate is for one name.
        self._transports: dict[str, httpx2.AsyncHTTPTransport] = {}
        self.received = 0

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    async def follow(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        before: Callable[[str], Awaitable[None]] | None = None,
    ) -> Fetched:
        """`before` may refuse an address that a redirect leads to."""
        for _ in range(_REDIRECTS + 1):
            reply = await self.get(url, headers)
            if not reply.location:
                return reply
            url = reply.location
            if before:
                await before(url)
        raise Failed("It redirects too many times.")

    async def get(self, url: str, headers: Mapping[str, str] | None = None) -> Fetched:
        try:
            async with asyncio.timeout(SECONDS):
                response = await self._send(httpx2.URL(url), headers or {})
                try:
                    self._raise_if_busy(response)
                    return Fetched(url, response.status_code, response.headers, await self._body(response))
                finally:
                    await response.aclose()
        except TimeoutError:
            raise Failed(f"It did not answer within {SECONDS} seconds.") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise Failed("Its security certificate is not valid.") from None
            raise Failed("It could not be reached.") from None

    async def _send(self, url: httpx2.URL, headers: Mapping[str, str]) -> httpx2.Response:
        host = url.raw_host.decode()
        if host not in self._addresses:
            self._addresses[host] = await checked(host, trusted=host == self._trusted_host)
        if host not in self._transports:
            self._transports[host] = httpx2.AsyncHTTPTransport()
        sent = {"Host": url.netloc.decode(), "User-Agent": f"{AGENT}/1.0", "Accept": "*/*", **headers}

        async def to(address: str) -> httpx2.Response:
            request = httpx2.Request(
                "GET",
                url.copy_with(host=address),
                headers=sent | {"Accept-Encoding": "gzip"},
                extensions={"sni_hostname": host, "timeout": {"connect": SECONDS / 3}},
            )
            return await self._transports[host].handle_async_request(request)

        *first, last = self._addresses[host]
        for address in first:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return await to(address)
        return await to(last)

    def _raise_if_busy(self, response: httpx2.Response) -> None:
        asked = response.headers.get("retry-after", "").strip()
        if response.status_code == 429 or (response.status_code == 503 and asked):
            try:
                seconds = int(asked[:9]) if asked.isdecimal() else None
                wait = (
                    parsedate_to_datetime(asked) - self._now() if seconds is None else timedelta(0, seconds)
                )
            except (ValueError, TypeError):
                wait = timedelta(minutes=1)
            raise Busy(min(max(wait, timedelta(seconds=1)), _LONGEST_PAUSE))

    async def _body(self, response: httpx2.Response) -> bytes:
        kind = response.headers.get("content-type", "").lower()
        if kind.startswith(("image/", "audio/", "video/")):
            return b""
        most = MAX_PAGE_BYTES if "html" in kind else MAX_FILE_BYTES
        body = bytearray()
        async for piece in response.aiter_bytes():  # Unpacked a little at a time.
            body += piece
            self.received += len(piece)
            if len(body) > most:
                raise Failed(f"It is larger than {most // 1_000_000} MB.")
        return bytes(body)
