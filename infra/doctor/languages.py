"""Whether each language that the desk offers is fit to offer."""

from collections.abc import AsyncIterator, Iterator, Sequence
from difflib import get_close_matches

from functions.letters import pdf
from infra.doctor.findings import Finding, broken, doubtful, fine
from shared.core.desk import Desk
from shared.core.errors import Invalid
from shared.services import Services
from shared.text import intent, wording
from shared.text.wording import placeholders

_SHOWN = 3


async def check(services: Services) -> AsyncIterator[Finding]:
    try:
        found = [each for language in services.desk.languages for each in judge(services.desk, language)]
    except Invalid as problem:
        found = [broken(str(problem), "Correct that file.")]
    for finding in found:
        yield finding
    # The multilingual model knows neither Mizo nor languages that are written in a borrowed script.
    others = [each for each in services.desk.languages if each not in ("en", "lus") and "-" not in each]
    if others and services.settings.helpdesk_embeddings == "local":
        yield doubtful(
            f"The local embedder knows only English, so search goes by words in {_some(others)}.",
            "Set HELPDESK_EMBEDDINGS=multilingual.",
        )


def judge(desk: Desk, language: str) -> list[Finding]:
    file = f"wording/{language}.toml"
    own = wording.own_tables(desk.folder, language)
    if not own:
        return [
            broken(
                f"{language!r} has no file: members would get English, and emergencies would be missed.",
                f"Run `helpdesk language {language} --name NAME`.",
            )
        ]
    texts = wording.texts_in(own) | desk.corrections.get(language, {})
    found = [*_texts(desk, language, texts, file), *_rules(desk, language, file)]
    name = wording.name_of(desk, language)
    if wording.of(desk, language).about.model_written:
        remedy = "Have a speaker read it, under Wording in the console. Then set model_written = false"
        found.append(doubtful(f"The {name} is model-written.", f"{remedy} under [language] in {file}."))
    return found or [fine(f"{name} has every text, and its rules.")]


def _texts(desk: Desk, language: str, texts: dict[str, str], file: str) -> Iterator[Finding]:
    english = wording.texts_in(wording.read(wording.BUILT_IN / "en.toml"))
    for key, text in texts.items():
        if key not in english:
            meant = "".join(f" Is it {each}?" for each in get_close_matches(key, english, 1))
            yield doubtful(f"{key} in {file} is never shown.", f"Correct its name, or remove it.{meant}")
        elif reason := placeholders.unfillable(key, text, english[key]):
            yield broken(f"{key} in {file} cannot be shown.", reason)
        elif reason := placeholders.fault(key, text, english[key]):
            yield doubtful(f"{key} in {file} differs from the English in form.", reason)
    if "app.own_name" not in texts:
        yield doubtful(f"The picker cannot name {language!r}.", f"Set own_name under [app] in {file}.")
    if missing := [key for key in english if key not in texts]:
        yield doubtful(
            f"{len(missing)} of {len(english)} texts in {language!r} are shown in English: {_some(missing)}.",
            f"Translate them in {file}, or under Wording in the console.",
        )
    fixed = "".join(str(text) for key, text in texts.items() if key.startswith("letter_text."))
    if desk.features.letters and (lacking := pdf.unprintable(fixed.replace("\n", ""))):
        yield doubtful(
            f"A letter in {language!r} cannot be a PDF, whose fonts lack {_some(lacking)}.",
            "Members can copy the letter as text.",
        )


def _rules(desk: Desk, language: str, file: str) -> Iterator[Finding]:
    rules = wording.of(desk, language).rules
    filled = {name.partition("_")[0] for name, entries in rules.items() if entries}
    if not filled & {"crisis", "trouble"}:
        yield broken(
            f"An emergency that is written in {language!r} would be missed while no model answers.",
            f"Add `crisis` and `trouble` to [rules] in {file}.",
        )
    elif missed := [text for text in rules.get("probe_emergencies", []) if not _is_urgent(desk, text)]:
        yield broken(
            f"The rules miss this emergency: {_some(missed)}", f"Add its words to `trouble` in {file}."
        )
    if alarms := [text for text in desk.starters.get(language, []) if _is_urgent(desk, text)]:
        yield doubtful(f"A starter would alert staff: {_some(alarms)}", f"Add it to `harmless` in {file}.")
    needed = {
        "despair": "somebody who speaks of suicide may get a quote",
        "common": "it is hard to tell from the other languages",
        "greeting": "a greeting is taken for a question",
    }
    for name, harm in needed.items():
        if name not in filled:
            yield doubtful(f"{language!r} has no `{name}`, so {harm}.", f"Add it to [rules] in {file}.")
    if not any(rules.get("numbers", {}).values()):
        yield doubtful(
            f"Numbers that are spelt in {language!r} go unchecked.", f"Add [rules.numbers] to {file}."
        )


def _is_urgent(desk: Desk, text: str) -> bool:
    return intent.read(desk, text).classification == "urgent"


def _some(items: Sequence[str]) -> str:
    return ", ".join(items[:_SHOWN]) + " and more" * (len(items) > _SHOWN)
