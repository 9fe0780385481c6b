"""Formal letters. One `Letter` gives one `Layout`, and that gives the preview, the PDF and WhatsApp text."""
