"""Breaks each thing that the desk depends on, in turn, while members keep asking two `message` processes.

    uv run python -m tests.benchmarks.speed.faults [WORD ...]

Needs no key, and takes about five minutes. Words choose the faults whose names hold them.
The exit status is 1 if a check fails.
"""

import asyncio
import os
import re
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

from rich.console import Console
from rich.live import Live
from rich.table import Table

from infra.local import processes
from shared.ai import health
from tests.benchmarks.speed import usage, verdicts
from tests.benchmarks.speed.relay import Relay
from tests.benchmarks.speed.rig import rig
from tests.benchmarks.speed.traffic import Traffic
from tests.stand_ins import openai
from tests.stand_ins.gemini import Act
from tests.stand_ins.server import serving

SEATS = 12
BURST = 8  # Messages that a new free member sends at once, during each fault.
COOLDOWN_SECONDS = 0.5  # For the usual 30, so that Tier 3 comes in seconds.
RECOVERY_SECONDS = 30
HEALTHY = {"delay": 0.3, "piece": 60, "pause": 0.05}
ADDRESSES = {"postgres": "DATABASE_URL", "valkey": "UPSTASH_REDIS_REST_URL"}
COLOURS = {"tier 1": "green", "tier 2": "yellow", "tier 3": "red", "not saved": "magenta", "dropped": "blue"}


class Stage:
    """The two processes, and the ways to break what they lean on."""

    def __init__(self, rig, running):
        self.rig, self._running = rig, running
        self._relays = {server: Relay() for server in ADDRESSES}
        self.instances = []
        self._other = openai.OpenAIStandIn(usually=Act(**HEALTHY))

    async def open(self):
        self.rig.gemini(generation=HEALTHY)
        self.rig.settings |= openai.settings(self._running.enter_context(serving(self._other.app)))
        for server, name in ADDRESSES.items():
            self.rig.settings[name] = await self._relays[server].open(self.rig.settings[name])
        await self.rig.reconnect()
        self.instances = [await self._start(), await self._start()]
        self.traffic = Traffic([instance.url for instance in self.instances])

    async def _start(self, port=None):
        function = self.rig.function("message", port=port, AI_COOLDOWN_BASE_SEC=str(COOLDOWN_SECONDS))
        instance = self._running.enter_context(function)
        while not processes.listening(instance.port):
            assert instance.process.poll() is None, instance.log.read_text()
            await asyncio.sleep(0.05)
        return instance

    @asynccontextmanager
    async def gemini(self, other=None, **acts):
        """Unless told otherwise, the other vendor's model fails too, or it would hide the fault."""
        self._other.usually = Act(**(other or {"status": 503}))
        if other:  # It would still be resting from the earlier faults, in which it was made to fail.
            *_, last = self.rig.services.settings.writing_models
            await self.rig.services.redis.command("DEL", health.key(last))
        self.rig.gemini(**{"generation": HEALTHY, **acts})
        yield
        self.rig.gemini(generation=HEALTHY)
        self._other.usually = Act(**HEALTHY)

    @asynccontextmanager
    async def stopped(self, *servers):
        for server in servers:
            self._relays[server].close()
            await asyncio.to_thread(self.rig.stop, server)
        yield
        for server in servers:
            await self._relays[server].open(await asyncio.to_thread(self.rig.start, server))

    @asynccontextmanager
    async def frozen(self, *servers):
        pids = [await self._pid(server) for server in servers]
        try:
            _signal(pids, signal.SIGSTOP)  # First, so that they start no more children.
            pids = [each for pid in pids for each in usage.tree(pid)]
            _signal(pids, signal.SIGSTOP)
            yield
        finally:
            _signal(pids, signal.SIGCONT)

    async def _pid(self, server):
        if server == "valkey":
            return int(re.search(r"process_id:(\d+)", await self.rig.services.redis.command("INFO"))[1])
        return int((self.rig.folder / "postgres" / "postmaster.pid").read_text().split()[0])

    @asynccontextmanager
    async def flushed(self):
        await self.rig.services.redis.command("FLUSHALL")
        yield

    @asynccontextmanager
    async def killed(self):
        victim = self.instances[0]
        async with self.gemini(generation={"delay": 2}):
            await asyncio.sleep(1.5)
            assert self.traffic.open[victim.url], "No turn was in progress."
            victim.kill()
        yield
        self.instances[0] = await self._start(victim.port)


