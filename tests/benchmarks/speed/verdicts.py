"""The checks that end a fault run: what members were told, against what the database holds."""

from collections import Counter, defaultdict

from shared.members import quota
from tests.benchmarks.speed.traffic import URGENT

_TURNS = """
select question.conversation_id::text, question.content as question,
       reply.id::text as reply_id, reply.content as reply
from helpdesk.messages question left join helpdesk.messages reply on reply.question_id = question.id
where question.role = 'user'
"""


async def check(services, traffic, free_members):
    """Each promise, with whatever broke it."""
    messages, attempts = traffic.messages, traffic.attempts
    saved = defaultdict(list)
    for row in await services.db.all(_TURNS):
        saved[row["conversation_id"], row["question"]].append(row)

    def rows(message):
        return saved.get((message.asker.conversation, message.text), [])

    def kept_as_shown(message):
        shown = {(reply["message_id"], reply["content"]) for reply in message.replies}
        if not shown:  # Refused, and so not kept.
            return any(attempt.status == 429 for attempt in message.attempts) and not rows(message)
        return shown <= {(row["reply_id"], row["reply"]) for row in rows(message)}

    served = Counter(message.asker.id for message in messages if message.replies)
    ledger = await services.db.all(
        """select member_id, count(*) from helpdesk.turns
           where allowance = 'quota' and (finished or lease_until > %s) group by 1""",
        (services.now(),),
    )
    charged = Counter({row["member_id"]: row["count"] for row in ledger})
    limit = services.desk.limits.free_per_day
    in_redis = {id: (await quota.last_known(services, id, guest=False)).used for id in served}
    return {
        "No 500, nor any other error": [each.body for each in attempts if each.status not in (0, 200, 429)],
        "No blank answer": [
            each.body for each in attempts if each.status == 200 and not each.body["content"].strip()
        ],
        "No lost message: each reply is in the database as it was shown": [
            message.text for message in messages if not kept_as_shown(message)
        ],
        "No doubled message or reply": [
            message.text
            for message in messages
            if len(rows(message)) > 1 or len({reply["message_id"] for reply in message.replies}) > 1
        ],
        f"No quota overrun: each free member who sent a burst got exactly {limit}": [
            f"{id} got {served[id]}" for id in free_members if served[id] != limit
        ],
        "Each answer was charged once": list((served - charged) + (charged - served)),
        "Redis counts nothing that the ledger does not": [id for id in served if in_redis[id] > charged[id]],
        "Every reply to an urgent message gave the emergency number": [
            attempt.body
            for message in messages
            for attempt in message.attempts
            if message.text.startswith(URGENT)
            and attempt.status == 200
            and "112" not in attempt.body["content"]
        ],
    }
