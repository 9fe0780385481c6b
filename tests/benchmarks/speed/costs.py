"""What 1,000 questions use: tokens, dollars, Redis commands and room in Postgres.

    uv run python -m tests.benchmarks.speed.costs [--desk FOLDER]

None is a repeat, so the cache saves nothing. What is sent to Gemini is counted; what it writes is assumed.
"""

import argparse
import asyncio
import re
from collections import defaultdict
from contextlib import asynccontextmanager
from pathlib import Path

from infra.crons import CRONS
from shared.ai.prices import cost
from shared.core.desk import Limits
from shared.core.settings import Settings
from tests.benchmarks.speed.client import Client
from tests.benchmarks.speed.rig import rig
from tests.desk import CRON_SECRET

QUESTIONS = 1000
CHARACTERS_A_TOKEN = 3.5  # English takes about 4, and Mizo fewer.
TOKENS_WRITTEN = 300  # An answer with its title and suggestions.

_SIZE = """select sum(pg_total_relation_size(oid))::bigint from pg_class
           where relnamespace = 'helpdesk'::regnamespace and relkind = 'r'"""


@asynccontextmanager
async def redis_counted(redis):
    """Adds up the commands that Valkey ran in the block, those inside scripts among them."""
    counts = {}
    await redis.command("CONFIG", "RESETSTAT")
    yield counts
    for name, calls in re.findall(r"cmdstat_(\w+):calls=(\d+)", await redis.command("INFO", "commandstats")):
        counts[name] = int(calls)


async def ask_all(desk):
    with desk.function("start") as start, desk.function("message") as message:
        starting, asking, previous = Client(start.port), Client(message.port), None
        for asker, text in await desk.script(QUESTIONS):
            if asker != previous:
                await starting.request("POST", "/chat/start", asker.token, {})
            await asking.ask(previous := asker, text)


def report_gemini(calls, embedding_model):
    sent = defaultdict(list)
    for call in calls["generations"]:
        sent[call["model"]].append(call["characters"])
    sent[embedding_model] = [call["characters"] for call in calls["embeddings"]]
    print(f"{'':<24}{'Calls':>7}{'Tokens in':>12}{'Out':>10}{'Dollars':>9}")
    total = tokens = 0
    for model, sizes in sent.items():
        tokens_in = round(sum(sizes) / CHARACTERS_A_TOKEN)
        tokens_out = 0 if model == embedding_model else TOKENS_WRITTEN * len(sizes)
        dollars = cost(Settings(), model, tokens_in, tokens_out)
        print(f"{model:<24}{len(sizes):>7}{tokens_in:>12,}{tokens_out:>10,}{dollars:>9.2f}")
        total += dollars
        tokens += 0 if model == embedding_model else tokens_in + tokens_out
    print(f"In all: ${total:.2f}, target at most 3.53")
    answers = Limits().tokens_per_day * QUESTIONS // tokens
    print(f"Answers a day under the default ceiling on tokens: {answers:,}, target at least 790")


async def main(folder):
    async with rig(folder) as desk:
        db, redis = desk.services.db, desk.services.redis
        desk.calls()
        size = await db.value(_SIZE)
        async with redis_counted(redis) as counts:
            await ask_all(desk)
        report_gemini(desk.calls(), desk.services.settings.gemini_embedding_model)
        print(f"Redis: {counts['eval']:,} scripts; {sum(counts.values()):,} with the commands inside them")
        print(f"Postgres: {(await db.value(_SIZE) - size) / 1e6:.1f} MB")
        async with redis_counted(redis) as counts:
            for cron in CRONS:
                with desk.function(cron.function) as instance:
                    await Client(instance.port).request("GET", cron.path, CRON_SECRET)
        print(f"One run of each cron, after those questions: {sum(counts.values()):,} Redis commands")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--desk", type=Path, help="a folder with articles.jsonl and questions.jsonl")
    asyncio.run(main(parser.parse_args().desk))
