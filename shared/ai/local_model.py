"""A small BERT model from Hugging Face, run in this process. It needs the `local` extra."""

import json
import os
import threading
from pathlib import Path
from typing import Any

from shared.ai.failures import AIFailure


class LocalModel:
    def __init__(self, name: str, most_tokens: int = 256, *, finer: bool = False) -> None:
        self.name = name
        self._most_tokens = most_tokens
        self._finer = finer
        self._loading = threading.Lock()
        self._opened: tuple[Any, Any] | str | None = None

    def load(self) -> tuple[Any, Any]:
        """Fetch the model, unless it is on disk, and open it. Raises `AIFailure` if that cannot be done."""
        with self._loading:
            # A failure is remembered too, or every question would wait for the download to fail again.
            self._opened = self._opened or self._open()
        if isinstance(self._opened, str):
            raise AIFailure(f"{self.name} could not be loaded: {self._opened}")
        return self._opened

    def run(self, text: str | tuple[str, str]) -> Any:
        """A NumPy array: a classifier's logit, or else the text's unit vector. Safe from many threads."""
        tokenizer, session = self.load()
        encoded = tokenizer.encode(text)
        inputs = {"tokens": encoded.ids, "types": encoded.type_ids, "positions": range(len(encoded.ids))}
        return session.run(None, {name: [list(values)] for name, values in inputs.items()})[0].ravel()

    def _open(self) -> tuple[Any, Any] | str:
        try:
            import onnxruntime
            from platformdirs import user_cache_path
            from tokenizers import Tokenizer, Truncation

            folder = user_cache_path("helpdesk") / "models" / self.name.replace("/", "--")
            if not (folder / "model.onnx").exists():
                self._fetch(folder)
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            tokenizer.truncation, tokenizer.padding = Truncation(self._most_tokens), None
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1  # Texts run side by side instead.
            # The fused operator is several times slower than the two that it replaces.
            session = onnxruntime.InferenceSession(
                folder / "model.onnx", options, disabled_optimizers=["SkipLayerNormFusion"]
            )
            return tokenizer.compile(), session
        except Exception as error:  # The hub, the disk and the runtime share no base class.
            return str(error) or type(error).__name__

    def _fetch(self, folder: Path) -> None:
        from huggingface_hub import hf_hub_download
        from safetensors.numpy import load_file

        from shared.ai import bert

        _, config, weights = (
            Path(hf_hub_download(self.name, name, local_dir=folder))
            for name in ("tokenizer.json", "config.json", "model.safetensors")
        )
        draft = folder / f"{os.getpid()}.draft"  # Another process may be doing the same.
        draft.write_bytes(
            bert.to_onnx(load_file(weights), json.loads(config.read_bytes()), finer=self._finer)
        )
        draft.replace(folder / "model.onnx")
