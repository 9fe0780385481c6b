"""desk.toml, and the secrets that belong to no outside service."""

import re
from collections.abc import AsyncIterator

from infra.doctor.findings import Finding, broken, fine, unfit
from shared.conversations import contacts
from shared.core.errors import Invalid
from shared.knowledge import glossary
from shared.services import Services
from shared.text import intent, wording
from shared.text.facts import Evidence

PLACEHOLDER = re.compile(r"\bexample\.(org|com|net)\b")
_SHORTEST_SECRET = 32


async def check(services: Services) -> AsyncIterator[Finding]:
    try:
        desk = services.desk
        for language in desk.languages:
            wording.of(desk, language)
        # The desk's own rules are compiled when the first message needs them.
        intent.read(desk, "hello")
        Evidence(desk, [], services.today)
        glossary.read(desk)
    except Invalid as problem:
        yield broken(str(problem), "Correct that file, or HELPDESK_DESK.")
        return
    yield fine(f"{desk.name}, in {', '.join(desk.languages)}.")

    secrets = {"CRON_SECRET": services.settings.cron_secret}
    if desk.features.guests:
        secrets["HELPDESK_SECRET"] = services.settings.helpdesk_secret
    for name, secret in secrets.items():
        if len(secret) < _SHORTEST_SECRET:
            fault = "is short enough to guess" if secret else "is not set"
            yield broken(f"{name} {fault}.", "Set it to the output of `openssl rand -hex 32`.")

    if PLACEHOLDER.search(desk.links.model_dump_json()):
        yield unfit(services, "A link is still a placeholder.", "Correct [links] in desk.toml.")
    try:
        given = await contacts.read(services)
    except Exception:  # The database has a check of its own.
        given = desk.contacts
    remedy = "Change the contacts in desk.toml, or in the staff console."
    if not any(contact.emergency for contact in given):
        yield unfit(services, "Somebody in trouble would be given no emergency contact.", remedy)
    if any(PLACEHOLDER.search(contact.model_dump_json()) for contact in given):
        yield unfit(services, "A contact is still a placeholder.", remedy)
