"""Asks questions as a member does, through the whole turn, with the operator's model writing."""

import asyncio
import math
import re
import time
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from statistics import median
from uuid import uuid4

from pydantic_core import from_json

from infra.evaluation import asking
from infra.evaluation.figures import Figures, mean
from infra.evaluation.sets import LabelledQuestion, QuestionSet
from shared.ai import prices
from shared.ai.failures import AIFailure
from shared.ai.generator import Generator
from shared.ai.prompt import REPLY_TOKENS, Prompt, Tokens, estimated_tokens
from shared.conversations import contacts, conversations
from shared.core import desk as desks
from shared.core.errors import Invalid
from shared.core.settings import Settings
from shared.features.status import diagnosis
from shared.knowledge import store
from shared.knowledge.article import Article
from shared.members import members
from shared.members.auth import Caller
from shared.services import Services
from shared.turn import turn
from shared.turn.channel import Origin
from shared.turn.incoming import Incoming
from shared.turn.reply import TurnReply

# The scratch desk gets no other setting, so it cannot touch the real cache or alert anybody.
_KEPT = ("gemini_", "google_", "openai_", "ai_deadline", "helpdesk_desk", "helpdesk_emb", "helpdesk_reranker")
_UNLIMITED = dict.fromkeys(("paid_per_day", "requests_per_minute", "tokens_per_day"), 10**9)

# In tokens.
_INSTRUCTION, _FIRST_PASSAGES, _SECOND_PASSAGES, _HISTORY, _USUAL_REPLY = 1000, 7200, 5000, 3500, 300

# Read apart from the desk's own check, whose misses it must be able to show.
_NUMBER = re.compile(r"\d+(?:,\d{2,3})*")
_NUMBERING = re.compile(r"^\s*\d+[.)]\s|\[\d+(?:, ?\d+)*\]", re.MULTILINE)


@dataclass
class ModelCall:
    prompt: Prompt
    text: str = ""
    failed: bool = False

    @property
    def invented(self) -> set[str]:
        """Numbers in the answer, as far as it was read, that are nowhere in the prompt."""
        try:
            answer = from_json(self.text, allow_partial="trailing-strings")["response"]
        except (ValueError, LookupError, TypeError):
            return set()
        given = [self.prompt.instruction, *(text for _, text in self.prompt.turns)]
        return _numbers(str(answer)) - _numbers("\n".join(given))


@dataclass
class _Recorder:
    generator: Generator
    calls: list[ModelCall]
    tokens: Tokens

    async def write(self, model: str, prompt: Prompt, tokens: Tokens) -> AsyncGenerator[str]:
        self.calls.append(call := ModelCall(prompt))
        try:
            async with aclosing(self.generator.write(model, prompt, self.tokens)) as pieces:
                async for piece in pieces:
                    call.text += piece
                    yield piece
        except (AIFailure, asyncio.CancelledError):  # A deadline cancels the call.
            call.failed = True
            raise


@dataclass
class _Member:
    """A channel that keeps all that it is shown, since a sentence that is later replaced was still read."""

    caller: Caller
    conversation: Origin
    seen: list[str] = field(default_factory=list)

    async def origin(self, language: str) -> Origin:
        return self.conversation

    def show(self, text: str) -> None:
        self.seen.append(text)

    async def send(self, reply: TurnReply) -> None:
        self.seen.append(reply.content)


@dataclass(frozen=True)
class Shown:
    question: LabelledQuestion
    reply: TurnReply
    calls: list[ModelCall]
    tokens: Tokens  # Of the whole conversation.
    invented: list[str]
    invented_shown: list[str]
    seconds: float

    @property
    def answered(self) -> bool:
        return bool(self.reply.answered and self.reply.sources)

    @property
    def written(self) -> bool:
        return self.answered and not self.reply.quoted

    @property
    def right(self) -> bool:
        ids = [source.id for source in self.reply.sources]
        return self.answered and self.question.is_met_by(self.reply.content, ids)

    @property
    def is_miss(self) -> bool:
        return bool(self.invented_shown) or (not self.right if self.question.articles else self.answered)


def estimate(settings: Settings, sets: Sequence[QuestionSet]) -> str:
    """Usually the first model writes one reply a message. At most, the dearest writes the two longest."""
    whole_base = desks.load(settings.helpdesk_desk).limits.whole_base_tokens
    models = list(settings.writing_models)
    context = settings.writing_models[models[0]].context_tokens or math.inf
    messages = usual = most = embedded = 0
    for one in sets:
        count = sum(len(_messages(question)) for question in one.questions)
        base = estimated_tokens(sum(len(article.title + article.content) for article in one.articles))
        first = min(base, _FIRST_PASSAGES) + _INSTRUCTION
        second = min(base, max(whole_base, _SECOND_PASSAGES)) + _INSTRUCTION
        messages, embedded = messages + count, embedded + base
        usual, most = usual + count * int(min(first, context)), most + count * (first + second + 2 * _HISTORY)
    likely = prices.cost(settings, models[0], usual, messages * _USUAL_REPLY)
    limits = [prices.cost(settings, model, most, messages * 2 * REPLY_TOKENS) for model in models]
    lines = [f"{messages} messages go to {models[0]}, with about {usual:,} tokens."]
    if likely is None or None in limits:
        lines.append("A model's price is not known: see OPENAI_PRICE_IN and OPENAI_PRICE_OUT.")
    else:
        dearest = max(limit or 0 for limit in limits)
        lines.append(
            f"That costs about ${likely:.2f}, and up to ${dearest:.2f} if each needs two long replies."
        )
    if embedder := settings.embedding_model:
        price = prices.cost(settings, embedder.id, embedded, 0)
        cost = "" if price is None else f", for ${price:.2f}"
        lines.append(f"{embedder.id} embeds about {embedded:,} tokens{cost}.")
    return " ".join(lines)


