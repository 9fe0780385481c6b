"""What a front end needs to know about the desk before anybody signs in."""

from operator import not_
from typing import Annotated, Literal

from pydantic import Field
from starlette.responses import Response

from functions.web import files
from shared.alerts import whatsapp
from shared.conversations import contacts
from shared.core.desk import Features, Links, translate
from shared.core.models import Model
from shared.features.civic.letters import drafts
from shared.http import Call
from shared.members import auth
from shared.text import wording


class Supabase(Model):
    url: str
    anon_key: str = Field(description="The project's public key.")


class SignInMethods(Model):
    """The ways to sign in, beside a token that a host page or app hands over."""

    demo: bool
    guests: bool
    email: bool = Field(description="The desk mails its own codes: see `POST /auth/code`.")
    supabase: Supabase | None


class About(Model):
    name: str
    language: str = Field(description="The language of the texts here.")
    direction: Literal["ltr", "rtl"] = Field(description="The way that its script runs.")
    languages: dict[str, str] = Field(description="Each language's code, and its own name for itself.")
    time_zone: str
    welcome: str
    notice: str
    starters: list[str]
    contacts: list[contacts.ShownContact]
    categories: dict[str, str]
    regions: dict[str, str]
    features: Features
    links: Links
    retention_months: int
    sign_in: SignInMethods
    whatsapp: str | None = Field(description="The number at which the desk answers on WhatsApp.")
    drafts_letters: bool = Field(description="A model is set up, so the assistant can draft a letter.")
    first_run: bool = Field(False, exclude_if=not_, description="Given until a new desk has been set up.")
    wording: dict[str, dict[str, str]] = Field(description="The wording tables whose names begin with `app`.")


class DeskQuery(Model):
    brief: bool = Field(False, description="Give only the wording table `app`, which the first screen needs.")


async def read_desk(call: Call, query: DeskQuery) -> Annotated[Response, About]:
    """Describe the desk, in the language that `?language=` or `Accept-Language` asks for."""
    services, language = call.services, call.language
    reachable = await contacts.read(services)
    desk, settings = services.desk, services.settings
    supabase = Supabase(url=settings.supabase_url.rstrip("/"), anon_key=settings.supabase_anon_key)
    about = About(
        name=desk.name,
        language=language,
        direction=call.say.about.direction,
        languages={code: wording.of(desk, code)("app.own_name") for code in desk.languages},
        time_zone=desk.time_zone.key,
        welcome=call.say("chat.welcome", desk=desk.name),
        notice=translate(desk.notice, language),
        starters=desk.starters.get(language, []),
        contacts=contacts.shown(reachable, language),
        categories={key: translate(names, language) for key, names in desk.categories.items()},
        regions={key: region.name for key, region in desk.regions.items()},
        features=desk.features,
        links=desk.links,
        retention_months=desk.limits.retention_months,
        sign_in=SignInMethods(
            demo=settings.helpdesk_demo,
            guests=auth.guests_allowed(services),
            email=settings.mails_codes,
            supabase=supabase if supabase.url and supabase.anon_key else None,
        ),
        whatsapp=whatsapp.public_number(settings) or None,
        drafts_letters=drafts.assisted(services),
        first_run=desk.first_run,
        wording={
            name: table
            for name, table in call.say.tables.items()
            if name == "app" or (name.startswith("app_") and not query.brief)
        },
    )
    return files.respond(call.request, about.model_dump_json(), "application/json", "private, no-cache")
