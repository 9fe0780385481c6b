"""Applying the receipts for WhatsApp messages to their deliveries."""

from uuid import UUID

from shared.services import Services


async def apply(services: Services, provider_id: str | None = None) -> list[UUID]:
    """Bring deliveries into line with their receipts, and return the alerts of those that have now failed."""
    rows = await services.db.all(
        """update helpdesk.deliveries d set status = r.status, detail = r.detail, fault = r.fault
           from helpdesk.whatsapp_receipts r
           where d.channel = 'whatsapp' and d.provider_id = r.provider_id
             and d.status not in (r.status, 'delivered') and r.provider_id = coalesce(%s, r.provider_id)
           returning d.alert_id, d.status""",
        (provider_id,),
    )
    return [row["alert_id"] for row in rows if row["status"] == "failed"]