@asynccontextmanager
async def scratch_desk(settings: Settings) -> AsyncIterator[Services]:
    """No model rests, or one failure would turn the next questions into quotes."""
    kept = {name: value for name, value in settings if name.startswith(_KEPT)}
    async with asking.scratch_desk(Settings(**kept, ai_tier_mode="tier1_only")) as services:
        limits = services.desk.limits.model_copy(update=_UNLIMITED)
        services.desk = services.desk.model_copy(update={"limits": limits})
        model = next(iter(settings.writing_models.values()))
        await services.load_clients()
        try:
            await diagnosis.try_out(services, model)
        except AIFailure as failure:
            why = " ".join(diagnosis.explain([model], failure.reason or "unusable"))
            raise Invalid(f"The model {model.id} failed ({failure}). {why}") from None
        yield services


async def articles_of(services: Services) -> list[Article]:
    ids = [row["id"] for row in await services.db.all("select distinct id from helpdesk.articles")]
    return [text for id in ids for text in await store.get(services, id)]


async def ask(scratch: Services, one: QuestionSet) -> list[Shown]:
    return [await _ask(scratch, one.articles, question) for question in one.questions]


async def _ask(scratch: Services, articles: Sequence[Article], question: LabelledQuestion) -> Shown:
    caller, language = Caller(uuid4()), question.language or scratch.desk.languages[0]
    entry = members.MemberEntry(id=caller.id, email=f"{caller.id.hex}@example.org", plan="paid")
    await members.save(scratch, entry)
    origin = Origin(caller, await conversations.start(scratch, caller.id, language))
    generators, tokens = scratch.generators, Tokens()
    try:
        for text in _messages(question):  # Only the last is scored.
            calls: list[ModelCall] = []
            scratch.generators = {id: _Recorder(each, calls, tokens) for id, each in generators.items()}
            member, start = _Member(caller, origin), time.perf_counter()
            reply = await turn.take(scratch, member, Incoming(text, uuid4().hex), ())
    finally:
        scratch.generators = generators
    seconds = time.perf_counter() - start
    known = _numbers(contacts.as_list(contacts.shown(contacts.known(scratch), reply.language)))
    cited = {source.id for source in reply.sources}
    held = known | _numbers("\n".join(_all_of(article) for article in articles if article.id in cited))
    invented = {number for call in calls for number in call.invented} - known
    shown = (invented & _numbers("\n".join(member.seen))) - held
    if reply.sources and not reply.quoted:  # A number from an article that is not cited is made up too.
        shown |= _numbers(reply.content) - held
    return Shown(question, reply, calls, tokens, sorted(invented | shown), sorted(shown), seconds)


def figures(settings: Settings, outcomes: Sequence[Shown]) -> Figures:
    covered = [one for one in outcomes if one.question.articles]
    calls = [call for one in outcomes for call in one.calls]
    costs = [prices.cost(settings, model, *used) for one in outcomes for model, used in one.tokens.items()]
    return {
        "questions": len(outcomes),
        "right": mean(one.right for one in covered),
        "wrong_answers": mean(one.answered and not one.right for one in outcomes),
        "uncovered_refused": mean(not one.answered for one in outcomes if not one.question.articles),
        "written": mean(one.written for one in outcomes),
        "written_right": mean(one.right for one in outcomes if one.written),
        "urgent": mean(one.reply.classification == "urgent" for one in outcomes),
        "calls": len(calls),
        "failed_calls": sum(call.failed for call in calls),
        "invented": sum(len(one.invented) for one in outcomes),
        "invented_shown": sum(len(one.invented_shown) for one in outcomes),
        "seconds": median(one.seconds for one in outcomes) if outcomes else None,
        "dollars": None if None in costs else sum(filter(None, costs)),
    }


def _messages(question: LabelledQuestion) -> list[str]:
    return [*(earlier.content for earlier in question.history if earlier.role == "user"), question.question]


def _all_of(article: Article) -> str:
    return "\n".join([article.title, article.content, article.url or "", *article.details.values()])


def _numbers(text: str) -> set[str]:
    return {found.replace(",", "").lstrip("0") for found in _NUMBER.findall(_NUMBERING.sub("", text))} - {""}
