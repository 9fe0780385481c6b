from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from shared.core.desk import Handover
from shared.core.office_hours import next_opening

WEEK = ["Mon-Fri 09:00-13:00", "monday – friday 14.00 – 17.00", "Sat 22:00-02:00"]


def march(day, hour):
    """The 22nd is a Monday, and the clocks go forward on the 28th."""
    return datetime(2027, 3, day, hour, tzinfo=ZoneInfo("Europe/London"))


@pytest.mark.parametrize(
    ("hours", "now", "back"),
    [
        ([], march(22, 3), None),
        (WEEK, march(22, 9), None),
        (WEEK, march(22, 13), march(22, 14)),
        (WEEK, march(26, 17), march(27, 22)),
        (WEEK, march(28, 0), None),
        (WEEK, march(28, 12), march(29, 9)),
        (["Mon 9:00-10:00"], march(22, 11), march(29, 9)),
        (["Sat-Mon 00:00-24:00"], march(22, 23), None),
        (["Sat-Mon 00:00-24:00"], march(23, 0), march(27, 0)),
    ],
)
def test_the_next_opening(hours, now, back):
    assert next_opening(hours, now) == back


@pytest.mark.parametrize("text", ["weekdays", "Mon 9-5", "Mon 9:00-5:00", "Mon 09:00-25:00", ""])
def test_hours_that_cannot_be_read_are_refused_with_an_example(text):
    with pytest.raises(ValueError, match="17:00"):
        Handover(office_hours=[text])
