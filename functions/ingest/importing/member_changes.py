"""Saving a list of members, without undoing what was changed at the desk since the last one."""

from dataclasses import dataclass, field
from typing import Any

from psycopg.types.json import Jsonb

from shared.core.errors import Invalid
from shared.members import members
from shared.members.members import MemberEntry
from shared.services import Services

# The address that a member was imported under still names them after staff have changed it.
_STORED = """
    select m.imported, jsonb_build_object(
        'email', coalesce(s.email, m.email), 'name', m.name, 'plan', m.plan, 'paid_until', m.paid_until,
        'region', m.region, 'role', s.role, 'whatsapp', m.whatsapp) as present
    from jsonb_array_elements(%s) with ordinality as given (entry, place)
    left join helpdesk.members m on m.id = coalesce(
        (entry->>'id')::uuid,
        (select id from helpdesk.members where imported->>'email' = entry->>'email' limit 1),
        helpdesk.member_at(entry->>'email'))
    left join helpdesk.staff s on s.member_id = m.id
    order by place
"""


class _MemberChange(MemberEntry):
    imported: dict[str, Any]


@dataclass
class _Differences:
    """What was changed at the desk since the last import, described for the operator."""

    kept: list[str] = field(default_factory=list)
    clashing: list[str] = field(default_factory=list)


async def save(services: Services, entries: list[MemberEntry], *, replace: bool = False) -> list[str]:
    """Save the cells that differ from the last import, and return what was left as the desk has it."""
    rows = [entry.model_dump(mode="json", exclude_unset=True) for entry in entries]
    differences = _Differences()
    changes = []
    for row, stored in zip(rows, await services.db.all(_STORED, (Jsonb(rows),)), strict=True):
        last, present = stored["imported"] or {}, stored["present"]
        cells = dict(row) if replace else _changed(row, last, present, differences)
        if "id" not in row:
            cells["email"] = present["email"] or row["email"]
        changes.append(_MemberChange(**cells, imported=last | row))
    if clashing := differences.clashing:
        more = [f"There are {len(clashing) - 10:,} more."] if len(clashing) > 10 else []
        advice = "Correct the file, or add --replace to take all that it says."
        heading = "No member was imported. These were changed both at the desk and in the file:"
        raise Invalid("\n".join([heading, *clashing[:10], *more, advice]))
    await members.save(services, *changes)
    return differences.kept


def _changed(
    row: dict[str, Any], last: dict[str, Any], present: dict[str, Any], differences: _Differences
) -> dict[str, Any]:
    cells = {}
    for name, value in row.items():
        tracked = name in last and name in present
        if not tracked or last[name] != value:
            cells[name] = value
        if tracked and present[name] not in (last[name], value) and name != "email":
            found = differences.clashing if name in cells else differences.kept
            who = row.get("email") or row["id"]
            found.append(
                f"{who}: the {name} is {present[name] or 'none'} here, {value or 'none'} in the file."
            )
    return cells
