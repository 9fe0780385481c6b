"""What one reader may see."""

from dataclasses import dataclass
from datetime import date
from typing import Literal


@dataclass(frozen=True)
class Scope:
    """What one reader may see. Every read of knowledge and every cache key takes one."""

    audience: Literal["guests", "members"]
    regions: tuple[str, ...]  # The reader's region and its ancestors, nearest first.
    today: date

    def is_elsewhere(self, region: str | None) -> bool:
        """Whether a rule for this region is another region's. To a reader with no region, none is."""
        return bool(self.regions and region and region not in self.regions)
