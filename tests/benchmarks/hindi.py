"""How often search finds the sample desk's English article for a Hindi question, with each local embedder.

`python -m tests.benchmarks.hindi`. The questions in hindi.csv are model-written and model-labelled.
"""

import asyncio
from pathlib import Path

from infra.evaluation import asking, sets
from infra.evaluation.figures import figures
from shared.ai.minilm import MiniLM
from shared.ai.multilingual import Multilingual
from shared.core.settings import Settings


async def main() -> None:
    [hindi] = sets.read_path(Path(__file__).with_suffix(".csv"))
    for embedder in (MiniLM(), Multilingual()):
        async with asking.scratch_desk(Settings.read({"HELPDESK_EMBEDDINGS": "none"})) as services:
            own = sets.read_desk(services.desk)
            services.desk = services.desk.model_copy(update={"languages": ["en", "lus", "hi", "hi-Latn"]})
            services.embedder = embedder
            await asking.load(services, own.articles)
            for language in services.desk.languages:
                questions = [each for each in (*own.questions, *hindi.questions) if each.language == language]
                print(embedder.model, language, figures(await asking.ask(services, questions), []))


if __name__ == "__main__":
    asyncio.run(main())
