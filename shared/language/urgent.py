"""Whether somebody is in trouble. A false alarm costs a line of contacts; a miss may cost far more."""

from shared.language.phrases import Message, first


def is_urgent(message: Message) -> bool:
    found = message.found
    if found["crisis"] & ~found["harmless"]:
        return True
    trouble = found["trouble"] & ~found["harmless"]
    return any(_reports(message, sentence, trouble) for sentence in message.sentences() if sentence & trouble)


def _reports(message: Message, sentence: int, trouble: int) -> bool:
    """Whether a sentence tells of trouble, rather than asks about the subject."""
    found = message.found
    if supposing := found["supposing"] & ~found["harmless"] & sentence:
        trouble &= first(supposing) - 1
    people = found["people"] & ~found["harmless"] & sentence
    for clause in message.clauses(sentence):
        told = trouble & clause
        if not told or found["past"] & clause or found["supposed"] & clause >= first(told):
            continue
        asks = found["asking"] & clause or (clause == sentence and message.question_marks & clause << 1)
        if people or not asks:
            return True
    return False
