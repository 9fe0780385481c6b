"""`helpdesk eval --written` for a model on a slow processor: the turn's limit of time is lifted.

    llama-server -m MODEL.gguf -c 2048 -fa off --port 8080 &
    OPENAI_BASE_URL=http://127.0.0.1:8080/v1 OPENAI_MODEL=local OPENAI_CONTEXT_TOKENS=2048 \\
        uv run python -m tests.benchmarks.real_model FOLDER... --sample 5 --misses

Each of the model's replies is printed as it ends.
"""

import os
import sys
from unittest.mock import patch

from infra.cli import main
from infra.evaluation import written

SECONDS = 600
ask = written._ask


async def ask_aloud(*arguments):
    shown = await ask(*arguments)
    print(f"\n{shown.question.question} ({shown.seconds:.0f} s)", file=sys.stderr)
    for call in shown.calls:
        print(f"  model: {call.text!r}", file=sys.stderr)
    kind = "written" if shown.written else "quoted" if shown.answered else "no answer"
    print(f"  {kind}, right={shown.right}: {shown.reply.content[:300]!r}", file=sys.stderr)
    print(f"  invented {shown.invented}, shown {shown.invented_shown}", file=sys.stderr)
    return shown


if __name__ == "__main__":
    os.environ["AI_DEADLINE_SEC"] = str(SECONDS)
    with (
        patch("shared.turn.ledger.LEASE_SECONDS", SECONDS + 10),
        patch("shared.turn.writing._LONGEST_SECONDS", SECONDS),
        patch.object(written, "_ask", ask_aloud),
    ):
        sys.exit(main(["eval", "--written", "--yes", *sys.argv[1:]]))
