"""How well the language of short and mistyped text is told.

python -m tests.benchmarks.languages FOLDER, which holds mizo-language/parallel.jsonl and desks/.
"""

import json
import random
import re
import sys
from pathlib import Path

from shared.core import desk
from shared.text.detect import clear_language_of, language_of

DESK = desk.load("bma")


def rows(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def fragment(text, size, chance):
    words = text.split()
    start = chance.randrange(max(1, len(words) - size))
    return " ".join(words[start : start + size])


def mistyped(text, chance):
    """Two words in five lose a letter, swap two, or lose their vowels."""

    def spoil(match):
        word = match[0]
        at = chance.randrange(len(word) - 1)
        swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        ways = [word[:at] + word[at + 1 :], swapped, word[0] + re.sub("[aeiou]", "", word[1:])]
        return chance.choice(ways) if chance.random() < 0.4 else word

    return re.sub("[a-z]{3,}", spoil, text.lower())


def main(folder):
    chance, pairs = random.Random(0), rows(folder / "mizo-language/parallel.jsonl")
    asked = [row["question"] for file in sorted(folder.glob("desks/*/questions.jsonl")) for row in rows(file)]
    sets = {
        (language, f"{size} words"): [fragment(pair[language], size, chance) for pair in pairs]
        for language in ("lus", "en")
        for size in (2, 3, 5)
    }
    sets["lus", "sentences"] = [pair["lus"] for pair in pairs]
    sets["en", "questions"] = asked
    sets["en", "mistyped"] = [mistyped(text, chance) for text in asked]
    print(f"{'':16}texts  right when the other is expected, switches, switches wrongly")
    for (language, name), texts in sets.items():
        other = "en" if language == "lus" else "lus"
        right = sum(language_of(DESK, text, other) == language for text in texts)
        clear = [clear_language_of(DESK, text) for text in texts]
        shares = (f"{count / len(texts):.3f}" for count in (right, clear.count(language), clear.count(other)))
        print(f"{language:4}{name:12}{len(texts):5} ", *shares)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
