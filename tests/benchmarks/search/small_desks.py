"""Made-up desks with short questions in English and Mizo, which no public set has."""

import tomllib
from pathlib import Path

from infra.evaluation.sets import LabelledQuestion
from shared.knowledge.article import Article

FOLDER = Path(__file__).parent / "desks"
NAMES = sorted(file.stem for file in FOLDER.glob("*.toml"))
LANGUAGES = {"en": "English", "lus": "Mizo"}
OFF_TOPIC = (FOLDER / "off-topic.lus.txt").read_text(encoding="utf-8").splitlines()


def variants(file, off_topic):
    """The desk in each language and in both, each twice, with another quarter of its articles taken out."""
    desk = tomllib.loads(file.read_text(encoding="utf-8"))
    entries = desk["articles"]
    strays = {"en": [one.question for one in off_topic], "lus": OFF_TOPIC}
    bilingual = all("lus" in entry for entry in entries.values())
    for written in (["en"], ["lus"], ["en", "lus"]) if bilingual else (["en"],):
        for half in (0, 1):
            kept = [id for place, id in enumerate(entries) if place % 4 != 2 * half]
            articles = [_article(id, language, entries[id][language]) for id in kept for language in written]
            kinds = {}
            for asked, name in LANGUAGES.items():
                questions = [
                    LabelledQuestion(question=text, language=asked, articles=[id] if id in kept else [])
                    for id, entry in entries.items()
                    for text in entry["ask"].get(asked, [])
                ]
                kind = f"{name} of {' and '.join(map(LANGUAGES.get, written))}"
                kinds[kind] = questions + _uncovered(desk["uncovered"][asked][half::2], asked)
                kinds[f"{kind}, off-topic"] = _uncovered(strays[asked][half::2], asked)
            yield articles, kinds


def _article(id, language, text):
    title, _, content = text.partition("\n")
    return Article(id=id, title=title, content=content, language=language)


def _uncovered(texts, language):
    return [LabelledQuestion(question=text, language=language, articles=[]) for text in texts]
