"""Scans and photos of notices, which become drafts for an admin to confirm."""
