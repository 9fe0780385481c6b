"""What is posted: Meta's envelope, which is also Gupshup's version 3, and Gupshup's older reports."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from shared.core import log
from shared.core.models import Model

# A character that cannot be stored must not cost the member their message.
Words = Annotated[
    str, BeforeValidator(lambda text: str(text or "").encode(errors="replace").replace(b"\0", b""))
]
Name = Annotated[Words, Field(max_length=300)]


class _Part(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)


P = TypeVar("P", bound=_Part)


class Body(_Part):
    """The fields that the desk reads, of any type of message."""

    id: Words = ""
    body: Words = ""
    text: Words = ""
    title: Words = ""
    caption: Words = ""
    mime_type: Name = ""
    url: Words = ""
    name: Words = ""
    address: Words = ""
    latitude: float | None = None
    longitude: float | None = None


class Message(_Part):
    id: Name = Field(min_length=1)
    type: str
    timestamp: int = Field(ge=0, lt=2**33)
    number: Name = Field("", alias="from")
    user_id: Name = Field("", alias="from_user_id")
    body: Body

    @property
    def key(self) -> str:
        return hashlib.sha256(self.id.encode()).hexdigest()

    @property
    def sent_at(self) -> datetime:
        return datetime.fromtimestamp(self.timestamp, UTC)

    @property
    def words(self) -> str:
        body = self.body
        if self.type == "location":
            place = f"https://maps.google.com/?q={body.latitude},{body.longitude}"
            return " ".join(filter(None, [body.name, body.address, place]))
        return (body.body or body.caption or body.title or body.text).strip()

    @property
    def tapped(self) -> str:
        """The id of the button or row, if this is the answer to one."""
        return self.body.id if self.type == "interactive" else ""


class Failure(_Part):
    code: Name = ""
    title: Words = ""
    reason: Words = ""


class Report(_Part):
    id: Name = ""
    gs_id: Name = ""
    status: str = ""
    attempt: str = Field("", alias="biz_opaque_callback_data")
    errors: list[Failure] = []


class _OldReport(_Part):
    id: Name = ""
    gs_id: Name = Field("", alias="gsId")
    type: str = ""
    payload: Failure | None = None


@dataclass
class Envelope:
    messages: list[Message] = field(default_factory=list)
    reports: list[Report] = field(default_factory=list)


def read(body: bytes, number_id: str = "") -> Envelope:
    """All that can be read of it. Vendors post all kinds of event, and repeat any that is refused.

    One of Meta's apps may serve several numbers, so with `number_id` the others' events are left out.
    """
    found = Envelope()
    try:
        posted = json.loads(body)
    except (ValueError, RecursionError):
        log.event("callback_ignored")
        return found
    if _at(posted, "type") == "message-event":
        for old in _valid(_OldReport, [posted.get("payload")]):
            errors = [old.payload] if old.payload else []
            found.reports.append(
                Report.model_construct(id=old.id, gs_id=old.gs_id, status=old.type, errors=errors)
            )
    for value in (_at(each, "value") for entry in _list(posted, "entry") for each in _list(entry, "changes")):
        if number_id and _at(_at(value, "metadata"), "phone_number_id") not in (None, number_id):
            continue
        found.reports += _valid(Report, _list(value, "statuses"))
        found.messages += _valid(Message, [_whole(each, value) for each in _list(value, "messages")])
    found.messages = [each for each in found.messages if each.number or each.user_id]
    return found


def _whole(message: dict[str, Any], value: object) -> dict[str, Any]:
    """The message with its content under `body`, and with the id that `contacts` gives its writer."""
    body = message.get(str(message.get("type")))
    body = _at(body, "button_reply") or _at(body, "list_reply") or body
    ids = (
        each.get("user_id") for each in _list(value, "contacts") if each.get("wa_id") == message.get("from")
    )
    return {"from_user_id": next(ids, None), **message, "body": body if isinstance(body, dict) else {}}


def _at(parent: Any, name: str) -> Any:
    return parent.get(name) if isinstance(parent, dict) else None


def _list(parent: object, name: str) -> list[dict[str, Any]]:
    items = _at(parent, name)
    return [each for each in items if isinstance(each, dict)] if isinstance(items, list) else []


def _valid(model: type[P], items: list[Any]) -> list[P]:
    parts = []
    for item in items:
        try:
            parts.append(model.model_validate(item))
        except ValidationError:
            log.event("callback_ignored")
    return parts
