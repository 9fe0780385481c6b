"""Fits the weights of `shared/search/weights.json` to examples."""

from collections import Counter

import numpy as np

from shared.search import ranker
from tests.benchmarks.search import regression
from tests.benchmarks.search.small_desks import NAMES as MADE_UP
from tests.benchmarks.search.variants import DESKS, ENGLISH, MIZO, SAMPLES, TAUGHT


def names(text):
    return [name.strip() for name in text.split(",")]


WORDS = names("""words, words by length, article by length, window by length, neighbours by length,
    pairs by length, letters, letters by length, beyond the title, passage gapless, best words, title,
    title pairs by length, title letters, title words, title asked for, heading letters, heading asked for,
    beside best, shortness, size, opening, opening of the subject, opens a section, markup, has the fact,
    lacks the fact, has own language, subject, subject if short, subject if referred to, subject if agreed,
    sole subject if agreed, passage discussed""")
MEANING = names("""meaning, meaning by length, best meaning, very close meaning, very close title,
    opening meaning, meaning in context""")
RERANKED = names("unread, reranked, reranked chance, reranked in context, second meaning")
SIGNED = names("markup, lacks the fact, has own language, unread, opening, shortness")
OF_PASSAGES = names("size, opening, opens a section, markup, lacks the fact")
RANK = {
    "meaning": WORDS + MEANING,
    "glossed meaning": WORDS + MEANING,
    "english words": WORDS,
    "words": WORDS,
    "meaning, reranked": WORDS + MEANING + RERANKED,
    "english words, reranked": WORDS + RERANKED,
}
ON_TOPIC = names("""bias, translated words, unknown, article, brevity, lead, shortness, closest,
    usual meaning, discussed and close, title""")
COVERED = ON_TOPIC + names("""words, window by length, gapless, passage gapless, follows, continues,
    referred to, subject lost, reranked chance, second meaning""")
ANSWERS = names("""bias, share, log share, passage gapless, only the subject, beyond the title, words,
    unknown, lacks the fact, yes or no, size, closest, meaning beyond the title, very close title, continues,
    reranked chance, second meaning""")

RANK_PENALTY, ARTICLE_PENALTY, GATE_PENALTY = 0.03, 0.04, 0.004
REFUSED = 0.1  # The share of covered questions that are taken for uncovered.
NOT_OFFERED = 0.011  # The share of questions that choices would answer, but that get none.
KIND_SAY = {"spliced": 0.7, "two words spliced": 0.1, "small desk": 0}
STRAYED = 0.05  # The share of questions on the subject that are taken for off-topic.
# Of the questions to real desks. Unseen desks do a little worse, so these are below the rates aimed at.
WRONG = {"meaning": 0.07, "meaning, reranked": 0.058, "english words": 0.08, "english words, reranked": 0.065}
SURE_ENOUGH = 0.6  # In other languages, which have no real desk to set the threshold by.


def in_english(case):
    return case.startswith(("meaning", "english"))


def lessons(examples, case):
    """What a case is fitted on. The Mizo sets have no dialogues or real pages, so English ones help out."""
    helper = {"glossed meaning": "english words", "words": "english words"}.get(case)
    return [one for one in examples if one.listed.case in (case, helper)]


def passage_say(one, case):
    """Real desks lead, since only their labels say which passage answers a member's question."""
    by_set = (
        2
        if one.set in DESKS and one.kind == "plain"
        else 1
        if one.set in DESKS + SAMPLES
        else 0.2
        if one.set in [*MADE_UP, *MIZO]
        else 0.4
    )
    return by_set * KIND_SAY.get(one.kind, 1) * (1 if one.listed.case == case else 0.5)


def article_say(one, case):
    by_set = 1 if one.set in ENGLISH + MIZO else 0.3 if one.set in MADE_UP else 0.15
    return by_set * KIND_SAY.get(one.kind, 1) * (1 if one.listed.case == case else 0.3)


def right_passages(one):
    return one.holds if one.holds.any() else np.array([right for _, right, _ in one.answers])


def passage_groups(examples, case):
    for one in examples:
        yield one.columns, right_passages(one), passage_say(one, case)


def article_groups(examples, case):
    sizes = Counter((one.set, one.kind) for one in examples)
    for one in examples:
        articles = np.array(one.listed.articles)
        order = np.argsort(articles, kind="stable")
        starts = np.unique(articles[order], return_index=True)[1]

        def columns(used, one=one, order=order, starts=starts):
            sign = np.where(np.isin(used, ranker.AGAINST), -1, 1)
            return sign * np.maximum.reduceat(sign * one.columns(used)[order], starts)

        yield (
            columns,
            one.in_article[order][starts],
            article_say(one, case) / sizes[one.set, one.kind] ** 0.25,
        )


def fit_rank(groups, used, penalty):
    rules, fixed = list(ranker.RULES), np.array(list(ranker.RULES.values()))
    usable = [
        (columns(used), np.minimum(columns(rules) @ fixed, 8), right, say)
        for columns, right, say in groups
        if say and right.any() and not right.all()
    ]
    weights = regression.choice(usable, np.isin(used, SIGNED), penalty=penalty)
    return dict(zip(used, weights.tolist(), strict=True))


