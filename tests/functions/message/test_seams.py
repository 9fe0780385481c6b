"""A new channel or feature plugs into the turn as it stands."""

from dataclasses import replace
from uuid import uuid4

import pytest

from shared.conversations import conversations
from shared.members.auth import Caller
from shared.turn import turn
from shared.turn.channel import Origin
from shared.turn.feature import Feature, PromptPart
from shared.turn.incoming import Incoming
from tests.stand_ins.gemini import says

pytestmark = pytest.mark.usefixtures("articles")

FEES = "How much is membership?"


class Phone:
    """Knows only a number and no conversation, and cannot edit what it has sent."""

    def __init__(self, services, member_id):
        self.caller = Caller(uuid4(), guest=True)
        self.services, self.member_id, self.sent = services, member_id, []

    async def origin(self, language):
        latest = await self.services.db.value(
            "select id from helpdesk.conversations where member_id = %s", (self.member_id,)
        )
        conversation = latest or await conversations.start(self.services, self.member_id, language)
        return Origin(Caller(self.member_id), conversation)

    def show(self, text):
        pass

    async def send(self, reply):
        self.sent.append(reply)


@pytest.fixture
async def phone(services, free):
    await free.used()
    return Phone(services, free.id)


async def test_a_channel_gets_one_whole_reply_under_the_members_own_quota(services, gemini, free, phone):
    gemini.script = [says("It is ₹500 a year.")]
    await turn.take(services, phone, Incoming(FEES, "one"), [])
    [reply] = phone.sent
    assert (reply.content, len(reply.sources), await free.used()) == ("It is ₹500 a year.", 1, 1)
    await turn.take(services, phone, Incoming(FEES, "one"), [])
    assert (phone.sent, await free.used()) == ([reply, reply], 1)


async def test_an_urgent_message_gets_the_contacts_when_the_sender_cannot_be_looked_up(
    services, phone, outage
):
    with outage("db"):
        await turn.take(services, phone, Incoming("My father is in hospital", "one"), [])
    [reply] = phone.sent
    assert (reply.saved, reply.classification, "112" in reply.content) == (False, "urgent", True)


async def test_a_feature_adds_to_the_prompt_and_settles_the_outcome(services, gemini, free, phone):
    class Raffle(Feature):
        name = "raffle"

        async def add_to_prompt(self, turn):
            return PromptPart(fields={"ticket": {"type": "string"}})

        async def settle(self, turn, outcome):
            return replace(outcome, note=f"Ticket {outcome.model_reply.fields['ticket']}.", free=True)

    gemini.script = [says("It is ₹500 a year.", ticket="blue")]
    reply = await turn.take(services, phone, Incoming(FEES, "one"), [Raffle()])
    assert (reply.content, await free.used()) == ("It is ₹500 a year.\n\nTicket blue.", 0)
    assert "ticket" in str(gemini.generations[0])
