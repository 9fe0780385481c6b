"""The desk's figures."""

from starlette.responses import Response

from functions.admin import dashboard_csv
from shared.features.dashboard import figures
from shared.http import Call


class ExportQuery(figures.Period):
    table: dashboard_csv.Table = "days"


async def read_dashboard(call: Call, query: figures.Period) -> figures.Dashboard:
    """Read the desk's figures for a period, in total and by day."""
    return await figures.read(call.services, query)


async def export_dashboard(call: Call, query: ExportQuery) -> Response:
    """Download one of the dashboard's tables as CSV."""
    dashboard = await figures.read(call.services, query, articles=None)
    name = f"{query.table}-{dashboard.first}-to-{dashboard.last}.csv"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(dashboard_csv.to_csv(dashboard, query.table), headers=headers, media_type="text/csv")
