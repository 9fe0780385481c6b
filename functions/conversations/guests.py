"""What a guest brings along when they sign in."""

from uuid import UUID

from shared.services import Services


async def adopt(services: Services, member_id: UUID, guest_id: UUID) -> None:
    """Make the guest's conversations the member's, with their letters, photos and reports.

    The ledger stays the guest's, so that their messages use none of the member's quota and still count
    against their network address.
    """
    ids = {"member": member_id, "guest": guest_id}
    async with services.db.transaction() as connection:
        # Lock members first, as all writers do. The guest's lock also delays any new conversation.
        await connection.execute("select from helpdesk.members where id = %(guest)s for update", ids)
        await connection.execute(
            """update helpdesk.members set region = (select region from helpdesk.members where id = %(guest)s)
               where id = %(member)s and region is null""",
            ids,
        )
        await connection.execute("select helpdesk.move_conversations(%(guest)s, %(member)s)", ids)
