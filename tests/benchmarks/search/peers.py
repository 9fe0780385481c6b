"""Haystack on the real desks, with the same embedder and cross-encoder. Needs the `peers` group.

    python -m tests.benchmarks.search.peers EVAL_FOLDER

It splits by 100 words, fuses BM25 with vectors by rank, and reranks the best twenty. It answers when the
cross-encoder's score passes a threshold, and otherwise offers its best three. Each desk's threshold is set
on the other desks, for 0.08 wrong.
"""

import asyncio
import os
import sys
from dataclasses import replace
from pathlib import Path

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"

from haystack import Document
from haystack.components.joiners import DocumentJoiner
from haystack.components.preprocessors import DocumentSplitter
from haystack.document_stores.in_memory import InMemoryDocumentStore

from infra.evaluation import sets
from infra.evaluation.figures import mean
from tests.benchmarks.search.models import Remembering, RememberingReranker
from tests.benchmarks.search.variants import DESKS

DEPTH, WRONG = 20, 0.08
embedder, reranker = Remembering(), RememberingReranker()


async def vector(text):
    return (await embedder.embed_questions([text]))[0][:384]  # The rest is padding.


def titled(piece):
    return f"{piece.meta['title']}\n{piece.content}"


async def outcomes(desk, *, with_history, both_models):
    """For each question: whether it is covered, the best score, which of three are right, and a length."""
    pages = [Document(content=one.content, meta={"title": one.title}) for one in desk.articles]
    pieces = DocumentSplitter(split_by="word", split_length=100).run(pages)["documents"]
    store, joiner = InMemoryDocumentStore(), DocumentJoiner(join_mode="reciprocal_rank_fusion", top_k=DEPTH)
    store.write_documents([replace(one, embedding=await vector(titled(one))) for one in pieces])
    found = []
    for question in desk.questions:
        earlier = [turn.content for turn in question.history if turn.role == "user" and with_history]
        text = " ".join([*earlier, question.question])
        lists = [
            store.bm25_retrieval(text, top_k=DEPTH),
            store.embedding_retrieval(await vector(text), top_k=DEPTH),
        ]
        fused = joiner.run(lists)["documents"]
        read = await reranker.score([(text, titled(one)) for one in fused])
        # Over the passages of one question, a cosine spreads about a hundredth as far as the log odds do.
        scores = [one.log_odds + both_models * 100 * one.cosine for one in read]
        best = [one for _, one in sorted(zip(scores, fused, strict=True), key=lambda pair: -pair[0])[:3]]
        rights = [question.is_met_by(one.content, []) for one in best]
        found.append((bool(question.articles), max(scores), rights, len(best[0].content)))
    return found


def rates(own, others):
    wrong = sorted((score for _, score, rights, _ in others if not rights[0]), reverse=True)
    threshold = wrong[int(WRONG * len(others))]
    covered = [(score > threshold, rights) for is_covered, score, rights, _ in own if is_covered]
    return {
        "right": mean(sure and rights[0] for sure, rights in covered),
        "reached": mean(rights[0] if sure else any(rights) for sure, rights in covered),
        "wrong": mean(score > threshold and not rights[0] for _, score, rights, _ in own),
        "characters": mean(length for _, score, _, length in own if score > threshold),
        "first passage": mean(rights[0] for _, rights in covered),
    }


async def main(folder):
    for with_history, both_models in ((False, False), (True, False), (True, True)):
        found = [
            await outcomes(
                sets.read_folder(folder / "desks" / name), with_history=with_history, both_models=both_models
            )
            for name in DESKS
        ]
        each = [rates(own, [row for other in found if other is not own for row in other]) for own in found]
        label = f"Earlier questions in front: {with_history}. Our second embedder too: {both_models}."
        print(label, *(f"{key} {mean(one[key] for one in each):.3f}" for key in each[0]))


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