def _signal(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


@dataclass
class Fault:
    name: str
    cause: Callable
    expected: str  # What some member must meet while it lasts, or it was not felt as it should be.
    seconds: float = 4
    slowest: float = 5  # The longest that any reply may take.
    began: float = 0
    mended: float = 0
    recovered: float = 0


def faults(stage):
    def gemini(**act):
        return partial(stage.gemini, generation=act, embedding=act)

    def generation(**act):
        return partial(stage.gemini, generation=act)

    small, large = (
        getattr(stage.rig.services.settings, f"gemini_{size}_model") for size in ("small", "large")
    )
    return [
        Fault("Nothing is wrong", stage.gemini, "tier 1"),
        Fault("Gemini answers 500", gemini(status=500), "tier 3", seconds=14),
        Fault("Gemini answers 429", gemini(status=429, retry_delay="2s"), "tier 2"),
        Fault("Gemini answers 400", gemini(status=400), "tier 2"),
        Fault("Gemini: one model is 503", partial(stage.gemini, by_model={small: {"status": 503}}), "tier 1"),
        Fault(
            "Gemini: one model hangs",
            partial(stage.gemini, by_model={small: {"delay": 600}}),
            "tier 1",
            seconds=8,
            slowest=7,
        ),
        Fault("Gemini takes 3 s", generation(delay=3), "tier 1", seconds=8),
        Fault("Gemini: one model is 404", partial(stage.gemini, retired=[small]), "tier 1"),
        Fault("Gemini: both are 404", partial(stage.gemini, retired=[small, large]), "tier 2"),
        # The embedding and each of the two models are waited for in turn.
        Fault("Gemini hangs", gemini(delay=600), "tier 2", seconds=14, slowest=13),
        Fault("Gemini sends garbage", gemini(garbage=True), "tier 2"),
        Fault("Gemini cuts its stream", generation(piece=40, finish=None), "tier 2"),
        Fault("Gemini cannot embed", partial(stage.gemini, embedding={"status": 500}), "tier 1"),
        Fault("Fallback: Gemini is 500", partial(gemini(status=500), other=HEALTHY), "tier 1", seconds=8),
        Fault(
            "Fallback: Gemini hangs",
            partial(gemini(delay=600), other=HEALTHY),
            "tier 1",
            seconds=14,
            slowest=14,
        ),
        Fault("Fallback sends garbage", partial(gemini(status=429), other={"garbage": True}), "tier 2"),
        Fault(
            "Fallback hangs",
            partial(gemini(status=429), other={"delay": 600}),
            "tier 2",
            seconds=8,
            slowest=7,
        ),
        Fault("Valkey stops", partial(stage.stopped, "valkey"), "tier 1"),
        Fault("Valkey hangs", partial(stage.frozen, "valkey"), "tier 1", seconds=8),
        Fault("Valkey is flushed", stage.flushed, "tier 1"),
        # A retry waits six seconds for an attempt that was cut off, in case it is still running.
        Fault("Postgres stops", partial(stage.stopped, "postgres"), "not saved", slowest=8),
        Fault("Postgres hangs", partial(stage.frozen, "postgres"), "not saved", seconds=12, slowest=8),
        Fault("Both stop", partial(stage.stopped, "postgres", "valkey"), "not saved", slowest=8),
        Fault("Both hang", partial(stage.frozen, "postgres", "valkey"), "not saved", seconds=8, slowest=8),
        Fault("One process is killed", stage.killed, "dropped", slowest=8),
    ]


def during(fault, traffic):
    return [each for each in traffic.attempts if fault.began <= each.ended <= (fault.recovered or each.ended)]


def display(begun, traffic):
    table = Table("Fault", "Replies, in order", "Met", "Slowest", "Back in", box=None, header_style="bold")
    for fault in begun:
        attempts = during(fault, traffic)
        outcomes = [each.outcome for each in attempts if each.status != 429]
        sampled = outcomes[:: len(outcomes) // 16 + 1]
        table.add_row(
            fault.name,
            "".join(f"[{COLOURS.get(each, 'reverse')}]{_letter(each)}[/]" for each in sampled),
            " ".join(f"{_letter(each)}:{count}" for each, count in sorted(Counter(outcomes).items())),
            f"{max((each.ended - each.began for each in attempts), default=0):.1f} s",
            f"{fault.recovered - fault.mended:.1f} s" if fault.recovered else "",
        )
    table.caption = "1 written, 2 and 3 quoted; c: only contacts, not saved; x: connection lost, sent again"
    return table


def _letter(outcome):
    return {"not saved": "c", "dropped": "x"}.get(outcome, outcome[-1] if "tier" in outcome else "!")


async def endure(fault, stage, free_member):
    """Returns whether the desk came back to Tier 1 by itself."""
    traffic = stage.traffic
    fault.began = time.monotonic()
    # Some of the quota is spent before the fault, so that the rest must be remembered through it.
    await asyncio.gather(traffic.send(free_member), traffic.send(free_member))
    async with fault.cause():
        burst = asyncio.gather(*(traffic.send(free_member) for _ in range(BURST)))
        await asyncio.sleep(fault.seconds)
    fault.mended = time.monotonic()
    await burst
    for _ in range(RECOVERY_SECONDS * 10):
        if _recovered(fault, traffic):
            break
        await asyncio.sleep(0.1)
    fault.recovered = time.monotonic()
    return _recovered(fault, traffic)


def _recovered(fault, traffic):
    since = [each.outcome for each in traffic.attempts if each.began > fault.mended and each.status != 429]
    return since[-6:] == ["tier 1"] * 6 and traffic.all_settled(fault.mended)


async def run(stage, words, console):
    traffic, rig = stage.traffic, stage.rig
    chosen = [each for each in faults(stage) if not words or any(word in each.name for word in words)]
    free_members = [await rig.asker(plan="free") for _ in chosen]
    seats = [[await rig.asker() for _ in range(2 * len(chosen))] for _ in range(SEATS)]
    await asyncio.gather(*(traffic.send(seat[0]) for seat in seats[:4]))  # Cold starts are timed elsewhere.
    asking = asyncio.gather(*map(traffic.keep_asking, seats))
    begun, stuck = [], []
    with Live(get_renderable=lambda: display(begun, traffic), console=console, refresh_per_second=3):
        for fault, free_member in zip(chosen, free_members, strict=True):
            begun.append(fault)
            if not await endure(fault, stage, free_member):
                stuck.append(fault.name)
        traffic.ending = True
        await asking
    await traffic.client.aclose()
    return await verdicts.check(rig.services, traffic, [member.id for member in free_members]) | {
        "Each fault was met as designed": [
            fault.name for fault in chosen if not _as_designed(fault, during(fault, traffic))
        ],
        "No reply took over 5 s, or longer than its fault allows": [
            fault.name
            for fault in chosen
            if any(each.ended - each.began > fault.slowest for each in during(fault, traffic))
        ],
        "Back to Tier 1 unaided after each fault": stuck,
    }


def _as_designed(fault, attempts):
    met = {each.outcome for each in attempts if each.status != 429}
    return met == {"tier 1"} if fault.expected == "tier 1" else fault.expected in met


async def main(words):
    console = Console(highlight=False)
    async with rig(durable=True) as desk:
        with ExitStack() as running:
            stage = Stage(desk, running)
            await stage.open()
            checks = await run(stage, words, console)
            logs = "".join(log.read_text() for log in desk.folder.glob("message-*.log"))
    checks["No error in the processes' logs"] = [
        line for line in logs.splitlines() if not line.startswith("{") or '"ERROR"' in line
    ]
    console.print(f"\n{len(stage.traffic.messages)} messages, in {len(stage.traffic.attempts)} requests")
    for name, broken in checks.items():
        console.print(f"[red]FAILED[/] {name}" if broken else f"[green]passed[/] {name}")
        for each in broken[:5]:
            console.print(f"       {each}"[:1000], markup=False)
    return any(checks.values())


if __name__ == "__main__":
    sys.exit(asyncio.run(main(sys.argv[1:])))
