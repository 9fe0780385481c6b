"""Gupshup's delivery reports for WhatsApp. They may come late, twice or out of order."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from pydantic import Field

from shared.alerts.outcome import Fault, detail
from shared.alerts.receipts import apply
from shared.core.models import Model, Text
from shared.services import Services

_STATUSES = {"failed": "failed", "delivered": "delivered", "read": "delivered"}


# Gupshup's codes, and Meta's longer ones.
_FAULTS: dict[str, Fault] = {
    **dict.fromkeys(["1002", "131026"], "address"),
    **dict.fromkeys(["1004", "1005", "1006", "1007", "1008", "1012"], "opt_in"),
    **dict.fromkeys(["4003", "4005"], "sender"),
    "1003": "credit",
}


class _Event(Model):
    """Version 2 of the callback."""

    id: Text = ""
    gs_id: Text = Field("", alias="gsId")
    type: str = ""
    payload: dict[str, Any] | None = None


class _Status(Model):
    """Version 3, which is Meta's own format."""

    gs_id: Text = ""
    status: str = ""
    errors: list[dict[str, Any]] = []


class _Value(Model):
    statuses: list[_Status] = []


class _Change(Model):
    value: _Value | None = None


class _Entry(Model):
    changes: list[_Change] = []


class Callback(Model):
    type: str = ""
    payload: _Event | None = None
    entry: list[_Entry] = []

    def events(self) -> Iterator[tuple[str, str, object, object]]:
        """Each message's id, what happened to it, and a failure's code and reason."""
        if self.type == "message-event" and (event := self.payload):
            why = event.payload or {}
            yield event.gs_id or event.id, event.type, why.get("code"), why.get("reason")
        for change in (change for entry in self.entry for change in entry.changes):
            for each in change.value.statuses if change.value else ():
                why = each.errors[0] if each.errors else {}
                yield each.gs_id, each.status, why.get("code"), why.get("title")


async def take(services: Services, callback: Callback) -> list[UUID]:
    """Record a callback, and return the alerts whose e-mail it has released."""
    released: list[UUID] = []
    for provider_id, event, code, reason in callback.events():
        if event in _STATUSES and 0 < len(provider_id) <= 200:
            fault = _FAULTS.get(str(code), "other") if event == "failed" else None
            await services.db.run(
                """insert into helpdesk.whatsapp_receipts values (%s, %s, %s, %s, %s)
                   on conflict (provider_id) do update set status = 'delivered', detail = null, fault = null
                   where excluded.status = 'delivered'""",
                (provider_id, _STATUSES[event], detail(code, reason) or None, services.now(), fault),
            )
            released += await apply(services, provider_id)
    return released
