"""An embedding model for about fifty languages that runs in the process. Mizo is not among them."""

from shared.ai.local_embedder import LocalEmbedder
from shared.ai.local_model import LocalModel


class Multilingual(LocalEmbedder):
    model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    network = LocalModel(model)
