"""Writes the thesaurus that lets a search with no embedder find "fee" from "cost".

It also says how telling each word is: "passport" names a subject, and "need" does not.
"""

import json
from collections import defaultdict

import numpy as np
from tokenizers import Tokenizer

from shared.ai.minilm import MiniLM
from shared.knowledge.lexicon import RELATED_WORDS
from shared.text.grammar import grammar

NEIGHBOURS = 8
LEAST_COSINE = 0.5
CARRIERS = ("{} tulip bulbs", "violin strings {}", "glacier {} maps")  # Far from any help desk's subjects.


def pull(model, words):
    """How far each word turns the meaning of a phrase that it is put into."""
    turns = []
    for carrier in CARRIERS:
        alone, *others = (model.run(carrier.format(word)) for word in ("", *words))
        turns.append(1 - np.array(others) @ alone)
    return np.median([turn / np.median(turn) for turn in turns], axis=0)


def main():
    model, english = MiniLM.network, grammar(None, "en")
    words_by_stem = defaultdict(list)
    vocabulary = json.loads(Tokenizer.from_pretrained(model.name).to_str())["model"]["vocab"]
    for word in sorted(vocabulary, key=vocabulary.get):  # The commonest first.
        if word.isalpha() and word.isascii() and len(word) > 2 and word not in english.stop_words:
            words_by_stem[english.stems([word])[0]].append(word)
    stems = sorted(words_by_stem)
    words = [word for stem in stems for word in words_by_stem[stem]]
    vector_of = {word: model.run(word) for word in words}
    vectors = np.array([np.mean([vector_of[word] for word in words_by_stem[stem]], axis=0) for stem in stems])
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    pulls = pull(model, [words_by_stem[stem][0] for stem in stems])
    with RELATED_WORDS.open("w", encoding="utf-8") as file:
        for stem, vector, turn in zip(stems, vectors, pulls, strict=True):
            cosines = vectors @ vector
            nearest = [n for n in np.argsort(-cosines)[1 : NEIGHBOURS + 1] if cosines[n] >= LEAST_COSINE]
            print(
                stem,
                round(100 * turn),
                *(f"{stems[n]} {round(100 * cosines[n])}" for n in nearest),
                file=file,
            )


if __name__ == "__main__":
    main()
