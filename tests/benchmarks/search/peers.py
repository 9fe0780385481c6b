"""LangChain and Haystack on the same sets, with the same passages and embedder. Needs the `peers` group.

python -m tests.benchmarks.search.peers EVAL_FOLDER
"""

import asyncio
import os
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"

from haystack import Document
from haystack.components.joiners import DocumentJoiner
from haystack.document_stores.in_memory import InMemoryDocumentStore
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore

from infra.evaluation import sets
from infra.evaluation.figures import auroc, mean
from shared.knowledge.splitting import split
from tests.benchmarks.search.embedders import Remembering
from tests.benchmarks.search.variants import ENGLISH, MIZO

DEPTH = 40  # Passages fetched, so that five articles are among them.
embedder = Remembering()


@cache
def vector(text):
    return asyncio.run(embedder.embed_questions([text]))[0][:384]  # The rest is padding.


class SameEmbeddings(Embeddings):
    def embed_documents(self, texts):
        return list(map(vector, texts))

    def embed_query(self, text):
        return vector(text)


def rankings(articles):
    """A function from a question to each peer's (article id, score) pairs, best first."""
    passages = [
        (one.id, "\n".join(piece.to_embed(one.title))) for one in articles for piece in split(one.content)
    ]
    langchain = InMemoryVectorStore.from_texts(
        [text for _, text in passages], SameEmbeddings(), [{"article": id} for id, _ in passages]
    )
    documents = {
        str(n): Document(id=str(n), content=text, meta={"article": id}, embedding=vector(text))
        for n, (id, text) in enumerate(passages)
    }
    haystack, joiner = InMemoryDocumentStore(), DocumentJoiner(join_mode="reciprocal_rank_fusion")
    haystack.write_documents(list(documents.values()))

    def ask(text):
        by_words = haystack.bm25_retrieval(text, top_k=DEPTH)
        by_meaning = haystack.embedding_retrieval(vector(text), top_k=DEPTH)
        nearest = langchain.similarity_search_with_score(text, k=DEPTH)
        ranked = {"LangChain, vectors": [(one.metadata["article"], score) for one, score in nearest]}
        ranked["Haystack, BM25"] = [(one.meta["article"], one.score) for one in by_words]
        fused = joiner.run([by_words, by_meaning])["documents"]
        return ranked | {"Haystack, hybrid": [(one.meta["article"], one.score) for one in fused]}

    return cache(ask)


def measure(one):
    """For each peer, with the message alone or joined to the last three turns: first, top five, AUROC."""
    ask, outcomes = rankings(one.articles), defaultdict(list)
    for question in one.questions:
        joined = "\n".join([*(turn.content for turn in question.history[-3:]), question.question])
        for how, text in (("message", question.question), ("with history", joined)):
            for peer, ranked in ask(text).items():
                ids = list(dict.fromkeys(id for id, _ in ranked))
                outcomes[peer, how].append((set(question.articles), ids, ranked[0][1] if ranked else 0))
    return {
        key: (
            mean(bool(right & set(ids[:1])) for right, ids, _ in rows if right),
            mean(bool(right & set(ids[:5])) for right, ids, _ in rows if right),
            auroc([top for right, _, top in rows if right], [top for right, _, top in rows if not right]),
        )
        for key, rows in outcomes.items()
    }


def main(folder):
    for family, names in (("English", ENGLISH), ("Mizo", MIZO)):
        figures = [measure(sets.read_folder(folder / name)) for name in names]
        print(f"{family}: first, top five, AUROC. Each peer gets the better way of asking, set by set.")
        for peer in dict.fromkeys(peer for peer, _ in figures[0]):
            best = [map(max, one[peer, "message"], one[peer, "with history"]) for one in figures]
            print(f"  {peer:20}", *(f"{mean(column):.3f}" for column in zip(*best, strict=True)), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
