"""The desk's figures over a period. docs/learning.md says what each one counts."""
