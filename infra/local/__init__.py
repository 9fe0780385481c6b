"""The local stack: what production runs, on one machine."""
