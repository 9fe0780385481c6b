"""One turn: a member's message in, a saved reply out."""

import asyncio
from collections.abc import Callable

from shared.ai.prompt import Tokens
from shared.conversations import conversations
from shared.conversations.handover import notify
from shared.core import log
from shared.core.errors import DatabaseDown, Problem
from shared.members import burst
from shared.services import Services
from shared.turn import answering, choices, feature, gate, ledger, replies, saving
from shared.turn.answer import Answer
from shared.turn.channel import Channel, Origin
from shared.turn.composing import Composer
from shared.turn.context import Turn
from shared.turn.feature import Features, Outcome
from shared.turn.gate import Gate
from shared.turn.incoming import Incoming, ParsedMessage, parse, with_pick
from shared.turn.reply import TurnReply


async def take(services: Services, channel: Channel, incoming: Incoming, features: Features) -> TurnReply:
    """Answer a message on its channel. Raises a `Problem` if it is refused."""
    clients = services.load_clients()
    message = parse(services, incoming)
    try:
        origin = await channel.origin(message.language)
        message = await _read_pick(services, origin, incoming, message)
        turn = await ledger.begin(services, origin, incoming, message, features)
    except DatabaseDown:
        await clients
        composer = Composer(services, message.language, message.is_urgent())
        reply = await replies.unsaved(composer, channel.caller.id, message, guest=channel.caller.guest)
    else:
        await clients
        reply = await _reply_to(turn, channel, features)
    await channel.send(reply)
    return reply


async def _reply_to(turn: Turn, channel: Channel, features: Features) -> TurnReply:
    message, member = turn.message, turn.entry.member
    urgent = message.is_urgent()
    tokens: Tokens = {}
    ready = feature.ready_answer(features, turn)
    try:
        async with ledger.refund_on_error(turn), answering.embed_early(turn, ready) as embedding:
            passed = await _pass_gate(turn, ready)
            if turn.entry.status == "begun" and message.pick:
                turn = await saving.pick(turn, message.pick, passed.tier)
            elif turn.entry.status == "begun":
                show = _progress(turn, channel)
                show(Answer())
                # Staff hear of an emergency while the answer is being found, not after.
                finding = answering.answer(turn, passed, features, ready, tokens, embedding, show)
                alerted, found = await asyncio.gather(
                    _alert_staff(turn, urgent), ledger.unless_finished(turn, finding)
                )
                answer, model_reply = found or (None, None)
                urgent = message.is_urgent(answer.classification if answer else None)
                if urgent and not message.is_urgent():
                    await ledger.mark_urgent(turn)
                    alerted = await _alert_staff(turn, urgent)
                outcome = await feature.settle(features, turn, Outcome(answer, urgent, model_reply))
                turn = await saving.reply(turn, passed, features, outcome, ready, tokens, alerted=alerted)
            if turn.entry.reply:
                return replies.saved(turn, features)
            return await replies.with_staff(turn, passed.tier, urgent=urgent)
    except DatabaseDown:
        composer = Composer(turn.services, turn.language, urgent)
        return await replies.unsaved(composer, member.id, message, guest=member.guest)
    finally:
        log.note(tokens=tokens)


async def _read_pick(
    services: Services, origin: Origin, incoming: Incoming, message: ParsedMessage
) -> ParsedMessage:
    member_id, conversation_id = origin.caller.id, origin.conversation_id
    if pick := await choices.picked(services, member_id, conversation_id, incoming.text, incoming.choice):
        return with_pick(message, pick)
    if incoming.choice and not message.is_urgent():
        await burst.check(services, member_id)
        await conversations.language(services, member_id, conversation_id)  # Somebody else's is a 404.
        raise Problem(400, "unknown_choice")
    return message


async def _pass_gate(turn: Turn, ready: Answer | None) -> Gate:
    """Raises if the member is over the burst limit or the quota."""
    passed = await gate.pass_through(turn, use_cache=answering.needs_search(turn, ready))
    if passed.too_fast:
        turn.services.refused.append(turn.entry.member.id)
        await ledger.withdraw(turn)
        raise burst.TooFast
    if turn.entry.status == "over_quota":
        raise await replies.over_quota(turn)
    return passed


def _progress(turn: Turn, channel: Channel) -> Callable[[Answer], None]:
    def show(so_far: Answer) -> None:
        urgent = turn.message.is_urgent(so_far.classification)
        channel.show(Composer(turn.services, turn.language, urgent).so_far(so_far))

    return show


async def _alert_staff(turn: Turn, urgent: bool) -> bool:
    assert turn.entry.question_id
    return urgent and await notify.urgent(turn.services, turn.conversation_id, turn.entry.question_id)
