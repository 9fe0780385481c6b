"""`message` beside the same turn written with LangChain, in one run and taking turns.

    uv run python -m tests.benchmarks.speed.compare [--desk FOLDER] [start warm trips calls crowd edit]

Needs Linux and `uv`. Each side runs under functions-framework, in an environment that holds only its own
production dependencies, with bytecode. docs/figures.md says what each figure means.
"""

import argparse
import asyncio
import compileall
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from functions.admin.learning import wordings
from shared.knowledge import store
from tests.benchmarks.speed import usage
from tests.benchmarks.speed.client import Client, percentile
from tests.benchmarks.speed.relay import Relay
from tests.benchmarks.speed.rig import TURNS_A_CONVERSATION, install, rig

STARTS = 9
WARM_UP = 60
TURNS = 600
MODEL_SECONDS = 2
# So many turns, begun within so many seconds. Either way all are waiting on the model at once.
CROWDS = [(100, MODEL_SECONDS), (200, MODEL_SECONDS), (200, 0)]
DELAY = 0.02
ARTICLES = 1000
EDITS = 9


@dataclass(frozen=True)
class Side:
    source: Path
    programs: Path

    def run(self, rig, **settings):
        return rig.function("message", source=self.source, programs=self.programs, **settings)


async def prepare(rig, environments):
    theirs = shutil.copytree(Path(__file__).with_name("langchain_flow"), rig.folder / "langchain")
    compileall.compile_dir(theirs, quiet=1)
    sources = {"desk": rig.source("message"), "LangChain": theirs}
    sides = [Side(source, install(source, environments / name)) for name, source in sources.items()]
    passages = await rig.services.db.all(
        """select a.id as article, a.title, p.text from helpdesk.passages p
           join helpdesk.articles a on (a.id, a.language) = (p.article_id, p.language)
           where p.kind = 'text'"""
    )
    fill = [sides[1].programs / "python", theirs / "main.py"]
    await asyncio.to_thread(
        subprocess.run, fill, input=json.dumps(passages), text=True, env=rig.settings, check=True
    )
    await rig.services.db.run("analyze")
    return sides


async def warmed(rig, instance):
    client = Client(instance.port)
    for asker, text in await rig.script(WARM_UP):
        await client.ask(asker, text)
    return client


def row(name, unit, ours, theirs, target=None):
    verdict = "" if target is None else f"  target {target}: {'met' if ours / theirs <= target else 'MISSED'}"
    print(f"{name:<46}{ours:>9.1f}{theirs:>11.1f} {unit:<3}{ours / theirs:>6.2f} x{verdict}", flush=True)


async def start(rig, sides):
    times = {side: [] for side in sides}
    for _ in range(STARTS + 1):
        [(asker, text)] = await rig.script(1)
        for side in sides:
            began = time.perf_counter()
            with side.run(rig) as instance:
                await Client(instance.port).ask(asker, text)
                times[side].append((time.perf_counter() - began) * 1000)
    # The first start of each fills the file cache.
    row("Process start to first answer, median", "ms", *(median(each[1:]) for each in times.values()), 0.4)


async def warm(rig, sides):
    with ExitStack() as running:
        instances = [running.enter_context(side.run(rig)) for side in sides]
        clients = [await warmed(rig, instance) for instance in instances]
        planned = await rig.script(TURNS)
        times = {client: [] for client in clients}
        before = [usage.processor_seconds(instance.process.pid) for instance in instances]
        for asker, text in planned:
            for client in clients:
                times[client].append(await client.time(asker, text) * 1000)
        pids = [instance.process.pid for instance in instances]
        spent = [(usage.processor_seconds(pid) - was) * 1000 for pid, was in zip(pids, before, strict=True)]
        row("Warm turn, median", "ms", *map(median, times.values()), 1)
        row("  opening questions", "ms", *(median(each[::TURNS_A_CONVERSATION]) for each in times.values()))
        row("  95th percentile", "ms", *(percentile(each, 95) for each in times.values()))
        row("  the function's processor time, mean", "ms", *(each / TURNS for each in spent))
        row("Memory of the worker (RSS)", "MB", *(usage.megabytes(usage.tree(pid)[-1:]) for pid in pids), 0.6)
        row("  with its parent (PSS)", "MB", *(usage.megabytes(usage.tree(pid), "Pss") for pid in pids))
        print("  the desk's stages, median ms:", usage.stages(instances[0].log))


