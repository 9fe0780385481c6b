"""Folders that are the source of a site: MkDocs, Jekyll, Hugo, HonKit and Obsidian."""