def quoted(one, ranking, quotes, count):
    """The (passages, whether right, length) of each quote that would be shown."""
    by_place = dict(zip(one.listed.shown, quotes, strict=True))
    return [by_place[place] for place in ranker.apart(ranking, lambda place: by_place[place][0], count)]


def gate_say(one, case):
    """Real pages lead in English. In Mizo, only model-written sets have questions at all."""
    say = 0.4 if one.off_topic or one.kind not in ("plain", "written", "in Mizo") else 1
    if one.set in MADE_UP:
        say = (0.15 if in_english(case) else 0.6) * (0.5 if one.off_topic else 1)
    return say * (1 if one.listed.case == case else 0.04)


def fit_gate(examples, summaries, used, truths, says):
    sizes = Counter((one.set, one.kind, truth) for one, truth in zip(examples, truths, strict=True))
    shares = [
        say / max(sizes[one.set, one.kind, truth], 15)
        for one, truth, say in zip(examples, truths, says, strict=True)
    ]
    return regression.logistic(summaries, truths, shares, used, penalty=GATE_PENALTY / 10), shares


def give_up(weights, summaries, shares, usual, share):
    """Move the threshold so that this share of the usual examples falls below it."""
    scores = [ranker.weigh(summaries[n], weights) for n in usual]
    weights["bias"] -= np.quantile(scores, share, weights=[shares[n] for n in usual], method="inverted_cdf")


def fit_answers(examples, summaries, rights, case):
    """Only where a label says whether the quote itself answers, and at the sets' own rates."""
    say = dict.fromkeys(DESKS + SAMPLES, 1) | dict.fromkeys([*MADE_UP, *TAUGHT, "covid-faq"], 0.1)
    says = [
        say.get(one.set, 0) * (0.3 if one.off_topic else 1) * (1 if one.listed.case == case else 0.3)
        for one in examples
    ]
    weights = regression.logistic(summaries, rights, says, ANSWERS, penalty=3 * GATE_PENALTY)
    threshold = np.log(SURE_ENOUGH / (1 - SURE_ENOUGH))
    if in_english(case):
        real = [n for n, one in enumerate(examples) if one.set in DESKS and one.kind in ("plain", "written")]
        wrong = sorted((ranker.weigh(summaries[n], weights) for n in real if not rights[n]), reverse=True)
        threshold = wrong[int(WRONG[case] * len(real))]
    weights["bias"] -= threshold
    return weights


def fit_case(examples, case):
    taught = lessons(examples, case)
    model = {
        "passage": fit_rank(passage_groups(taught, case), RANK[case], RANK_PENALTY),
        "article": fit_rank(
            article_groups(taught, case),
            [name for name in RANK[case] if name not in OF_PASSAGES],
            ARTICLE_PENALTY,
        ),
    }
    # Neighbouring sentences and fragments are no guide to a threshold: the passage does not answer them.
    taught = [one for one in taught if one.set != "mizo-passages" and one.kind != "short"]
    of_passages, of_articles, rights, reached = [], [], [], []
    for one in taught:
        ranking = ranker.rank(one.shortlist, model)
        [(places, right, _)] = quoted(one, ranking, one.answers, 1)
        of_passages.append(ranking.quoting(places))
        of_articles.append(ranking.article)
        rights.append(right)
        reached.append(any(right for _, right, _ in quoted(one, ranking, one.choices, 3)))
    model["answers"] = fit_answers(taught, of_passages, rights, case)
    real = [one.set in DESKS + SAMPLES for one in taught]
    says = [gate_say(one, case) for one in taught]
    covered_says = [
        say * (0.05 if one.set in DESKS + SAMPLES + TAUGHT else 1)
        for one, say in zip(taught, says, strict=True)
    ]
    # Choices are there to spare an off-topic question, and are most often needed on real pages.
    near_says = [
        (1 if is_real else 0.5) * say * (3 if one.off_topic else 1 if hit else 0.05)
        for one, say, is_real, hit in zip(taught, says, real, reached, strict=True)
    ]
    for name, used, truths, weighed, share, by_real_desks in (
        ("covered", COVERED, [one.covered for one in taught], covered_says, REFUSED, False),
        ("near", COVERED, reached, near_says, NOT_OFFERED, True),
        ("on topic", ON_TOPIC, [not one.off_topic for one in taught], says, STRAYED, False),
    ):
        model[name], shares = fit_gate(taught, of_articles, used, truths, weighed)
        usual = [
            n
            for n, one in enumerate(taught)
            if truths[n]
            and one.listed.case == case
            and "spliced" not in one.kind
            and real[n] >= by_real_desks
        ]
        give_up(model[name], of_articles, shares, usual, share)
    return {
        part: {name: round(value, 2) for name, value in weights.items() if abs(value) >= 0.005}
        for part, weights in model.items()
    }


def fit(examples, cases=RANK):
    present = {one.listed.case for one in examples}
    return {case: fit_case(examples, case) for case in cases if case in present}
