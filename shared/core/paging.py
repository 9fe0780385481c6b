"""How a caller asks for a part of any list."""

from collections.abc import Sized
from typing import Annotated

from pydantic import Field

from shared.core.models import Model


class Paging(Model):
    limit: Annotated[int, Field(ge=1, le=200)] = 50
    offset: Annotated[int, Field(ge=0, le=1_000_000)] = 0

    def next_offset(self, rows: Sized) -> int | None:
        """For a query that asked for one row more than the limit."""
        return self.offset + self.limit if len(rows) > self.limit else None
