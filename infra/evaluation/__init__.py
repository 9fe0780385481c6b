"""Measures search on labelled questions. docs/answers.md describes the formats and the figures."""
