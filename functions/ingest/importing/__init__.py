"""Files as people save them, into articles. docs/knowledge.md describes the formats."""

from functions.ingest.importing.formats import read
from functions.ingest.importing.reading import Reading

__all__ = ["Reading", "read"]
