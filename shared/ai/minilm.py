"""A small English embedding model that runs in the process."""

from shared.ai.local_embedder import LocalEmbedder
from shared.ai.local_model import LocalModel


class MiniLM(LocalEmbedder):
    # Stored vectors carry the name of this copy of the same weights, and were made from up to 512 tokens.
    model = "Xenova/all-MiniLM-L6-v2"
    network = LocalModel("sentence-transformers/all-MiniLM-L6-v2", most_tokens=512, finer=True)
