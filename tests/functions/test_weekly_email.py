import asyncio

import pytest


@pytest.fixture
def no_weekly_email():
    """Here it is wanted."""


async def test_admins_get_one_email_a_week_unless_they_switch_it_off(
    services, articles, resend, clock, cron, admin, person, paid, free, escalate
):
    def weekly():
        return [mail for mail in resend.sent if "the week of" in mail["subject"]]

    await person(role="volunteer")
    clock.set("2031-03-05T10:00+05:30")
    await cron("maintain")
    await paid.ask("How much is annual membership?")
    for member in (paid, free):
        await member.ask("Is there a gym discount at gym.example?")
    await escalate(paid)
    clock.set("2031-03-10T07:50+05:30")
    await cron("maintain")
    assert not weekly()

    clock.advance(minutes=15)
    await asyncio.gather(cron("maintain"), cron("maintain"))
    await cron("maintain")
    [mail] = weekly()
    assert mail["to"] == ["admin@example.org"]
    for line in (
        "3 March to 9 March 2031",
        "Questions: 3",
        "- Membership fees (1)",
        "Not answered: 2",
        "> Is there a gym discount at gym[.]example? (asked by 2)",
        "Conversations waiting for staff: 1 (0 urgent)",
    ):
        assert line in mail["text"].splitlines()
    assert "gym" not in str(await services.db.all("select * from helpdesk.alerts"))

    for wanted, sent in ((False, 1), (True, 2)):
        await admin.request("PUT", "/admin/weekly-email", json={"wanted": wanted})
        clock.advance(days=7)
        await cron("maintain")
        assert len(weekly()) == sent
