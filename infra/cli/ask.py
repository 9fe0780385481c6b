"""Ask the desk a question, as a member would. The conversation is not kept."""

import argparse
from uuid import uuid4

from pydantic import ValidationError

from functions.message.channel import WebChannel
from functions.message.main import FEATURES
from functions.message.models import Question, Reply
from infra.cli import target
from shared.conversations import conversations
from shared.core.errors import Invalid
from shared.core.models import explain
from shared.members import members
from shared.members.auth import Caller
from shared.services import Services
from shared.text.detect import language_of
from shared.turn import turn
from shared.turn.channel import Origin
from shared.turn.incoming import Incoming


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", nargs="+")
    parser.add_argument("--language", help="of the reply (default: the question's)")
    parser.add_argument(
        "--choice", type=int, choices=(1, 2, 3), help="take this one, if the reply offers choices"
    )
    parser.add_argument("--json", action="store_true", help="print the API's whole reply")
    target.add_arguments(parser)


async def run(arguments: argparse.Namespace) -> None:
    text = " ".join(arguments.question)
    async with target.services(arguments) as services:
        language = arguments.language or language_of(services.desk, text)
        if language not in services.desk.languages:
            raise Invalid(f"This desk's languages are {', '.join(services.desk.languages)}.")
        caller = Caller(uuid4())
        await members.admit(services, caller)
        try:
            conversation = await conversations.start(services, caller.id, language)
            question = Question(conversation_id=conversation, message=text, language=language)
            reply = await _send(services, caller, question, "ask")
            if arguments.choice and reply.choices:
                reply = await _send(services, caller, _taking(question, reply, arguments.choice), "take")
        except ValidationError as error:
            raise Invalid(explain(error)) from None
        finally:
            await services.db.run("delete from helpdesk.members where id = %s", (caller.id,))
    print(reply.model_dump_json(indent=2) if arguments.json else _as_text(reply))


async def _send(services: Services, caller: Caller, question: Question, key: str) -> Reply:
    channel = WebChannel(Origin(caller, question.conversation_id))
    incoming = Incoming(question.message, key, question.language, question.choice)
    return Reply(**dict(await turn.take(services, channel, incoming, FEATURES)))


def _taking(question: Question, reply: Reply, number: int) -> Question:
    if number > len(reply.choices):
        raise Invalid(f"There is no choice {number}: the reply has {len(reply.choices)}.")
    choice = reply.choices[number - 1]
    return Question(conversation_id=question.conversation_id, message=choice.label, choice=choice.id)


def _as_text(reply: Reply) -> str:
    if reply.choices:
        lead = reply.content.partition("\n")[0]
        listed = [f"{place}. {each.label}\n   {each.preview}" for place, each in enumerate(reply.choices, 1)]
        return "\n".join([lead, "", *listed, "", "To read one, ask again with --choice NUMBER."])
    sources = [f"Source: {each.title} ({each.id}{', a sample' * each.sample})" for each in reply.sources]
    return "\n".join([reply.content, *[""] * bool(sources), *sources])
