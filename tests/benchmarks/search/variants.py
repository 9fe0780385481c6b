"""The evaluation sets, and harder ones derived from them."""

import json
import random
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from infra.evaluation import sets
from shared.core import desk as desks
from shared.text.grammar import grammar
from shared.text.tokeniser import search_words
from tests.benchmarks.search import small_desks

ENGLISH = ["gov-dmv", "gov-veterans", "covid-faq", "cloud-docs", "govt-pages"]
MIZO = ["mizo-passages", "mizo-to-english", "english-to-mizo"]
DESKS = ["djangocon", "hobart", "hypha", "weecology"]
TAUGHT = ["taught-mattress", "taught-bank"]
SAMPLES = ["bma", "concierge"]
WRITTEN = Path(__file__).parent / "questions"


def everything(folder):
    """Each knowledge base, as (set's name, articles, {kind: questions}). "plain" is the set as it comes."""
    off_topic = sets.read_folder(folder / "off-topic").questions
    for name in DESKS + SAMPLES:
        one = sets.read_folder(folder / "desks" / name) if name in DESKS else sample(name)
        kinds = {"plain": one.questions, "written": written(name), "off-topic": off_topic[::3]}
        kinds["spliced"] = after_another(kinds["written"][::2] + off_topic[1::9], kinds["written"])
        yield name, one.articles, kinds | {"in Mizo": written(f"{name}-mizo")}
    for name in TAUGHT:
        one = sets.read_folder(folder / name)
        yield name, one.articles, {"plain": one.questions}
    found = {name: sets.read_folder(folder / name) for name in ENGLISH + MIZO}
    for name in ENGLISH:
        one = found[name]
        kinds = {
            "plain": one.questions,
            "spliced": sets.spliced(one).questions,
            "two words spliced": sets.after_other_subjects(terse(one.questions, one), one)[::2],
            "off-topic": off_topic[::3],
            "off-topic spliced": sets.after_other_subjects(off_topic[1::6], one),
        }
        yield name, one.articles, kinds
        small = small_desk(one, 6)
        yield name, small.articles, {"small desk": small.questions[::2] + off_topic[::12]}
    for name in MIZO:
        kinds = {"plain": found[name].questions}
        if name == "mizo-to-english":
            kinds["short"] = short_and_nameless(folder / name)[::2]
        yield name, found[name].articles, kinds
    yield "mizo-passages", half_in_english(found), {"half in English": found["mizo-passages"].questions}
    for name in small_desks.NAMES:
        for articles, kinds in small_desks.variants(small_desks.FOLDER / f"{name}.toml", off_topic[::6]):
            yield name, articles, kinds


def sample(name):
    return sets.QuestionSet(name, sets.sample_articles(desks.load(name)), [])


def written(name):
    file = WRITTEN / f"{name}.jsonl"
    return sets.read_questions(file) if file.exists() else []


def after_another(questions, others):
    """Each opening question, asked after an opening question about another article."""
    dice, spliced = random.Random(0), []
    for question in questions:
        if not question.history:
            apart = [
                o for o in others if o.articles and not (o.history or {*o.articles} & {*question.articles})
            ]
            history = [sets.LabelledTurn(role="user", content=dice.choice(apart).question)]
            spliced.append(question.model_copy(update={"history": history}))
    return spliced


def terse(questions, one):
    """Opening questions cut to their two rarest words, so that being short is no sign of a follow-up."""
    english, cut = grammar(None, "en"), []
    seen = Counter(term for article in one.articles for term in set(english.terms(article.content)))
    for question in questions:
        words = [word for word in search_words(question.question) if word not in english.stop_words]
        counts = {word: seen[english.stems([word])[0]] for word in words}
        # A covered question's rarest word is often small talk, which no article has.
        answer = {
            term for a in one.articles if a.id in question.articles for term in english.terms(a.content)
        }
        wanted = [word for word in counts if not question.articles or english.stems([word])[0] in answer]
        if wanted and not question.history:
            kept = sorted(wanted, key=counts.get)[:2]
            cut.append(question.model_copy(update={"question": " ".join(w for w in counts if w in kept)}))
    return cut


def small_desk(one, size):
    """A few of the most asked-about articles, their questions, and as many that they do not cover."""
    dice = random.Random(size)
    asked = [question.articles[0] for question in one.questions if question.articles]
    kept = set(list(dict.fromkeys(dice.sample(asked, len(asked))))[:size])
    covered = [question for question in one.questions if kept & set(question.articles)]
    others = [
        question.model_copy(update={"articles": []}) for question in one.questions if question not in covered
    ]
    articles = [article for article in one.articles if article.id in kept]
    return replace(
        one, articles=articles, questions=covered + dice.sample(others, min(len(covered), len(others)))
    )


def short_and_nameless(folder):
    """Nine words in a row from each Mizo question, less its names, numbers and borrowed words."""
    dice, questions = random.Random(0), []
    for line in (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        english = {word[:5] for word in search_words(row["english"]) if len(word) > 2}
        words = [
            word
            for place, word in enumerate(row["question"].split())
            if not (place and word[0].isupper())
            and not re.search(r"\d", word)
            and english.isdisjoint(part[:5] for part in search_words(word))
        ]
        if len(words) >= 6:
            start = dice.randrange(max(1, len(words) - 8))
            text = " ".join(words[start : start + 9])
            questions.append(sets.LabelledQuestion(question=text, language="lus", articles=row["articles"]))
    return questions


def half_in_english(found):
    """Mizo passages, half of them swapped for the English text, so that language could outrank relevance."""
    dice, english = random.Random(0), {article.id: article for article in found["mizo-to-english"].articles}
    return [
        english.get(one.id, one) if dice.random() < 0.5 else one for one in found["mizo-passages"].articles
    ]
