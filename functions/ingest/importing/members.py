"""A list of members, from CSV or Excel."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from functions.ingest.importing import formats, sheets, values
from functions.ingest.importing.sheets.sheet import exact
from functions.ingest.importing.text import one_line
from shared.core.desk import Desk
from shared.core.errors import Invalid
from shared.core.models import explain
from shared.members.members import MemberEntry

_FIELDS = values.synonyms(
    id="id user_id uuid",
    email="email e_mail email_address e_mail_address email_id e_mail_id mail",
    name="name full_name member_name hming",
    plan="plan membership membership_type",
    paid_until="paid_until valid_until valid_till expires expires_at expires_on expiry expiry_date",
    region="region",
    role="role staff_role",
    whatsapp="whatsapp whats_app whatsapp_number whats_app_number whatsapp_no",
)
_PLANS = values.synonyms(free="free unpaid", paid="paid annual yearly life lifetime")
_EXPECTED = {
    "email": "an e-mail address",
    "plan": "a plan. Write free or paid",
    "role": "a role. Write volunteer, admin or member",
    "whatsapp": "a number that starts with its country code",
}


@dataclass
class MemberList:
    entries: list[MemberEntry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read(desk: Desk, name: str, data: bytes) -> MemberList:
    """Every member in the file, or `Invalid` with the rows to mend. An empty cell changes nothing."""
    found = MemberList()
    rows = _rows(name, data, found.warnings)
    dates = values.Dates(
        text for _, row in rows for column, text in row.items() if _field(column) == "paid_until"
    )
    seen: dict[object, tuple[str, MemberEntry]] = {}
    faults = []
    for place, row in rows:
        try:
            if (entry := _entry(desk, row, dates)) is None:
                faults.append(f"In {place}: there is no e-mail address.")
                continue
        except Invalid as problem:
            faults.append(f"In {place}: {problem}")
            continue
        first, same = seen.setdefault(entry.id or str(entry.email).lower(), (place, entry))
        if first == place:
            found.entries.append(entry)
        elif same != entry:
            faults.append(f"In {place}: the same member is in {first}, with other details.")
    if faults:
        more = [f"{len(faults) - 10:,} more rows have faults."] if len(faults) > 10 else []
        raise Invalid("\n".join(["No member was imported.", *faults[:10], *more]))
    unknown = {column: None for _, row in rows for column, text in row.items() if text and not _field(column)}
    if unknown:
        found.warnings.append(f"These columns were left out: {values.some(map(values.shown, unknown))}.")
    return found


def _rows(name: str, data: bytes, warnings: list[str]) -> list[tuple[str, dict[str, str]]]:
    formats.check_size(len(data))
    if formats.reader_for(f"{name}.csv", data) != "sheets":  # Text is taken for CSV, whatever its name.
        raise Invalid("A list of members must be a CSV or Excel file.")
    rows = []
    with formats.refusing_damage():
        for sheet in sheets.load(name, data, warnings):
            if (header := sheet.header(_names_members)) is not None:
                rows += sheet.records(header, warnings)
            elif sheet.name:
                warnings.append(f"The sheet {values.shown(sheet.name)} has no email column, so was left out.")
    if not rows:
        raise Invalid(
            'No members were found. The file needs a header with an "email" column, and rows under it.'
        )
    return [(place, {column: one_line(exact(cell)) for column, cell in row.items()}) for place, row in rows]


def _field(column: str) -> str | None:
    return _FIELDS.get(values.key(column))


def _names_members(names: Iterable[str]) -> bool:
    names = list(names)
    return any(_field(name) in ("email", "id") for name in names) and not any("@" in name for name in names)


def _entry(desk: Desk, row: dict[str, str], dates: values.Dates) -> MemberEntry | None:
    fields: dict[str, Any] = {}
    for column, text in row.items():
        if (name := _field(column)) and not values.is_blank(text):
            value = _convert(desk, name, text, dates)
            if fields.setdefault(name, value) != value:
                raise Invalid(f"two columns give the {name}. Remove or rename one.")
    if len(fields.get("id", "")) < 32:
        fields.pop("id", None)  # The association's own membership number, not an account's id.
    if not fields.keys() & {"id", "email"}:
        return None
    try:
        return MemberEntry.model_validate(fields)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        cause = (
            f"{values.shown(fields[name])} is not {_EXPECTED[name]}" if name in _EXPECTED else explain(error)
        )
        raise Invalid(f"{cause.rstrip('.')}.") from None


def _convert(desk: Desk, name: str, text: str, dates: values.Dates) -> Any:
    word = values.key(text)
    if name == "paid_until":
        return dates.read(text)
    if name == "plan":
        return _PLANS.get(word, word)
    if name == "role":
        return None if word in ("member", "none") else word
    if name == "region":
        for key, region in desk.regions.items():
            if word in (values.key(key), values.key(region.name)):
                return key
        raise Invalid(f"{values.shown(text)} is not one of the regions in desk.toml.")
    if name == "whatsapp":
        if re.fullmatch(r"[\d.,]+E\+?\d+", text, re.IGNORECASE):
            raise Invalid(
                f"the spreadsheet shortened a number to {text}. Format its column as text and retype it."
            )
        return text.lstrip("'")
    if name == "email":
        return re.sub(r"^mailto:|^.*<|>$", "", text[:500].lstrip("'")).lower()
    return text
