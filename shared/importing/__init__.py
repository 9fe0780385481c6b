"""Files as people save them, into articles. docs/knowledge.md describes the formats."""

from shared.importing.formats import read
from shared.importing.reading import Reading

__all__ = ["Reading", "read"]
