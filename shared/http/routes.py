"""A route: a path, who may call it, and its handler. Each function lists its own in `main.py`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

PREFIX = "/functions/v1"
ARTICLES_BYTES = 30_000_000  # For a request that carries articles.

Handler = Callable[..., Awaitable[Any]]

Role = Literal[
    "anyone",  # No token is read.
    "visitor",  # A member, or a newcomer with no token where the desk allows guests.
    "asker",  # A member or guest, whom the handler loads and limits within its own round trips.
    "member",  # A member or guest.
    "staff",  # A volunteer or an admin.
    "admin",
    "cron",
]


@dataclass(frozen=True)
class Route:
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
    path: str
    role: Role
    handler: Handler
    max_bytes: int = 64_000
    takes_files: bool = False  # As multipart parts named `file`.
    gives: str = ""  # The reply's media type, when it is not plain JSON.
    page: bool = False  # Served outside the prefix, and no part of the API.
    at_any_path: bool = False  # The function's own address reaches it, as it does a lone route.
    function: str = ""  # Set by the `Function` that lists it.

    @property
    def full_path(self) -> str:
        return self.path if self.page else PREFIX + self.path
