"""Whether somebody is in trouble. A false alarm costs a line of contacts; a miss may cost far more."""

from collections.abc import Iterator

from shared.language.phrases import Message, first


def is_urgent(message: Message) -> bool:
    found = message.found
    if found["crisis"] & ~found["harmless"]:
        return True
    alarming = (found["trouble"] | found["worry"] | found["hint"]) & ~found["harmless"]
    told = sum(
        places
        for sentence in message.sentences()
        if sentence & alarming
        for places in _told(message, sentence, alarming)
    )
    # No list of phrases holds every way to say it, but "knife" and "scared" seldom meet by chance.
    return bool(told & found["trouble"] or (told & found["worry"] and message.different_words(told) > 1))


def _told(message: Message, sentence: int, alarming: int) -> Iterator[int]:
    """The alarming words that tell what is happening, rather than suppose, recall or ask about it."""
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
