import argparse
import sys
from datetime import date
from pathlib import Path
from typing import get_args

from pydantic import ValidationError

from functions.admin import directory, erasure
from infra.cli import confirm, target
from shared.core.errors import Invalid
from shared.core.models import explain
from shared.members import members
from shared.services import Services

_COLUMNS = ("email", "name", "plan", "paid_until", "region", "role", "id")
_CLEARABLE = ("paid_until", "region", "role", "whatsapp")
_EXPECTED = {"email": "an e-mail address", "whatsapp": "a number with its country code"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    listing = actions.add_parser("list", help="show the members")
    listing.add_argument("search", nargs="?", default="", help="part of a name, address or id")
    listing.add_argument("--staff", action="store_true", help="only those with a role")
    listing.add_argument("--json", action="store_true", help="a JSON object on each line")
    listing.set_defaults(action=_list)

    adding = actions.add_parser("add", help="add a member, who need not have signed in yet")
    adding.add_argument("email")
    adding.add_argument(
        "--id", help="their Supabase user id: a role is then that account's, however it signs in"
    )
    adding.set_defaults(action=_add)

    setting = actions.add_parser("set", help="change a member's plan, expiry, role or details")
    setting.add_argument("member", metavar="EMAIL_OR_ID")
    setting.set_defaults(action=_set)

    for action in (adding, setting):
        action.add_argument("--name")
        action.add_argument("--plan", choices=get_args(members.Plan))
        action.add_argument("--paid-until", "--expires", metavar="YYYY-MM-DD", help="last paid day, or none")
        action.add_argument("--role", choices=[*get_args(members.StaffRole), "none"])
        action.add_argument("--region", help="one of those in desk.toml, or none")
        action.add_argument("--whatsapp", metavar="NUMBER", help="to ask from and get alerts on, or none")

    importing = actions.add_parser("import", help="add or change everyone in a CSV or Excel file")
    importing.add_argument("file", type=Path)
    importing.add_argument("--replace", action="store_true", help="also over what was changed at the desk")
    importing.set_defaults(action=_import)

    erasing = actions.add_parser("erase", help="delete a member and everything of theirs")
    erasing.add_argument("member", metavar="EMAIL_OR_ID")
    erasing.add_argument("--yes", action="store_true", help="do not ask first")
    erasing.set_defaults(action=_erase)

    for action in actions.choices.values():
        target.add_arguments(action)


async def run(arguments: argparse.Namespace) -> None:
    async with target.services(arguments) as services:
        await arguments.action(services, arguments)


async def _list(services: Services, arguments: argparse.Namespace) -> None:
    entries = await directory.page(services, arguments.search, staff_only=arguments.staff, limit=sys.maxsize)
    if arguments.json:
        sys.stdout.writelines(entry.model_dump_json() + "\n" for entry in entries)
    elif entries:
        _show(entries)
    else:
        print("No members found.")


async def _add(services: Services, arguments: argparse.Namespace) -> None:
    entry = _entry(arguments)
    if (listed := await directory.listed_at(services, entry.email)) and (
        lost := directory.losses(listed, entry)
    ):
        raise directory.AlreadyListed(listed, lost, "To do that, use `helpdesk members set`.")
    await _save(services, entry)


async def _set(services: Services, arguments: argparse.Namespace) -> None:
    await directory.find(services, arguments.member)
    # Named as the operator named them, since a role that is given by address needs that mailbox.
    setattr(arguments, "email" if "@" in arguments.member else "id", arguments.member)
    entry = _entry(arguments)
    if len(entry.model_fields_set) == 1:
        raise Invalid("Say what to change, such as --plan paid. `helpdesk members set --help` lists them.")
    await _save(services, entry)


async def _import(services: Services, arguments: argparse.Namespace) -> None:
    from functions.ingest.importing import member_changes
    from functions.ingest.importing import members as member_files

    found = member_files.read(services.desk, arguments.file.name, arguments.file.read_bytes())
    kept = await member_changes.save(services, found.entries, replace=arguments.replace)
    for warning in [*found.warnings, *(f"Left as changed at the desk. {each}" for each in kept)]:
        print(warning, file=sys.stderr)
    print(f"Members saved: {len(found.entries):,}")


async def _erase(services: Services, arguments: argparse.Namespace) -> None:
    id = await directory.find(services, arguments.member)
    if not (
        arguments.yes or confirm.agreed(f"Erase {arguments.member} and all their conversations, for good?")
    ):
        raise Invalid("Nothing was erased. Confirm with --yes.")
    await erasure.erase(services, id)
    print(f"Erased {arguments.member}.")


def _entry(arguments: argparse.Namespace) -> members.MemberEntry:
    typed = {name: getattr(arguments, name, None) for name in members.MemberEntry.model_fields}
    fields = {
        name: None if text == "none" and name in _CLEARABLE else text
        for name, text in typed.items()
        if text is not None
    }
    try:
        if last_day := fields.get("paid_until"):  # Pydantic would take a bare number for a timestamp.
            fields["paid_until"] = date.fromisoformat(last_day)
        return members.MemberEntry.model_validate(fields)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        cause = f"{typed[name]!r} is not {_EXPECTED[name]}." if name in _EXPECTED else explain(error)
        raise Invalid(cause) from None
    except ValueError:
        raise Invalid(f"{typed['paid_until']!r} is not a date like 2030-12-31.") from None


async def _save(services: Services, entry: members.MemberEntry) -> None:
    [id] = await members.save(services, entry)
    saved = await directory.page(services, str(id))
    _show(saved)
    if entry.paid_until and saved[0].plan == "free":
        print("The plan is free, so the date has no effect. Set --plan paid too.", file=sys.stderr)


def _show(entries: list[members.MemberEntry]) -> None:
    rows = [list(_COLUMNS), *([_cell(getattr(entry, name)) for name in _COLUMNS] for entry in entries)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _cell(value: object) -> str:
    # A member may have chosen their own name, and a terminal would obey control characters in it.
    return "".join(each if each.isprintable() else " " for each in str(value or "-"))
