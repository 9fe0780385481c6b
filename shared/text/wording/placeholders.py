"""Whether one text can stand in for another."""

import re

_PLACEHOLDER = re.compile(r"\{\w+\}")
# These are given the desk's name, whether or not the English uses it.
_NAMING_THE_DESK = {
    f"chat.{name}" for name in ("welcome", "greeting", "thanks", "farewell", "acknowledgement", "language")
}
_SERIES = {"letter_text.months": "twelve months", "handover.weekdays": "seven days"}


def of(text: str) -> list[str]:
    return list(dict.fromkeys(_PLACEHOLDER.findall(text)))


def unfillable(key: str, text: object, original: str) -> str | None:
    """Why showing this text would fail."""
    if not isinstance(text, str):
        return "It must be a text in quotes."
    allowed = of(original) + ["{desk}"] * (key in _NAMING_THE_DESK)
    if unknown := [each for each in of(text) if each not in allowed]:
        return f"The desk cannot fill in {unknown[0]} here."
    if {"{", "}"} & set(_PLACEHOLDER.sub("", text)):
        return "Use { and } only around a placeholder, and leave its name in English."
    if key in _SERIES and len(text.split()) != len(original.split()):
        return f"Write all {_SERIES[key]}, each as one word, with spaces between them."
    return None


def fault(key: str, text: str, original: str) -> str | None:
    """The same, or what the text would leave unsaid."""
    if reason := unfillable(key, text, original):
        return reason
    if not text.strip():
        return "It must not be empty."
    if lost := [each for each in of(original) if each not in text]:
        return f"Keep {lost[0]} in the text: the desk fills it in."
    if "\n" in text and "\n" not in original:
        return "Keep it to one line."
    return None
