"""Finds the passage that answers a question, and says how sure it is. docs/architecture.md has the method."""

from shared.search.index import Result
from shared.search.pipeline import Request, prepare, search
from shared.search.prompt import for_prompt
from shared.search.question import Query
from shared.search.results import Found, Quote, suggestions

__all__ = ["Found", "Query", "Quote", "Request", "Result", "for_prompt", "prepare", "search", "suggestions"]
