"""Measures search on labelled questions. docs/figures.md describes the formats and the figures."""
