import argparse

from infra.deploy.cloud_run import Deployment
from infra.migrate import migrate
from shared.core.errors import Invalid
from shared.core.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--project", required=True, help="the Google Cloud project's id")
    parser.add_argument("--region", default="asia-south1", help="the database's region (default asia-south1)")
    parser.add_argument("--name", default="helpdesk", help="starts each service's name (default helpdesk)")


def run(arguments: argparse.Namespace) -> None:
    settings = Settings.read()
    # A deployment's settings are replaced whole, so deploying without them would take the desk down.
    if not (settings.database_url and settings.cron_secret):
        raise Invalid(
            "DATABASE_URL and CRON_SECRET are not both set. Try `uv run --env-file .env helpdesk ...`."
        )
    migrate(settings.database_url)  # The release that is still running works with the new tables.
    print(f"Deployed: {Deployment(arguments.project, arguments.region, arguments.name).run(settings)}")
