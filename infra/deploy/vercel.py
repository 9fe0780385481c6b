"""Writes vercel.json: `python -m infra.deploy.vercel`, after any change to the route table."""

import json
from pathlib import Path
from typing import Any

from infra.crons import CRONS
from infra.deploy import plan

FILE = Path(__file__).parents[2] / "vercel.json"


def configuration(regions: list[str]) -> dict[str, Any]:
    return {
        "$schema": "https://openapi.vercel.sh/vercel.json",
        "regions": regions,
        # Without bytecode, every cold start compiles every import again.
        # Vercel adds only as much of it as fits in 220 MB, so the desk's code is not installed a second time.
        "build": {"env": {"VERCEL_PYTHON_COMPILEALL": "1", "UV_NO_INSTALL_PROJECT": "1"}},
        "env": {"HELPDESK_ADDRESS_HEADER": "x-forwarded-for"},
        # With `builds`, only what a builder makes is published, and none of these makes a static file.
        "builds": [
            {
                "src": "functions/*/main.py",
                "use": "@vercel/python",
                "config": {
                    "excludeFiles": "{.*,.*/**,**/.env*,*.dump,build/**,docs/**,infra/**,tests/**}",
                    "functions": {_source(name): _options(name) for name in plan.FUNCTIONS},
                },
            }
        ],
        "rewrites": [
            {"source": pattern, "destination": f"/{_source(function)}"}
            for pattern, function in {**plan.patterns(), "/(.*)": plan.FALLBACK}.items()
        ],
        # The free plan refuses anything more often than daily. `helpdesk schedule` adds the rest.
        "crons": [{"path": cron.full_path, "schedule": "0 21 * * *"} for cron in CRONS],
    }


def _options(function: str) -> dict[str, Any]:
    """Libraries cannot be left out in this way: all the functions are built in one environment."""
    others = ",".join(name for name in plan.FUNCTIONS if name != function)
    return {"maxDuration": plan.seconds(function), "excludeFiles": f"functions/{{{others}}}/**"}


def _source(function: str) -> str:
    return f"functions/{function}/main.py"


if __name__ == "__main__":
    regions = json.loads(FILE.read_bytes())["regions"]  # The operator's choice.
    FILE.write_text(json.dumps(configuration(regions), indent=2) + "\n")
