"""A desk is data: one folder with a `desk.toml`, described in docs/desks.md."""

import tomllib
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

import webencodings
from pydantic import AfterValidator, ConfigDict, Field, ValidationError, model_validator

from shared.core import palette
from shared.core.errors import Invalid
from shared.core.models import FilledText, Language, Model, Text, explain
from shared.core.office_hours import checked_hours

SEEDS = Path(__file__).parents[2] / "seeds"

Translated = dict[Language, Text]
"""One text in each of the desk's languages."""

WebAddress = Annotated[Text, Field(pattern=r"^https?://\S+$", max_length=2000)]

Colour = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]


def translate(texts: Translated, language: str) -> str:
    return texts.get(language) or next(iter(texts.values()), "")


class Section(Model):
    # A misspelt limit must not pass as a default.
    model_config = ConfigDict(extra="forbid", frozen=True)


class Contact(Section):
    label: Translated = Field(min_length=1)
    phone: Annotated[str, Field(pattern=r"^\+?[0-9][0-9 ()-]{1,24}$")] | None = None
    email: Annotated[Text, Field(pattern=r"^[^@\s<>]+@[^@\s<>]+$", max_length=254)] | None = None
    url: WebAddress | None = None
    emergency: bool = False


class Limits(Section):
    free_per_day: int = Field(default=5, ge=0)
    paid_per_day: int = Field(default=30, ge=0)
    guest_per_day: int = Field(default=10, ge=0)
    guest_address_per_day: int = Field(default=30, ge=0)
    all_guests_per_day: int = Field(default=500, ge=0)
    urgent_over_quota_per_day: int = Field(default=3, ge=0)
    requests_per_minute: int = Field(default=60, ge=1)
    tokens_per_day: int = Field(default=7_200_000, ge=0)
    whole_base_tokens: int = Field(default=20_000, ge=0)
    whatsapp_per_day: int = Field(default=500, ge=0)
    photo_storage_mb: int = Field(default=200, ge=0)
    remind_after_minutes: int = Field(default=60, ge=1)
    retention_months: int = Field(default=12, ge=2)


class Features(Section):
    guests: bool = False
    points: bool = False
    evidence: bool = False
    letters: bool = False
    map: bool = False
    search: bool = False


OpenTo = Literal["paid", "members", "everybody"]

_MAY_ASK = {"paid": ("paid",), "members": ("free", "paid"), "everybody": ("guest", "free", "paid")}


class Handover(Section):
    open_to: OpenTo = "paid"
    office_hours: list[Annotated[str, AfterValidator(checked_hours)]] = []

    @property
    def plans(self) -> tuple[str, ...]:
        """Whose holders may ask for a person."""
        return _MAY_ASK[self.open_to]

    def allows(self, plan: str) -> bool:
        return plan in self.plans


class Links(Section):
    upgrade: WebAddress | None = None
    help: WebAddress | None = None
    privacy: WebAddress | None = None
    map_tiles: WebAddress | None = None


class Region(Section):
    name: FilledText
    parent: str | None = None


class Desk(Section):
    folder: Path
    name: FilledText
    persona: FilledText
    languages: list[Language] = Field(min_length=1)
    time_zone: ZoneInfo
    colour: Colour = palette.USUAL
    # A digest of the picture that was uploaded in the console.
    logo: Annotated[str, Field(pattern=r"^[0-9a-f]{12}$")] | None = None
    first_run: bool = False
    notice: Translated = {}
    contacts: list[Contact] = []
    categories: dict[str, Translated] = {}
    starters: dict[Language, list[FilledText]] = {}
    allowed_origins: list[Annotated[str, Field(pattern=r"^https?://[^/\s;,'*]+$")]] = []
    regions: dict[str, Region] = {}
    letter_recipient: Text = ""
    limits: Limits = Field(default_factory=Limits)
    features: Features = Field(default_factory=Features)
    handover: Handover = Field(default_factory=Handover)
    links: Links = Field(default_factory=Links)
    # The texts that were corrected in the console, by language and `table.name`.
    corrections: dict[str, dict[str, str]] = {}

    @model_validator(mode="after")
    def _regions_form_a_tree(self) -> Self:
        for key, region in self.regions.items():
            if region.parent is not None and region.parent not in self.regions:
                raise ValueError(f"the parent of region {key!r} is not a region")
            if region.parent in self.regions and key in self.lineage(region.parent):
                raise ValueError(f"region {key!r} is its own ancestor")
        return self

    def lineage(self, region: str | None) -> tuple[str, ...]:
        """A region and its ancestors, nearest first."""
        found: list[str] = []
        while region is not None and region in self.regions and region not in found:
            found.append(region)
            region = self.regions[region].parent
        return tuple(found)

    def day(self, moment: datetime) -> date:
        return moment.astimezone(self.time_zone).date()

    def next_midnight(self, moment: datetime) -> datetime:
        return datetime.combine(self.day(moment) + timedelta(days=1), time(), self.time_zone)


def load(name_or_path: str) -> Desk:
    """Read one of the desks in `seeds/`, or the desk at a path."""
    shipped = {seed.name: seed for seed in SEEDS.glob("*")}
    path = shipped.get(name_or_path, Path(name_or_path))
    file = path / "desk.toml" if path.is_dir() else path
    try:
        data = file.read_bytes()
        # Notepad may save UTF-16, and text pasted from a web page brings no-break spaces.
        fields = tomllib.loads(webencodings.decode(data, "utf-8", "strict")[0].replace("\xa0", " "))
        return Desk.model_validate({**fields, "folder": file.parent.resolve()})
    except OSError as error:
        raise Invalid(f"No desk at {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Invalid(f"{file} is not UTF-8. Save it again with that encoding.") from None
    except tomllib.TOMLDecodeError as error:
        raise Invalid(f"{file} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise Invalid(f"{file}: {explain(error)}") from None
