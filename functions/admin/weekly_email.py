"""Whether an admin gets the weekly e-mail."""

from shared.core.models import Model
from shared.http import Call


class WeeklyEmail(Model):
    wanted: bool


async def read_weekly_email(call: Call) -> WeeklyEmail:
    """Read whether you get the weekly e-mail."""
    sql = "select exists (select from helpdesk.staff where member_id = %s and weekly_email)"
    return WeeklyEmail(wanted=await call.services.db.value(sql, [call.member.id]))


async def choose_weekly_email(call: Call, body: WeeklyEmail) -> WeeklyEmail:
    """Switch your weekly e-mail on or off."""
    sql = "update helpdesk.staff set weekly_email = %s where member_id = %s"
    await call.services.db.run(sql, [body.wanted, call.member.id])
    return await read_weekly_email(call)
