import ssl
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from functions.admin.alerting import reach
from infra.doctor import alerts as doctor
from shared.alerts import email
from tests.channels import configure
from tests.stand_ins import smtp as stand_in


async def send(services, subject="Hello", key=None, seconds=10):
    to = ["a@example.org"]
    return await email.send(
        services.settings, to, subject, "Ṭha\n.\nend", key=key or uuid4().hex, seconds=seconds
    )


async def test_one_refused_address_costs_nobody_else_their_alert(services, smtp, person, paid, escalate):
    for name in ("good", "gone", "full"):
        await person(name=name, email=f"{name}@example.org", role="admin")
    smtp.refusals = {"gone@example.org": "550 5.1.1 No such user", "full@example.org": "452 4.2.2 Full"}
    await escalate(paid, "Min ṭanpui rawh")
    [(recipients, mail)] = smtp.sent
    assert (recipients, "Min ṭanpui rawh" in mail.get_body("plain").get_content()) == (
        ["good@example.org"],
        True,
    )
    rows = await services.db.all("select address, status from helpdesk.deliveries where channel = 'email'")
    assert {row["address"][:4]: row["status"] for row in rows} == {
        "good": "accepted",
        "gone": "failed",
        "full": "queued",
    }


async def test_text_stays_text_and_a_key_is_sent_once(services, smtp):
    key = uuid4().hex
    for _ in range(2):
        sent = await send(services, "Ṭ\r\nBcc: b@example.org =?utf-8?q?=0ABcc:_c?=", key)
        assert sent.status == "accepted"
    [(_, mail)] = smtp.sent
    assert (mail["Bcc"], mail["From"], mail["Subject"][:6]) == (None, stand_in.SENDER, "Ṭ Bcc:")
    assert mail.get_content().splitlines() == ["Ṭha", ".", "end"]


@pytest.mark.parametrize("password", ["wrong-secret", "un/encoded-secret"])
async def test_a_wrong_password_is_named_and_never_shown(services, smtp, on_call, paid, escalate, password):
    configure(services, smtp_url=smtp.url.replace("p%2Fss%20word", password))
    await escalate(paid)
    [trouble] = (await reach.channels(services)).troubles
    findings = str([finding async for finding in doctor.check(services)])
    assert "SMTP_URL" in trouble.remedy
    assert ("No e-mail would go out" in findings, "-secret" in findings) == (True, False)


async def test_a_refused_sender_and_a_silence_are_tried_again(services, smtp):
    smtp.refusals = {"desk@example.org": "553 5.7.1 Not your address"}
    refused = await send(services)
    smtp.refusals, smtp.hangs = {}, True
    silent = await send(services, seconds=0.3)
    assert [(each.status, each.fault, each.may_arrive) for each in (refused, silent)] == [
        ("queued", "sender", False),
        ("queued", "down", True),
    ]


async def test_another_machine_gets_mail_only_over_tls_that_is_trusted(services, smtp, monkeypatch, tmp_path):
    monkeypatch.setattr("shared.alerts.smtp._THIS_MACHINE", ())
    assert ((await send(services)).status, smtp.sent) == ("queued", [])

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, file = serialization.Encoding.PEM, tmp_path / "server.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + private)
    ours, trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    ours.load_cert_chain(file)
    trusting.load_verify_locations(file)
    for scheme, option in (("smtp:", "tls_context"), ("smtps:", "ssl_context")):
        with stand_in.running(**{option: ours}) as server, monkeypatch.context() as patch:
            configure(
                services, smtp_url=server.url.replace("smtp:", scheme).replace("127.0.0.1", "localhost")
            )
            assert (await send(services)).status == "queued"
            patch.setattr(ssl, "create_default_context", lambda *_, **__: trusting)
            assert ((await send(services)).status, len(server.sent)) == ("accepted", 1)
