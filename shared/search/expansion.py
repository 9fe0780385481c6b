"""Query expansion: the forms in which a question's words may appear, such as inflected or translated."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import takewhile

from shared.core.desk import Desk
from shared.knowledge.lexicon import LONGEST_PHRASE, lexicon, related, telling
from shared.search.postings import Postings, Word
from shared.search.spelling import slips
from shared.text.grammar import Grammar, grammar, number_terms

# How far each kind of form is trusted, where the word as typed is 1.
_RESPACED = 0.95
_INFLECTED = 0.9
_TRANSLATED = 0.85
_MISTYPED = 0.9
_IMPLIED = 0.8
_RESEMBLING = 0.7
_RELATED = 0.65
_PART_OF_TRANSLATION = 0.45
_FALSE_FRIEND = 0.3
_STORY = 0.7
_OWN_FIGURE = 0.4

Candidates = Iterable[tuple[str, float]]


class Expander:
    """For questions in one language, against the passages in one language."""

    def __init__(self, desk: Desk, language: str, postings: Postings, *, whole: bool) -> None:
        """Postings that are not `whole` are a sample: a form that they lack may still occur elsewhere."""
        self.whole = whole
        self.desk = desk
        self.grammar = grammar(desk, language)
        self.postings = postings
        self.foreign = language != postings.grammar.language
        self._corrections = lru_cache(8192)(self._correct)
        self._telling = lru_cache(8192)(self._how_telling)
        self._forms = lru_cache(2048)(self._look_up)

    def expand(self, words: list[str], stop_words: frozenset[str], story: Collection[str] = ()) -> list[Word]:
        """The forms of each word that carries meaning, in order. A word's repeats are left out.

        The words in `story` count for less.
        """
        found: dict[str, dict[str, float]] = {word: {} for word in words if word not in stop_words}
        for start in range(len(words)):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
                if meant := [found[word] for word in words[start:end] if word in found]:
                    for form, trust in self._forms(*words[start:end]).items():
                        for forms in meant:
                            forms[form] = max(trust, forms.get(form, 0))
        for end, number in number_terms(words).items():
            if self._may_occur(number, 1):
                for word in takewhile(str.isdigit, words[end::-1]):
                    found[word] = {number: 1}
        expanded = []
        for word, forms in found.items():
            # A figure that no article has is usually the member's own, and names no subject.
            weight = _OWN_FIGURE if word.isdigit() and not forms else _STORY if word in story else 1
            by_trust = tuple(sorted(forms.items(), key=lambda item: (-item[1], item[0])))
            expanded.append(Word(by_trust, weight * self._telling(word)))
        return expanded

    def skim(self, words: list[str]) -> list[Word]:
        """Like `expand`, but quick: earlier turns are long, and need only give the subject."""
        if self.foreign:
            return self.expand(words, self.grammar.stop_words)
        meant = [word for word in words if word not in self.grammar.stop_words]
        return [
            Word(((stem, 1.0),) if self._may_occur(stem, 1) else (), self._telling(word))
            for stem, word in dict(zip(self.grammar.stems(meant), meant, strict=True)).items()
        ]

    def _how_telling(self, word: str) -> float:
        """How specific a word is in general. On a small desk, "happen" is as rare as "passport"."""
        language = self.grammar.language
        senses = (language != "en" and lexicon(self.desk, language).senses(word)) or [word]
        return sum(map(telling, senses)) / len(senses)

    def _look_up(self, *words: str) -> dict[str, float]:
        forms: dict[str, float] = {}
        small = self.postings.grammar.stop_terms
        for form, trust in self._candidates(words):
            meaningful = (trust == 1 and not self.foreign) or not small.issuperset(form.split())
            if trust > forms.get(form, 0) and meaningful and self._may_occur(form, trust):
                forms[form] = round(trust, 2)
        if len(words) == 1:
            forms |= dict.fromkeys(
                self._corrections(words[0]), _MISTYPED if not self.foreign else _RESEMBLING
            )
        return forms

    def _correct(self, word: str) -> set[str]:
        terms = self.postings.of
        if not terms.keys().isdisjoint(self.postings.grammar.stems([word, *self.grammar.roots(word)])):
            return set()
        if (
            word in self.grammar.stop_words
            or self._known(word)
            or related(self._english_stem(word)) is not None
        ):
            return set()
        return (terms.keys() & self.postings.grammar.stems(slips(word))) - self.postings.grammar.stop_terms

    def _may_occur(self, form: str, trust: float) -> bool:
        return bool(self.postings.occurrences(form)) or (not self.whole and trust >= _IMPLIED)

    def _candidates(self, words: tuple[str, ...]) -> Candidates:
        joined, english_texts = "".join(words), self.postings.grammar.language == "en"
        # "man" is Mizo for a fee. A word that the lexicon knows is seldom meant as English.
        same = _FALSE_FRIEND if self.foreign and english_texts and self._known(joined) else 1
        if len(words) > 1:
            yield self._stem(joined), _RESPACED * same
        else:
            # Two common English words that look alike, as "number" and "member" do, are not one word.
            common = english_texts and related(self._english_stem(joined)) is not None
            yield from _scaled(self._spellings(joined, self.grammar, 0.75 if common else 0.5), same)
            if english_texts and same == 1:
                yield from self._related(joined)
        if self.foreign:
            for translation, trust in self._translations(words):
                yield from _scaled(self._as_translated(translation.split()), trust * _TRANSLATED)
        for implied in self.grammar.implied.get(joined, ()):
            yield from _scaled(self._forms(implied).items(), _IMPLIED)

    def _as_translated(self, parts: list[str]) -> Candidates:
        if len(parts) > 1:
            yield self._stem(*parts), 1
            yield from ((self._stem(part), _PART_OF_TRANSLATION) for part in parts)
        if self.postings.grammar.language != "en":
            yield from self._spellings("".join(parts), self.postings.grammar, 0.7)
        elif len(parts) == 1:
            yield self._stem(*parts), 1
            yield from self._related(*parts)

    def _spellings(self, word: str, own: Grammar, least_likeness: float) -> Candidates:
        stem, terms = self._stem(word), self.postings.of
        yield stem, 1
        if len(word) < 3:
            return
        roots = [word, *(root for root in own.roots(word) if root not in own.stop_words)]
        inflected = [root + suffix for root in roots for suffix in ("", *self.postings.grammar.suffixes)]
        yield from ((form, _INFLECTED) for form in self._among_terms(inflected))
        for cut in range(2, len(word) - 1):
            if word[:cut] in terms or word[cut:] in terms:
                yield self._stem(word[:cut], word[cut:]), _RESPACED
        if len(word) > 3 and word.isalpha():
            for form, likeness in self.postings.spellings.like(stem):
                if likeness >= least_likeness:
                    # A longer word may contain it, as "membership" contains "member".
                    extends = len(stem) > 4 and form.startswith(stem)
                    yield form, _RESEMBLING * (1 if extends else round(likeness, 1))

    def _among_terms(self, words: list[str]) -> Iterable[str]:
        stems = self.postings.grammar.stems(words)
        return self.postings.of.keys() & stems if self.whole else stems

    def _related(self, word: str) -> Candidates:
        for form, cosine in (related(self._english_stem(word)) or {}).items():
            yield form, _RELATED * round(1.25 * cosine - 0.25, 1)

    def _translations(self, words: tuple[str, ...]) -> Candidates:
        """English is the go-between, since every lexicon pairs it with one other language."""
        source, target = self.grammar.language, self.postings.grammar.language
        english = [(" ".join(words), 1.0)] if source == "en" else lexicon(self.desk, source).meanings(words)
        if target == "en":
            yield from english
            return
        stems = [(self._english_stem(*phrase.split()), trust) for phrase, trust in english]
        if len(words) == 1 and source == "en":
            stems += self._related(words[0])
        for stem, trust in stems:
            yield from ((other, trust) for other in lexicon(self.desk, target).from_english(stem))

    def _known(self, word: str) -> bool:
        """Whether it is a word of the question's language, and that is not English."""
        return self.grammar.language != "en" and any(
            meaning != word for meaning in lexicon(self.desk, self.grammar.language).to_english(word)
        )

    def _english_stem(self, *words: str) -> str:
        return " ".join(grammar(self.desk, "en").stems(list(words)))

    def _stem(self, *words: str) -> str:
        return " ".join(self.postings.grammar.stems(list(words)))


def _scaled(candidates: Candidates, factor: float) -> Candidates:
    return ((form, trust * factor) for form, trust in candidates)
