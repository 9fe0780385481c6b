"""What a data folder goes through before real members use it."""

import shlex
import shutil
import sys

from functions.admin.erasure import erase
from infra import NEW_DESK
from infra.local import demo, samples
from infra.local.folder import DEMO_ISSUER, DataFolder
from shared.core.errors import Invalid
from shared.core.settings import Settings
from shared.services import Services


def refuse_demo(folder: DataFolder, settings: Settings) -> None:
    if settings.helpdesk_demo or settings.supabase_jwt_issuer == DEMO_ISSUER:
        raise Invalid("These settings are a demo's, whose tokens anybody may hold. Start without them.")
    if folder.environment() and not folder.is_public:
        old = shlex.quote(str(folder.path))
        raise Invalid(
            f"{folder.path} was a demo, where anybody could be an admin. Choose another --data-dir.\n"
            "To take its articles and settings along, without its demo members and samples:\n"
            f"  helpdesk backup demo.dump --data-dir {old}\n"
            "  helpdesk restore demo.dump --data-dir NEW"
        )


def prepare(folder: DataFolder, *, new_desk: bool) -> None:
    folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.make_public()
    if new_desk:
        draft = folder.desk.with_suffix(".new")
        draft.mkdir(exist_ok=True)
        shutil.copyfile(NEW_DESK / "desk.toml", draft / "desk.toml")
        draft.rename(folder.desk)


async def clear_demo(services: Services) -> None:
    """A demo's backup may have been restored here. Its tokens are void, since the keys stayed behind."""
    if members := await demo.members_left(services):
        await samples.remove(services)
        for member in members:
            await erase(services, member)
        print(f"Removed the sample articles, and demo members: {len(members)}.", file=sys.stderr)


def first_step(folder: DataFolder) -> str:
    place = shlex.quote(str(folder.path.resolve()))
    return (
        "To get in as the first admin, run these and open the link:\n"
        f"  helpdesk members add YOUR_EMAIL --role admin --data-dir {place}\n"
        f"  helpdesk sign-in YOUR_EMAIL --data-dir {place}"
    )
