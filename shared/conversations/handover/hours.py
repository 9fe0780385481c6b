"""Telling a member when to expect a person."""

from shared.core import office_hours
from shared.services import Services
from shared.text.wording import Wording


def away(services: Services, say: Wording) -> str:
    """When staff are back, or nothing during office hours."""
    desk = services.desk
    back = office_hours.next_opening(desk.handover.office_hours, services.now().astimezone(desk.time_zone))
    if back is None:
        return ""
    return say(
        "handover.away",
        weekday=say("handover.weekdays").split()[back.weekday()],
        day=back.day,
        month=say("letter_text.months").split()[back.month - 1],
        time=f"{back:%H:%M %Z}",
    )
