"""A real SMTP server, which asks for a password and keeps what it is sent."""

import asyncio
import re
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from infra.local.processes import free_port

SENDER = "Ṭanpuina <desk@example.org>"


class SmtpStandIn:
    """`refusals` holds the reply for a sender's or recipient's address."""

    def __init__(self):
        self.sent = []
        self.refusals = {}
        self.hangs = False

    def to(self, address):
        return [mail for recipients, mail in self.sent if address in recipients]

    def code(self, address):
        return re.search(r"\d{8}", self.to(address)[-1].get_body("plain").get_content())[0]

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from = address
        return self.refusals.get(address, "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.sent.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        if self.hangs:
            await asyncio.sleep(600)
        return "250 OK"


def _authenticate(server, session, envelope, mechanism, given):
    return AuthResult(success=tuple(given) == (b"desk@example.org", b"p/ss word"), handled=False)


@contextmanager
def running(**options):
    stand_in, port = SmtpStandIn(), free_port()
    stand_in.url = f"smtp://desk%40example.org:p%2Fss%20word@127.0.0.1:{port}"
    options = {"authenticator": _authenticate, "auth_require_tls": False, **options}
    controller = Controller(stand_in, "127.0.0.1", port, server_hostname="mail.test", **options)
    controller.start()
    try:
        yield stand_in
    finally:
        controller.stop()
