"""The one table behind local routing, OpenAPI and the rewrites in vercel.json."""

from shared.routes import chat, civic, knowledge, pages, staff
from shared.routes.route import PREFIX, Route

__all__ = ["PREFIX", "ROUTES", "Route"]

ROUTES = [*chat.ROUTES, *staff.ROUTES, *knowledge.ROUTES, *civic.ROUTES, *pages.ROUTES]
