"""A small English reranker that runs in the process, on a host that has the `local` extra."""

import asyncio
import json
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from shared.ai.failures import AIFailure

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
_LONGEST = 256  # Tokens of a question and a passage together.
_MOST_WAITING = 8  # Questions. One more is searched without the reranker, which is better than a long wait.
_loading = threading.Lock()


class CrossEncoder:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
        self._waiting = 0

    def load(self) -> None:
        load()

    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        if self._waiting >= _MOST_WAITING:
            raise AIFailure("the reranker is busy")
        self._waiting += 1
        try:
            run = asyncio.get_running_loop().run_in_executor
            return await asyncio.gather(*(run(self._threads, _score, *pair) for pair in pairs))
        finally:
            self._waiting -= 1


def load() -> tuple[Any, Any]:
    """Fetch the model, unless it is on disk, and open it. Raises `AIFailure` if that cannot be done."""
    with _loading:
        model = _open()
    if isinstance(model, str):
        raise AIFailure(f"{MODEL} could not be loaded: {model}")
    return model


@cache
def _open() -> tuple[Any, Any] | str:
    """A failure is remembered too, or every question would wait for the download to fail again."""
    try:
        import onnxruntime
        from platformdirs import user_cache_path
        from tokenizers import Tokenizer, Truncation

        folder = user_cache_path("helpdesk") / "models" / MODEL.replace("/", "--")
        if not (folder / "model.onnx").exists():
            _fetch(folder)
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.truncation = Truncation(_LONGEST)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Pairs run side by side instead.
        return tokenizer.compile(), onnxruntime.InferenceSession(folder / "model.onnx", options)
    except Exception as error:  # The hub, the disk and the runtime share no base class.
        return str(error)


def _fetch(folder: Path) -> None:
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    from shared.ai import bert

    _, config, weights = (
        Path(hf_hub_download(MODEL, name, local_dir=folder))
        for name in ("tokenizer.json", "config.json", "model.safetensors")
    )
    draft = folder / f"{os.getpid()}.draft"  # Another process may be doing the same.
    draft.write_bytes(bert.classifier(load_file(weights), json.loads(config.read_bytes())))
    draft.replace(folder / "model.onnx")


def _score(question: str, passage: str) -> float:
    tokenizer, session = load()
    text = tokenizer.encode((question, passage))
    inputs = {"tokens": [text.ids], "types": [text.type_ids], "positions": [list(range(len(text.ids)))]}
    return float(session.run(None, inputs)[0].item())
