"""A small English embedding model that runs in the process, for desks with no key."""

import asyncio
import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from shared.ai.embedder import DIMENSIONS, Embedding
from shared.ai.failures import AIFailure

if TYPE_CHECKING:
    from fastembed import TextEmbedding

MODEL = "Xenova/all-MiniLM-L6-v2"
_WIDTH = 384
_loading = threading.Lock()


class MiniLM:
    model = MODEL

    def load(self) -> None:
        load()

    async def embed_questions(self, texts: Sequence[str]) -> list[Embedding]:
        return await asyncio.to_thread(_embed, texts)

    async def embed_passages(self, titles_and_texts: Sequence[tuple[str, str]]) -> list[Embedding]:
        return await asyncio.to_thread(
            _embed, [f"{title}\n{text}".strip() for title, text in titles_and_texts]
        )


def load() -> "TextEmbedding":
    """Fetch the model, unless it is on disk, and open it. Raises `AIFailure` if that cannot be done."""
    with _loading:
        model = _open()
    if isinstance(model, str):
        raise AIFailure(f"{MODEL} could not be loaded: {model}")
    return model


@cache
def _open() -> "TextEmbedding | str":
    """A failure is remembered too, or every question would wait for the download to fail again."""
    try:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType
        from platformdirs import user_cache_path

        TextEmbedding.add_custom_model(
            MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), _WIDTH, model_file="onnx/model.onnx"
        )
        return TextEmbedding(MODEL, cache_dir=str(user_cache_path("helpdesk") / "models"), threads=1)
    except Exception as error:  # The hub, the disk and the runtime share no base class.
        return str(error)


def _embed(texts: Sequence[str]) -> list[Embedding]:
    # A batch is padded to its longest text, which on a processor costs more than batching saves.
    vectors = load().embed(texts, batch_size=1)
    return [vector.tolist() + [0.0] * (DIMENSIONS - _WIDTH) for vector in vectors]
