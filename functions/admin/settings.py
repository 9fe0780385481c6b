"""The desk's name and look, and where and by whom it may be asked."""

import asyncio
import re
from hashlib import sha256
from typing import Annotated, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from functions.admin import desk_edits
from shared.core import palette
from shared.core.desk import Colour, OpenTo
from shared.core.errors import Invalid
from shared.core.models import FilledText, Language, Model, Text
from shared.core.office_hours import checked_hours
from shared.http import Call
from shared.members import edits

LOGO_BYTES = 4_000_000

_HOST = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*")
_USUAL_PORTS = {"http": 80, "https": 443}
_REORDERING = re.compile("[\x01-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _line(text: str) -> str:
    if not (line := " ".join(_REORDERING.sub("", text).split())):
        raise PydanticCustomError("blank", "must not be empty")
    return line


def _origin(address: str) -> str:
    """The site of any address that is pasted, written as a browser writes it in `Origin`."""
    address = address.strip()
    try:
        parts = urlsplit(address if "://" in address else f"https://{address}")
        host = (parts.hostname or "").encode("idna").decode()
        usual = _USUAL_PORTS[parts.scheme]
        port = "" if parts.port in (None, usual) else f":{parts.port}"
    except (ValueError, KeyError):
        pass
    else:
        if _HOST.fullmatch(host) and ("." in host or host == "localhost") and parts.username is None:
            return f"{parts.scheme}://{host}{port}"
    raise Invalid(f"“{address}” is not a website's address. Write it like www.example.org.")


def _hours(text: str) -> str:
    try:
        return checked_hours(text)
    except ValueError as error:
        raise Invalid(f"{error}.") from None


Hours = Annotated[Text, Field(max_length=100), AfterValidator(_hours)]
Line = Annotated[Text, Field(max_length=200), AfterValidator(_line)]
Site = Annotated[Text, Field(max_length=2000), AfterValidator(_origin)]


class DeskSettings(Model):
    name: str
    persona: str
    time_zone: str
    colour: str
    logo: str | None = Field(description="A digest of the picture at `/logo`, if one was uploaded.")
    starters: dict[str, list[str]]
    guests: bool
    open_to: OpenTo = Field(description="Who may ask for a person.")
    office_hours: list[str]
    allowed_origins: list[str]
    first_run: bool = Field(description="The console opens on the steps for a new desk.")


class NewSettings(Model):
    """Those that are left out stay as they are."""

    model_config = ConfigDict(extra="forbid")

    name: Annotated[Text, Field(max_length=80), AfterValidator(_line)] = ""
    persona: Annotated[FilledText, Field(max_length=4000)] = ""
    time_zone: ZoneInfo = ZoneInfo("UTC")
    colour: Colour = palette.USUAL
    logo: None = Field(None, description="Removes it.")
    starters: dict[Language, Annotated[list[Line], Field(max_length=8)]] = {}
    guests: bool = False
    open_to: OpenTo = "paid"
    office_hours: Annotated[list[Hours], Field(max_length=21)] = []
    allowed_origins: Annotated[
        list[Site], Field(max_length=40), AfterValidator(lambda sites: list(dict.fromkeys(sites)))
    ] = []
    first_run: bool = False


class SettingsChange(Model):
    set: NewSettings
    was: dict[str, object] = Field(
        description="Each of them as it was read. If it differs now, that is a 409."
    )

    @model_validator(mode="after")
    def _says_what_was(self) -> Self:
        if missing := self.set.model_fields_set - self.was.keys():
            raise ValueError(f"was lacks {', '.join(sorted(missing))}")
        return self


class LogoQuery(Model):
    was: Text | None = Field(None, description="`logo` as it was read. If it differs now, that is a 409.")


class ColourQuery(Model):
    colour: Colour


class Shades(Model):
    light: dict[str, str]
    dark: dict[str, str]
    css: str = Field(description="The same, as a style sheet for the desk's pages.")


async def read_settings(call: Call) -> DeskSettings:
    """Read the settings that the console can change."""
    await edits.read(call.services)
    return DeskSettings(**desk_edits.in_force(call.services.desk))


async def change_settings(call: Call, body: SettingsChange) -> DeskSettings:
    """Change some settings. From then on desk.toml's values for them are not used."""
    if body.set.guests and not call.services.settings.helpdesk_secret:
        raise Invalid("Guests need HELPDESK_SECRET. Ask whoever runs the server to set it.")
    await desk_edits.save(call.services, body.set.model_dump(mode="json", exclude_unset=True), body.was)
    return await read_settings(call)


async def upload_logo(call: Call, query: LogoQuery) -> DeskSettings:
    """Replace the logo with a PNG, JPEG, WebP or GIF picture."""
    from functions.admin import logo  # Pillow is slow to import, and few requests need it.

    async with call.files() as files:
        picture = await asyncio.to_thread(logo.badge, await files[0].read())
    digest = sha256(picture).hexdigest()[:12]
    await desk_edits.save(call.services, {"logo": digest}, {"logo": query.was}, picture)
    return await read_settings(call)


async def try_colour(call: Call, query: ColourQuery) -> Shades:
    """Give the shades in which a colour would be shown."""
    shades = palette.of(query.colour)
    return Shades(light=vars(shades.light), dark=vars(shades.dark), css=shades.css)
