"""What a running function has used, from Linux's /proc and from its own log."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import median


def children(pid):
    return [
        int(child) for child in subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()
    ]


def tree(pid):
    """The framework's process, then its worker."""
    return [pid, *(each for each in children(pid) if Path(f"/proc/{each}/comm").read_text() != "sh\n")]


def processor_seconds(pid):
    threads = [file for each in tree(pid) for file in Path(f"/proc/{each}/task").glob("*/schedstat")]
    return sum(int(file.read_text().split()[0]) for file in threads) / 1e9


def megabytes(pids, kind="Rss"):
    rollups = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids]
    return sum(int(re.search(rf"{kind}: +(\d+)", rollup)[1]) for rollup in rollups) / 1024


def stages(log):
    times = defaultdict(list)
    for line in log.read_text().splitlines():
        for stage, milliseconds in (json.loads(line).get("ms", {}) if line.startswith("{") else {}).items():
            times[stage].append(milliseconds)
    return {stage: round(median(each), 1) for stage, each in times.items()}