async def trips(rig, sides):
    relays = {name: Relay() for name in ("DATABASE_URL", "UPSTASH_REDIS_REST_URL", "GOOGLE_GEMINI_BASE_URL")}
    far = {name: await relay.open(rig.settings[name]) for name, relay in relays.items()}
    counts = []
    for side in sides:
        with side.run(rig, **far) as instance:
            client, waits = await warmed(rig, instance), {0: [], DELAY: []}
            for number, (asker, text) in enumerate(await rig.script(120)):
                delay = DELAY * (number % 2)
                for relay in relays.values():
                    relay.delay = delay
                rig.calls()
                began = time.monotonic()
                await client.ask(asker, text)
                # The call to generate is itself delayed on its way.
                waits[delay].append(rig.calls()["generations"][0]["at"] - delay - began)
            counts.append((median(waits[DELAY]) - median(waits[0])) / DELAY)
    row("Serial round trips before generation", "", *counts)
    print(f"  target 3: {'met' if round(counts[0]) <= 3 else 'MISSED'}")


async def calls(rig, sides):
    approved = "What does a year of membership cost?"
    approval = wordings.Approval(language="en", questions=[approved], content="The fees page has the prices.")
    article = next(one for one in rig.articles if one.language == "en")
    wording = await wordings.checked(rig.services, article.id, approval, (await rig.asker()).id)
    async with rig.services.db.transaction() as connection:
        await wordings.keep(connection, wording)
    with sides[0].run(rig) as instance:
        client, repeated = Client(instance.port), "When is the office open?"
        await client.ask(await rig.asker(), repeated)
        for kind, text in (("Repeated", repeated), ("Approved", approved), ("Small-talk", "Thank you!")):
            rig.calls()
            times = [await client.time(await rig.asker(), text) * 1000 for _ in range(50)]
            count = sum(map(len, rig.calls().values()))
            print(
                f"{kind + ' question, median':<46}{median(times):>9.1f} ms, {count} model calls in 50 turns"
            )


async def crowd(rig, sides):
    # Named, so that the function's connections can be told from the benchmark's.
    url = rig.settings["DATABASE_URL"] + "?application_name=crowd"
    connections = "select count(*) from pg_stat_activity where application_name = 'crowd'"

    tiers = Counter()

    async def turns(instance, count, spread):
        planned = (await rig.script(count * TURNS_A_CONVERSATION))[::TURNS_A_CONVERSATION]

        async def one(number, asker, text):
            await asyncio.sleep(spread * number / count)
            began = time.perf_counter()
            tiers[(await Client(instance.port).send(asker, text))["tier"]] += 1
            return time.perf_counter() - began

        return await asyncio.gather(*(one(number, *turn) for number, turn in enumerate(planned)))

    with sides[0].run(rig, DATABASE_URL=url) as instance:
        await warmed(rig, instance)
        rig.gemini(generation={"delay": MODEL_SECONDS})
        lone = median([(await turns(instance, 1, 0))[0] for _ in range(3)])
        for count, spread in CROWDS:
            p95 = median([percentile(await turns(instance, count, spread), 95) for _ in range(3)])
            name = f"{count} turns within {spread} s: p95, and a lone turn"
            row(name, "ms", p95 * 1000, lone * 1000, 1.15 if spread else None)
            print(f"  no error; replies by tier, where 2 is a quote: {dict(tiers)}")
            tiers.clear()
        print(f"  {await rig.services.db.value(connections)} Postgres connections, target 10")
    rig.gemini()


async def edit(rig, sides):
    """Last, since it leaves the desk with copies of its articles."""

    def copy(number, ending=""):
        article = rig.articles[number % len(rig.articles)]
        content = article.content.replace(". ", f" {number}. ") + ending
        return article.model_copy(update={"id": f"copy-{number}", "content": content})

    async def spent(asker, text):
        before = usage.processor_seconds(instance.process.pid)
        await client.send(asker, text)  # With numbers strewn in, a copy may fail the check.
        return (usage.processor_seconds(instance.process.pid) - before) * 1000

    await store.save(rig.services, [copy(number) for number in range(len(rig.articles), ARTICLES)])
    await rig.services.db.run("analyze")
    with sides[0].run(rig) as instance:
        client, firsts, others = await warmed(rig, instance), [], []
        for number in range(EDITS):
            first, *rest = await rig.script(10)
            await store.save(rig.services, [copy(ARTICLES - 1 - number, "\n\nThis has changed.")])
            firsts.append(await spent(*first))
            others += [await spent(*turn) for turn in rest]
    print(f"With {ARTICLES:,} articles, the function's processor time, median:")
    row("  first turn after an edit, and a warm turn", "ms", median(firsts), median(others), 3)


PARTS = {part.__name__: part for part in (start, warm, trips, calls, crowd, edit)}


async def main(parts, environments, folder):
    async with rig(folder) as desk:
        sides = await prepare(desk, environments)
        print(f"{f'Load before the run: {os.getloadavg()[0]:.2f}':<46}{'desk':>9}{'LangChain':>11}")
        for part in parts:
            await PARTS[part](desk, sides)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--environments", type=Path, help="a folder in which to keep the two between runs")
    parser.add_argument("--desk", type=Path, help="a folder with articles.jsonl and questions.jsonl")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(arguments.parts or PARTS, arguments.environments or Path(scratch), arguments.desk))
