"""A new language's file. What is not written yet stands as a comment, so the doctor can tell what is left."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from infra.languages.drafting import EXAMPLES, PHRASES, SERIES, WORDS
from shared.text.wording import AboutLanguage


def write(about: AboutLanguage, english: dict[str, str], texts: dict[str, str], rules: dict[str, Any]) -> str:
    lines = [
        "# A line that starts with # is not read. To translate one, take the # away and replace the English.",
        "# Leave each {placeholder} as it is. `helpdesk doctor` says what is still missing or wrong.",
        "\n[language]",
        *(_entry(name, value) for name, value in about.model_dump().items()),
        *_texts(english, texts),
        *_rules(rules),
    ]
    return "\n".join(lines) + "\n"


def _texts(english: dict[str, str], texts: dict[str, str]) -> Iterator[str]:
    for table, keys in groupby(english, lambda key: key.split(".")[0]):
        yield f"\n[{table}]"
        for key in keys:
            name = key.split(".")[1]
            yield f"# {_entry(name, english[key])}"
            if key in texts:
                yield _entry(name, texts[key])


def _rules(rules: dict[str, Any]) -> Iterator[str]:
    yield '\n# How messages are read. A phrase is its words in order, and "car/bike crash" matches either.'
    yield "[rules]"
    for name, wanted in (PHRASES | EXAMPLES | WORDS).items():
        yield f"# About {wanted.removeprefix('the ')}."
        yield _entry(name, rules.get(name) or ("" if name in WORDS else []))
    for name, (length, wanted) in SERIES.items():
        yield f"\n# For the check: {wanted}.\n[rules.{name}]"
        for number in map(str, range(1, length + 1)):
            yield _entry(number, rules.get(name, {}).get(number, ""))


def _entry(name: str, value: object) -> str:
    """JSON's strings, lists and booleans are TOML's too, except that TOML forbids a bare DEL."""
    return f"{name} = {json.dumps(value, ensure_ascii=False)}".replace("\x7f", "")
