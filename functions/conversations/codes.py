"""Codes that prove a mailbox. A one-time link carries a long one.

Nothing here looks at who is a member, so neither a reply nor its timing can tell.
"""

import hmac
import re
import secrets
import unicodedata
from datetime import timedelta
from urllib.parse import urlencode

from shared.core.errors import Invalid, Problem
from shared.services import Services

CODE_MINUTES = 15
LINK_MINUTES = 60
GUESSES = 5
PER_MAILBOX_PER_DAY = 6
_DIGITS = 8
# No quotes, comments or other scripts: a mail server must not read the address as another one.
_PLAIN_ADDRESS = re.compile(r"[a-z0-9_'+&#=-]+(\.[a-z0-9_'+&#=-]+)*@([a-z0-9-]+\.)+[a-z0-9-]+")

_INSERT = """
insert into helpdesk.sign_in_codes (mailbox, code, network, created_at, expires_at)
values (%(mailbox)s, %(code)s, %(network)s, %(now)s, %(until)s)
"""

_MAILED = f"""
select count(*) as everybody, count(*) filter (where network = %(network)s) as network,
       count(*) filter (where mailbox = %(mailbox)s) as mailbox,
       count(*) filter (where mailbox = %(mailbox)s and created_at > %(now)s - interval '1 minute'
                          and expires_at > %(now)s and guesses < {GUESSES}) as recent
from helpdesk.sign_in_codes where network is not null and created_at > %(now)s - interval '1 day'
"""

# A link is too long to guess, so wrong guesses do not spoil it: a stranger cannot shut the operator out.
_TRY = f"""
update helpdesk.sign_in_codes
set guesses = guesses + 1, expires_at = case when code = %(code)s then '-infinity' else expires_at end
where mailbox = %(mailbox)s and expires_at > %(now)s
  and case when network is null then code = %(code)s else guesses < {GUESSES} end
returning code = %(code)s as right
"""


def mailbox(typed: str) -> str:
    address = typed.strip().lower()
    if len(address) > 254 or "=?" in address or not _PLAIN_ADDRESS.fullmatch(address):
        raise Problem(400, "bad_email")
    return address


async def issue(services: Services, address: str, network: str) -> str:
    """A code to mail. Earlier ones stay good, so that a stranger's request spoils none."""
    code = f"{secrets.randbelow(10**_DIGITS):0{_DIGITS}}"
    row = _row(services, address, code, network, CODE_MINUTES)
    most = services.settings.sign_in_codes_per_day
    async with services.db.transaction() as connection:
        await connection.execute("select pg_advisory_xact_lock(hashtext('helpdesk.sign_in_codes'))")
        [mailed] = await (await connection.execute(_MAILED, row)).fetchall()
        if mailed["recent"]:
            problem = Problem(429, "code_just_sent")
            problem.headers["Retry-After"] = "60"
            raise problem
        # One network gets half, which is enough for a hall's Wi-Fi and leaves some for everybody else.
        if (
            mailed["mailbox"] >= PER_MAILBOX_PER_DAY
            or mailed["everybody"] >= most
            or mailed["network"] * 2 >= most
        ):
            raise Problem(429, "too_many_codes")
        await connection.execute(_INSERT, row)
    return code


async def mailed_today(services: Services) -> int:
    return int(await services.db.value(_MAILED, _row(services, "", "")))


async def withdraw(services: Services, address: str, code: str) -> None:
    """A code that was never mailed counts against nobody, unless somebody has had a guess at it."""
    await services.db.run(
        "delete from helpdesk.sign_in_codes where mailbox = %(mailbox)s and code = %(code)s and guesses = 0",
        _row(services, address, code),
    )


async def link(services: Services, address: str) -> str:
    """The code is in the fragment, which no server or log is sent. The page uses it only when tapped."""
    settings = services.settings
    if not (settings.helpdesk_secret and settings.helpdesk_url):
        raise Invalid("A link needs HELPDESK_SECRET and HELPDESK_URL, as the running desk has them.")
    code = secrets.token_hex(20)
    await services.db.run(_INSERT, _row(services, address, code, None, LINK_MINUTES))
    return f"{settings.helpdesk_url.rstrip('/')}/sign-in#{urlencode({'email': address, 'code': code})}"


async def use(services: Services, address: str, typed: str) -> None:
    # A phone's keyboard may give the digits of its own script.
    code = "".join(str(unicodedata.digit(sign, sign)) for sign in typed if not sign.isspace())
    tried = await services.db.all(_TRY, _row(services, address, code))
    if not (services.settings.helpdesk_secret and any(row["right"] for row in tried)):
        raise Problem(400, "bad_code")


def _row(
    services: Services, address: str, code: str, network: str | None = None, minutes: int = 0
) -> dict[str, object]:
    key, now = services.settings.helpdesk_secret.encode(), services.now()
    return {
        "mailbox": hmac.new(key, f"mailbox {address}".encode(), "sha256").hexdigest(),
        "code": hmac.new(key, f"code {address} {code}".encode(), "sha256").hexdigest(),
        "network": network,
        "now": now,
        "until": now + timedelta(minutes=minutes),
    }
