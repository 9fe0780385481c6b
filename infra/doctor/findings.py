"""What a check reports."""

from dataclasses import dataclass
from typing import Literal

from shared.services import Services


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warn", "FAIL"]
    text: str
    remedy: str = ""


def fine(text: str) -> Finding:
    return Finding("ok", text)


def doubtful(text: str, remedy: str) -> Finding:
    return Finding("warn", text, remedy)


def broken(text: str, remedy: str) -> Finding:
    return Finding("FAIL", text, remedy)


def unfit(services: Services, text: str, remedy: str) -> Finding:
    """Usual on the local stack, and wrong in production."""
    return (doubtful if services.settings.helpdesk_demo else broken)(text, remedy)
