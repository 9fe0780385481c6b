"""Ask the desk a question, as a member would. The conversation is not kept."""

import argparse
from uuid import uuid4

from pydantic import ValidationError

from infra.cli import target
from shared import conversations, members
from shared.auth import Caller
from shared.chat import turn
from shared.chat.reply import Question, Reply
from shared.errors import Invalid
from shared.language.detect import language_of
from shared.models import explain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", nargs="+")
    parser.add_argument("--language", help="of the reply (default: the question's)")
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
            question = Question(conversation_id=conversation, message=text)
            reply = await turn.take(services, caller, question, "ask")
        except ValidationError as error:
            raise Invalid(explain(error)) from None
        finally:
            await services.db.run("delete from helpdesk.members where id = %s", (caller.id,))
    print(reply.model_dump_json(indent=2) if arguments.json else _as_text(reply))


def _as_text(reply: Reply) -> str:
    sources = [f"Source: {each.title} ({each.id}{', a sample' * each.sample})" for each in reply.sources]
    return "\n".join([reply.content, *[""] * bool(sources), *sources])
