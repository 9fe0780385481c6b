"""The contacts that members are given."""

from pydantic import Field

from functions.admin import contact_edits
from shared.conversations import contacts
from shared.core.desk import Contact
from shared.core.errors import Invalid
from shared.core.models import Model
from shared.http import Call


class Contacts(Model):
    contacts: list[Contact] = Field(min_length=1, max_length=20)
    version: str | None = Field(
        None, description="Send it back: a list that has changed since is not replaced."
    )


async def read_contacts(call: Call) -> Contacts:
    """Read the contacts that members are given, in every language."""
    listed = await contacts.read(call.services)
    return Contacts.model_construct(contacts=listed, version=contact_edits.version(listed))


async def save_contacts(call: Call, body: Contacts) -> Contacts:
    """Replace the contacts that members are given."""
    for number, contact in enumerate(body.contacts, 1):
        if not all(0 < len(label.strip()) <= 100 and label.isprintable() for label in contact.label.values()):
            raise Invalid(f"Contact {number} needs a name of one line and at most 100 characters.")
        if not (contact.phone or contact.email or contact.url):
            raise Invalid(f"Contact {number} needs a phone number, an e-mail address or a link.")
    await contact_edits.save(call.services, body.contacts, body.version)
    return await read_contacts(call)
