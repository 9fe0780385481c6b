"""A desk's sample articles."""

import sys

from infra.local.folder import DataFolder
from shared.knowledge import store
from shared.services import Services


async def load_once(services: Services, folder: DataFolder) -> None:
    """Fill the folder's own database if it is empty. After that the articles are the admin's to change."""
    articles = services.desk.folder / "articles"
    if not folder.holds(services.settings.database_url) or not any(articles.glob("*")):
        return
    # Kept with the database, so that they go when it does.
    begun, done = (folder.path / "postgres" / f"samples.{step}" for step in ("begun", "done"))
    if done.exists():
        return
    if not begun.exists() and await services.db.value("select exists (select from helpdesk.articles)"):
        return
    from functions.ingest.importing.batch import import_folder

    print(f"Loading the articles in {articles}", file=sys.stderr)
    begun.touch()
    for result in await import_folder(services, articles):
        if result.error:
            print(f"  {result.name} was left out: {result.error}", file=sys.stderr)
    if folder.is_public:
        await remove(services)
    begun.rename(done)


async def remove(services: Services) -> None:
    """Their facts are made up, so real members are never given them."""
    for row in await services.db.all("select id, language from helpdesk.articles where sample"):
        await store.delete(services, row["id"], row["language"])
