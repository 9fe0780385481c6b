"""The desk's figures over a period. docs/staff.md says what they count."""
