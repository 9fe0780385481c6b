"""Finds the articles that answer a question, and says how sure it is. docs/answers.md has the method."""

from shared.search.finding import search, whole_base
from shared.search.query import Query, texts_to_embed
from shared.search.quoting import quote
from shared.search.results import Found, Quote, Result, suggestions

__all__ = [
    "Found",
    "Query",
    "Quote",
    "Result",
    "quote",
    "search",
    "suggestions",
    "texts_to_embed",
    "whole_base",
]
