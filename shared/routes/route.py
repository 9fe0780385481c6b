from dataclasses import dataclass
from typing import Literal

PREFIX = "/functions/v1"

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
    function: str
    role: Role
    handler: str
    max_bytes: int = 64_000
    takes_files: bool = False  # As multipart parts named `file`.
    gives: str = ""  # The reply's media type, when it is not plain JSON.
    page: bool = False  # Served outside the prefix, and no part of the API.

    @property
    def full_path(self) -> str:
        return self.path if self.page else PREFIX + self.path
