"""How to reach a person: desk.toml's contacts, until staff change them in the console."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from shared.core.desk import Contact, translate
from shared.core.errors import DatabaseDown
from shared.core.models import Model
from shared.members import edits
from shared.services import Services
from shared.text.wording import Wording


class ShownContact(Model):
    label: str
    phone: str | None
    email: str | None
    url: str | None
    emergency: bool


def known(services: Services) -> list[Contact]:
    """The contacts as last read, which needs no service."""
    return services.desk.contacts if services.edited_contacts is None else services.edited_contacts


def remember(services: Services, stored: list[dict[str, Any]] | None) -> None:
    services.edited_contacts = None if stored is None else [Contact(**contact) for contact in stored]


async def read(services: Services) -> list[Contact]:
    """The other settings come along, since they are in the same row."""
    with suppress(DatabaseDown):
        [row] = await services.db.all("select contacts, edits from helpdesk.desk")
        remember(services, row["contacts"])
        edits.remember(services, row["edits"])
    return known(services)


def shown(contacts: Sequence[Contact], language: str) -> list[ShownContact]:
    """Emergency contacts come first."""
    return [
        ShownContact(**contact.model_dump(exclude={"label"}), label=translate(contact.label, language))
        for contact in sorted(contacts, key=lambda contact: not contact.emergency)
    ]


def as_list(contacts: Sequence[ShownContact]) -> str:
    """The same contacts in Markdown, for a client that shows only a reply's text."""
    return "\n".join(f"- {contact.label}: {' '.join(_links(contact))}" for contact in contacts)


def in_danger(contacts: Sequence[ShownContact], say: Wording) -> str:
    """The emergency ones in plain text, for an error's message."""
    numbers = [
        f"{contact.label}: {contact.phone or contact.email or contact.url}."
        for contact in contacts
        if contact.emergency
    ]
    return " ".join([say("chat.urgent"), *numbers]) if numbers else ""


def _links(contact: ShownContact) -> Iterator[str]:
    if contact.phone:
        yield f"[{contact.phone}](tel:{re.sub('[^+0-9]', '', contact.phone)})"
    if contact.email:
        yield f"<{contact.email}>"
    if contact.url:
        yield f"<{contact.url}>"
