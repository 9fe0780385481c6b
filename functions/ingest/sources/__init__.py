"""Websites, shared documents and calendar feeds that keep their articles current. Start with sync.py."""
