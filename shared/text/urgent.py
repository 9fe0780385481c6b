"""Whether somebody is in trouble. A false alarm costs a line of contacts; a miss may cost far more."""

from collections.abc import Iterator

from shared.text.phrases import PhraseMatches, first

_LONGEST_SEARCH = 3  # A length in words: a message as short as "eye hospital" reports no trouble.
_LONGEST_REPORT = 14  # A longer text that names nobody is seldom about the writer.


def is_urgent(message: PhraseMatches) -> bool:
    found = message.found
    if (found["despair"] | found["crisis"]) & ~found["harmless"]:
        return True
    alarming = (found["trouble"] | found["haste"] | found["worry"] | found["hint"]) & ~found["harmless"]
    told = sum(
        places
        for sentence in message.sentences()
        if sentence & alarming
        for places in _told(message, sentence, alarming)
    )
    # "Urgently" says how soon, and not what is wrong. Beside everyday business it is only a worrying sign.
    if told & found["trouble"] or (told & found["haste"] and not found["routine"]):
        return True
    # No list holds every way to tell trouble, but "knife" and "alone" seldom meet by chance.
    worries = _kinds([*message.matches["worry"], found["haste"]], told)
    hints = _kinds(message.matches["hint"], told & ~found["worry"] & ~found["haste"])
    if _only_tells(message):
        return worries > 0 or (hints > 1 and message.words.bit_count() > _LONGEST_SEARCH)
    return worries > 0 and worries + hints > 1


def seeks_an_answer(message: PhraseMatches) -> bool:
    """Whether an urgent message also asks for something that an article might give.

    Bad news alone shares its words with articles only by chance. Somebody who speaks of ending their
    life needs a person whatever else they ask, and must never be told of "life membership".
    """
    found = message.found
    asks = message.question_marks or found["asking"] or found["guidance"] or found["seeking"]
    return bool(asks) and not found["despair"] & ~found["harmless"]


def _kinds(matches: list[int], told: int) -> int:
    """How many phrases matched. A word counts once, though two phrases hold it."""
    count = 0
    for places in sorted(matches):
        count += bool(places & told)
        told &= ~places
    return count


def _only_tells(message: PhraseMatches) -> bool:
    """Whether the message asks nothing. At a help desk, such a message is often bad news."""
    found = message.found
    asks = (message.question_marks or found["asking"]) and not found["plea"]
    personal = found["people"] or message.words.bit_count() <= _LONGEST_REPORT
    return bool(personal) and not asks and not found["routine"]


def _told(message: PhraseMatches, sentence: int, alarming: int) -> Iterator[int]:
    """The alarming words that report a present event, not a supposed, past or asked-about one."""
    found = message.found
    people = found["people"] & ~found["harmless"] & sentence
    for clause in message.clauses(sentence):
        places = alarming & clause
        if supposing := found["supposing"] & ~found["harmless"] & clause:
            places &= first(supposing) - 1
        if not places or found["past"] & clause or found["supposed"] & clause >= first(places):
            continue
        asks = found["asking"] & clause or (clause == sentence and message.question_marks & clause << 1)
        if people or not asks:
            yield places
