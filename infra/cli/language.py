import argparse
import os
import unicodedata
from typing import Any

from pydantic import TypeAdapter, ValidationError

from infra.languages import template
from infra.languages.drafting import Drafter
from shared.ai import prompt
from shared.core import desk as desks
from shared.core.errors import Invalid
from shared.core.models import Language
from shared.core.settings import Settings
from shared.services import Services
from shared.text import wording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("code", help="its ISO 639 code, such as ta, or ta-Latn for another script")
    parser.add_argument("--name", help="what it calls itself, in its own script")
    parser.add_argument("--desk", help="the desk's folder (default: HELPDESK_DESK, or this folder)")
    parser.add_argument("--no-model", action="store_true", help="leave the file for a speaker to fill in")


async def run(arguments: argparse.Namespace) -> None:
    code, name = arguments.code, (arguments.name or "").strip()
    try:
        TypeAdapter(Language).validate_python(code)
    except ValidationError:
        raise Invalid(f"{code!r} is not a language's code. Give one such as ta, kha or ta-Latn.") from None
    desk = desks.load(arguments.desk or os.environ.get("HELPDESK_DESK") or ".")
    file = desk.folder / "wording" / f"{code}.toml"
    offer = f'add "{code}" to `languages` in {desk.folder / "desk.toml"}, and run `helpdesk doctor`.'
    if (wording.BUILT_IN / file.name).exists():
        print(f"{wording.name_of(desk, code)} comes with the desk. To offer it, {offer}")
        return
    if file.exists():
        raise Invalid(f"{file} already exists. `helpdesk doctor` says what it lacks.")
    if not name:
        raise Invalid("Give the language's own name, in its own script, with --name.")

    english = wording.as_written(desk, "en").texts
    texts: dict[str, str] = {}
    rules: dict[str, Any] = {}
    english_name = ""
    services = Services(Settings.read())
    if services.settings.writing_models and not arguments.no_model:
        print(f"Drafting {len(english)} texts and the rules. This takes a few minutes.", flush=True)
        drafter = Drafter(services, f"{name} (language code {code})")
        try:
            english_name, rules = await drafter.english_name(), await drafter.rules()
            texts = await drafter.texts(english)
        finally:
            await services.close()
        if drafter.failure and not (texts or any(rules.values())):
            raise Invalid(f"No model answers: {drafter.failure}. Try again, or add --no-model.")
        print(f"The model wrote {len(texts)} of the texts, for {prompt.total(drafter.tokens):,} tokens.")
        if drafter.failure:
            print(f"Then it stopped answering: {drafter.failure}")

    from_right = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in name)
    about = wording.AboutLanguage(
        english_name=english_name, direction="rtl" if from_right else "ltr", model_written=bool(rules)
    )
    file.parent.mkdir(exist_ok=True)
    file.write_text(template.write(about, english, texts | {"app.own_name": name}, rules), "utf-8")
    print(
        f"Made {file}. Have a speaker {'correct it' if rules else 'fill it in'}, the emergency rules first."
    )
    print(f"Then {offer}")
