"""E-mail through any SMTP server."""

import asyncio
import hashlib
from collections import deque
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from email import policy
from email.message import EmailMessage
from email.utils import formatdate, parseaddr
from urllib.parse import unquote, urlsplit

import aiosmtplib

from shared.alerts.outcome import Fault, SendResult, detail
from shared.core.errors import Invalid
from shared.core.settings import Settings

_PORTS = {"smtp": 587, "smtps": 465}
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_GOODBYE_SECONDS = 0.5
# SMTP has no idempotency key. This process repeats no message, and all copies of one share a Message-ID.
_accepted: deque[str] = deque(maxlen=500)


async def send(
    settings: Settings, to: Sequence[str], subject: str, text: str, html: str, key: str, seconds: float
) -> SendResult:
    if key in _accepted:
        return SendResult("accepted")
    if not all(address.isascii() and address.isprintable() for address in to):
        return SendResult("failed", "The address has letters that a mail server may not take.", "address")
    try:
        async with asyncio.timeout(seconds), _connected(settings) as server:
            await server.mail(parseaddr(settings.sender)[1])
            for address in to:
                await server.rcpt(address)
            await server.data(_message(settings.sender, to, subject, text, html, key))
            _accepted.append(key)
    except (aiosmtplib.SMTPException, OSError, Invalid) as error:
        if key not in _accepted:  # Time may run out during the goodbye.
            return _failure(error, shared=len(to) > 1)
    return SendResult("accepted")


async def try_out(settings: Settings, seconds: float) -> SendResult:
    """Sign in to the server and name the sender, but send nothing."""
    try:
        async with asyncio.timeout(seconds), _connected(settings) as server:
            await server.mail(parseaddr(settings.sender)[1])
    except (aiosmtplib.SMTPException, OSError, Invalid) as error:
        return _failure(error)
    return SendResult("accepted")


@asynccontextmanager
async def _connected(settings: Settings) -> AsyncIterator[aiosmtplib.SMTP]:
    try:
        url = urlsplit(settings.smtp_url)
        port = url.port or _PORTS[url.scheme]
        if url.scheme not in _PORTS or not url.hostname or url.path.strip("/") or url.query or url.fragment:
            raise ValueError
    except (ValueError, KeyError):  # Their messages may quote the password.
        raise Invalid(
            "SMTP_URL is not like smtp://USER:PASSWORD@HOST:587, with signs percent-encoded."
        ) from None
    tls = url.scheme == "smtps" or port == _PORTS["smtps"]
    server = aiosmtplib.SMTP(
        hostname=url.hostname,
        port=port,
        username=unquote(url.username) if url.username else None,
        password=unquote(url.password or ""),
        local_hostname=_domain(settings.sender),
        use_tls=tls,
        # Neither a password nor a sign-in code leaves this machine unencrypted.
        start_tls=not tls and url.hostname not in _THIS_MACHINE,
    )
    try:
        await server.connect()
        yield server
        with suppress(aiosmtplib.SMTPException):
            await server.quit(timeout=_GOODBYE_SECONDS)
    finally:
        server.close()


def _message(sender: str, to: Sequence[str], subject: str, text: str, html: str, key: str) -> bytes:
    message = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
    message["From"], message["To"] = sender, ", ".join(to)
    # Python would decode a member's `=?...?=`, line breaks and all.
    message["Subject"] = subject.replace("=?", "= ?")
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = f"<{hashlib.sha256(key.encode()).hexdigest()[:32]}@{_domain(sender)}>"
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
    return message.as_bytes()


def _domain(sender: str) -> str:
    return parseaddr(sender)[1].rpartition("@")[2] or "localhost"


def _failure(error: Exception, shared: bool = False) -> SendResult:
    if isinstance(error, Invalid):
        return SendResult("queued", error.message, "key")
    if not isinstance(error, aiosmtplib.SMTPResponseException):
        said = detail("The mail server", str(error) or "no answer in time")
        return SendResult("queued", said, "down", may_arrive=isinstance(error, TimeoutError))
    fault = _fault(error)
    # An e-mail that fails for several is sent to each alone, so one full mailbox holds nobody else up.
    final = fault in ("address", "other") or (shared and isinstance(error, aiosmtplib.SMTPRecipientRefused))
    return SendResult("failed" if final else "queued", detail(f"SMTP {error.code}", error.message), fault)


def _fault(error: aiosmtplib.SMTPResponseException) -> Fault:
    """By the reply's code, and the status of RFC 3463 that starts its text."""
    if error.message.startswith("5.4.5"):  # Gmail's daily limit.
        return "limit"
    if error.code < 500:
        return "down"
    if isinstance(error, aiosmtplib.SMTPAuthenticationError) or error.code == 530:
        return "key"
    # 5.7 is the server's policy, such as a refusal to relay, whichever command it answers.
    if isinstance(error, aiosmtplib.SMTPSenderRefused) or error.message.startswith("5.7."):
        return "sender"
    return "address" if isinstance(error, aiosmtplib.SMTPRecipientRefused) else "other"
